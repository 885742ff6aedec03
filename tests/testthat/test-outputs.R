data <- family_data()
numbers <- data$fields$numbers$label
joint <- "multi_output_tree"

test_that("each output is the model that it would be alone", {
  alone <- function(...) predict(boost(data$x, ...), data$x)
  expect_identical(alone(numbers), unname(apply(numbers, 2, alone)))
  quantiles <- function(alpha) alone(numbers[, 1], objective = "reg:quantileerror", quantile_alpha = alpha)
  expect_identical(quantiles(c(0.9, 0.1)), cbind(quantiles(0.9), quantiles(0.1)))
  flags <- numbers > 1
  areas <- function(label) {
    dtrain <- xgb.DMatrix(data$x, label)
    params <- c(logistic, eval_metric = "auc", max_depth = 1)
    xgb.train(params, dtrain, 1, list(a = dtrain), verbose = 0)$evaluation_log$a_auc
  }
  expect_equal(areas(flags), mean(apply(flags, 2, areas)))
})

test_that("a leaf's quantile is R's, with many ties too", {
  withr::local_seed(1)
  for (label in list(rnorm(999), rbinom(999, 2, 0.1), rep(1, 999), 1:17)) {
    alpha <- c(0, 0.03, 0.5, 0.9, 1)
    rows <- matrix(0, length(label))
    booster <- boost(
      rows, label, objective = "reg:quantileerror", quantile_alpha = alpha, base_score = 9, eta = 1, nrounds = 1
    )
    expect_equal(c(predict(booster, matrix(0))), unname(quantile(label, alpha, type = 6)), tolerance = 1e-5)
  }
})

test_that("expectiles balance their errors and never cross", {
  alpha <- c(0.1, 0.5, 0.8)
  y <- numbers[, "b"]
  expectiles <- function(x, nrounds) {
    xgboost(x, y, "reg:expectileerror", nrounds, expectile_alpha = alpha, monitor_training = TRUE)
  }
  solve <- function(share) uniroot(function(e) sum(abs(share - (y < e)) * (y - e)), range(y), tol = 1e-9)$root
  expect_equal(c(predict(expectiles(matrix(0, 120), 150), matrix(0))), sapply(alpha, solve), tolerance = 1e-3)
  booster <- expectiles(data$x, 20)
  fitted <- predict(booster, data$x)
  expect_identical(colnames(fitted), c("e0.1", "e0.5", "e0.8"))
  expect_true(all(fitted[, -1] > fitted[, -3]))
  expect_equal(
    booster$evaluation_log$train_expectile[20], mean(abs(alpha[col(fitted)] - (y < fitted)) * (y - fitted)^2),
    tolerance = 1e-6
  )
})

test_that("an R objective and metric get matrices", {
  squared <- function(preds, dtrain) list(grad = preds - getinfo(dtrain, "label"), hess = 1 + 0 * preds)
  expect_equal(
    predict(boost(data$x, numbers, objective = squared), data$x),
    predict(boost(data$x, numbers, base_score = 0.5), data$x),
    tolerance = 1e-5
  )
  expect_identical(dim(predict(boost(data$x, numbers[, 1], objective = squared, num_target = 2), data$x)), c(120L, 2L))
  rmse <- function(preds, dtrain) list(metric = "rmse", value = sqrt(mean((preds - getinfo(dtrain, "label"))^2)))
  cv <- function(...) xgb.cv(list(seed = 1), data$x, 2, 2, label = numbers, stratified = TRUE, verbose = FALSE, ...)
  expect_equal(cv(custom_metric = rmse)$evaluation_log, cv()$evaluation_log, tolerance = 1e-6)
})

