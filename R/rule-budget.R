#' What a looser or tighter limit would earn
#'
#' For each of a fit's limits in turn, with the others as they are, sets the prices anew for amounts from nothing to
#' all that the rule could use, and scores the fit's held-out rows.
#'
#' @param fit A fit from [costboost()] with a `max_share` or a `budget`.
#' @param points Whole number: how many amounts to try for each limit, besides the fit's own.
#' @return A data frame of class `costboost_budget_curve`, for `autoplot()`, with the columns:
#'   * `limit`: its name, as in `fit$rule$prices`.
#'   * `allowed` and `used`: the share of rows, or the spending per row. `current` marks the fit's own amount.
#'   * `price`: what the model expects one more unit to earn.
#'   * `profit` per row; and `extra`, its paired difference from the current amount's, with the 95% limits `lower`
#'     and `upper`.
#'
#'   Amounts that cannot be met are left out.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' fit <- costboost(returned ~ recency + order_days, retail, coupon, max_share = c(coupon = 0.1), eta = 0.1, seed = 1)
#' autoplot(budget_curve(fit))
#' @export
budget_curve <- function(fit, points = 21) {
  fit <- as_fit(fit)
  points <- check_count(points, "points", 2, 1000)
  if (is.null(fit$limits)) fail("The fit has no limit. Give {.fn costboost} a {.arg max_share} or a {.arg budget}.")
  held_out <- as_assessed_fit(fit)$held_out
  scores <- rescore_held_out(fit, held_out$cells)
  sample <- held_out$sample
  values <- rule_values(fit$rule, scores)
  free <- free_actions(fit$rule, scores)
  decide_under <- function(limits) {
    prices <- limit_prices(values, limits, free, sample$weight)
    action <- priced_actions(values, limits, prices, free)
    list(prices = prices, action = action, used = limit_use(limits, action, colnames(values), sample$weight))
  }
  today <- given_baseline(held_out$rewards, decide_under(held_out$limits)$action)

  curves <- lapply(seq_along(held_out$limits), function(i) {
    allowing <- function(amount) {
      limits <- held_out$limits
      limits[[i]]$per_row <- amount
      decide_under(limits)
    }
    own <- held_out$limits[[i]]$per_row
    amounts <- sort(unique(c(own, seq(0, allowing(largest_float)$used[[i]], length.out = points))))
    do.call(rbind, lapply(amounts, function(amount) {
      rule <- tryCatch(allowing(amount), costboost_error = function(error) NULL)
      if (is.null(rule)) {
        return(NULL)
      }
      estimate <- estimate_gain(held_out$rewards, rule$action, sample, today, refit_inflation, scores)
      if (identical(rule$action, today$action)) estimate[c("lower", "upper")] <- 0
      data.frame(
        limit = names(held_out$limits)[i], allowed = amount, used = rule$used[[i]], current = amount == own,
        price = if (amount > 0) rule$prices[[i]] else NA, profit = estimate$profit, extra = estimate$gain,
        estimate[c("lower", "upper")]
      )
    }))
  })
  structure(do.call(rbind, curves), class = c("costboost_budget_curve", "data.frame"))
}
