#' Actions, probabilities or expected profits for new rows
#'
#' A row's result depends on that row and the fit alone, unless `capacity` or `budget` limits the batch. A row for
#' which a payoff or a cost is missing gets `NA`, and a warning names such rows.
#'
#' @param object A fit from [costboost()].
#' @param newdata Data frame or matrix with the features, and the columns that the payoff uses.
#' @param type String. `"action"` gives the decisions. `"prob"` gives the probabilities that they rest
#'   on, after calibration and any corrections. `"value"` gives the expected profits.
#' @param capacity,budget Limits that these rows meet exactly, besides the fit's own; see [decide()].
#' @param payoff A payoff with the fit's outcomes, to decide by instead of the fit's; or `NULL`. It is
#'   needed when the fit's payoffs were vectors, which belong to the training rows.
#' @param base_rate As in [costboost()], instead of the fit's; or `NULL`. With another payoff or base
#'   rate, the Bayes rule decides.
#' @param data Data frame for the payoff's columns, if `newdata` lacks them; or `NULL`.
#' @param ... Must be empty.
#' @return For `"action"`, a factor. For `"value"`, a matrix with a column for each action.
#'
#'   For `"prob"` and three or more outcomes, a matrix with a column for each. For two, a numeric vector for the
#'   positive outcome, or else for the one that the payoff has second. It prints which, and [decide()], [profit()],
#'   [calibrate()] and the others read that from it, also after `prob[rows]`. Arithmetic gives plain numbers. For a
#'   fit of an experiment, see [costboost-experiments].
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' fit <- costboost(returned ~ recency + order_days, retail, coupon, eta = 0.1, seed = 1)
#' customers <- head(retail)
#' predict(fit, customers)
#' predict(fit, customers, capacity = c(coupon = 2))
#' predict(fit, customers, type = "value")
#' @export
predict.costboost <- function(object, newdata, type = c("action", "prob", "value"), capacity = NULL,
                              payoff = NULL, base_rate = NULL, data = NULL, ..., budget = NULL) {
  check_no_dots(...)
  fit <- as_fit(object)
  type <- check_choice(type[1L], "type", c("action", "prob", "value"))
  if (missing(newdata) || is_dmatrix(newdata)) {
    fail(c(
      "{.arg newdata} must be a data frame or a matrix.",
      i = "The out-of-fold results for the training rows are in `$held_out`."
    ))
  }
  if (type != "action") {
    idle <- c(capacity = !is.null(capacity), budget = !is.null(budget), payoff = type == "prob" && !is.null(payoff))
    if (any(idle)) fail("{.arg {names(which(idle))[1L]}} has no effect on `type = \"{type}\"`.")
  }
  fit <- with_other_terms(fit, payoff, base_rate, type == "action")
  if (type == "prob") {
    return(fit_probabilities(fit, new_predictions(fit, newdata)))
  }
  scores <- score_rows(fit, newdata, data)
  if (type == "value") {
    return(values_of(scores))
  }
  limits <- if (!is.null(budget %||% capacity)) new_limits(rownames(scores$cells), NULL, budget, capacity)
  if (!is.null(limits)) limits <- new_row_limits(limits, newdata, data, scores$rows)
  as_actions(apply_policy(fit$rule, scores, limits), scores$cells)
}

#' A fit with another payoff or base rate, for which its tuned threshold and prices do not hold
#' @param fit A fit.
#' @inheritParams predict.costboost
#' @param deciding Flag: will it choose actions?
#' @noRd
with_other_terms <- function(fit, payoff, base_rate, deciding) {
  if (is.null(payoff) && is.null(base_rate)) {
    return(fit)
  }
  if (deciding && any(fit$rule$prices > 0)) {
    fail(c(
      "The prices of the fit's limits do not hold under another {.arg payoff} or {.arg base_rate}.",
      i = "Fit again, or pass the probabilities and the limits to {.fn decide}."
    ))
  }
  if (!is.null(base_rate)) {
    if (is.null(fit$training_rate)) fail("{.arg base_rate} has no effect on a fit of an experiment.")
    fit$rate_factors <- rate_factors(base_rate, fit$training_rate, fit$outcomes, has_positive(fit$payoff))
  }
  # Its vectors are those of the new rows.
  if (!is.null(payoff)) fit$payoff <- structure(aligned_payoff(fit, payoff), for_new_rows = TRUE)
  fit[c("rule", "limits")] <- list(bayes_rule, NULL)
  fit
}

#' Another payoff, with its cells in the order of the fit's predictions
#' @inheritParams with_other_terms
#' @noRd
aligned_payoff <- function(fit, payoff) UseMethod("aligned_payoff")

