later <- plain_customers(40, 2)

expect_adds_up <- function(fit, data, values = predict(fit, data, type = "value")) {
  reasons <- decision_reasons(fit, data, Inf)
  rows <- reasons[!duplicated(reasons$row), ]
  expect_identical(rows$action, predict(fit, data))
  expect_equal(rows$advantage, apply(values, 1, function(row) -diff(sort(unname(row), TRUE))[1]))
  expect_equal(rows$base + as.vector(rowsum(reasons$contribution, reasons$row)), rows$advantage, tolerance = 1e-5)
  reasons
}

test_that("the contributions are SHAP values in money, and add up to the advantage", {
  fit <- rule_fit("coupon")
  reasons <- expect_adds_up(fit, later)
  shap <- predict(fit$booster, later, predcontrib = TRUE)
  worth <- reasons$contribution / shap[cbind(reasons$row, match(reasons$feature, colnames(shap)))]
  expect_true(all((worth < 0) == (reasons$action == "coupon"), na.rm = TRUE))
  expect_lt(max(tapply(worth, reasons$row, sd, na.rm = TRUE)), 1e-8)

  top <- decision_reasons(fit, later, 2)
  expect_equal(top$contribution, as.vector(sapply(split(reasons$contribution, reasons$row), sort, TRUE)[1:2, ]))
  expect_equal(decision_reasons(fit, later[7, ], 2)[-1], top[top$row == 7, -1], ignore_attr = TRUE)
  expect_identical(reasons$value[reasons$feature == "sex"], later$sex)
  expect_equal(as.numeric(reasons$value[reasons$feature == "X1"]), later$X1)
  expect_identical(dim(decision_reasons(fit, later[0, ])), c(0L, 8L))
})

test_that("they add up under limits, and for three outcomes with calibration and a base rate", {
  fit <- rule_fit("limited")
  prices <- fit$rule$prices
  charges <- c(prices[[1]] + 5 * prices[[2]], prices[[2]], 0)
  expect_adds_up(fit, later, sweep(predict(fit, later, type = "value"), 2, charges))

  train <- transform(plain_customers(600, 1), class = cut(X1 + X2 * (returned == "no"), c(-9, -1, 1, 9), letters[1:3]))
  pay <- payoff_table(x = c(a = 5, b = 0, c = -5), y = c(a = 1, b = 1, c = 1), z = c(a = -3, b = 0, c = 4))
  fit <- costboost(
    class ~ X1 + X2 + sex, train, pay,
    nrounds = 10, eta = 0.3, nfold = 3, seed = 1, calibration = "isotonic", base_rate = c(a = 0.4, b = 0.3, c = 0.3)
  )
  sizes <- with(expect_adds_up(fit, later), tapply(abs(contribution), feature, mean))
  expect_gt(sizes[["X1"]], 10 * sizes[["sex"]])
})

test_that("a row without its payoff has one line of NA", {
  later$amount[2] <- NA
  expect_warning(reasons <- decision_reasons(rule_fit("limited"), later[1:3, ], 2), class = "costboost_missing_payoff")
  expect_identical(reasons$row, c(1L, 1L, 2L, 3L, 3L))
  expect_identical(which(is.na(reasons$contribution)), 3L)
  expect_refusal(decision_reasons(rule_fit("coupon"), later, 0), "`n` must be")
})
