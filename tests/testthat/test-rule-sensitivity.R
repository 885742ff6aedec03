fit <- rule_fit("coupon")
returned <- plain_customers(1000, 1)$returned[fit$held_out$row]
coupon_at <- function(no, yes) payoff_table(nothing = c(yes = 0, no = 0), coupon = c(yes = yes, no = no))

gain_at <- function(no, yes, action = fit$held_out$action) {
  mean(coupon_earnings(action, returned, no, yes)) - max(0, mean(coupon_earnings("coupon", returned, no, yes)))
}

test_that("gains under other payoffs, and break-even values, are those of the held-out rows", {
  draws <- list(coupon_at(2, -40 / 3), c("coupon:yes" = 0.5))
  result <- profit_sensitivity(fit, c(0.5, 4 / 3), list(worse = draws[[1]]), draws)
  expect_equal(result$by_cell$gain, c(gain_at(1.5, -10), gain_at(4, -10), gain_at(3, -5), gain_at(3, -40 / 3)))
  expect_equal(result$together$gain, c(fit$estimate$gain, gain_at(2, -40 / 3), gain_at(1.5, -15)))
  expect_lt(result$together$profit[3], 0)
  expect_equal(result$payoffs[-1], result$together[2, -1], ignore_attr = TRUE)
  anew <- function(no, yes) gain_at(no, yes, decide(fit$held_out$prob, coupon_at(no, yes)))
  expect_equal(result$payoffs$gain_anew, anew(2, -40 / 3))
  expect_equal(result$emp$gain, mean(c(anew(2, -40 / 3), anew(3, -5))))
  expect_equal(result$emp$risk, mean(c(gain_at(2, -40 / 3), gain_at(3, -5)) < 0))

  even <- result$break_even
  at_even <- c(
    gain_at(even$below[1], -10), gain_at(even$above[1], -10), gain_at(3, even$below[2]), gain_at(3, even$above[2]),
    gain_at(3 * (1 - result$margin), -10 * (1 + result$margin))
  )
  expect_equal(at_even, numeric(5), tolerance = 1e-7)
  expect_true(all(even$below < even$value & even$value < even$above))
  expect_output(print(result), "Break-even.*worse")
  for (type in c("together", "cells")) expect_no_error(ggplot2::ggplot_build(autoplot(result, type)))
})

test_that("the default distribution leaves the random numbers alone, and limits hold for a rule chosen anew", {
  withr::local_seed(1)
  before <- .Random.seed
  limited <- rule_fit("limited")
  result <- profit_sensitivity(limited, 1, c("large:yes" = 0, "large:no" = 0, "small:yes" = 0), draws = 3)
  expect_identical(.Random.seed, before)
  expect_equal(result$together$gain, limited$estimate$gain)
  expect_lte(result$payoffs$profit_anew, 0.6)
  expect_gt(result$payoffs$profit_anew, 0.45)
})

test_that("payoffs that do not fit are refused", {
  expect_refusal(profit_sensitivity(fit, NA), "must be numbers")
  expect_refusal(profit_sensitivity(fit, 1, c(coupon = 2)), "named for the fit's cells")
  expect_refusal(profit_sensitivity(fit, 1, three_offers()), "the fit's actions")
  other <- payoff_table(coupon = list(no = ~amount, yes = -1), nothing = c(no = 0, yes = 0))
  expect_refusal(profit_sensitivity(fit, 1, other), "another formula")
})

test_that("a budget curve obeys each amount, and ends where the limit stops binding", {
  curve <- budget_curve(rule_fit("limited"), 4)
  expect_true(all(curve$used <= curve$allowed + 1e-12))
  expect_identical(curve$allowed[curve$current], c(0.1, 0.6))
  expect_equal(curve$extra, curve$profit - curve$profit[curve$current][1])
  money <- curve[curve$limit == "budget", ]
  expect_identical(c(money$profit[1], money$price[5]), c(0, 0))
  expect_gt(money$lower[5], 0)
  expect_no_error(ggplot2::ggplot_build(autoplot(curve)))
  expect_refusal(budget_curve(fit), "no limit")
})

test_that("rows that a capacity turns away do not break a fit's own limit", {
  later <- plain_customers(1200, 2)
  limited <- rule_fit("limited")
  alone <- predict(limited, later)
  expect_identical(predict(limited, later, capacity = c(small = 1200)), alone)
  expect_refusal(predict(limited, later, capacity = c(none = 100)), "cannot all be met")
})
