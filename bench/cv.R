# Five-fold cross-validation of 250 rounds, beside xgboost's and LightGBM's.
source("bench/common.R")
source("bench/workloads.R")
source("bench/contestants.R")

data <- workload(mixed, 3e4, 40L, 4L, 250L)$make()$train
params <- list(objective = "binary:logistic", eta = 0.03, max_depth = 4L, subsample = 0.75, nthread = threads)

plain_cv <- function(package) {
  function() {
    dtrain <- getExportedValue(package, "xgb.DMatrix")(data$x, label = data$y, nthread = threads)
    getExportedValue(package, "xgb.cv")(params, dtrain, 250L, nfold = 5L, verbose = FALSE)
  }
}

lightgbm_cv <- function() {
  settings <- c(lightgbm_params(list(depth = 4L, eta = 0.03)), bagging_fraction = 0.75, bagging_freq = 1L)
  dtrain <- lightgbm::lgb.Dataset(data$x, label = data$y, params = settings)
  lightgbm::lgb.cv(settings, dtrain, 250L, nfold = 5L, verbose = -1L)
}

sweep <- function() {
  dtrain <- costboost::xgb.DMatrix(data$x, label = data$y)
  # No early stopping, so that it too runs all 250 rounds.
  costboost::cv_threshold(
    params, dtrain, costboost::payoff(tn = 3, fn = -2), 250L,
    nfold = 5L, thresholds = 10:69 / 100, early_stopping_rounds = NULL
  )
}

seconds <- race(list(
  "costboost `cv_threshold()`, 60 thresholds" = sweep,
  "costboost `xgb.cv()`" = plain_cv("costboost"),
  "xgboost `xgb.cv()`" = plain_cv("xgboost"),
  "LightGBM `lgb.cv()`" = lightgbm_cv
))$seconds

print_table("30,000 x 40, five folds, 250 rounds", list(table_row(
  Call = names(seconds), Seconds = sprintf("%.2f", seconds),
  "Against xgboost" = sprintf("%.1fx", seconds[["xgboost `xgb.cv()`"]] / seconds)
)))
