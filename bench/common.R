# What the benchmark scripts share.

log_loss <- function(prob, label) -mean(log(ifelse(label == 1, prob, 1 - prob)))

# Loading a package is not part of any timing.
preload <- function(...) invisible(lapply(c(...), loadNamespace))

# Runs the functions in turn, `repeats` times over, so that a noisy minute touches them all.
# Returns each one's median seconds and last value.
race <- function(functions, repeats = as.integer(Sys.getenv("REPEATS", "3"))) {
  values <- list()
  seconds <- replicate(repeats, vapply(names(functions), function(name) {
    system.time(values[[name]] <<- functions[[name]]())[["elapsed"]]
  }, 0))
  list(seconds = apply(seconds, 1L, median), values = values)
}

print_table <- function(title, rows) {
  table <- do.call(rbind, rows)
  line <- function(cells) cat("|", paste(cells, collapse = " | "), "|\n")
  cat("\n", title, "\n\n", sep = "")
  line(names(table))
  line(rep("---", ncol(table)))
  invisible(apply(table, 1L, line))
}

table_row <- function(...) data.frame(..., check.names = FALSE)
