# A vector of probabilities that knows its outcome. Arithmetic forgets it, since `1 - p` is another outcome's.

#' @param prob Numeric vector.
#' @param names Character vector: the other outcome, then the one that `prob` is of.
#' @noRd
new_prob <- function(prob, names) {
  attributes(prob) <- list(
    names = names(prob), outcome = names[2L], other = names[1L], class = c("costboost_prob", "numeric")
  )
  prob
}

#' The two outcomes, as for `new_prob()`; or `NULL`
#' @param x Any object.
#' @noRd
prob_outcomes <- function(x) if (inherits(x, "costboost_prob")) c(attr(x, "other"), attr(x, "outcome"))

#' @inheritParams prob_outcomes
#' @noRd
bare_prob <- function(x) if (inherits(x, "costboost_prob")) stats::setNames(as.vector(x), names(x)) else x

#' @export
`[.costboost_prob` <- function(x, ...) new_prob(bare_prob(x)[...], prob_outcomes(x))

#' @export
rep.costboost_prob <- function(x, ...) new_prob(rep(bare_prob(x), ...), prob_outcomes(x))

#' @export
c.costboost_prob <- function(...) {
  parts <- Filter(length, list(...))
  outcomes <- unique(lapply(parts, prob_outcomes))
  joined <- do.call(c, lapply(parts, bare_prob))
  if (length(outcomes) == 1L) new_prob(joined, outcomes[[1L]]) else joined %||% numeric()
}

#' @export
Ops.costboost_prob <- function(e1, e2) {
  operator <- get(.Generic, baseenv())
  if (missing(e2)) operator(bare_prob(e1)) else operator(bare_prob(e1), bare_prob(e2))
}

#' @export
Math.costboost_prob <- function(x, ...) {
  value <- get(.Generic, baseenv())(bare_prob(x), ...)
  if (.Generic %in% c("round", "signif")) new_prob(value, prob_outcomes(x)) else value
}

utils::globalVariables(".Generic")

#' @export
print.costboost_prob <- function(x, ...) {
  cat(sprintf("Probability of %s\n", some_of(attr(x, "outcome"))))
  print(bare_prob(x), ...)
  invisible(x)
}
