#' Choose the action of highest expected profit
#'
#' Works on any classifier's probabilities. With two outcomes, a tie goes to the action that wins at a
#' slightly higher probability, as in `prob >= threshold`. Any other tie goes to the first action.
#'
#' @param prob Numeric vector of the positive outcome's probabilities (see [payoff()]), or a matrix or
#'   data frame with a named column for each outcome.
#' @param payoff A payoff; see [payoff()].
#' @param capacity Named vector of whole numbers, or `NULL`: the most rows that may get each named
#'   action. The rows that gain most by it get it, and earlier rows win ties. Several limits are met
#'   together at the least loss of expected profit.
#' @param data Data frame for the payoff's formulas, or `NULL`.
#' @return A factor with the action for each row.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' decide(c(0.05, 0.2, 0.3), coupon)
#' decide(c(0.05, 0.2, 0.3), coupon, capacity = c(coupon = 1))
#'
#' fraud <- payoff(fp = -5, fn = ~ -amount)
#' decide(c(0.1, 0.1), fraud, data = data.frame(amount = c(20, 500)))
#' @export
decide <- function(prob, payoff, capacity = NULL, data = NULL) {
  prob <- align_prob(as_prob(prob), check_payoff(payoff))
  cells <- payoff_cells(payoff, NROW(prob), data)
  as_actions(choose_actions(prob, cells, capacity), cells)
}

#' Each row's action, as a row number of `cells`
#' @param prob Value from `align_prob()`.
#' @param cells List matrix from `payoff_cells()`.
#' @inheritParams decide
#' @noRd
choose_actions <- function(prob, cells, capacity = NULL) {
  capacities <- if (length(capacity) > 0L) as_capacities(capacity, rownames(cells), NROW(prob))
  with_engine(best_actions(prob, cells, as.double(capacities), engine_resources()))
}

#' @param codes Integer vector from `choose_actions()`.
#' @inheritParams choose_actions
#' @noRd
as_actions <- function(codes, cells) structure(codes, levels = rownames(cells), class = "factor")

#' A limit for every action
#' @inheritParams decide
#' @param actions Character vector.
#' @param rows Whole number.
#' @noRd
as_capacities <- function(capacity, actions, rows) {
  if (!rlang::is_dictionaryish(capacity) || !all(names(capacity) %in% actions)) {
    fail("{.arg capacity} must name actions of the payoff, once each: {some_of(actions)}.")
  }
  limits <- rep(rows, length(actions))
  for (action in names(capacity)) {
    limit <- check_number(capacity[[action]], sprintf("capacity[\"%s\"]", action), min = 0, whole = TRUE)
    limits[actions == action] <- min(limit, rows)
  }
  if (sum(limits) < rows) {
    fail("{.arg capacity} has room for {sum(limits)} row{?s} in all, but there are {rows}.")
  }
  limits
}
