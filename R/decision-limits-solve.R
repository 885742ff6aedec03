# From values and limits to actions. The limits' cells must already be numbers. A row whose action or cost is
# missing gets no action and uses nothing.

#' A price for each limit, at which rows that are decided one at a time obey it
#' @param values Matrix of rows by actions, with the actions' names.
#' @param limits List from `new_limits()`.
#' @param action Integer vector: each row's action without limits, which is a best one of its `values`.
#' @param weights Numeric vector, or `NULL`.
#' @return Named numeric vector: 0 for a limit that does not bind, and 1e100 for a limit of 0.
#' @noRd
limit_prices <- function(values, limits, action, weights = NULL) {
  if (length(limits) == 0L) {
    return(numeric())
  }
  problem <- check_possible(allocation(values, limits, action, weights), limits)
  stats::setNames(with_engine(allocation_prices(problem)), names(limits))
}

#' Each row's action at given prices, whatever the other rows are
#' @inheritParams limit_prices
#' @param prices Numeric vector from `limit_prices()`.
#' @noRd
priced_actions <- function(values, limits, prices, action) {
  if (length(limits) == 0L) {
    return(action)
  }
  problem <- allocation(values, limits, action)
  for_all_rows(with_engine(allocation_at_prices(problem, prices)), problem)
}

#' Values less the price of what each action uses
#' @inheritParams priced_actions
#' @noRd
priced_values <- function(values, limits, prices) {
  for (i in which(prices > 0)) {
    cost <- limits[[i]]$cost
    for (action in match(names(cost), colnames(values))) {
      values[, action] <- values[, action] - prices[[i]] * cost[[colnames(values)[action]]]
    }
  }
  values
}

#' The actions that earn most while these rows obey the limits exactly
#' @inheritParams limit_prices
#' @noRd
batch_actions <- function(values, limits, action) {
  if (length(limits) == 0L) {
    return(action)
  }
  problem <- allocation(values, limits, action)
  counts <- vapply(limits, `[[`, "", "kind") != "budget"
  # 0.29 * 100 is just under 29.
  problem$allowed[counts] <- floor(problem$allowed[counts] * (1 + 1e-14))
  for_all_rows(with_engine(allocation_batch(check_possible(problem, limits))), problem)
}

#' A fit's limits as totals for one batch, which allow at least what its prices give that batch
#' @inheritParams limit_use
#' @noRd
batch_totals <- function(limits, action, actions) {
  rows <- sum(!is.na(action))
  Map(function(limit, used) {
    new_limit(limit$kind, limit$cost, total = max(limit$per_row, used, na.rm = TRUE) * rows)
  }, limits, limit_use(limits, action, actions))
}

#' The best rule that obeys the limits without telling rows apart
#' @param rewards Matrix of rows by actions, with the actions' names.
#' @inheritParams limit_prices
#' @return Named numeric vector: the share of rows, drawn at random, that gets each action.
#' @noRd
baseline_shares <- function(rewards, limits, weights = NULL) {
  weights <- weights %||% rep(1, nrow(rewards))
  total <- sum(weights)
  means <- crossprod(weights, rewards) / total
  shares <- as.double(seq_along(means) == which.max(means))
  if (length(limits) > 0L) {
    limits <- map_costs(limits, function(cell, subject) sum(cell * weights) / total)
    problem <- check_possible(allocation(means, limits, which.max(means), total), limits, "without targeting")
    shares <- pmax(0, with_engine(allocation_shares(problem)) / total)
  }
  stats::setNames(shares, colnames(rewards))
}

#' The mean use of each limit
#' @inheritParams limit_prices
#' @param action Integer vector: each row's action.
#' @param actions Character vector of their names.
#' @noRd
limit_use <- function(limits, action, actions, weights = NULL) {
  weights <- (weights %||% 1) * !is.na(action)
  vapply(limits, function(limit) {
    spent <- Map(function(cost, code) {
      sum((cost * weights)[which(action == code)])
    }, limit$cost, match(names(limit$cost), actions))
    sum(unlist(spent)) / sum(weights)
  }, 0)
}

#' What the engine needs to know
#' @inheritParams limit_prices
#' @return List. Its `known` is `NULL`, or marks the rows that it holds.
#' @noRd
allocation <- function(values, limits, action, weights = NULL) {
  costs <- limit_cells(map_costs(limits, check_cost))
  if (anyNA(action) || anyNA(costs, recursive = TRUE) || anyNA(values)) {
    known <- !is.na(Reduce(`+`, costs, action + rowSums(values)))
    rows <- which(known)
    # A cost that is missing for every row must not be found again.
    if (length(rows) == 0L) limits <- map_costs(limits, function(cell, subject) 0)
    problem <- allocation(values[rows, , drop = FALSE], limits_of_rows(limits, rows), action[rows], weights[rows])
    return(c(problem, list(known = known)))
  }
  size <- if (is.null(weights)) length(action) else sum(weights)
  allowed <- vapply(limits, function(limit) limit$total %||% (limit$per_row * size), 0)
  list(
    values = values, action = action, weights = if (!is.null(weights)) as.double(weights), size = size,
    costs = costs, cost_actions = match(names(costs), colnames(values)),
    cost_limits = rep(seq_along(limits), lengths(lapply(limits, `[[`, "cost"))),
    allowed = pmin(allowed, .Machine$double.xmax / 4), resources = engine_resources()
  )
}

#' @param action Integer vector for the rows of `problem`.
#' @param problem List from `allocation()`.
#' @noRd
for_all_rows <- function(action, problem) {
  if (is.null(problem$known)) action else replace(rep(NA_integer_, length(problem$known)), problem$known, action)
}

#' Name the cause where limits are plainly impossible; the engine finds the other cases
#' @inheritParams for_all_rows
#' @inheritParams limit_prices
#' @param how String that ends the message about a budget, or `NULL`.
#' @noRd
check_possible <- function(problem, limits, how = NULL) {
  kinds <- vapply(limits, `[[`, "", "kind")
  places <- rep(problem$size, ncol(problem$values))
  for (i in which(kinds != "budget")) {
    action <- problem$cost_actions[problem$cost_limits == i]
    places[action] <- min(places[action], problem$allowed[i])
  }
  if (sum(places) < problem$size * (1 - 1e-12)) {
    if (any(kinds == "capacity")) {
      fail("{.arg capacity} has room for {sum(places)} row{?s} in all, but there are {problem$size}.")
    }
    fail("{.arg max_share} has room for only {percent(sum(places) / problem$size)} of the rows.")
  }
  for (i in which(kinds == "budget")) {
    costs <- problem$costs[problem$cost_limits == i]
    if (length(costs) < length(places) || problem$size == 0) next
    least <- sum(rep_len(Reduce(pmin, costs), length(problem$action)) * (problem$weights %||% 1))
    if (least > problem$allowed[i] * (1 + 1e-12)) {
      fail(c(
        "{.arg budget} cannot be met{if (is.null(how)) '' else paste0(' ', how)}.",
        x = "It allows {money(problem$allowed[i])} in all, but the cheapest actions cost {money(least)}."
      ))
    }
  }
  problem
}
