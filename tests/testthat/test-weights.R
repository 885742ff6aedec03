coupon <- coupon_payoff()
withr::local_seed(4)
shop <- transform(simulate_customers(900)[c("X1", "X2", "truth", "returned")], n = sample(0:4, 900, TRUE))
expanded <- shop[rep(1:900, shop$n), ]

test_that("a weighted row counts as that many rows", {
  for (score in list(profit, profit_lift)) {
    by_hand <- score(expanded$truth, expanded$returned, coupon)
    for (weights in list(shop$n, "n", ~n)) {
      expect_equal(score(shop$truth, shop$returned, coupon, data = shop, weights = weights), by_hand)
    }
  }
  limited <- function(data, ...) profit(data$truth, data$returned, coupon, max_share = c(coupon = 0.3), ...)
  expect_equal(limited(shop, weights = shop$n), limited(expanded), tolerance = 0.02)
  some <- shop[shop$n > 0, ]
  expect_equal(
    profit_curve(some$truth, some$returned, coupon, weights = some$n),
    profit_curve(expanded$truth, expanded$returned, coupon)
  )
  for (method in c("logistic", "isotonic")) {
    expect_equal(
      predict(calibrate(shop$truth, shop$returned, method, shop$n), 1:9 / 10),
      predict(calibrate(expanded$truth, expanded$returned, method), 1:9 / 10),
      tolerance = 0.02
    )
  }
})

test_that("a DMatrix's weights count in its profit", {
  dmatrix <- xgb.DMatrix(shop[1:2], shop$returned, weight = shop$n)
  expect_equal(profit_metric(coupon)(shop$truth, dmatrix)$value, profit(expanded$truth, expanded$returned, coupon))
  params <- c(logistic, seed = 1)
  sweep <- cv_threshold(params, dmatrix, coupon, 1, thresholds = 0.25)
  prob <- xgb.cv(params, dmatrix, 1, folds = sweep$folds, prediction = TRUE, verbose = FALSE)$pred
  expect_equal(sweep$curve$profit, profit(prob, shop$returned, coupon, 0.25, weights = shop$n))
})

test_that("weights undo a sampling by outcome in the fit, the rule and the estimate", {
  population <- simulate_customers(12000)
  sample <- population[population$returned == "yes" | runif(12000) < 0.25, ][1:2000, c("X1", "X2", "X3", "returned")]
  sample$stands_for <- ifelse(sample$returned == "yes", 1, 4)
  fit <- quick_fit(returned ~ ., sample, coupon, weights = "stands_for")
  expect_identical(fit$booster$feature_names, c("X1", "X2", "X3"))
  expect_equal(mean(predict(fit, population, "prob")), mean(population$truth), tolerance = 0.1)
  expect_true(fit$estimate$lower < true_gain(fit, population) && true_gain(fit, population) < fit$estimate$upper)
  expect_equal(quick_fit(returned ~ ., sample, coupon, weights = ~ 8 * stands_for)$estimate, fit$estimate)
  expect_refusal(quick_fit(returned ~ ., sample, coupon, weights = ~ -stands_for), "negative")
  expect_refusal(quick_fit(returned ~ ., sample, coupon, weights = 1:3), "3 values")
})

test_that("a baseline is today's rule, as a formula or as a column", {
  today <- ifelse(shop$X1 < 0, "coupon", "nothing")
  fit <- quick_fit(returned ~ X1 + X2, shop, coupon, baseline = ~ ifelse(X1 < 0, "coupon", "nothing"))
  by_column <- quick_fit(returned ~ ., cbind(shop[c(1:2, 4)], today), coupon, baseline = "today")
  expect_identical(by_column$estimate, fit$estimate)
  earns <- function(action) profit(action, shop$returned, coupon) / 900
  expect_equal(fit$estimate$gain, earns(fit$held_out$action) - earns(today))
})

test_that("a fit's prices hold its limit under the model that is deployed", {
  flags <- data.frame(a = shop$X1 > 0, b = shop$X2 > 0, c = shop$n > 1, returned = shop$returned)
  for (share in c(0.1, 0.2, 0.3)) {
    treated <- function(data) {
      mean(predict(quick_fit(returned ~ ., data, coupon, max_share = c(coupon = share)), data) == "coupon")
    }
    expect_lte(treated(flags), share)
    expect_equal(treated(shop[c("X1", "X2", "returned")]), share, tolerance = 0.15)
  }
})
