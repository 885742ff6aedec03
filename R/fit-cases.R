# The cases are what a source of values and rewards knows of the training rows besides their features. All sources
# have these fields, and a method for `learn_values()`:
#   payoff    the frozen payoff, and its `cells` as numbers
#   stratum   a number from 1 for each row, by which folds are balanced; `strata` are their names
#   target    a number for each row that stands for its outcome, in the search for ids and dates
#   weight    how many cases each row stands for in use
#
# Observed outcomes, the source of a classifier, have besides:
#   outcome        the column of the payoff that happened; `names` are the label's words for those
#   training_rate  each outcome's share here; `rate_factors` take it to its share in use
#   class_weights  by outcome, for training

#' @param y,payoff,base_rate,class_weights As in `costboost()`.
#' @param problem List from `new_problem()`.
#' @param arg String: what messages call the outcome.
#' @noRd
outcome_cases <- function(y, payoff, problem, base_rate, class_weights, arg) {
  classes <- as_classes(y, problem$rows, arg)
  outcome <- outcome_codes(payoff, classes)
  count <- ncol(payoff$cells)
  levels <- levels(classes)
  names <- colnames(payoff$cells)
  if (payoff$positional) names <- levels[match(1:2, match_outcomes(payoff, levels, used = levels %in% classes))]
  weight <- rep_len(problem$weight, length(outcome))
  shares <- vapply(seq_len(count), function(k) sum(weight[outcome == k]), 0) / sum(weight)
  if (any(shares == 0)) {
    fail("No row has the outcome {some_of(names[shares == 0])}, so its probability cannot be learnt.")
  }
  if (has_positive(payoff)) payoff$positive <- names[2L]
  check_params_have_positive(problem$given, payoff, names)
  payoff <- freeze_payoff(payoff, problem$side)
  cells <- payoff_cells(payoff, problem$rows, problem$side)
  check_not_inverted(payoff, cells)
  factors <- rate_factors(base_rate, shares, names, has_positive(payoff))
  # Folds and trees see the outcomes in an order that typing has no part in.
  order <- if (has_positive(payoff)) 1:2 else order(names, method = "radix")
  structure(class = "costboost_outcomes", list(
    payoff = payoff, cells = cells, stratum = match(outcome, order), strata = names[order],
    target = as.double(outcome == order[which.max(shares[order])]), weight = weight * factors[outcome],
    outcome = outcome, names = names, training_rate = shares, rate_factors = factors,
    class_weights = as_class_weights(class_weights, problem$given, names)
  ))
}

#' How much more common each outcome is in use than in training
#' @param base_rate As in `costboost()`.
#' @param training_rate Numeric vector of shares.
#' @inheritParams as_shares
#' @noRd
rate_factors <- function(base_rate, training_rate, names, has_positive) {
  if (is.null(base_rate)) {
    return(rep(1, length(names)))
  }
  as_shares(base_rate, names, "base_rate", has_positive) / training_rate
}

#' Refuse parameters that speak of "the" outcome, where none is the positive one
#' @param given List from `gather_params()`.
#' @param payoff A payoff.
#' @param names Character vector of the outcomes.
#' @noRd
check_params_have_positive <- function(given, payoff, names) {
  typed <- rlang::names2(given)
  directed <- typed[param_names(typed) %in% c("monotone_constraints", "scale_pos_weight", "base_score")]
  if (length(directed) == 0L || has_positive(payoff)) {
    return(invisible())
  }
  if (length(names) == 2L) fail_no_positive(sprintf("`%s`", directed[1L]), names)
  fail("{.arg {directed[1L]}} is for two outcomes, but there are {length(names)}.")
}

#' @param class_weights As in `costboost()`.
#' @inheritParams check_params_have_positive
#' @noRd
as_class_weights <- function(class_weights, given, names) {
  positive_weight <- resolve_params(given[param_names(names(given)) == "scale_pos_weight"])$scale_pos_weight
  if (is.null(class_weights)) {
    return(c(1, rep(positive_weight, length(names) - 1L)))
  }
  if (positive_weight != 1) fail("Give only one of {.arg scale_pos_weight} and {.arg class_weights}.")
  per_outcome(class_weights, names, "class_weights")
}
