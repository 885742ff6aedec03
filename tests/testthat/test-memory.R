test_that("memory stays flat over a thousand fits, some of which fail", {
  skip_on_cran()
  skip_if_not(file.exists("/proc/self/status"))
  skip_if_not_installed("callr")
  megabytes <- callr::r(args = list(sample_data(500)), function(data) {
    library(costboost)
    fit <- function(i) {
      dtrain <- xgb.DMatrix(data$frame[if (i %% 2 == 0) 1:9 else 1:7], label = data$binary)
      params <- list(objective = "binary:logistic", tree_method = c("exact", "hist")[2 - i %% 2], eta = 1 / i)
      booster <- xgb.train(params, dtrain, 5, list(train = dtrain), verbose = 0)
      predict(xgb.load.raw(xgb.save.raw(booster, if (i %% 3 == 0) "json" else "ubj")), dtrain)
      if (i %% 10 == 0) try(xgb.cv(params, dtrain, 2, 2, feval = function(...) stop("no"), verbose = 0), silent = TRUE)
    }
    vapply(split(1:1200, rep(1:6, each = 200)), function(fits) {
      for (i in fits) fit(i)
      gc()
      as.numeric(gsub("\\D", "", grep("^VmRSS", readLines("/proc/self/status"), value = TRUE))) / 1024
    }, 0)
  })
  # The first 200 fits bring R's heap to its size. A leak of 4 kB a fit would show.
  expect_lt(megabytes[[6]] - megabytes[[1]], 4)
})
