# The cases are what costboost() knows of each training row besides its features:
#   outcome        the column of the payoff that happened; `names` are the label's words for those
#   cells          the payoff's numbers, and `realised` what each row would earn by action
#   weight         makes the outcomes as common as they will be in use; `rate_factors` by outcome
#   cluster        rows that share a value are not independent
#   class_weights  by outcome, for training

#' @param y,payoff,base_rate As in `costboost()`.
#' @param rows Whole number.
#' @param side Data frame from `side_columns()`.
#' @noRd
new_cases <- function(y, rows, payoff, side, base_rate) {
  if (rows == 0L) fail("The data has no rows.")
  outcomes <- as_outcomes(y, rows, "y")
  index <- match_outcomes(payoff, outcomes)
  outcome <- index[outcomes]
  counts <- tabulate(outcome, ncol(payoff$cells))
  names <- if (payoff$positional) levels(outcomes)[match(1:2, index)] else colnames(payoff$cells)
  if (any(counts == 0L)) {
    fail("No row has the outcome {some_of(names[counts == 0L])}, so its probability cannot be learnt.")
  }
  if (length(names) == 2L) payoff$positive <- names[2L]
  cells <- payoff_cells(payoff, rows, side)
  factors <- rate_factors(base_rate, counts / rows, names)
  list(
    outcome = outcome, names = names, payoff = payoff, cells = cells, realised = realise(outcome, cells),
    training_rate = counts / rows, rate_factors = factors, weight = factors[outcome]
  )
}

#' How much more common each outcome is in use than in training
#' @param base_rate As in `costboost()`.
#' @param training_rate Numeric vector of shares.
#' @param names Character vector of the outcomes.
#' @noRd
rate_factors <- function(base_rate, training_rate, names) {
  if (is.null(base_rate)) rep(1, length(names)) else as_shares(base_rate, names, "base_rate") / training_rate
}

#' @param class_weights As in `costboost()`.
#' @param given List from `gather_params()`.
#' @param names Character vector of the outcomes.
#' @noRd
as_class_weights <- function(class_weights, given, names) {
  positive_weight <- resolve_params(given[param_names(names(given)) == "scale_pos_weight"])$scale_pos_weight
  if (positive_weight != 1 && (!is.null(class_weights) || length(names) > 2L)) {
    fail("{.arg scale_pos_weight} is for two outcomes, and instead of {.arg class_weights}.")
  }
  if (is.null(class_weights)) {
    return(c(1, rep(positive_weight, length(names) - 1L)))
  }
  per_outcome(class_weights, names, "class_weights")
}

#' A payoff that a stored model can use on new rows
#' @param payoff A payoff.
#' @inheritParams new_cases
#' @noRd
frozen_payoff <- function(payoff, side) {
  formulas <- has_formula(payoff$cells)
  payoff$cells[formulas] <- lapply(payoff$cells[formulas], freeze_formula, names(side))
  payoff$columns <- intersect(names(side), payoff_variables(payoff))
  payoff
}
