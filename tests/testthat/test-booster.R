data <- sample_data(400)
dtrain <- xgb.DMatrix(data$x[1:200, ], label = data$binary[1:200])
dtest <- xgb.DMatrix(data$x[201:400, ], label = data$binary[201:400])
evals <- list(train = dtrain, test = dtest)
params <- c(logistic, subsample = 0.8, max_depth = 3, seed = 1)
whole <- xgb.train(params, dtrain, 6, evals, verbose = 0)

test_that("training in two parts gives the model of one run, from a booster or its file", {
  first <- xgb.train(params, dtrain, 2, evals, verbose = 0)
  rest <- xgb.train(list(), dtrain[, 7:1], 4, evals, xgb_model = first, verbose = 0)
  expect_identical(rest$model, whole$model)
  expect_equal(rest$evaluation_log, whole$evaluation_log)
  expect_identical(predict(xgb.train(params, dtrain, 4, xgb_model = xgb.save.raw(first)), dtest), predict(whole, dtest))
  stopped <- xgb.train(params, dtrain, 99, evals, xgb_model = first, early_stopping_rounds = 3, verbose = 0)
  expect_identical(stopped$best_iteration, which.min(stopped$evaluation_log$test_logloss))
  expect_refusal(xgb.train(list(objective = "reg:squarederror"), dtrain, 1, xgb_model = first), "cannot go on")
})

test_that("a slice is those rounds", {
  forest <- boost(data$frame, data$class, objective = "multi:softprob", num_class = 3, num_parallel_tree = 2)
  expect_identical(predict(forest[2:4], data$frame), predict(forest, data$frame, iterationrange = c(2, 4)))
  expect_identical(xgb.slice.Booster(forest, 1, step = 2), forest[c(1, 3, 5)])
  expect_identical(c(length(forest), xgb.get.num.boosted.rounds(forest[-1])), 5:4)
  expect_identical(dim(predict(forest, data$frame, predleaf = TRUE, strict_shape = TRUE)), c(400L, 5L, 3L, 2L))
})

test_that("attributes, parameters and the configuration can be read and set", {
  xgb.attributes(whole) <- list(a = 1, best_iteration = 1)
  expect_identical(predict(whole, dtest), predict(whole[1:2], dtest))
  xgb.attr(whole, "best_iteration") <- NULL
  expect_identical(xgb.attributes(whole), list(a = "1"))
  config <- xgb.config(whole)
  config$learner$gradient_booster$tree_train_param$eta <- "0"
  xgb.config(whole) <- config
  expect_identical(predict(xgb.train(list(), dtrain, 2, xgb_model = whole), dtest), predict(whole, dtest))
  expect_identical(getinfo(whole, "feature_name"), colnames(data$x))
})

test_that("constraints hold on any data", {
  for (seed in 1:4) {
    noisy <- sample_data(5000, seed, missing = 0.05)
    method <- if (seed %% 2 == 0) "hist" else "exact"
    booster <- boost(
      noisy$x, noisy$number,
      monotone_constraints = c(share = -1, normal = 1), interaction_constraints = list(c("normal", "share"), 3:4),
      tree_method = method, subsample = 0.7, nrounds = 10
    )
    sweep <- function(name) sapply(-15:15 / 10, function(at) predict(booster, `[<-`(noisy$x[1:200, ], , name, at)))
    expect_gte(min(diff(t(sweep("normal")))), 0)
    expect_lte(max(diff(t(sweep("share")))), 0)
    joint <- colSums(abs(predict(booster, noisy$x[1:200, ], predinteraction = TRUE))) > 1e-9
    expect_true(joint["normal", "share"])
    expect_false(any(joint[c("normal", "share"), c("count", "flag", "rare", "twin")]))
  }
  expect_refusal(boost(data$frame, data$number, monotone_constraints = c(group = 1)), "no order")
  expect_refusal(boost(data$x, data$number, monotone_constraints = c(1, 0)), "each of the 7 columns")
  expect_refusal(boost(data$x, data$number, interaction_constraints = list(1:7)), "from 0 to 6")
})

