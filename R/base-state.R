# State of this R process.
the <- new.env(parent = emptyenv())
