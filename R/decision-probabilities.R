#' Check probabilities
#' @param prob Numeric vector, matrix or data frame.
#' @return Doubles: a vector, or a matrix with two or more columns. A single column's name is kept as
#'   the attribute `outcome`.
#' @noRd
as_prob <- function(prob) {
  if (is.data.frame(prob)) {
    for (name in names(Filter(Negate(is.numeric), prob))) fail("Column {.val {name}} of {.arg prob} is not numeric.")
    prob <- data.matrix(prob)
  }
  if (!is.numeric(prob) || length(dim(prob)) > 2L) {
    fail("{.arg prob} must be a numeric vector or matrix of probabilities, not {describe(prob)}.")
  }
  if (length(prob) > 0L && !isTRUE(min(prob) >= 0 && max(prob) <= 1)) {
    check_rows(is.na(prob), prob, "`prob`", "missing")
    hint <- if (min(prob) < 0) {
      "They look like margins (log-odds). plogis() turns those into probabilities."
    } else {
      "Probabilities run from 0 to 1. Divide percentages by 100, and pass margins (log-odds) through plogis()."
    }
    check_rows(prob < 0 | prob > 1, prob, "`prob`", "out-of-range", hint)
  }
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

#' Probabilities in the order of a payoff's outcomes; for two, just the positive one's
#' @param prob Value from `as_prob()`.
#' @param payoff A payoff.
#' @param outcomes Factor from `as_outcomes()`, or `NULL` where there is no label.
#' @noRd
align_prob <- function(prob, payoff, outcomes = NULL) {
  count <- ncol(payoff$cells)
  if (!is.matrix(prob)) {
    if (count != 2L) {
      fail("The payoff has {count} outcomes, so {.arg prob} must be a matrix with a named column for each.")
    }
    return(align_vector(prob, payoff, outcomes))
  }
  names <- colnames(prob) %||% levels(outcomes) %||% as.character(seq_len(ncol(prob)) - 1L)
  if (ncol(prob) != count || length(names) != count || anyDuplicated(names) > 0L) {
    fail("{.arg prob} must have one named column for each of the payoff's {count} outcomes, but has {ncol(prob)}.")
  }
  if (payoff$positional) {
    # The label, or else the names themselves, say which column is the positive one.
    as_label <- setequal(outcome_key(names), outcome_key(levels(outcomes)))
    known <- if (as_label) levels(outcomes)[2L] else names[obvious_positive(names)]
    payoff$positive <- payoff$positive %||% if (!is.na(known)) known
  }
  subject <- if (is.null(colnames(prob))) "`prob`, whose columns have no names," else "The column names of `prob`"
  columns <- order(match_outcomes(payoff, factor(names, names), subject))
  if (count == 2L) unname(prob[, columns[2L]]) else prob[, columns, drop = FALSE]
}

#' @inheritParams align_prob
#' @noRd
align_vector <- function(prob, payoff, outcomes) {
  names <- colnames(payoff$cells)
  stated <- stated_outcome(attr(prob, "outcome"), payoff, outcomes)
  if (!is.na(stated)) {
    return(as.vector(if (stated == 2L) prob else 1 - prob))
  }
  if (!payoff$positional && is.null(payoff$positive)) {
    if (nlevels(outcomes) == 2L && outcome_key(levels(outcomes)[2L]) == outcome_key(names[1L])) {
      fail(c(
        "It is unclear which outcome {.arg prob} is the probability of.",
        x = "The label's second level is {.val {names[1L]}}, but the payoff's positive outcome is {.val {names[2L]}}.",
        i = "Name it with `payoff_table(.positive = )`, or pass a matrix with named columns."
      ))
    }
    if (is.null(outcomes) && is.na(obvious_positive(names))) {
      cli::cli_inform(
        "Reading {.arg prob} as the probability of {.val {names[2L]}}, the payoff's second outcome.",
        .frequency = "once", .frequency_id = paste("costboost", toString(names))
      )
    }
  }
  as.vector(prob)
}

#' Which of a payoff's two outcomes a lone column is named after: 1, 2 or `NA`
#' @param name String or `NULL`.
#' @inheritParams align_prob
#' @noRd
stated_outcome <- function(name, payoff, outcomes) {
  if (is.null(name)) {
    return(NA)
  }
  if (!payoff$positional) {
    return(match(outcome_key(name), outcome_key(colnames(payoff$cells))))
  }
  level <- match(outcome_key(name), outcome_key(levels(outcomes)))
  if (!is.na(level)) {
    return(match_outcomes(payoff, outcomes)[level])
  }
  positive <- payoff$positive %||% "yes"
  # Of "no" and "yes", either may have been named as positive.
  if (name == positive) 2L else if (!is.na(obvious_positive(c(name, positive)))) 1L else NA
}

#' Correct probabilities for a different base rate
#'
#' A model that was trained where 50% of rows are positive overstates the risk where 5% are. If the
#' rows of each outcome look alike in both places, Bayes' theorem gives the correction. The same undoes
#' class weights, which act as a change of base rate.
#'
#' @param prob Numeric vector of the positive outcome's probabilities, or a matrix with a column for
#'   each outcome.
#' @param from,to The base rate in training and in use: a number for a vector, and for a matrix a
#'   numeric vector with a share for each column, matched by name where both have names.
#' @return Probabilities in the shape of `prob`.
#' @examples
#' adjust_base_rate(c(0.2, 0.5, 0.9), from = 0.5, to = 0.05)
#' @export
adjust_base_rate <- function(prob, from, to) {
  prob <- as_prob(prob)
  names <- if (is.matrix(prob)) colnames(prob) %||% character(ncol(prob)) else c("", "")
  rescale_odds(prob, as_shares(to, names, "to") / as_shares(from, names, "from"))
}

#' A positive value for each outcome, in order
#' @param x Numeric vector, matched by name where it and the outcomes have names.
#' @param names Character vector of the outcomes; blank where they have none.
#' @param arg String: the argument that `x` came in.
#' @noRd
per_outcome <- function(x, names, arg) {
  x <- c(x)
  if (!is.null(names(x)) && all(nzchar(names))) {
    x <- if (setequal(outcome_key(names(x)), outcome_key(names))) x[match(outcome_key(names), outcome_key(names(x)))]
  }
  if (!is.numeric(x) || length(x) != length(names) || !all(is.finite(x) & x > 0)) {
    known <- if (all(nzchar(names))) paste(":", some_of(names)) else ""
    fail("{.arg {arg}} must have a number above 0 for each of the {length(names)} outcomes{known}.")
  }
  unname(x)
}

#' Base rates as a share for each outcome; of two, the second's alone will do
#' @inheritParams per_outcome
#' @noRd
as_shares <- function(x, names, arg) {
  if (length(names) == 2L && length(x) == 1L) {
    share <- check_number(x, arg, 0, 1, above = TRUE)
    x <- if (identical(names(x), names[1L])) c(share, 1 - share) else c(1 - share, share)
  }
  shares <- per_outcome(x, names, arg)
  if (abs(sum(shares) - 1) > 0.02) fail("The shares in {.arg {arg}} must add up to 1, not {sum(shares)}.")
  shares / sum(shares)
}

#' Multiply each outcome's probability by a factor, and rescale to a sum of one
#' @param prob Vector of the second outcome's probabilities, or a matrix.
#' @param factors Numeric vector with a value for each outcome.
#' @noRd
rescale_odds <- function(prob, factors) {
  if (all(factors == factors[1L])) {
    return(prob)
  }
  if (!is.matrix(prob)) {
    return(prob * factors[2L] / (prob * factors[2L] + (1 - prob) * factors[1L]))
  }
  scaled <- prob * rep(factors, each = nrow(prob))
  scaled / rowSums(scaled)
}
