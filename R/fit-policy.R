# Choosing a rule on held-out rows: the Bayes rule or a tuned threshold, and a price for each limit.

#' @param scores List; see decision-policy.R.
#' @param rewards Matrix of their rows by actions.
#' @param sample List from `new_sample()`.
#' @param sides Integer vector from `threshold_actions()`, or `NULL` where no threshold can be tuned.
#' @noRd
choose_rule <- function(scores, rewards, sample, sides) {
  rule <- if (is.null(sides)) bayes_rule else choose_threshold(scores, rewards, sample, sides)
  with_prices(rule, scores, sample$weight)
}

#' A rule with the prices at which it obeys the limits on these rows
#' @param rule List; see decision-policy.R.
#' @inheritParams choose_rule
#' @param weight Numeric vector.
#' @noRd
with_prices <- function(rule, scores, weight) {
  if (!is.null(scores$limits)) {
    rule$prices <- limit_prices(rule_values(rule, scores), scores$limits, free_actions(rule, scores), weight)
  }
  rule
}

#' Tune a threshold, and adopt it if it clearly beats the Bayes rule on rows that did not tune it
#' @inheritParams choose_rule
#' @noRd
choose_threshold <- function(scores, rewards, sample, sides) {
  prob <- scores$prob
  tune <- function(part) {
    curve <- sweep_thresholds(prob[part], rewards[part, , drop = FALSE], sides, sample$weight[part])
    # Of equally good thresholds, the same one must win whichever outcome the probability is of.
    tops <- which(curve$profit >= max(curve$profit) - 1e-12 * max(abs(curve$profit)))
    middles <- (c(0, curve$threshold)[tops] + curve$threshold[tops]) / 2 * (tops > 1L)
    middles[which.min(abs(pmin(middles, 1) - 0.5))]
  }
  # Each part sorts its rows, and a threshold that so many cannot show to be better is not worth having.
  tested <- evenly_spaced(seq_along(prob), 2L * most_rows_to_choose)
  by_tuning <- cross_fit(sample$cluster[tested], function(fitting, scoring) {
    scoring <- tested[scoring]
    earned(rewards[scoring, , drop = FALSE], sides[1L + (prob[scoring] >= tune(tested[fitting]))])
  })
  by_bayes <- earned(rewards, free_actions(bayes_rule, scores))
  better <- clearly_positive(by_tuning - by_bayes[tested], sample$cluster[tested], sample$weight[tested])
  list(
    type = if (better) "tuned" else "bayes",
    bayes_threshold = common_threshold(scores$cells[sides, ]), tuned_threshold = tune(TRUE), sides = sides,
    slope = advantage_slope(scores$cells[sides, ])
  )
}

#' How fast the second action's advantage over the first grows with the probability, on average
#' @param cells List matrix of two actions by two outcomes.
#' @noRd
advantage_slope <- function(cells) {
  max(mean(abs(cells[[2L, 2L]] - cells[[1L, 2L]] - cells[[2L, 1L]] + cells[[1L, 1L]])), smallest_float)
}
