data <- sample_data(300)
dtrain <- xgb.DMatrix(data$x[1:200, ], label = data$binary[1:200])
evals <- list(test = xgb.DMatrix(data$x[201:300, ], label = data$binary[201:300]))
train <- function(nrounds, ...) xgb.train(logistic, dtrain, nrounds, evals, verbose = 0, ...)
stopped <- train(99, early_stopping_rounds = 3)

test_that("the best round and score are numbers", {
  expect_identical(
    xgb.attributes(stopped), list(best_iteration = stopped$best_iteration - 1, best_score = unname(stopped$best_score))
  )
  expect_identical(xgb.attributes(train(1)), list())
})

test_that("a checkpoint has the best round so far, and a continuation keeps it", {
  file <- withr::local_tempfile(fileext = ".ubj")
  train(99, early_stopping_rounds = 3, save_period = 1, save_name = file)
  expect_equal(predict(xgb.load(file), evals$test), predict(stopped, evals$test))

  for (earlier in list(stopped, file)) {
    continued <- train(99, early_stopping_rounds = 5, xgb_model = earlier)
    whole <- train(99, early_stopping_rounds = 5)
    fields <- c("best_iteration", "best_score", "niter")
    expect_equal(continued[fields], whole[fields])
  }
  expect_output(
    xgb.train(logistic, dtrain, 9, evals, early_stopping_rounds = 1, xgb_model = stopped),
    sprintf("Best iteration:\n\\[%d\\]\ttest-logloss:%.6f", stopped$best_iteration, stopped$best_score)
  )
  # The best of another metric is no mark to beat.
  other <- train(3, early_stopping_rounds = 3, xgb_model = stopped, eval_metric = "rmse")
  expect_gt(other$best_iteration, stopped$niter)
})

test_that("callbacks get and return what they do in xgboost 3.2", {
  keep <- function(name) {
    xgb.Callback(name, f_after_training = function(env, model, data, evals, iteration, final_feval, prev_cb_res) {
      if (iteration > 2) xgb.attr(model, "last") <- iteration
      c(prev_cb_res, list(final_feval))
    })
  }
  cv <- xgb.cv(logistic, dtrain, 2, 3, callbacks = keep("scores"), verbose = 0)
  expect_equal(dim(cv$scores[[1]]), c(2, 3))
  expect_equal(rowMeans(cv$scores[[1]])[["test-logloss"]], cv$evaluation_log$test_logloss_mean[2])

  continued <- train(2, callbacks = keep("scores"), xgb_model = train(1, callbacks = list(keep("scores"), keep("old"))))
  expect_equal(unname(unlist(attr(continued, "scores"))), continued$evaluation_log$test_logloss[c(1, 3)])
  expect_length(attr(continued, "old"), 1)
  expect_equal(xgb.attr(continued, "last"), "3")

  for (answer in list(1, TRUE, c(1, 0))) {
    expect_equal(train(5, callbacks = xgb.Callback(f_after_iter = function(...) answer))$niter, 1)
  }
  for (answer in list(0, NULL, c(FALSE, TRUE))) {
    expect_equal(train(2, callbacks = xgb.Callback(f_after_iter = function(...) answer))$niter, 2)
  }
})

test_that("new parameters may cover a continued model's earlier rounds", {
  continued <- function(eta) train(2, xgb_model = train(2), callbacks = xgb.cb.reset.parameters(list(eta = eta)))$model
  expect_identical(continued(c(9, 9, 0.1, 0.2)), continued(c(0.1, 0.2)))
  expect_identical(continued(function(iteration, nrounds) (iteration - 2) / 10), continued(c(0.1, 0.2)))
})

test_that("a callback that cannot act in a function is refused", {
  expect_refusal(train(2, callbacks = xgb.cb.cv.predict()), "is for `xgb.cv")
  expect_refusal(xgb.cv(logistic, dtrain, 2, 2, callbacks = xgb.cb.save.model()), "are for `xgb.train")
  expect_refusal(xgb.cv(logistic, dtrain, 2, 2, callbacks = xgb.cb.early.stop(1, save_best = TRUE)), "`xgb.train")
  expect_refusal(train(2, save_period = 1, callbacks = xgb.cb.save.model()), "twice")
})
