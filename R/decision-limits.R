# Limits are a named list with one entry for each limit, all of one shape:
#   kind     "max_share", "capacity" or "budget"
#   cost     named list of cells: what a row uses of the limit under each action that uses any
#   per_row  the most mean use, or NULL
#   total    the most use by one batch, or NULL
# No limits at all are NULL.

#' A limit on spending
#'
#' Pass it as `budget` to [costboost()], [predict.costboost()] or [decide()]; several go in a list. The money goes
#' to the rows and actions that earn most for it.
#'
#' The cost only limits spending. It is not taken off the payoffs, which should already be net of it.
#'
#' @param cost Named numeric vector or named list, with a cell for each action that spends money. A cell is a number,
#'   one number for each row, or a one-sided formula on the data. No cost may be negative.
#' @param per_row Number or `NULL`: the most to spend for each row on average, counting all rows. A fit takes this
#'   form, and stores a price at which it holds when rows are scored one at a time.
#' @param total Number or `NULL`: the most to spend on one batch of rows. Give either this or `per_row`.
#' @return An object of class `costboost_budget`.
#' @examples
#' budget(c(small = 2, large = 5), per_row = 0.5)
#' budget(list(call = ~ 0.1 * minutes), total = 10000)
#' @export
budget <- function(cost, per_row = NULL, total = NULL) {
  if (missing(cost) || !is.vector(cost) || length(cost) == 0L || !rlang::is_dictionaryish(cost)) {
    fail(c(
      "{.arg cost} must name each action that spends money, once.",
      i = "For example `c(small = 2, large = 5)` or `list(call = ~ 0.1 * minutes)`."
    ))
  }
  if (is.null(per_row) == is.null(total)) fail("A budget needs exactly one of {.arg per_row} and {.arg total}.")
  amount <- function(x, arg) if (!is.null(x)) as.double(check_number(x, arg, min = 0, max = largest_float))
  limit <- new_limit("budget", as.list(cost), amount(per_row, "per_row"), amount(total, "total"))
  limit <- map_costs(list(limit), function(cell, subject) {
    if (rlang::is_formula(cell, lhs = FALSE)) cell else check_cost(as_cell(cell, subject), subject)
  })
  structure(limit[[1L]], class = "costboost_budget")
}

#' @export
print.costboost_budget <- function(x, ...) {
  print_field("Budget", paste0(describe_limits(list(x)), "."))
  invisible(x)
}

#' @param kind String.
#' @param cost Named list of cells.
#' @param per_row,total Number or `NULL`.
#' @noRd
new_limit <- function(kind, cost, per_row = NULL, total = NULL) {
  list(kind = kind, cost = cost, per_row = per_row, total = total)
}

#' Check a user's limits against the actions
#' @param actions Character vector.
#' @param max_share,capacity Named numeric vectors, or `NULL`.
#' @param budget A budget, a list of them, or `NULL`.
#' @noRd
new_limits <- function(actions, max_share = NULL, budget = NULL, capacity = NULL) {
  limits <- c(
    row_limits(max_share, "max_share", actions), budget_limits(budget, actions),
    row_limits(capacity, "capacity", actions)
  )
  if (length(limits) > 0L) limits
}

#' A limit for each action that `max_share` or `capacity` names
#' @param amounts Value of that argument.
#' @param kind String: its name.
#' @inheritParams new_limits
#' @noRd
row_limits <- function(amounts, kind, actions) {
  if (length(amounts) == 0L) {
    return(list())
  }
  check_action_names(amounts, kind, actions)
  labels <- sprintf("%s[\"%s\"]", kind, names(amounts))
  limits <- Map(function(label, amount, action) {
    cost <- stats::setNames(list(1), action)
    if (kind == "capacity") {
      new_limit(kind, cost, total = as.double(check_number(amount, label, min = 0, whole = TRUE)))
    } else {
      new_limit(kind, cost, per_row = as.double(check_number(amount, label, min = 0, max = 1)))
    }
  }, labels, amounts, names(amounts))
  # In the actions' order, so that the order of typing changes nothing.
  stats::setNames(limits, paste(kind, names(amounts)))[order(match(names(amounts), actions))]
}

#' @inheritParams new_limits
#' @noRd
budget_limits <- function(budget, actions) {
  budgets <- if (inherits(budget, "costboost_budget")) list(budget) else budget
  if (!is.null(budgets) && (!is.list(budgets) || !all(vapply(budgets, inherits, NA, "costboost_budget")))) {
    fail("{.arg budget} must come from {.fn budget}, or be a list of such, not {describe(budget)}.")
  }
  for (one in budgets) check_action_names(one$cost, "cost", actions)
  labels <- rlang::names2(budgets)
  if (length(budgets) > 1L) labels[labels == ""] <- which(labels == "")
  stats::setNames(lapply(budgets, unclass), make.unique(trimws(sprintf("budget %s", labels))))
}

#' @param x Vector or list that must be named by actions.
#' @param arg String: the argument that it came in.
#' @inheritParams new_limits
#' @noRd
check_action_names <- function(x, arg, actions) {
  if (!rlang::is_dictionaryish(x) || !all(names(x) %in% actions)) {
    unknown <- setdiff(names(x), c(actions, ""))
    fail(c(
      "{.arg {arg}} must name actions of the payoff, once each: {some_of(actions)}.",
      x = if (length(unknown) > 0L) "It names {some_of(unknown)}."
    ))
  }
}

#' @param cost Numeric vector.
#' @param subject String that starts the message.
#' @noRd
check_cost <- function(cost, subject) {
  hint <- "Unlike a payoff, a budget's cost is a positive amount."
  if (min(cost, 0, na.rm = TRUE) < 0) check_rows(cost < 0 & !is.na(cost), cost, subject, "negative", hint)
  cost
}

#' Replace each cell of some limits
#' @param limits List from `new_limits()`.
#' @param change Function of a cell and of the string that messages call it.
#' @noRd
map_costs <- function(limits, change) {
  for (i in seq_along(limits)) {
    cost <- limits[[i]]$cost
    limits[[i]]$cost <- Map(change, cost, sprintf("The cost of \"%s\"", names(cost)))
  }
  limits
}

#' All the cells of some limits, named by action
#' @inheritParams map_costs
#' @noRd
limit_cells <- function(limits) do.call(c, c(list(list()), lapply(unname(limits), `[[`, "cost")))

#' Some rows of evaluated limits
#' @inheritParams map_costs
#' @param rows Integer vector.
#' @noRd
limits_of_rows <- function(limits, rows) {
  map_costs(limits, function(cell, subject) if (length(cell) == 1L) cell else cell[rows])
}

#' Each limit in words
#' @inheritParams map_costs
#' @noRd
describe_limits <- function(limits) {
  vapply(limits, function(limit) {
    actions <- encodeString(names(limit$cost), quote = "\"")
    if (limit$kind == "max_share") {
      return(sprintf("at most %s of rows get %s", percent(limit$per_row), actions))
    }
    if (limit$kind == "capacity") {
      return(sprintf("at most %s of the rows get %s", money(limit$total), actions))
    }
    costs <- vapply(limit$cost, function(cell) {
      if (rlang::is_formula(cell)) deparse1(cell[[2L]]) else if (length(cell) == 1L) money(cell) else "a given amount"
    }, "")
    sprintf(
      "at most %s %s is spent, where %s", money(limit$per_row %||% limit$total),
      if (is.null(limit$total)) "per row" else "in all", paste(actions, "costs", costs, collapse = " and ")
    )
  }, "")
}
