data <- sample_data(400)
dtrain <- xgb.DMatrix(data$x[1:200, ], label = data$binary[1:200])
dtest <- xgb.DMatrix(data$x[201:400, ], label = data$binary[201:400])
evals <- list(train = dtrain, `held-out` = dtest)

logistic_gradients <- function(preds, dtrain) {
  p <- plogis(preds)
  list(grad = p - getinfo(dtrain, "label"), hess = p * (1 - p))
}

scripted <- function(values) {
  calls <- 0
  function(preds, dtrain) {
    calls <<- calls + 1
    list(metric = "script", value = values[[calls]])
  }
}

test_that("early stopping watches the last metric on the last set, and keeps the later trees", {
  booster <- xgb.train(
    c(logistic, eval_metric = "auc", eval_metric = "logloss"), dtrain, 200,
    watchlist = evals, early_stopping_rounds = 7, verbose = 0
  )
  log <- booster$evaluation_log
  expect_s3_class(log, "data.table")
  expect_named(log, c("iter", "train_auc", "train_logloss", "held_out_auc", "held_out_logloss"))
  best <- which.min(log$held_out_logloss)
  expect_identical(c(booster$best_iteration, attributes(booster)$early_stop$best_iteration), c(best, best))
  expect_identical(c(nrow(log), booster$niter), rep(best + 7L, 2))
  p <- predict(booster, dtest)
  expect_equal(-mean(dbinom(getinfo(dtest, "label"), 1, p, log = TRUE)), log$held_out_logloss[best], tolerance = 1e-6)
  expect_false(identical(predict(booster, dtest, iterationrange = "all"), p))
})

test_that("each metric knows its direction, and the earliest tie wins", {
  booster <- xgb.train(logistic, dtrain, 50, evals, eval_metric = "aucpr", early_stopping_rounds = 5, verbose = 0)
  expect_identical(booster$best_iteration, which.max(booster$evaluation_log$held_out_aucpr))
  booster <- xgb.train(
    logistic, dtrain, 9, evals[1],
    feval = scripted(c(1, 3, 3, 3, 2, 9)), maximize = TRUE, early_stopping_rounds = 3, verbose = 0
  )
  expect_identical(c(booster$best_iteration, booster$niter), c(2L, 5L))
  expect_warning(
    xgb.train(logistic, dtrain, 2, evals, early_stopping_rounds = 1, maximize = TRUE, verbose = 0), "worst"
  )
})

test_that("printing does not change the result", {
  train <- function(...) xgb.train(logistic, dtrain, 100, evals, early_stopping_rounds = 6, ...)
  lines <- capture.output(loud <- train(print_every_n = 4))
  expect_identical(loud$evaluation_log, train(verbose = 0)$evaluation_log)
  printed <- as.integer(sub("^\\[(\\d+)\\].*", "\\1", grep("^\\[", lines, value = TRUE)))
  expect_equal(printed, c(unique(c(seq(1, loud$niter, 4), loud$niter)), loud$best_iteration))
  expect_match(lines[2], "^\\[1\\]\ttrain-logloss:0\\.\\d{6}\theld-out-logloss:0\\.\\d{6}$")
})

test_that("feval gets predictions and custom_metric gets margins", {
  seen <- NULL
  keep <- function(preds, dtrain) {
    seen <<- preds
    list(metric = "none", value = 0)
  }
  expect_output(booster <- xgb.train(logistic, dtrain, 2, evals, feval = keep), "receives probabilities")
  expect_identical(seen, predict(booster, dtest))
  expect_output(xgb.train(logistic, dtrain, 2, evals, custom_metric = keep), "receives margins")
  expect_identical(seen, predict(booster, dtest, outputmargin = TRUE))
  expect_output(booster <- xgb.train(list(), dtrain, 2, evals, obj = logistic_gradients, feval = keep), "margins")
  expect_identical(seen, predict(booster, dtest, outputmargin = TRUE))

  classes <- xgb.DMatrix(data$x, label = factor(data$class))
  for (objective in c("multi:softprob", "multi:softmax")) {
    booster <- xgb.train(list(objective = objective), classes, 2, list(all = classes), feval = keep, verbose = 0)
    expect_identical(seen, predict(booster, classes))
  }
})

test_that("an R objective matches the built-in one, however it is passed", {
  expected <- predict(xgb.train(c(logistic, base_score = 0.5), dtrain, 4), dtest, outputmargin = TRUE)
  boosters <- list(
    xgb.train(list(base_score = 0), dtrain, 4, objective = logistic_gradients),
    xgb.train(list(base_score = 0), dtrain, 4, obj = logistic_gradients),
    xgb.train(list(base_score = 0, objective = logistic_gradients), dtrain, 4)
  )
  for (booster in boosters) expect_equal(predict(booster, dtest), expected, tolerance = 1e-5)

  softmax_gradients <- function(preds, dtrain) {
    p <- exp(preds) / rowSums(exp(preds))
    list(grad = p - outer(getinfo(dtrain, "label"), 0:2, "=="), hess = 2 * p * (1 - p))
  }
  classes <- xgb.DMatrix(data$x, label = data$class)
  params <- list(num_class = 3, base_score = 0.5, max_depth = 2)
  expect_equal(
    predict(xgb.train(params, classes, 3, objective = softmax_gradients), classes),
    predict(xgb.train(params, classes, 3, objective = "multi:softprob"), classes, outputmargin = TRUE),
    tolerance = 1e-5
  )
})

