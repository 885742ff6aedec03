# Edge values of xgboost 3.2's documented arguments. What is expected is what that release does.
data <- sample_data(100)
x <- data$x
dtrain <- xgb.DMatrix(x, label = data$number)
booster <- xgb.train(list(max_depth = 2), dtrain, 4)

test_that("a range of rounds may run to the end, and rounds are rounded up", {
  expect_identical(xgb.slice.Booster(booster, 2, 0)$model, booster[2:4]$model)
  expect_identical(xgb.slice.Booster(booster, 1, 0, 2)$model, booster[c(1, 3)]$model)
  expect_identical(booster[], booster)
  expect_identical(predict(booster, x, iterationrange = c(2, 0)), predict(booster, x, iterationrange = c(2, 4)))
  expect_length(xgb.train(list(), dtrain, 2 / 0.8), 3)
  expect_equal(unique(xgb.model.dt.tree(booster, c(3, 1))$Tree), c(0, 2))
})

test_that("a continued model prints the rounds that it would have printed in one go", {
  printed <- capture.output(invisible(
    xgb.train(list(), dtrain, 5, list(a = dtrain), print_every_n = 3, xgb_model = booster)
  ))
  expect_equal(sub("\t.*", "", printed), c("[5]", "[7]", "[9]"))
})

test_that("the configuration has the trees, the metrics and what callbacks have set", {
  slowing <- xgb.cb.reset.parameters(list(eta = c(0.5, 0.25)))
  learner <- xgb.config(xgb.train(list(eval_metric = "mae"), dtrain, 2, callbacks = slowing))$learner
  expect_equal(learner$gradient_booster$tree_train_param$eta, "0.25")
  expect_equal(learner$gradient_booster$gbtree_model_param, list(num_parallel_tree = "1", num_trees = "2"))
  expect_equal(learner$metrics, list(list(name = "mae")))
})

test_that("the early-stopping callback minimises an R metric by default", {
  spread <- function(preds, dtrain) list(metric = "spread", value = sd(preds))
  stopped <- xgb.train(
    list(), dtrain, 9, list(a = dtrain), custom_metric = spread, callbacks = xgb.cb.early.stop(2), verbose = 0
  )
  expect_equal(stopped$best_iteration, 1)
})

test_that("constraints hold on thousands of columns, as vectors or as text", {
  wide <- withr::with_seed(1, matrix(rnorm(30 * 3000), 30))
  train <- function(monotone, groups) {
    boost(wide, data$number[1:30], monotone_constraints = monotone, interaction_constraints = groups, nrounds = 1)
  }
  plain <- train(rep(1, 3000), as.list(0:2999))
  text <- train(sprintf("(%s)", strrep("1,", 3000)), sprintf("[%s]", toString(sprintf("[%d]", 0:2999))))
  expect_identical(text$model, plain$model)
  expect_equal(nrow(xgb.importance(plain)), 1)
  expect_true(all(predict(plain, wide + 1) >= predict(plain, wide)))
})

test_that("feature types are read back as they were given, from slices, models and files", {
  types <- c("q", "c", "float", "i", "q", "int", "int")
  for (given in list(types, replace(types, 2, "int"))) {
    typed <- xgb.DMatrix(x, label = data$number, feature_types = given)
    model <- xgb.train(list(), typed, 1)
    for (object in list(typed, typed[1:5, ], model, xgb.load.raw(xgb.save.raw(model)))) {
      expect_identical(getinfo(object, "feature_type"), given)
    }
    expect_identical(getinfo(typed[, 4:3], "feature_type"), given[4:3])
  }
  frame <- data.frame(a = x[, 1], b = 1:100, c = x[, 1] > 0, day = rep(c("2024-01-01", "2024-01-02"), 50))
  expect_identical(getinfo(boost(frame, data$number), "feature_type"), c("float", "int", "i", "float"))
  expect_null(getinfo(booster, "feature_type"))
})

test_that("data taken out of a DMatrix has its names, and stays sparse", {
  sparse <- as_sparse(x)
  for (features in list(x, as.data.frame(x), sparse)) {
    expect_equal(as.matrix(xgb.get.DMatrix.data(xgb.DMatrix(features))), x)
  }
  expect_length(xgb.get.DMatrix.data(xgb.DMatrix(sparse))@x, length(sparse@x))
  expect_refusal(xgb.DMatrix(x, data_split_mode = "col"), "does not support")
})

test_that("a quantile DMatrix takes xgboost's arguments, and its max_bin acts", {
  coarse <- xgb.QuantileDMatrix(x, data$number, NULL, NULL, NA, LETTERS[1:7], max_bin = 4)
  expect_identical(colnames(coarse), LETTERS[1:7])
  expect_length(xgb.get.DMatrix.qcut(coarse)$A, 5)
  expect_identical(xgb.train(list(), coarse[1:100, ], 2)$model, boost(x, data$number, max_bin = 4, nrounds = 2)$model)
  expect_equal(xgb.get.DMatrix.qcut(xgb.QuantileDMatrix(data$frame))$size, 0:2)
})

test_that("explanations are named by the new data or by class where the model has no names", {
  unnamed <- boost(unname(x), data$number)
  expect_identical(colnames(predict(unnamed, x, predcontrib = TRUE)), c(colnames(x), "(Intercept)"))
  model <- xgboost(x, letters[data$class + 1], nrounds = 2)
  leaves <- predict(model, x, type = "leaf")
  expect_equal(leaves[, , "b"], predict(model, x, predleaf = TRUE)[, c(2, 5)])
  expect_identical(attr(model, "metadata")$y_levels, c("a", "b", "c"))
})