test_that("feature weights steer column sampling", {
  withr::local_seed(1)
  x <- matrix(rnorm(900), ncol = 3)
  weighted <- xgb.DMatrix(x, rowSums(x), feature_weights = c(3, 0, 1))
  nodes <- xgb.train(list(colsample_bytree = 0.34, max_depth = 1, eta = 0.001), weighted, 800)$model$nodes
  expect_equal(tabulate(nodes$feature[nodes$left > 0] + 1) / 800, c(0.75, 0, 0.25), tolerance = 0.07)
})

test_that("numbered categories in a matrix act as a factor does", {
  codes <- data.matrix(data$frame) - rep(c(rep(0, 7), 1, 1), each = 400)
  dmatrix <- xgb.DMatrix(codes, data$number, feature_types = rep(c("q", "c"), c(7, 2)))
  expect_identical(predict(xgb.train(list(), dmatrix, 5), codes), predict(boost(data$frame, data$number), data$frame))
  expect_equal(xgb.get.DMatrix.num.non.missing(dmatrix), sum(!is.na(codes)))
  expect_equal(xgb.get.DMatrix.qcut(dmatrix)$count, c(-Inf, 1:4, Inf))
})

test_that("the built-in callbacks do what the arguments do", {
  train <- function(...) {
    xgb.train(c(params, eval_metric = "logloss", eval_metric = "auc"), dtrain, 60, evals, verbose = 0, ...)
  }
  stopped <- train(
    callbacks = list(cb.early.stop(4, metric_name = "test_logloss", save_best = TRUE), cb.evaluation.log())
  )
  expect_identical(stopped$niter, which.min(stopped$evaluation_log$test_logloss))
  expect_output(train(callbacks = xgb.cb.print.evaluation(30)), "\\[31\\]")

  halved <- xgb.train(params, dtrain, 2, callbacks = list(xgb.cb.reset.parameters(list(eta = c(0.3, 0.15)))))
  expect_identical(halved$model, xgb.train(list(eta = 0.15), dtrain, 1, xgb_model = whole[1])$model)
  expect_refusal(xgb.train(params, dtrain, 1, callbacks = cb.reset.parameters(list(max_bin = 9))), "cannot change")

  folder <- withr::local_tempdir()
  xgb.train(params, dtrain, 6, save_period = 4, save_name = file.path(folder, "100%_%02d.json"))
  expect_identical(list.files(folder), c("100%_01.json", "100%_05.json"))
  expect_identical(predict(xgb.load(file.path(folder, "100%_05.json")), dtest), predict(whole[1:5], dtest))

  cv <- xgb.cv(params, dtrain, 3, 2, verbose = FALSE, callbacks = list(xgb.cb.cv.predict(TRUE, outputmargin = TRUE)))
  rows <- cv$folds[[2]]
  expect_identical(cv$pred[rows], predict(cv$cv_predict$models[[2]], dtrain[rows, ], outputmargin = TRUE))
})

test_that("users' callbacks see the training, steer it and leave a result", {
  watcher <- xgb.Callback(
    "seen",
    f_before_iter = function(env, model, data, evals, iteration) {
      if (iteration == 2) xgb.model.parameters(model) <- list(eta = 0)
      xgb.attr(model, "reached") <- iteration
      FALSE
    },
    f_after_iter = function(env, model, data, evals, iteration, iter_feval) {
      env$last <- list(predict(model, evals$test), iter_feval)
      iteration == 3
    },
    f_after_training = function(env, ...) env$last
  )
  booster <- xgb.train(params, dtrain, 9, evals, verbose = 0, callbacks = list(watcher))
  expect_identical(attr(booster, "seen")[[1]], predict(whole[1], dtest))
  expect_named(attr(booster, "seen")[[2]], c("train-logloss", "test-logloss"))
  expect_identical(xgb.attr(booster, "reached"), "3")

  old_style <- function(env = parent.frame()) env$stop_condition <- env$bst_evaluation[["train-logloss"]] < 0.5
  expected <- which(whole$evaluation_log$train_logloss < 0.5)[1]
  expect_identical(xgb.train(params, dtrain, 9, evals, verbose = 0, callbacks = list(old_style))$niter, expected)

  by_fold <- xgb.Callback("scores", f_after_training = function(env, model, data, evals, iteration, scores, ...) scores)
  cv <- xgb.cv(params, dtrain, 2, 3, verbose = FALSE, callbacks = list(by_fold))
  expect_equal(mean(cv$scores["test-logloss", ]), cv$evaluation_log$test_logloss_mean[2])
})