test_that("an evaluation set is matched by column name and label text", {
  outcome <- c("no", "yes")[data$binary + 1]
  train <- xgb.DMatrix(data$frame, label = factor(outcome))
  turned <- xgb.DMatrix(rev(data$frame), label = factor(outcome, c("yes", "no")))
  for (feval in list(NULL, coupon_lift(0.5))) {
    log <- xgb.train(logistic, train, 3, list(a = train, b = turned), feval = feval, verbose = 0)$evaluation_log
    expect_identical(log[[2]], log[[3]])
  }
  other <- xgb.DMatrix(data$frame, label = toupper(outcome))
  expect_refusal(xgb.train(logistic, train, 1, list(b = other)), "`evals\\$b` has values .* lacks")
})

test_that("faults in R functions name the round, and leave R usable", {
  train <- function(...) xgb.train(logistic, dtrain, 5, evals[2], verbose = 0, ...)
  expect_refusal(train(feval = scripted(list(1, 2, NA))), "\"script\" is NA in round 3 on `evals\\$held-out`")
  expect_refusal(train(feval = function(preds, dtrain) 1), "must return")
  expect_refusal(train(feval = coupon_lift(0.5), early_stopping_rounds = 2), "needs `maximize`")
  expect_refusal(train(feval = coupon_lift(0.5), eval_metric = "auc"), "only one")
  expect_error(train(feval = function(preds, dtrain) rlang::abort("mine", class = "own")), class = "own")
  expect_refusal(xgb.train(list(), dtrain, 2, obj = function(p, d) list(grad = 1, hess = 1)), "must be 200 numbers")
  expect_refusal(xgb.train(list(), dtrain, 2, obj = function(p, d) list(grad = p, hess = p * NA)), "`hess` in round 1")
  expect_identical(train()$niter, 5L)
})

test_that("setinfo() during training does not reach the job", {
  own <- dtrain[1:200, ]
  meddle <- function(preds, dtrain) {
    setinfo(dtrain, "label", numeric(200))
    list(metric = "none", value = 0)
  }
  booster <- xgb.train(logistic, own, 3, list(train = own), feval = meddle, verbose = 0)
  expect_identical(booster$model, xgb.train(logistic, dtrain, 3)$model)
})

test_that("bad arguments are refused", {
  expect_refusal(xgb.train(logistic, data$x, 2), "must be made by")
  expect_refusal(xgb.train(logistic, dtrain, -1), "`nrounds`")
  expect_refusal(xgb.train(logistic, dtrain, 2, list(dtest)), "own name")
  expect_refusal(xgb.train(logistic, dtrain, 2, early_stopping_rounds = 2), "at least one data set")
  expect_refusal(xgb.train(logistic, xgb.DMatrix(data$x, data$binary, base_margin = data$x), 2), "7 columns")
})

test_that("a booster holds no training data, even through do.call()", {
  booster <- do.call(xgb.train, list(list(objective = logistic_gradients), xgb.DMatrix(data$x, data$binary), 1))
  expect_lt(length(serialize(booster, NULL)), length(serialize(data$x, NULL)) / 2)
})

test_that("columns that are kept as lists grow the exact method's trees", {
  withr::local_seed(1)
  cells <- 3000 * 600
  x <- matrix(rbinom(cells, 1, 0.01) * sample(c(-1, 1, 2), cells, TRUE), 3000)
  label <- drop(x %*% rnorm(600)) + rnorm(3000)
  x[sample(cells, 600)] <- NA
  for (extra in list(list(), list(subsample = 0.6, colsample_bytree = 0.5), list(max_leaves = 9))) {
    fits <- lapply(c("hist", "exact"), function(method) {
      dtrain <- xgb.DMatrix(as_sparse(x), label = label)
      params <- c(list(tree_method = method, max_depth = 8, min_child_weight = 5, seed = 1), extra)
      xgb.train(params, dtrain, 3, list(train = dtrain), verbose = 0)
    })
    expect_identical(fits[[1]]$model$nodes$feature, fits[[2]]$model$nodes$feature)
    expect_equal(fits[[1]]$evaluation_log, fits[[2]]$evaluation_log)
    error <- sqrt(mean((predict(fits[[1]], x) - label)^2))
    expect_equal(fits[[1]]$evaluation_log$train_rmse[3], error, tolerance = 1e-6)
  }
})
