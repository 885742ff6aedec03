# The policy: from values and limits to actions.
#
# Scores are what a model says of some rows, as a list:
#   values   matrix of rows by actions: what each is expected to earn. A classifier leaves it to `values_of()`.
#   prob     a classifier's probabilities, as from `align_prob()`, with the payoff's `cells`; else NULL
#   limits   from `new_limits()`, with their costs as numbers; or NULL
#
# A rule is a list:
#   type     "bayes" for the action of highest value; or "tuned", for `sides[2]` from `tuned_threshold` up and
#            `sides[1]` below it, with the `slope` of the one's advantage over the other in the probability; or
#            "untargeted", for the action with the highest of the `means`, which are the same for all rows
#   prices   for each limit, what its use is charged; or NULL

#' Choose the action of highest expected profit
#'
#' Works on any classifier's probabilities. With two outcomes, a tie goes to the action that wins at a
#' slightly higher probability, as in `prob >= threshold`. Any other tie goes to the first action.
#'
#' Limits are met exactly for these rows, all together, at the least loss of expected profit. The rows that gain
#' most by a limited action get it, and earlier rows win ties.
#'
#' @param prob Numeric vector of one outcome's probabilities, or a matrix or data frame with a named column for each
#'   outcome. A vector from [predict.costboost()] says which outcome it is of; any other is the positive one's
#'   (see [payoff()]).
#' @param payoff A payoff; see [payoff()].
#' @param capacity Named vector of whole numbers, or `NULL`: the most rows that may get each named action.
#' @param data Data frame for the payoff's formulas, or `NULL`.
#' @param max_share Named numeric vector, or `NULL`: the largest share of the rows that may get each named action.
#' @param budget A [budget()], a list of them, or `NULL`.
#' @return A factor with the action for each row.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' decide(c(0.05, 0.2, 0.3), coupon)
#' decide(c(0.05, 0.2, 0.3), coupon, capacity = c(coupon = 1))
#' decide(c(0.05, 0.2, 0.3), coupon, budget = budget(c(coupon = 2), total = 3))
#'
#' fraud <- payoff(fp = -5, fn = ~ -amount)
#' decide(c(0.1, 0.1), fraud, data = data.frame(amount = c(20, 500)))
#' @export
decide <- function(prob, payoff, capacity = NULL, data = NULL, max_share = NULL, budget = NULL) {
  prob <- as_prob(prob)
  payoff <- orient_payoff(payoff, prob)
  scores <- list(prob = align_prob(prob, payoff), cells = payoff_cells(payoff, NROW(prob), data))
  limits <- evaluate_limits(new_limits(rownames(payoff$cells), max_share, budget, capacity), NROW(prob), data)
  as_actions(apply_policy(bayes_rule, scores, limits), payoff$cells)
}

bayes_rule <- list(type = "bayes")

#' The rule that goes by each action's mean reward
#' @param rewards Matrix of rows by actions.
#' @param weight Numeric vector.
#' @noRd
untargeted_rule <- function(rewards, weight) list(type = "untargeted", means = colSums(rewards * weight) / sum(weight))

# Where a limit leaves an untargeted rule room for only some rows, any will do, but a row must always get the same
# action. This much of the rows' own values is added to the means, so that they settle it.
tie_break <- 1e-6

#' Limits with their costs as numbers
#' @param limits List from `new_limits()`, or `NULL`.
#' @inheritParams payoff_cells
#' @noRd
evaluate_limits <- function(limits, rows, data, arg = "data", allow_missing = FALSE) {
  map_costs(limits, function(cell, subject) evaluate_cell(cell, subject, rows, data, arg, allow_missing))
}

#' @param scores List, as described above.
#' @noRd
values_of <- function(scores) {
  scores$values %||% `colnames<-`(with_engine(expected_profits(scores$prob, scores$cells)), rownames(scores$cells))
}

#' Some rows of scores
#' @inheritParams values_of
#' @param rows Integer vector.
#' @noRd
scores_of_rows <- function(scores, rows) {
  list(
    values = take_rows(scores$values, rows), prob = take_rows(scores$prob, rows),
    cells = cells_of_rows(scores$cells, rows), limits = limits_of_rows(scores$limits, rows)
  )
}

#' Each row's action by the Bayes rule, as a row number of `cells`
#' @param prob Value from `align_prob()`.
#' @param cells List matrix from `payoff_cells()`.
#' @noRd
choose_actions <- function(prob, cells) {
  with_engine(best_actions(prob, cells, if (NROW(prob) == 1L) row_resources else engine_resources()))
}

#' Each row's action where there is no limit; `NA` where one of its payoffs is
#' @param rule List, as described above.
#' @inheritParams values_of
#' @noRd
free_actions <- function(rule, scores) {
  if (is.null(scores$prob)) {
    return(max.col(rule_values(rule, scores), "first"))
  }
  tuned <- rule$type == "tuned"
  action <- if (tuned) {
    rule$sides[1L + (scores$prob >= rule$tuned_threshold)]
  } else {
    choose_actions(scores$prob, scores$cells)
  }
  for (cell in scores$cells) if (anyNA(cell)) action[is.na(cell)] <- NA
  action
}

#' The values that a rule takes the best of, and that limits therefore go by
#' @inheritParams free_actions
#' @noRd
rule_values <- function(rule, scores) {
  values <- values_of(scores)
  if (rule$type == "tuned") {
    distance <- scores$prob - min(rule$tuned_threshold, 1)
    values[, rule$sides[2L]] <- values[, rule$sides[1L]] + rule$slope * distance
  }
  if (rule$type == "untargeted") values <- tie_break * values + rep(rule$means, each = nrow(values))
  values
}

#' Each row's action, as a column of the values
#' @inheritParams free_actions
#' @param batch_limits List from `evaluate_limits()`, to be met exactly on these rows; or `NULL`.
#' @noRd
apply_policy <- function(rule, scores, batch_limits = NULL) {
  action <- free_actions(rule, scores)
  if (is.null(rule$prices) && is.null(batch_limits)) {
    return(action)
  }
  values <- rule_values(rule, scores)
  if (!is.null(rule$prices)) action <- priced_actions(values, scores$limits, rule$prices, action)
  if (is.null(batch_limits)) {
    return(action)
  }
  if (!is.null(rule$prices)) {
    values <- priced_values(values, scores$limits, rule$prices)
    # The prices do not foresee the rows that the batch's limits turn away.
    batch_limits <- c(batch_limits, batch_totals(scores$limits, action, colnames(values)))
  }
  batch_actions(values, batch_limits, action)
}

#' @param codes Integer vector of actions.
#' @param cells List matrix with a row for each action.
#' @noRd
as_actions <- function(codes, cells) `class<-`(`attr<-`(codes, "levels", dimnames(cells)[[1L]]), "factor")

#' Actions that a user has given by name, as rows of a payoff
#' @param actions Factor, or a character, logical or numeric vector.
#' @param payoff A payoff.
#' @param arg String: the argument that they came in.
#' @noRd
action_codes <- function(actions, payoff, arg) {
  names <- rownames(payoff$cells)
  given <- as_classes(actions, length(actions), arg)
  codes <- match(outcome_key(levels(given)), outcome_key(names))
  unknown <- is.na(codes) & tabulate(given, nlevels(given)) > 0L
  if (any(unknown)) {
    fail(c(
      "{.arg {arg}} has values that are not actions of the payoff: {some_of(levels(given)[unknown])}.",
      i = "The payoff's actions are {some_of(names)}; they are matched by name."
    ))
  }
  codes[given]
}
