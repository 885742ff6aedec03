# From a booster's predictions to actions: undo the class weights, calibrate, correct the base rate,
# and then decide by the Bayes rule or by a tuned threshold.

#' Choose all that follows the trees, on out-of-fold predictions
#' @param choice List of `nrounds`, `rows` and their `prob`, from `nested_cv()`.
#' @param cases List from `new_cases()`.
#' @param method String: the calibration that was asked for.
#' @return List of `nrounds`, `class_weights`, `calibration`, `rate_factors` and `rule`.
#' @noRd
choose_rule <- function(choice, cases, method) {
  rows <- choice$rows
  unweighted <- rescale_odds(choice$prob, 1 / cases$class_weights)
  chosen <- list(
    nrounds = choice$nrounds, class_weights = cases$class_weights,
    calibration = fit_calibration(unweighted, cases$outcome[rows], method, cases$cluster[rows]),
    rate_factors = cases$rate_factors, rule = list(type = "bayes")
  )
  if (identical(dim(cases$cells), c(2L, 2L))) {
    chosen$rule <- choose_threshold(corrected_prob(chosen, choice$prob), rows, cases)
  }
  chosen
}

#' @param chosen List from `choose_rule()`, or a fit.
#' @param prob Vector or matrix of a booster's predictions.
#' @noRd
corrected_prob <- function(chosen, prob) {
  calibrated <- apply_calibration(chosen$calibration, rescale_odds(prob, 1 / chosen$class_weights))
  rescale_odds(calibrated, chosen$rate_factors)
}

#' Tune a threshold, and adopt it if it clearly beats the Bayes rule on rows that did not tune it
#' @param prob Numeric vector of corrected probabilities.
#' @param rows Integer vector: their rows.
#' @inheritParams choose_rule
#' @noRd
choose_threshold <- function(prob, rows, cases) {
  sides <- threshold_actions(cases$payoff, cases$cells)
  realised <- cases$realised[rows, , drop = FALSE]
  weight <- cases$weight[rows]
  tune <- function(part) {
    curve <- sweep_thresholds(prob[part], realised[part, , drop = FALSE] * weight[part], sides)
    top <- which.max(curve$profit)
    if (top == 1L) 0 else mean(curve$threshold[top - 0:1])
  }
  by_tuning <- cross_fit(cases$cluster[rows], function(fitting, scoring) {
    earned(realised[scoring, , drop = FALSE], sides[1L + (prob[scoring] >= tune(fitting))])
  })
  by_bayes <- earned(realised, choose_actions(prob, cells_of_rows(cases$cells, rows)))
  list(
    type = if (clearly_positive(by_tuning - by_bayes, cases$cluster[rows], weight)) "tuned" else "bayes",
    bayes_threshold = common_threshold(cases$cells[sides, ]),
    tuned_threshold = tune(TRUE), sides = sides
  )
}

#' Each row's action, as a row number of `cells`
#' @param rule The `rule` of `choose_rule()`.
#' @param prob Vector or matrix of corrected probabilities.
#' @param cells List matrix from `payoff_cells()`.
#' @noRd
apply_rule <- function(rule, prob, cells) {
  if (rule$type == "tuned") rule$sides[1L + (prob >= rule$tuned_threshold)] else choose_actions(prob, cells)
}
