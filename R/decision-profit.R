#' What decisions earned
#'
#' `profit()` is the total that the decisions earn on rows whose outcome is known. `profit_lift()`
#' divides it by the profit of the best rule that needs no model: the one action that would have earned most on
#' these rows or, under limits, the best mix of actions given at random. Use probabilities that were predicted for
#' held-out rows.
#'
#' @inheritParams decide
#' @param prob Probabilities, as in [decide()]; or the actions that were taken, as a factor or character vector.
#'   Numbers that are all 0 or 1 could be either, so they are refused where that matters.
#' @param label Factor, or a character, logical or numeric vector: the outcome of each row.
#' @param threshold Number, or one for each row: the action that suits the outcome of `prob` is taken
#'   where `prob >= threshold`. A number from [bayes_threshold()] applies to the outcome that it is named for.
#'   `NULL` decides by [decide()].
#' @param weights A column's name, a one-sided formula or a numeric vector: how many cases each row stands for; or
#'   `NULL`. Limits count cases too.
#' @return A number. The lift is `NA`, with a warning, when the rule without a model earns nothing or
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
profit <- function(prob, label, payoff, threshold = NULL, data = NULL, capacity = NULL, weights = NULL,
                   max_share = NULL, budget = NULL) {
  limits <- new_limits(rownames(check_payoff(payoff)$cells), max_share, budget, capacity)
  total_profit(scored_rows(prob, label, payoff, data, weights, limits), threshold)
}

#' @rdname profit
#' @export
profit_lift <- function(prob, label, payoff, threshold = NULL, data = NULL, capacity = NULL, weights = NULL,
                        max_share = NULL, budget = NULL) {
  limits <- new_limits(rownames(check_payoff(payoff)$cells), max_share, budget, capacity)
  rows <- scored_rows(prob, label, payoff, data, weights, limits)
  total <- total_profit(rows, threshold)
  baseline <- best_baseline(rows$rewards, rows$weight, rows$limits)
  lift <- lift_over(total, sum(baseline$reward * rows$weight), sum(abs(baseline$reward) * rows$weight))
  if (is.na(lift)) {
    cli::cli_warn(c(
      "Lift is undefined, since no constant action has a positive profit.",
      x = "The best one, {.val {baseline$name}}, earns {money(sum(baseline$reward * rows$weight))}.",
      i = "Compare profits instead: these decisions earn {money(total)}."
    ), class = "costboost_no_lift")
  }
  lift
}

#' Probabilities or actions, and labels, lined up with a payoff
#' @inheritParams profit
#' @param limits List from `new_limits()`, or `NULL`.
#' @return List of `prob` or `action`; the `payoff` and its `cells`; the label's `levels` and its `positive` one; the
#'   matrix of `rewards`;
#'   each row's `weight`, or 1; and the `limits`.
#' @noRd
scored_rows <- function(prob, label, payoff, data, weights = NULL, limits = NULL) {
  is_actions <- is.factor(prob) || (is.character(prob) || is.logical(prob)) && !is.matrix(prob)
  if (!is_actions) prob <- as_prob(prob)
  payoff <- orient_payoff(payoff, prob)
  count <- NROW(prob)
  classes <- as_classes(label, count)
  outcome <- outcome_codes(payoff, classes)
  cells <- payoff_cells(payoff, count, data)
  list(
    prob = if (!is_actions) align_prob(prob, payoff, levels(classes)),
    action = if (is_actions) action_codes(prob, payoff, "prob"),
    could_be_actions = is.null(attributes(prob)) && count > 0L && prob[1L] %in% 0:1 && all(prob %in% 0:1),
    payoff = payoff, cells = cells, levels = levels(classes), positive = as.character(classes[match(2L, outcome)]),
    rewards = realise(outcome, cells),
    weight = row_weights(weights, data, count), limits = evaluate_limits(limits, count, data)
  )
}

#' Rewards from observed outcomes: what each row would have earned under each action
#' @param outcome Integer vector of columns of `cells`.
#' @param cells List matrix from `payoff_cells()`.
#' @noRd
realise <- function(outcome, cells) `colnames<-`(with_engine(realised_profits(outcome, cells)), rownames(cells))

#' What each row earns under its action
#' @param rewards Matrix from `realise()`.
#' @param action Integer vector of its columns.
#' @noRd
earned <- function(rewards, action) rewards[seq_along(action) + (action - 1) * length(action)]

#' @param rows List from `scored_rows()`.
#' @inheritParams profit
#' @noRd
total_profit <- function(rows, threshold) sum(earned(rows$rewards, scored_actions(rows, threshold)) * rows$weight)

#' Each row's action, as a column of the rewards
#' @inheritParams total_profit
#' @noRd
scored_actions <- function(rows, threshold = NULL) {
  if (sum(!is.null(rows$action), !is.null(threshold), !is.null(rows$limits)) > 1L) {
    fail("Give only one of actions, a {.arg threshold}, and limits such as {.arg capacity}.")
  }
  if (!is.null(rows$action)) {
    return(rows$action)
  }
  if (!is.null(threshold)) {
    sides <- threshold_actions(rows$payoff, rows$cells)
    if (length(threshold) != 1L) per_row(threshold, length(rows$prob), "threshold")
    if (!has_positive(rows$payoff) && is.na(stated_outcome(NULL, rows$payoff, name = names(threshold)[1L]))) {
      fail_no_positive("`threshold`", colnames(rows$cells), "Or name the threshold for its outcome.")
    }
    return(sides[1L + (rows$prob >= align_threshold(threshold, rows$payoff, rows$levels))])
  }
  scores <- rows[c("prob", "cells", "limits")]
  action <- free_actions(bayes_rule, scores)
  if (isTRUE(rows$could_be_actions) && !identical(action, match(rows$prob, outcome_key(rownames(rows$cells))))) {
    fail(c(
      "{.arg prob} holds only 0 and 1, which could be actions or probabilities.",
      i = "Pass actions by name, {some_of(rownames(rows$cells))}, and probabilities as a matrix with named columns."
    ))
  }
  if (is.null(rows$limits)) {
    return(action)
  }
  batch_actions(values_of(scores) * rows$weight, weighted_limits(rows$limits, rows$weight), action)
}

#' Limits on rows that stand for several cases each, as budgets for these rows
#' @param limits List from `evaluate_limits()`.
#' @param weight Numeric vector, or 1.
#' @noRd
weighted_limits <- function(limits, weight) {
  if (identical(weight, 1)) {
    return(limits)
  }
  lapply(limits, function(limit) {
    new_limit("budget", lapply(limit$cost, `*`, weight), total = limit$total %||% (limit$per_row * sum(weight)))
  })
}