test_that("label columns go by name", {
  expect_identical(colnames(predict(xgboost(data$x, as.data.frame(numbers), nrounds = 1), data$x)), c("a", "b", "c"))
  expect_identical(xgboost(data$x, numbers > 1, nrounds = 1)$model$objective, "binary:logistic")
  dtrain <- xgb.DMatrix(data$x, numbers)
  shuffled <- xgb.DMatrix(data$x, numbers[, 3:1])
  booster <- xgb.train(list(), dtrain, 2, list(a = dtrain, b = shuffled), verbose = 0)
  expect_equal(booster$evaluation_log$a_rmse, booster$evaluation_log$b_rmse)
  expect_identical(xgb.train(list(), shuffled, 1, xgb_model = booster)$model, xgb.train(list(), dtrain, 3)$model)
})

test_that("outputs that share a tree share its splits, and copies of one output get its own tree", {
  frame <- sample_data(120, missing = 0.05)$frame
  cases <- list(list(), list(max_delta_step = 0.5, alpha = 0.3), list(max_leaves = 5, grow_policy = "lossguide"))
  for (settings in cases) {
    fit <- function(label, ...) {
      rlang::inject(boost(frame, label, ..., !!!settings, max_cat_to_onehot = 99, max_depth = 3, min_child_weight = 3))
    }
    shared <- fit(numbers[, c(1, 1)], multi_strategy = joint)
    expect_equal(predict(shared, frame)[, 2], predict(fit(numbers[, 1]), frame), tolerance = 1e-5)
  }
  dtrain <- xgb.DMatrix(frame, numbers)
  booster <- xgb.train(
    list(multi_strategy = joint, num_parallel_tree = 2, subsample = 0.7), dtrain, 2, list(a = dtrain), verbose = 0
  )
  leaves <- predict(booster, frame, predleaf = TRUE, strict_shape = TRUE)
  expect_identical(leaves[, , 1, ], leaves[, , 3, ])
  expect_equal(booster$evaluation_log$a_rmse[2], sqrt(mean((predict(booster, frame) - numbers)^2)), tolerance = 1e-6)
})

test_that("labels of the wrong shape are refused", {
  expect_refusal(xgb.DMatrix(data$x, numbers[-1, ]), "`label` has 119 rows")
  expect_refusal(xgb.DMatrix(data$x, replace(numbers, 127, NA)), "missing.*row 7")
  expect_refusal(xgb.DMatrix(data$x, data.frame(a = 1:120, b = "x")), "`label\\$b` must be numeric")
  for (objective in c("survival:cox", "rank:pairwise", "multi:softprob")) {
    expect_refusal(boost(data$x, numbers, objective = objective), "label has 3 columns")
  }
  expect_refusal(boost(data$x, numbers, objective = "reg:quantileerror", quantile_alpha = 1:3 / 4), "several quantiles")
  expect_refusal(boost(data$x, numbers[, 1], objective = "reg:expectileerror", expectile_alpha = 3:1 / 4), "ascending")
  expect_refusal(
    boost(data$x, numbers[, 1], objective = "reg:expectileerror", expectile_alpha = 1:3 / 4, base_score = 1), "rising"
  )
  expect_refusal(boost(data$x, numbers, num_target = 2), "`num_target` is 2")
  expect_refusal(boost(data$x, numbers, eval_metric = "ndcg"), "3 outputs")
  expect_refusal(boost(data$x, cbind(1:120, 0), objective = "count:poisson"), "in column 2 is 0")
  expect_refusal(boost(data$x, numbers, multi_strategy = joint, tree_method = "exact"), "does not support")
  scored_on <- function(label) xgb.train(list(), xgb.DMatrix(data$x, numbers), 1, list(a = xgb.DMatrix(data$x, label)))
  expect_refusal(scored_on(numbers[, 1]), "`evals\\$a` has 1 column")
  expect_refusal(scored_on(cbind(numbers[, 1:2], d = 1)), "has the columns")
  expect_refusal(xgb.train(list(), xgb.DMatrix(data$x, numbers, base_margin = 1:120), 1), "the model needs 3")
})
