test_that("input past a limit is refused, and input at it trains", {
  x <- matrix(1:4)
  expect_refusal(xgb.DMatrix(matrix(0, 0, most_columns + 1)), "16,777,217 columns; the limit is 16,777,216")
  expect_refusal(boost(x, 1:4, max_depth = most_depth + 1), "at most 1000")
  expect_identical(boost(x, 1:4, max_depth = most_depth)$model, boost(x, 1:4)$model)

  classify <- function(x, classes) {
    boost(x, seq_len(nrow(x)) %% 2, objective = "multi:softprob", num_class = classes, nrounds = 1)
  }
  expect_refusal(classify(x, most_classes + 1), "at most 10000")
  expect_identical(dim(predict(classify(x, most_classes), x)), c(4L, most_classes))
  expect_refusal(classify(matrix(0, 3e5), most_classes), "3,000,000,000 rows times classes")

  # R and the engine must agree on the last level.
  levelled <- function(count) data.frame(a = I(factor(c(1, count), seq_len(count))))
  expect_refusal(boost(levelled(most_levels + 1), 0:1), "65,536 levels")
  frame <- levelled(most_levels)
  expect_equal(predict(boost(frame, 0:1, eta = 1, lambda = 0), frame), 0:1)
})

test_that("R goes on when memory runs out", {
  skip_on_cran()
  skip_if_not(Sys.info()[["sysname"]] == "Linux")
  script <- withr::local_tempfile()
  writeLines(con = script, deparse(quote({
    library(costboost)
    dtrain <- xgb.DMatrix(matrix(0:1, 2e5), label = rep(0:1, 1e5))
    params <- list(objective = "multi:softprob", nthread = 2)
    cat(tryCatch(xgb.train(params, dtrain, 1, num_class = 10000), costboost_error = conditionMessage), "\n")
    cat("rounds:", xgb.train(params, dtrain, 2, num_class = 2)$niter)
  })))
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = NA, OPENBLAS_NUM_THREADS = "1")
  rscript <- file.path(R.home("bin"), "Rscript")
  output <- system(paste("ulimit -v 2000000 &&", shQuote(rscript), shQuote(script)), intern = TRUE)
  expect_match(paste(output, collapse = " "), "not enough memory.*rounds: 2")
})
