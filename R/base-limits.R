most_columns <- 2^24
most_classes <- 10000L
most_margins <- .Machine$integer.max
# The engine's own, in src/core/base/types.h and src/core/file/document.h.
most_levels <- 65535L
most_depth <- 1000L
most_nesting <- 64L

#' Limits on data and models
#'
#' Input past one of these limits is refused at once, with an error that names it.
#'
#' | What | At most |
#' | --- | --- |
#' | Rows | `r money(.Machine$integer.max)`, as in any R matrix |
#' | Columns | `r money(most_columns)` |
#' | Stored values of a sparse matrix | `r money(.Machine$integer.max)`, as in the Matrix package |
#' | Levels of a categorical column | `r money(most_levels)` |
#' | Classes, label columns or quantiles | `r money(most_classes)` |
#' | Rows times any of those in training | `r money(most_margins)` |
#' | Depth of a tree | `r money(most_depth)` |
#' | Nesting in a model file | `r most_nesting` |
#' | Size of a label, weight, margin or payoff | `r format(largest_float)` |
#'
#' Only memory limits rows times columns. Training stops with an error when the gradients' sizes add up to more than
#' 1.8e19, as they do for a million labels of about 1e13: rescale such labels or weights.
#'
#' When the system refuses memory, the call ends with an error and R goes on. When it refuses a thread, the others do
#' the work. A system that grants more memory than it has, as Linux can, may kill R instead; `ulimit -v` prevents that.
#'
#' @name costboost-limits
NULL

#' @param count,most Numbers: how many there are, and the limit.
#' @param subject String that starts the message.
#' @param things String: what is counted.
#' @noRd
check_limit <- function(count, most, subject, things) {
  if (count > most) {
    fail(c(
      "{subject} has {money(count)} {things}; the limit is {money(most)}.",
      i = "See `help(\"costboost-limits\")`."
    ))
  }
}
