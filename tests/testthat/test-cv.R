data <- sample_data(300)
dtrain <- xgb.DMatrix(data$x, label = data$binary, weight = data$weight)
quiet_cv <- function(...) xgb.cv(..., verbose = FALSE)

test_that("the classic coupon recipe runs silently and finds the known lifts", {
  customers <- xgb.DMatrix(model.matrix(returned ~ . - 1, retail), label = retail$returned == "yes")
  params <- c(logistic, eta = 0.03, max_depth = 4, colsample_bytree = 1, subsample = 0.75, min_child_weight = 1)
  lift_at <- function(threshold) {
    withr::local_seed(1)
    cv <- quiet_cv(
      params = params, data = customers, nfold = 5, feval = coupon_lift(threshold), maximize = TRUE,
      nrounds = 250, early_stopping_rounds = 50, print_every_n = 100
    )
    as.data.frame(cv$evaluation_log)[cv$best_iteration, 4]
  }
  expect_silent(lifts <- vapply(c(0.1, 0.23, 0.5), lift_at, 0))
  expect_lt(max(abs(lifts - c(1.06, 1.40, 1.22))), 0.07)
  expect_identical(dim(retail), c(3317L, 13L))
  expect_equal(round(mean(retail$returned == "yes"), 3), 0.153)
})

test_that("each fold is the model that xgb.train() fits on its rows", {
  folds <- split(1:300, rep(1:3, 100))
  for (train_folds in list(NULL, list(c(2, 2, folds[[2]]), folds[[3]], folds[[1]]))) {
    params <- c(logistic, tree_method = "exact", max_depth = 3, eval_metric = "auc", eval_metric = "logloss")
    cv <- quiet_cv(params, dtrain, 4, folds = folds, train_folds = train_folds, prediction = TRUE)
    logs <- sapply(1:3, function(k) {
      train <- dtrain[train_folds[[k]] %||% -folds[[k]], ]
      test <- dtrain[folds[[k]], ]
      booster <- xgb.train(params, train, 4, list(train = train, test = test), verbose = 0)
      expect_equal(cv$pred[folds[[k]]], predict(booster, test), tolerance = 1e-6)
      unlist(booster$evaluation_log[4, -1])
    })
    expect_named(cv$evaluation_log, c("iter", paste0(rep(rownames(logs), each = 2), c("_mean", "_std"))))
    expected <- as.vector(rbind(rowMeans(logs), apply(logs, 1, sd)))
    expect_equal(unname(unlist(cv$evaluation_log[4, -1])), expected, tolerance = 1e-5)
  }
})

test_that("held-out labels and weights shape nothing", {
  large <- sample_data(6000)
  x <- large$x + withr::with_seed(1, runif(6000))
  fold <- 1:2000
  held_out <- function(label, weight) {
    quiet_cv(c(logistic, seed = 1), x, 3, label = label, weight = weight, folds = list(fold), prediction = TRUE)$pred
  }
  before <- held_out(large$binary, large$weight)
  expect_identical(held_out(replace(large$binary, fold, 0), replace(large$weight, fold, 1e6)), before)
  expect_identical(is.na(before), !seq_len(6000) %in% fold)
})

test_that("out-of-fold predictions are those of the best round, under both spellings", {
  cv <- quiet_cv(logistic, data$x, 100, 4, label = data$binary, prediction = TRUE, early_stopping_rounds = 5, seed = 1)
  loss <- vapply(cv$folds, function(rows) -mean(dbinom(data$binary[rows], 1, cv$pred[rows], log = TRUE)), 0)
  expect_equal(mean(loss), min(cv$evaluation_log$test_logloss_mean), tolerance = 1e-6)
  expect_identical(cv$early_stop$best_iteration, cv$best_iteration)
  expect_identical(cv$niter, cv$best_iteration + 5L)
  expect_identical(cv$cv_predict$pred, matrix(cv$pred))
  expect_output(print(cv), "4 folds.*best iteration")

  classes <- quiet_cv(list(objective = "multi:softprob"), data$x, 2, 3, label = factor(data$class), prediction = TRUE)
  expect_equal(rowSums(classes$pred), rep(1, 300), tolerance = 1e-6)
})

