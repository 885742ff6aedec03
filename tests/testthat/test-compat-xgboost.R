data <- sample_data(200, missing = 0.05)

test_that("xgboost's booster predicts what ours does", {
  skip_if_not_installed("xgboost", "3.0.0")
  for (objective in c("reg:squarederror", "multi:softprob")) {
    booster <- boost(data$frame, data$class, objective = objective, num_class = if (objective == "multi:softprob") 3)
    theirs <- as_xgboost(booster)
    expect_s3_class(theirs, "xgb.Booster")
    expect_equal(predict(theirs, data$frame), predict(booster, data$frame), tolerance = 1e-6)
  }
})
