#' Check probabilities
#' @param prob Numeric vector, matrix or data frame.
#' @return Doubles: a vector, or a matrix with two or more columns. A vector from `new_prob()` stays one, and a
#'   single column's name is kept as the attribute `outcome`.
#' @noRd
as_prob <- function(prob) {
  if (is.data.frame(prob) && length(prob) == 1L && inherits(prob[[1L]], "costboost_prob")) prob <- prob[[1L]]
  if (inherits(prob, "costboost_prob")) {
    return(new_prob(as_prob(as.vector(prob)), prob_outcomes(prob)))
  }
  if (is.data.frame(prob)) {
    for (name in names(Filter(Negate(is.numeric), prob))) fail("Column {.val {name}} of {.arg prob} is not numeric.")
    prob <- data.matrix(prob)
  }
  if (!is.numeric(prob) || length(dim(prob)) > 2L) {
    fail("{.arg prob} must be a numeric vector or matrix of probabilities, not {describe(prob)}.")
  }
  check_prob_range(prob)
  # tidymodels and mlr3 put these before an outcome's name.
  prefix <- "^([.]pred_|prob[.])"
  if (is.matrix(prob) && any(grepl(prefix, colnames(prob)))) colnames(prob) <- sub(prefix, "", colnames(prob))
  if (NCOL(prob) == 1L) {
    return(if (is.matrix(prob)) structure(as.double(prob), outcome = colnames(prob)) else as.double(prob))
  }
  # Enough slack for probabilities that were saved with two decimals.
  sums <- rowSums(prob)
  off <- which(abs(sums - 1) > 0.005 * ncol(prob))
  if (length(off) > 0L) {
    fail("Each row of {.arg prob} must add up to 1, but row {off[1L]} adds up to {signif(sums[off[1L]], 4L)}.")
  }
  storage.mode(prob) <- "double"
  prob
}

#' @param prob Numeric vector or matrix.
#' @noRd
check_prob_range <- function(prob) {
  if (length(prob) > 0L && !isTRUE(min(prob) >= 0 && max(prob) <= 1)) {
    check_rows(is.na(prob), prob, "`prob`", "missing")
    hint <- if (min(prob) < 0) {
      "They look like margins (log-odds). plogis() turns those into probabilities."
    } else {
      "Probabilities run from 0 to 1. Divide percentages by 100, and pass margins (log-odds) through plogis()."
    }
    check_rows(prob < 0 | prob > 1, prob, "`prob`", "out-of-range", hint)
  }
}

#' A payoff that is turned to some probabilities, where it does not say itself which of two outcomes is positive
#' @param payoff A payoff.
#' @param prob Value from `as_prob()`.
#' @noRd
orient_payoff <- function(payoff, prob) {
  names <- colnames(check_payoff(payoff)$cells)
  if (length(names) != 2L || has_positive(payoff)) {
    return(payoff)
  }
  stated <- match(outcome_key(attr(prob, "outcome") %||% NA), outcome_key(names))
  # Ties go by the second outcome, which must not be whichever was typed second.
  if (is.na(stated)) payoff$cells <- payoff$cells[, order(names, method = "radix")]
  with_positive(payoff, if (!is.na(stated)) names[stated])
}

#' Plain probabilities in the order of a payoff's outcomes; for two, just the second one's
#' @inheritParams orient_payoff
#' @param levels Character vector of the label's levels, or `NULL` where there is no label.
#' @noRd
align_prob <- function(prob, payoff, levels = NULL) {
  count <- ncol(payoff$cells)
  if (!is.matrix(prob)) {
    if (count != 2L) {
      fail("The payoff has {count} outcomes, so {.arg prob} must be a matrix with a named column for each.")
    }
    stated <- stated_outcome(prob, payoff, levels)
    if (is.na(stated) && !has_positive(payoff)) {
      fail_no_positive("A plain vector `prob`", colnames(payoff$cells), "Or pass a matrix with named columns.")
    }
    return(if (stated %in% 1L) 1 - as.vector(prob) else as.vector(prob))
  }
  names <- colnames(prob) %||% levels %||% as.character(seq_len(ncol(prob)) - 1L)
  if (ncol(prob) != count || length(names) != count || anyDuplicated(names) > 0L) {
    fail("{.arg prob} must have one named column for each of the payoff's {count} outcomes, but has {ncol(prob)}.")
  }
  subject <- if (is.null(colnames(prob))) "`prob`, whose columns have no names," else "The column names of `prob`"
  columns <- order(match_outcomes(payoff, names, subject))
  if (count == 2L) unname(prob[, columns[2L]]) else prob[, columns, drop = FALSE]
}

#' Which of a payoff's two outcomes some probabilities say that they are of: 1, 2 or `NA`
#'
#' The name of a lone column, such as "score", need not be an outcome's.
#' @inheritParams align_prob
#' @param name String or `NULL`.
#' @noRd
stated_outcome <- function(prob, payoff, levels = NULL, name = attr(prob, "outcome")) {
  if (inherits(prob, "costboost_prob")) {
    return(match_outcomes(payoff, prob_outcomes(prob), "`prob`")[2L])
  }
  if (is.null(name)) {
    return(NA_integer_)
  }
  if (!payoff$positional) {
    return(match_name(name, colnames(payoff$cells)))
  }
  if (length(levels) == 2L && !is.na(match_name(name, levels))) {
    return(match_outcomes(payoff, levels)[match_name(name, levels)])
  }
  positive <- payoff$positive %||% "yes"
  # Of "no" and "yes", either may have been named as positive.
  if (!is.na(match_name(name, positive))) 2L else 1L + (plain_side(name) == plain_side(positive))
}

#' The outcome that a name stands for, whatever its case
#' @param name String.
#' @param names Character vector of outcomes.
#' @noRd
match_name <- function(name, names) {
  exact <- match(outcome_key(name), outcome_key(names))
  if (is.na(exact)) match(tolower(name), tolower(names)) else exact
}