test_that("an R objective works on each fold's own rows", {
  squared <- function(preds, dtrain) {
    weight <- getinfo(dtrain, "weight")
    list(grad = weight * (preds - getinfo(dtrain, "label")), hess = weight)
  }
  log_of <- function(...) quiet_cv(list(base_score = 0, seed = 1), dtrain, 3, 3, ...)$evaluation_log
  expect_equal(log_of(obj = squared), log_of(), tolerance = 1e-6)
})

test_that("stratified folds differ by at most one row of each class", {
  withr::local_seed(1)
  for (trial in 1:30) {
    nfold <- sample(2:7, 1)
    label <- sample(0:3, sample(20:90, 1), TRUE, c(0.6, 0.25, 0.1, 0.05))
    folds <- draw_folds(length(label), nfold, label)
    expect_identical(sort(unlist(folds)), seq_along(label))
    counts <- rbind(sapply(folds, function(rows) tabulate(label[rows] + 1, 4)), lengths(folds))
    expect_lte(max(apply(counts, 1, function(count) diff(range(count)))), 1)
  }
  cv <- quiet_cv(logistic, data$x, 1, 5, label = rep(1:0, c(20, 280)))
  expect_identical(vapply(cv$folds, function(rows) sum(rows <= 20), 0L), rep(4L, 5))
  cv <- quiet_cv(list(), data$x, 1, 5, label = 1:300, stratified = TRUE)
  expect_identical(vapply(cv$folds, function(rows) sum(rows <= 60), 0L), rep(12L, 5))
})

test_that("set.seed() governs folds and sampling, unless `seed` is given", {
  log_under <- function(r_seed, ...) {
    withr::with_seed(r_seed, quiet_cv(c(logistic, subsample = 0.5), dtrain, 2, 3, ...)$evaluation_log)
  }
  folds <- list(1:100, 101:300)
  expect_identical(log_under(1), log_under(1))
  expect_false(identical(log_under(1, folds = folds), log_under(2, folds = folds)))
  expect_identical(log_under(1, seed = 3), log_under(2, seed = 3))
  withr::local_seed(1)
  state <- .Random.seed
  quiet_cv(logistic, dtrain, 1, 3, seed = 3)
  expect_identical(.Random.seed, state)
})

test_that("bad folds are refused before training", {
  rare <- xgb.DMatrix(data$x, label = rep(1:0, c(3, 297)))
  expect_refusal(quiet_cv(logistic, rare, 2, 5, metrics = "auc"), "one class, 0, in the held-out rows of fold")
  expect_refusal(quiet_cv(logistic, rare, 2, folds = list(1:9)), "one class, 0, in the training rows of fold 1")
  expect_refusal(quiet_cv(logistic, dtrain, 2), "`nfold`")
  expect_refusal(quiet_cv(logistic, dtrain, 2, 301), "at most 300")
  expect_refusal(quiet_cv(logistic, dtrain, 2, folds = rep(1:3, 100)), "must be a list")
  expect_refusal(quiet_cv(logistic, dtrain, 2, folds = list(1:5, 0:3)), "Fold 2 of `folds` has 0")
  expect_refusal(quiet_cv(logistic, dtrain, 2, folds = list(1:5), train_folds = list(5:99)), "trains on: 5")
  expect_refusal(quiet_cv(logistic, dtrain, 2, 3, label = data$binary), "belong in")
  undefined <- function(preds, dtrain) list(metric = "odd", value = if (nrow(dtrain) == 7) NaN else 1)
  expect_refusal(
    quiet_cv(logistic, dtrain, 2, folds = list(1:5, 6:12, 13:30), feval = undefined),
    "\"odd\" is NaN in round 1 on the held-out rows of fold 2"
  )
})

test_that("rows of a grid that differ only in their rounds score as they would alone", {
  data <- sample_data()
  dtrain <- xgb.DMatrix(data$x, label = data$binary)
  params <- c(logistic, seed = 1, subsample = 0.8)
  grid <- expand.grid(nrounds = c(40, 2, 9), eta = c(0.1, 0.5))[-1, ]
  for (patience in list(NULL, 3)) {
    search <- function(rows) {
      scores <- cv_grid(grid[rows, ], params, dtrain, nfold = 3, metrics = "auc", early_stopping_rounds = patience)
      as.matrix(scores, rownames.force = FALSE)
    }
    expect_identical(search(1:5), do.call(rbind, lapply(1:5, search)))
  }
})
