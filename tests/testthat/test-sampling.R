by_gradient <- function(x, y, ..., subsample = 0.2, nrounds = 1) {
  boost(x, y, sampling_method = "gradient_based", subsample = subsample, nrounds = nrounds, ...)
}

test_that("sampling by gradient leaves the sums unbiased, and steadier than uniform sampling does", {
  withr::local_seed(1)
  x <- matrix(0, 6000)
  y <- rlnorm(6000, sdlog = 2)
  for (method in c("hist", "exact")) {
    sums <- function(train) {
      vapply(1:20, function(seed) {
        nodes <- train(x, y, subsample = 0.2, nrounds = 1, seed = seed, base_score = 0, eta = 1, tree_method = method)
        unlist(nodes$model$nodes[c("value", "cover")])
      }, numeric(2))
    }
    drawn <- sums(by_gradient)
    expect_equal(mean(drawn["value", ]), mean(y), tolerance = 0.03)
    expect_equal(mean(drawn["cover", ]), 6000, tolerance = 0.03)
    expect_lt(sd(drawn["value", ]), sd(sums(boost)["value", ]) / 2)
  }
})

test_that("sampling by gradient draws the stated share of the rows, and all with large gradients", {
  # With a leaf for each drawn row, the leaves count them.
  y <- withr::with_seed(1, sample(c(rnorm(2970), rep(1000, 30) + 1:30)))
  x <- matrix(y)
  booster <- by_gradient(
    x, y,
    tree_method = "exact", max_depth = 0, lambda = 0, min_child_weight = 0, eta = 1, base_score = 0, seed = 1
  )
  expect_equal(sum(booster$model$nodes$left < 0), 600, tolerance = 0.12)
  expect_equal(predict(booster, x)[y > 100], y[y > 100], tolerance = 1e-3)
})

test_that("sampling by gradient gives the same bits on any threads, and keeps every row's margin", {
  data <- sample_data(12000, missing = 0.05)
  dtrain <- xgb.DMatrix(data$frame, label = data$binary)
  run <- function(nthread, isa) {
    withr::local_options(costboost.isa = isa)
    params <- c(logistic, sampling_method = "gradient_based", subsample = 0.2, seed = 1, nthread = nthread)
    cv <- xgb.cv(params, dtrain, 3, 3, verbose = FALSE, prediction = TRUE)
    booster <- xgb.train(params, dtrain, 3, list(same = dtrain, copy = dtrain[1:12000, ]), verbose = 0)
    expect_identical(booster$evaluation_log$same_logloss, booster$evaluation_log$copy_logloss)
    list(booster$model, cv$pred)
  }
  expect_identical(run(2, "avx512"), run(1, "baseline"))
})

test_that("sampling by gradient copes with gradients that are all zero, and with a share of 1", {
  data <- sample_data()
  expect_equal(predict(by_gradient(data$x, rep(2, 300), nrounds = 2), data$x), rep(2, 300))
  expect_identical(by_gradient(data$x, data$number, subsample = 1)$model, boost(data$x, data$number, nrounds = 1)$model)
})
