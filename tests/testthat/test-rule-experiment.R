# A coupon raises the chance of buying by 0.4 where x is above zero.
coupon_trial <- function(rows, seed, lift = 0.4) {
  withr::local_seed(seed)
  trial <- data.frame(x = rnorm(rows), noise = rnorm(rows), arm = sample(c("coupon", "nothing"), rows, TRUE))
  cbind(trial, bought = ifelse(runif(rows) < 0.2 + lift * (trial$x > 0) * (trial$arm == "coupon"), "yes", "no"))
}

offer <- payoff_table(coupon = c(no = -2, yes = 8), nothing = c(no = 0, yes = 10))
later <- coupon_trial(2000, 2)

test_that("a fit from an experiment is backtested, compared, explained and varied as any other", {
  fit <- costboost(bought ~ ., coupon_trial(2000, 1), offer, treatment = "arm", nfold = 3, seed = 1)
  truth <- mean((predict(fit, later) == "coupon") * (4 * (later$x > 0) - 2))
  compared <- compare_rules(list(none = "nothing", fit = fit), data = later)
  expect_true(compared$lower[2] > 0 && compared$lower[2] < truth && truth < compared$upper[2])
  result <- backtest(fit, later, by = ~ x > 0, baseline = ~"nothing")
  expect_equal(result$estimate$gain, compared$difference[2])
  expect_gt(result$by$lower[2], 1)
  expect_null(backtest(fit, later[names(later) != "arm"])$estimate)
  expect_refusal(backtest(fit, later, propensity = c(coupon = 0.1, nothing = 0.9)), "does not fit the data")
  expect_refusal(compare_rules(list(fit = fit, prob = later$x * 0 + 0.5), data = later), "Give actions")

  reasons <- decision_reasons(fit, later[1:20, ], Inf)
  values <- predict(fit, later[1:20, ], type = "value")
  total <- as.vector(rowsum(reasons$contribution + reasons$base / 2, reasons$row))
  expect_equal(total, abs(values[, 1] - values[, 2]), tolerance = 1e-5)

  sensitivity <- profit_sensitivity(fit, 1, c("coupon:yes" = 0), draws = 2)
  expect_equal(sensitivity$together$gain, fit$estimate$gain)
  expect_lt(sensitivity$payoffs$upper, 0)
})

test_that("no feature is given as the reason for a rule that does not target", {
  fit <- costboost(bought ~ ., coupon_trial(500, 1, 0), offer, treatment = "arm", nfold = 3, seed = 1)
  reasons <- decision_reasons(fit, later[1:5, ])
  expect_lt(max(abs(reasons$contribution)), 1e-4)
  expect_equal(reasons$base, rep(abs(diff(unname(fit$rule$means))), 10), tolerance = 1e-4)
})
