# Three rows of one class hold 99% of the weight, so training starts near certainty.
lopsided <- withr::with_seed(1, {
  x <- matrix(rnorm(6000 * 4), ncol = 4)
  y <- rbinom(6000, 1, plogis(2 * x[, 1] - x[, 2] * x[, 3]))
  train <- 1:3000
  list(x = x[train, ], y = y[train], weight = replace(rep(1, 3000), which(y == 1)[1:3], 1e5),
       new_x = x[-train, ], new_y = y[-train])
})

fit_lopsided <- function(params, nrounds, weight = lopsided$weight) {
  xgb.train(c(params, max_depth = 3), xgb.DMatrix(lopsided$x, label = lopsided$y, weight = weight), nrounds)
}

test_that("a few very heavy rows of one class do not make log loss diverge", {
  held_out <- function(params, ...) {
    p <- as.matrix(predict(fit_lopsided(params, 30, ...), lopsided$new_x))
    -mean(dbinom(lopsided$new_y, 1, p[, ncol(p)], log = TRUE))
  }
  for (params in list(list(objective = "binary:logistic"), list(objective = "multi:softprob", num_class = 2))) {
    expect_lt(held_out(params), 1.15 * held_out(params, weight = NULL))
  }
})

test_that("steps are limited only under such weights, and max_delta_step decides when given", {
  first_step <- function(..., weight = lopsided$weight) {
    booster <- fit_lopsided(list(objective = "binary:logistic", base_score = 0.995, ...), 1, weight)
    max(abs(predict(booster, lopsided$x, outputmargin = TRUE) - qlogis(0.995)))
  }
  expect_equal(first_step(), 3, tolerance = 1e-4)
  expect_equal(first_step(learning_rate = 1, num_parallel_tree = 2), 3, tolerance = 1e-4)
  expect_equal(first_step(max_delta_step = 20), 6, tolerance = 1e-4)
  expect_gt(first_step(weight = rep(1:2, 1500)), 10)
  expect_gt(first_step(tree_method = "exact"), 10)
})
