data <- sample_data()
dtrain <- xgb.DMatrix(data$x, data$number)
dart <- list(rate_drop = 0.3, max_depth = 2, seed = 1, base_score = 0.5)
last_leaves <- function(booster) with(booster$model$nodes, value[cumsum(tree_size)])

test_that("the scores in training are those of the model at that round", {
  other <- sample_data(seed = 2)
  evals <- list(train = dtrain, test = xgb.DMatrix(other$x, other$number))
  log <- xgb.train(dart, dtrain, 12, evals, verbose = 0)$evaluation_log
  for (round in c(5, 12)) {
    booster <- xgb.train(c(dart, booster = "dart"), dtrain, round)
    rmse <- vapply(evals, function(set) sqrt(mean((predict(booster, set) - getinfo(set, "label"))^2)), 0)
    expect_equal(unname(rmse), c(log$train_rmse[round], log$test_rmse[round]), tolerance = 1e-5)
  }
})

test_that("an R objective gets the margins without the dropped trees, and a continued model drops earlier ones", {
  whole <- predict(xgb.train(dart, dtrain, 8), dtrain)
  squared <- function(preds, dtrain) list(grad = preds - getinfo(dtrain, "label"), hess = rep(1, length(preds)))
  expect_equal(predict(xgb.train(dart, dtrain, 8, objective = squared), dtrain), whole, tolerance = 1e-4)
  expect_equal(
    predict(xgb.train(list(), dtrain, 4, xgb_model = xgb.train(dart, dtrain, 4)), dtrain), whole, tolerance = 1e-4
  )
})

test_that("trees are dropped as often as asked", {
  earlier <- xgb.train(list(max_depth = 1, eta = 0.01), dtrain, 400)
  dropped <- function(...) {
    sum(last_leaves(xgb.train(list(..., seed = 1), dtrain, 1, xgb_model = earlier))[1:400] != last_leaves(earlier))
  }
  expect_equal(dropped(rate_drop = 0.25), 100, tolerance = 0.25)
  expect_equal(dropped(rate_drop = 0.25, sample_type = "weighted"), 100, tolerance = 0.25)
  expect_identical(dropped(one_drop = TRUE), 1L)
  expect_identical(dropped(rate_drop = 1, one_drop = TRUE, skip_drop = 1), 0L)
})

test_that("the model and the held-out predictions of a best round are as they were then", {
  fast <- c(dart, eta = 1)
  cv <- function(nrounds, ...) xgb.cv(fast, dtrain, nrounds, 2, prediction = TRUE, verbose = FALSE, ...)
  stopped <- cv(60, early_stopping_rounds = 3)
  expect_lt(stopped$best_iteration, stopped$niter)
  expect_identical(stopped$pred, cv(stopped$best_iteration)$pred)
  best <- xgb.train(
    fast, dtrain[1:100, ], 60, list(test = dtrain[-(1:100), ]), verbose = 0,
    callbacks = list(xgb.cb.early.stop(3, save_best = TRUE, verbose = FALSE))
  )
  expect_identical(best$model, xgb.train(fast, dtrain[1:100, ], best$best_iteration)$model)
})
