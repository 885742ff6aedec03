data <- sample_data(100)
dtrain <- xgb.DMatrix(data$x, label = data$binary)
model_of <- function(...) xgb.train(data = dtrain, nrounds = 2, ...)$model

test_that("every spelling of a parameter gives the same model, without a warning", {
  expected <- model_of(list(objective = "binary:logistic", learning_rate = 0.1, max_depth = 2))
  expect_false(identical(model_of(logistic), expected))
  expect_silent(spellings <- list(
    model_of(xgb.params(objective = "binary:logistic", eta = 0.1, max_depth = 2)),
    model_of(objective = "binary:logistic", eta = 0.1, max.depth = 2),
    model_of(c(logistic, learning_rate = 0.1, eta = 0.5, max_depth = 9, max_depth = "2")),
    model_of(expand.grid(objective = "binary:logistic", eta = 0.1, max_depth = 2)),
    model_of(logistic, eta = 0.1, max_depth = 2, booster = "gbtree", validate_parameters = TRUE)
  ))
  for (model in spellings) expect_identical(model, expected)
})

test_that("xgb.params() keeps only what is given", {
  expect_identical(xgb.params(eta = 0.1, gamma = NULL), list(eta = 0.1))
})

test_that("bad parameters are refused under the name that was typed", {
  expect_refusal(model_of(list(max_dept = 3)), "Did you mean `max_depth`")
  expect_refusal(model_of(early_stop_rounds = 3), "Did you mean `early_stopping_rounds`")
  expect_refusal(model_of(list(nrounds = 3)), "does not go in `params`")
  expect_refusal(model_of(subsample = 75), "`subsample` must be a number that is above 0 and at most 1, not 75")
  expect_refusal(model_of(seed = 2^40), "at most 2147483647")
  expect_refusal(model_of(eta = NA), "`eta`")
  expect_refusal(model_of(max.depth = 2.5), "`max.depth` must be a whole number")
  expect_refusal(model_of(list(0.3)), "needs a name")
  expect_refusal(model_of(objective = "binary:logistc"), "Did you mean \"binary:logistic\"")
  expect_refusal(model_of(logistic, base_score = 1), "`base_score` must be a probability")
  expect_refusal(model_of(logistic, num_class = 2), "`num_class` is for")
  expect_refusal(model_of(objective = "multi:softprob"), "needs `num_class`")
  expect_refusal(model_of(logistic, eval_metric = "merror"), "does not fit")
  expect_refusal(model_of(logistic, eval_metric = "error@x"), "not understood")
  expect_refusal(model_of(eval_metric = "logloss"), "needs probabilities")
  expect_refusal(boost(data$frame, data$number, tree_method = "exact"), "no categorical columns")
})

test_that("features that we lack are refused by name", {
  expect_refusal(model_of(booster = "gblinear"), "does not support `booster = \"gblinear\"`")
  expect_refusal(model_of(updater = "shotgun"), "does not support .*shotgun")
  expect_refusal(model_of(device = "cuda"), "does not support `device")
})
