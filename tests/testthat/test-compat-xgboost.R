data <- sample_data(200, missing = 0.05)
coupon <- payoff(tn = 3, fn = -10)

test_that("xgboost's booster predicts what ours does", {
  skip_if_not_installed("xgboost", "3.0.0")
  for (objective in c("reg:squarederror", "multi:softprob")) {
    booster <- boost(data$frame, data$class, objective = objective, num_class = if (objective == "multi:softprob") 3)
    theirs <- as_xgboost(booster)
    expect_s3_class(theirs, "xgb.Booster")
    expect_equal(unname(predict(theirs, data$frame)), predict(booster, data$frame), tolerance = 1e-6)
  }
})

test_that("a fit's booster gives the fit's probabilities, or there is none", {
  fit <- function(...) costboost(data$frame, data$binary, coupon, nrounds = 5, verbose = FALSE, ...)
  expect_refusal(as_xgboost(fit(calibration = "isotonic")), "cannot hold.*fit\\$booster")
  skip_if_not_installed("xgboost", "3.0.0")
  corrected <- fit(calibration = "logistic", base_rate = 0.02)
  prob <- as.vector(predict(corrected, data$frame, "prob"))
  expect_equal(unname(predict(as_xgboost(corrected), data$frame)), prob, tolerance = 1e-5)
})
