test_that("a fit of every released format gives the decisions, values and estimate that it gave", {
  files <- list.files(test_path("fixtures"), "^fits-format", full.names = TRUE)
  expect_length(files, costboost_format)
  for (stored in unlist(lapply(files, readRDS), recursive = FALSE)) {
    loaded <- xgb.load.raw(stored$file)
    for (fit in list(stored$fit, loaded, xgb.load.raw(xgb.save.raw(stored$fit)))) {
      expect_identical(predict(fit, stored$rows), stored$expected$action)
      expect_equal(predict(fit, stored$rows, "value"), stored$expected$value, tolerance = 1e-12)
      expect_equal(as.vector(predict(fit, stored$rows, "prob")), as.vector(stored$expected$prob), tolerance = 1e-12)
      expect_identical(fit$estimate[names(stored$estimate)], stored$estimate)
      expect_output(print(summary(fit)), "Gain")
      expect_s3_class(autoplot(fit), "ggplot")
    }
  }
})