#' @export
aligned_payoff.costboost <- function(fit, payoff) {
  if (check_payoff(payoff)$positional) payoff$positive <- payoff$positive %||% fit$payoff$positive
  payoff$cells <- payoff$cells[, outcome_columns(payoff, fit$outcomes)]
  payoff
}

#' What `predict(type = "prob")` gives
#' @inheritParams fit_scores
#' @noRd
fit_probabilities <- function(fit, predictions) UseMethod("fit_probabilities")

#' @export
fit_probabilities.costboost <- function(fit, predictions) named_prob(predictions, fit)

#' The payoff's column for each of a fit's outcomes
#' @param payoff A payoff.
#' @param outcomes Character vector.
#' @noRd
outcome_columns <- function(payoff, outcomes) {
  if (ncol(payoff$cells) != length(outcomes)) {
    fail("{.arg payoff} has {ncol(payoff$cells)} outcomes, but the fit has {length(outcomes)}: {some_of(outcomes)}.")
  }
  match_outcomes(payoff, outcomes, "The model")
}

#' @param prob Vector or matrix of a classifier's probabilities, or `NULL`.
#' @inheritParams with_other_terms
#' @noRd
named_prob <- function(prob, fit) if (is.null(prob) || is.matrix(prob)) prob else new_prob(prob, fit$outcomes)

#' What a fit's booster scores
#' @inheritParams with_other_terms
#' @param arg String: the argument that the rows came in.
#' @noRd
fit_features <- function(fit, newdata, arg = "newdata") {
  if (is.null(fit$recipe)) newdata else recipe_features(fit$recipe, newdata, arg)
}

#' What a fit's model predicts for new rows
#' @inheritParams with_other_terms
#' @noRd
new_predictions <- function(fit, newdata) {
  parts <- unclass(fit)
  # A recipe that computes nothing has nothing to do for a row in which the booster finds its columns.
  ready <- length(parts$recipe$computed) == 0L && !is.null(plain_row(newdata, .subset2(parts$booster, "schema")))
  fit_predictions(fit, if (ready) newdata else fit_features(fit, newdata))
}

#' The scores of new rows (see decision-policy.R), with their number of `rows`
#' @inheritParams with_other_terms
#' @noRd
score_rows <- function(fit, newdata, data = NULL) {
  predictions <- new_predictions(fit, newdata)
  rows <- NROW(predictions)
  payoff <- .subset2(fit, "payoff")
  limits <- .subset2(fit, "limits")
  cells <- .subset2(payoff, "cells")
  constant <- is_constant(cells)
  varying <- c(if (!constant) cells, if (!is.null(limits)) limit_cells(limits))
  if (length(varying) > 0L && has_vectors(varying) && is.null(attr(payoff, "for_new_rows"))) {
    fail(c(
      "The fit's payoffs or costs are vectors for its training rows.",
      i = "Pass those of the new rows as {.arg payoff}, or fit with formulas such as `~ -amount`."
    ))
  }
  if (!constant) {
    cells <- payoff_cells(payoff, rows, new_side(cells, newdata, data, rows), "newdata", allow_missing = TRUE)
    warn_of_missing(cells)
  }
  if (!is.null(limits)) limits <- new_row_limits(limits, newdata, data, rows)
  c(fit_scores(fit, predictions, cells), list(limits = limits, rows = rows))
}

#' The columns of new rows that some cells read
#' @param cells List.
#' @inheritParams predict.costboost
#' @param rows Whole number.
#' @noRd
new_side <- function(cells, newdata, data, rows) {
  side_columns(if (is.vector(newdata)) t(newdata) else newdata, data, cell_variables(cells), rows)
}

#' @param limits List from `new_limits()`.
#' @inheritParams new_side
#' @noRd
new_row_limits <- function(limits, newdata, data, rows) {
  side <- new_side(limit_cells(limits), newdata, data, rows)
  limits <- evaluate_limits(limits, rows, side, "newdata", allow_missing = TRUE)
  warn_of_missing(limit_cells(limits))
  limits
}

#' @param cells List of numeric vectors.
#' @noRd
warn_of_missing <- function(cells) {
  if (anyNA(cells, recursive = TRUE)) {
    rows <- which(Reduce(`|`, lapply(cells, is.na)))
    cli::cli_warn(
      "A payoff or cost is missing for {length(rows)} row{?s}, which {?gets/get} NA: {some_of(rows)}.",
      class = "costboost_missing_payoff"
    )
  }
}
