#' Profit at every threshold
#'
#' Computed from one sort. The highest point of the curve is optimistic, since the same rows choose the
#' threshold and score it; [costboost()] gives a figure that is not.
#'
#' @inheritParams profit
#' @param prob Probabilities, as in [decide()].
#' @param payoff A payoff with two actions and two outcomes; see [payoff()].
#' @return A data frame of class `costboost_curve`, with a row for each distinct probability and one
#'   for `Inf`: the `threshold`; the total `profit` when the action that suits the positive outcome is
#'   taken at `prob >= threshold`; its `gain` and `lift` over the best constant action (`NA` as in
#'   [profit_lift()]); and the `share` of rows at or above the threshold.
#' @seealso [autoplot.costboost_curve()]
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' profit_curve(c(0.1, 0.1, 0.2, 0.6), c("no", "no", "no", "yes"), coupon)
#' @export
profit_curve <- function(prob, label, payoff, data = NULL, weights = NULL) {
  rows <- scored_rows(as_prob(prob), label, payoff, data, weights)
  sides <- threshold_actions(rows$payoff, rows$cells)
  if (!has_positive(rows$payoff)) fail_no_positive("A curve over thresholds", colnames(rows$cells))
  curve <- sweep_thresholds(rows$prob, rows$rewards, sides, rows$weight)
  baseline <- best_constant(rows$rewards, rows$weight)
  if (payoff$positional && !is.na(rows$positive)) rows$payoff$positive <- rows$positive
  structure(
    list2DF(list(
      threshold = curve$threshold, profit = curve$profit, gain = curve$profit - unname(baseline),
      lift = lift_over(curve$profit, baseline, max(abs(range(curve$profit)))), share = curve$share
    )),
    about = curve_facts(rows$payoff, rows$cells, baseline), class = c("costboost_curve", "data.frame")
  )
}

#' The `profit` and `share` at or above each distinct `threshold`
#' @param prob Numeric vector.
#' @param rewards Matrix from `realise()`.
#' @param sides Integer vector from `threshold_actions()`.
#' @param weight Numeric vector, or 1.
#' @noRd
sweep_thresholds <- function(prob, rewards, sides, weight) {
  with_engine(threshold_curve(prob, rewards, sides, weight, engine_resources()))
}

#' What a plot must know to label a curve over thresholds
#' @param payoff A payoff.
#' @param cells Its list matrix of numbers, with the positive outcome second.
#' @param baseline Named number from `best_constant()`.
#' @noRd
curve_facts <- function(payoff, cells, baseline) {
  sides <- threshold_actions(payoff, cells)
  words <- payoff_words(payoff)
  idle <- vapply(sides, function(action) all(unlist(cells[action, ], use.names = FALSE) == 0), NA)
  list(
    actions = words$actions[sides], outcome = words$outcomes[match(colnames(cells)[2L], colnames(payoff$cells))],
    # The treatment is the action that earns or costs something.
    treated = if (idle[2L] && !idle[1L]) 1L else 2L,
    bayes = common_threshold(cells[sides, ]),
    baseline = unname(baseline), baseline_action = words$actions[match(names(baseline), rownames(cells))]
  )
}
