# Extreme but legal numbers. Each job gives the last training score, from either package's two functions.
extreme_scores <- function(dmatrix = xgb.DMatrix, train = xgb.train) {
  withr::local_seed(1)
  rows <- 5000
  x <- matrix(round(rnorm(rows * 4), 1), rows)
  number <- x[, 1] + x[, 2] * x[, 3] + sin(3 * x[, 4]) + rnorm(rows)
  binary <- as.numeric(number > 0)
  apart <- as.numeric(x[, 1] + x[, 2] > 0)
  spread <- 10^runif(rows, -10, 10)
  score <- function(label, nrounds, objective, ..., weight = NULL, features = x) {
    data <- dmatrix(features, label = label, weight = weight)
    booster <- train(list(objective = objective, nthread = 1, ...), data, nrounds, list(train = data), verbose = 0)
    attr(booster, "evaluation_log")[[2]][nrounds]
  }
  unpenalised <- function(...) score(..., lambda = 0, min_child_weight = 0)
  c(
    spread_weights = score(binary, 30, "binary:logistic", weight = spread),
    spread_weights_squared = score(number, 30, "reg:squarederror", weight = spread),
    heavy_weights = score(binary, 10, "binary:logistic", weight = rep(1e12, rows)),
    spread_labels = score(exp(4 * number), 30, "reg:squarederror"),
    spread_counts = score(exp(2 * number), 30, "reg:tweedie"),
    outlier = score(replace(number, 1, 1e12), 100, "reg:squarederror"),
    rare = unpenalised(rank(-c(number, number - 9)) == 1, 10, "binary:logistic", features = rbind(x, x + 0.05)),
    separable = score(apart, 2000, "binary:logistic"),
    separable_unpenalised = unpenalised(apart, 2000, "binary:logistic"),
    unpenalised = unpenalised(binary, 100, "binary:logistic"),
    unpenalised_classes = unpenalised(findInterval(number, c(-1, 1)), 30, "multi:softprob", num_class = 3),
    unpenalised_sampled = unpenalised(binary, 400, "binary:logistic", subsample = 0.5, seed = 1)
  )
}
