# The other calls that costboost shares with xgboost, timed in both.
source("bench/common.R")
source("bench/workloads.R")
preload("costboost", "xgboost", "Matrix")

data <- workload(continuous, 5e4, 40L, 6L, 0L)$make()
x <- data$train$x
factors <- as.data.frame(lapply(1:10, function(j) factor(sample(100L, 5e4, TRUE))), col.names = letters[1:10])
one_hot <- Matrix::sparse.model.matrix(~ . - 1, factors)

jobs <- function(package) {
  xgb <- asNamespace(package)
  train <- function(features, rounds, ..., label = data$train$y[seq_len(nrow(features))]) {
    params <- modifyList(list(objective = "binary:logistic", eta = 0.1, nthread = 2L), list(...))
    xgb$xgb.train(params, xgb$xgb.DMatrix(features, label = label, nthread = 2L), rounds)
  }
  model <- train(x, 200L)
  bytes <- xgb$xgb.save.raw(model)
  classes <- findInterval(signal(x), quantile(signal(x), 1:9 / 10))
  list(
    "Train on 600 x 40, 100 rounds" = function() train(x[1:600, ], 100L),
    "Exact, 50,000 x 40, 20 rounds" = function() train(x, 20L, tree_method = "exact"),
    "Lossguide, 63 leaves, 50 rounds" = function() {
      train(x, 50L, grow_policy = "lossguide", max_leaves = 63L, max_depth = 0L)
    },
    "Ten classes, 10 rounds" = function() train(x, 10L, objective = "multi:softprob", num_class = 10L, label = classes),
    "Ten factors of 100 levels, 100 rounds" = function() train(factors, 100L),
    "The same, one-hot and sparse" = function() train(one_hot, 100L),
    "Predict 200,000 rows" = function() predict(model, data$test$x),
    "Predict one row, 1,000 times" = function() for (i in 1:1000) predict(model, x[i, , drop = FALSE]),
    "SHAP values, 5,000 rows" = function() predict(model, x[1:5000, ], predcontrib = TRUE),
    "Interactions, 200 rows" = function() predict(model, x[1:200, ], predinteraction = TRUE),
    "Save" = function() xgb$xgb.save.raw(model),
    "Load" = function() xgb$xgb.load.raw(bytes)
  )
}

ours <- jobs("costboost")
rows <- Map(function(name, ours, theirs) {
  seconds <- race(list(costboost = ours, xgboost = theirs))$seconds
  ratio <- signif(seconds[["xgboost"]] / seconds[["costboost"]], 2L)
  table_row(Work = name, t(setNames(sprintf("%.3f", seconds), names(seconds))), Ratio = paste0(ratio, "x"))
}, names(ours), ours, jobs("xgboost"))
print_table("Seconds", rows)
