# What a source of values and rewards provides. A classifier of observed outcomes is one; see fit-classifier.R.

#' Train the value model, on the folds and on all rows
#' @param cases List; see fit-cases.R.
#' @param problem List from `new_problem()`.
#' @param resample List from `new_resample()`.
#' @return List of
#'   * `model`: the fit's fields for new rows and for the printout, among them its `booster`; with the fit's class
#'   * `rewards`: matrix of the resample's rows by actions
#'   * `scores(k)`: the scores of the resample's rows, each from a model that held it out, with everything else
#'     chosen on the folds `resample$choosing[[k]]`
#'   * `needs_evidence`: optional flag: is the rule untargeted unless targeting shows a clear gain?
#'   * `by_row`: optional list of values for the resample's rows, which the fit keeps as `held_out$source`
#' @noRd
learn_values <- function(cases, problem, resample) UseMethod("learn_values")

#' What a fit's model predicts, before any payoff comes in
#' @param fit A fit.
#' @param features Anything that its booster scores.
#' @return Vector or matrix with a row for each row.
#' @noRd
fit_predictions <- function(fit, features) UseMethod("fit_predictions")

#' Scores without their limits; see decision-policy.R
#' @inheritParams fit_predictions
#' @param predictions Value from `fit_predictions()`.
#' @param cells List matrix from `payoff_cells()`.
#' @noRd
fit_scores <- function(fit, predictions, cells) UseMethod("fit_scores")

#' The `rewards` of new rows and the `stratum` of each, and its `outcome` as a column of the payoff where there is one
#' @inheritParams fit_predictions
#' @param newdata Data frame that has the outcome's columns.
#' @param scores List from `score_rows()`.
#' @param y Vector of outcomes, for a fit that has no formula to find them by; or `NULL`.
#' @noRd
fit_rewards <- function(fit, newdata, scores, y = NULL) UseMethod("fit_rewards")

#' The printout's lines about the value model, as a named character vector
#' @inheritParams fit_predictions
#' @noRd
describe_model <- function(fit) UseMethod("describe_model")