test_that("xgboost() works in both forms", {
  expected <- predict(xgb.train(c(logistic, max_depth = 2), dtrain, 3), dtest)
  x <- data$x[1:200, ]
  y <- data$binary[1:200]
  expect_output(
    old <- xgboost(data = x, label = y, max.depth = 2, nrounds = 3, objective = "binary:logistic"), "train-logloss"
  )
  fits <- list(
    old, xgboost(x, y == 1, max_depth = 2, nrounds = 3),
    xgboost(dtrain, params = c(logistic, max_depth = 2), nrounds = 3, verbose = 0),
    xgboost(x, y, "binary:logistic", 3, 2, verbose = 0), xgboost(x, c("no", "yes")[y + 1], max_depth = 2, nrounds = 3)
  )
  for (fit in fits) expect_identical(predict(fit, dtest), expected)
  expect_identical(predict(fit, dtest, type = "class"), factor(c("no", "yes")[1 + (expected > 0.5)]))

  twice <- xgboost(data = dtrain, nrounds = 1, eval_metric = "mae", eval_metric = "rmse", verbose = 0)
  expect_named(twice$evaluation_log, c("iter", "train_mae", "train_rmse"))

  flowers <- xgboost(iris[1:4], iris$Species, nrounds = 2, interaction_constraints = list(1:2, 3:4))
  expect_identical(colnames(predict(flowers, iris)), levels(iris$Species))
  expect_identical(predict(flowers, iris, type = "raw"), predict(flowers, iris, outputmargin = TRUE))
  expect_refusal(xgboost(x, y, booster = "gblinear"), "does not support")
})

test_that("each row of a grid scores as xgb.cv() does", {
  grid <- expand.grid(eta = c(0.1, 0.9), max_bin = c(4, 256), max_depth = 2:3)
  for (patience in list(NULL, 3)) {
    shared <- c(logistic, subsample = 0.8, learning_rate = 0.5)
    arguments <- list(
      dtrain, 25, nfold = 3, metrics = c("auc", "logloss"), early_stopping_rounds = patience, verbose = FALSE
    )
    scores <- withr::with_seed(1, do.call(cv_grid, c(list(grid, shared), arguments)))
    for (i in seq_len(nrow(grid))) {
      cv <- withr::with_seed(1, do.call(xgb.cv, c(list(c(shared[1:2], grid[i, ])), arguments)))
      expect_equal(unlist(scores[i, -(1:3)]), unlist(cv$evaluation_log[cv$best_iteration %||% 25, ]))
    }
  }
  expect_setequal(
    ggplot2::layer_data(autoplot(scores, metric = "auc"))$y, c(scores$train_auc_mean, scores$test_auc_mean)
  )
})

test_that("a grid takes a holdout, rounds and profit", {
  pay <- payoff(tn = 3, fn = -2)
  scores <- cv_grid(
    data.frame(nrounds = c(2, 5)), logistic, data$x, label = data$binary, holdout = 201:400, feval = profit_metric(pay)
  )
  by_hand <- sapply(c(2, 5), function(rounds) {
    profit(predict(xgb.train(logistic, dtrain, rounds), dtest), data$binary[201:400], pay)
  })
  expect_identical(
    as.list(scores)[-1],
    list(iter = c(2L, 5L), train_profit_mean = scores$train_profit_mean, test_profit_mean = by_hand)
  )
  expect_refusal(cv_grid(data.frame(etaa = 1), logistic, dtrain, 2), "Did you mean `eta`")
})
