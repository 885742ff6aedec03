#' What decisions earned
#'
#' `profit()` is the total that the decisions earn on rows whose outcome is known. `profit_lift()`
#' divides it by the profit of the best constant action: the one action that would have earned most on
#' these rows. Use probabilities that were predicted for held-out rows.
#'
#' @inheritParams decide
#' @param label Factor, or a character, logical or numeric vector: the outcome of each row.
#' @param threshold Number, or one for each row: the action that suits the positive outcome is taken
#'   where `prob >= threshold`. `NULL` decides by [decide()].
#' @return A number. The lift is `NA`, with a warning, when the best constant action earns nothing or
#'   loses money, because the ratio would then rank better decisions lower.
#' @seealso [profit_curve()] for all thresholds at once.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' train <- seq(1, nrow(retail), by = 2)
#' model <- glm(returned ~ recency + order_days, binomial, retail[train, ])
#' prob <- predict(model, retail[-train, ], type = "response")
#'
#' profit(prob, retail$returned[-train], coupon)
#' profit_lift(prob, retail$returned[-train], coupon)
#' profit_lift(prob, retail$returned[-train], coupon, threshold = 0.5)
#' @export
profit <- function(prob, label, payoff, threshold = NULL, data = NULL, capacity = NULL) {
  total_profit(scored_rows(prob, label, payoff, data), threshold, capacity)
}

#' @rdname profit
#' @export
profit_lift <- function(prob, label, payoff, threshold = NULL, data = NULL, capacity = NULL) {
  rows <- scored_rows(prob, label, payoff, data)
  total <- total_profit(rows, threshold, capacity)
  baseline <- best_constant(rows$realised)
  if (baseline <= 0) {
    cli::cli_warn(c(
      "Lift is undefined, since no constant action has a positive profit.",
      x = "The best one, {.val {names(baseline)}}, earns {money(baseline)}.",
      i = "Compare profits instead: these decisions earn {money(total)}."
    ), class = "costboost_no_lift")
  }
  lift_over(total, baseline)
}

#' Probabilities and labels, lined up with a payoff
#' @inheritParams profit
#' @return List of `prob`, `payoff`, `cells`, and the matrix of what each row `realised` by action.
#' @noRd
scored_rows <- function(prob, label, payoff, data) {
  prob <- as_prob(prob)
  outcomes <- as_outcomes(label, NROW(prob))
  outcome <- match_outcomes(check_payoff(payoff), outcomes)[outcomes]
  cells <- payoff_cells(payoff, NROW(prob), data)
  list(prob = align_prob(prob, payoff, outcomes), payoff = payoff, cells = cells, realised = realise(outcome, cells))
}

#' What each row would have earned under each action
#' @param outcome Integer vector of columns of `cells`.
#' @param cells List matrix from `payoff_cells()`.
#' @noRd
realise <- function(outcome, cells) {
  realised <- with_engine(realised_profits(outcome, cells))
  colnames(realised) <- rownames(cells)
  realised
}

#' What each row earns under its action
#' @param realised Matrix from `realise()`.
#' @param action Integer vector of its columns.
#' @noRd
earned <- function(realised, action) realised[seq_along(action) + (action - 1) * length(action)]

#' @param rows List from `scored_rows()`.
#' @inheritParams profit
#' @noRd
total_profit <- function(rows, threshold, capacity) {
  if (is.null(threshold)) {
    return(sum(earned(rows$realised, choose_actions(rows$prob, rows$cells, capacity))))
  }
  if (!is.null(capacity)) fail("Give only one of {.arg threshold} and {.arg capacity}.")
  sides <- threshold_actions(rows$payoff, rows$cells)
  if (length(threshold) != 1L) per_row(threshold, length(rows$prob), "threshold")
  sum(earned(rows$realised, sides[1L + (rows$prob >= check_thresholds(threshold, "threshold"))]))
}

#' @param x Value that must be thresholds: probabilities, or infinite for "never" and "always".
#' @param arg String: the argument that it came in.
#' @noRd
check_thresholds <- function(x, arg) {
  if (!is.numeric(x) || length(x) == 0L) fail("{.arg {arg}} must be probabilities, not {describe(x)}.")
  check_rows(is.na(x) | (is.finite(x) & (x < 0 | x > 1)), x, sprintf("`%s`", arg), "missing or out-of-range")
  as.double(x)
}

#' The profit of the best constant action, under its name
#' @param realised Matrix from `realise()`.
#' @noRd
best_constant <- function(realised) {
  totals <- colSums(realised)
  totals[which.max(totals)]
}

#' @param profit Numeric vector.
#' @param baseline Number: the profit of the best constant action.
#' @noRd
lift_over <- function(profit, baseline) profit / if (baseline > 0) unname(baseline) else NA_real_

#' Profit at every threshold
#'
#' Computed from one sort. The highest point of the curve flatters, since the same rows choose the
#' threshold and score it; [costboost()] gives a figure that does not.
#'
#' @inheritParams profit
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
profit_curve <- function(prob, label, payoff, data = NULL) {
  rows <- scored_rows(prob, label, payoff, data)
  sides <- threshold_actions(payoff, rows$cells)
  curve <- sweep_thresholds(rows$prob, rows$realised, sides)
  baseline <- best_constant(rows$realised)
  structure(
    list2DF(list(
      threshold = curve$threshold, profit = curve$profit, gain = curve$profit - unname(baseline),
      lift = lift_over(curve$profit, baseline), share = curve$share
    )),
    about = curve_facts(payoff, rows$cells, baseline), class = c("costboost_curve", "data.frame")
  )
}

#' The `profit` and `share` at or above each distinct `threshold`
#' @param prob Numeric vector.
#' @param realised Matrix from `realise()`.
#' @param sides Integer vector from `threshold_actions()`.
#' @noRd
sweep_thresholds <- function(prob, realised, sides) {
  with_engine(threshold_curve(prob, realised, sides, engine_resources()))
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
