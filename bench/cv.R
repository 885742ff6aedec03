# Cross-validation, grids and the exact method, beside the peers.
source("bench/common.R")
source("bench/workloads.R")
source("bench/contestants.R")
source("tests/testthat/helper-reference.R")

work <- workload(customers, 3e4, 4L, 250L, subsample = 0.75)
work$eta <- 0.03
data <- work$make()$train
small <- list(x = data$x[1:3000, ], y = data$y[1:3000])
grid <- expand.grid(eta = c(0.03, 0.1), depth = c(3L, 5L))
grid_works <- lapply(seq_len(nrow(grid)), function(i) modifyList(work, c(grid[i, ], rounds = 100L)))

as_dmatrix <- function(xgb, data) xgb$xgb.DMatrix(data$x, label = data$y, nthread = threads)

# Five folds for each of `works`, by every package's own function.
cv_jobs <- function(data, works) {
  lightgbm_cv <- function(...) {
    mode <- list(...)
    function() {
      dtrain <- lightgbm::lgb.Dataset(data$x, lightgbm_params(work), label = data$y)
      for (one in works) lightgbm::lgb.cv(c(mode, lightgbm_params(one)), dtrain, one$rounds, nfold = 5L, verbose = -1L)
    }
  }
  plain <- in_both(function(xgb) {
    dtrain <- as_dmatrix(xgb, data)
    for (one in works) xgb$xgb.cv(xgboost_params(one), dtrain, one$rounds, nfold = 5L, verbose = FALSE)
  })
  c(plain, "LightGBM" = lightgbm_cv(), "LightGBM, quantised" = lightgbm_cv(use_quantized_grad = TRUE))
}

instead <- function(jobs, job) replace(jobs, "costboost", list(job))
shared <- function(params) params[setdiff(names(params), c("eta", "max_depth"))]
pay <- costboost::payoff(tn = 3, fn = -2)

titanic <- in_both(function(xgb) {
  mapply(titanic_correct, titanic_grid$eta, titanic_grid$min_child_weight, environmentName(xgb))
})

print_races("Seconds", list(
  "`xgb.cv()`, 30,000 x 40, 250 rounds" = cv_jobs(data, list(work)),
  "`xgb.cv()`, 3,000 x 40" = cv_jobs(small, list(work)),
  "`cv_grid()`, four points of 100 rounds" = instead(cv_jobs(data, grid_works), function() {
    points <- setNames(grid, c("eta", "max_depth"))
    dtrain <- as_dmatrix(asNamespace("costboost"), data)
    costboost::cv_grid(points, shared(xgboost_params(work)), dtrain, 100L, verbose = FALSE)
  }),
  "`cv_threshold()`, 60 thresholds, against one plain run" = instead(cv_jobs(data, list(work)), function() {
    # No early stopping, so that it too runs all the rounds.
    costboost::cv_threshold(
      xgboost_params(work), as_dmatrix(asNamespace("costboost"), data), pay, work$rounds,
      nfold = 5L, thresholds = 10:69 / 100, early_stopping_rounds = NULL
    )
  }),
  "Exact, 50,000 x 40, 20 rounds" = local({
    exact <- workload(numeric_draw(continuous, 40L), 5e4, 6L, 20L)
    rows <- exact$make()$train
    params <- modifyList(xgboost_params(exact), list(tree_method = "exact", max_bin = NULL))
    in_both(function(xgb) xgb$xgb.train(params, as_dmatrix(xgb, rows), 20L))
  }),
  "Exact, the 100 Titanic fits, one by one" = titanic,
  "Exact, the same by `cv_grid()`" = instead(titanic, function() {
    people <- costboost::xgb.DMatrix(costboost::passengers[1:6], label = costboost::passengers$survived)
    params <- list(objective = "binary:logistic", tree_method = "exact", base_score = 0.5)
    test <- costboost::passengers$test
    costboost::cv_grid(titanic_grid, params, people, 100L, holdout = test, metrics = "error", verbose = FALSE)
  })
))
