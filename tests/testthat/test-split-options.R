test_that("extra_trees draws thresholds all over a node's range, and routes rows as it trained them", {
  withr::local_seed(1)
  x <- data.frame(size = replace(runif(600), 1:60, NA), flag = rbinom(600, 1, 0.5), same = 1)
  y <- ifelse(is.na(x$size), -1, x$size) + 0.1 * x$flag
  data <- xgb.DMatrix(x, label = y)
  train <- function(..., nrounds = 60) {
    xgb.train(list(eta = 0.001, max_depth = 1, seed = 1, ...), data, nrounds, evals = list(all = data), verbose = 0)
  }
  cuts <- function(booster) {
    booster$model$nodes$threshold[booster$model$nodes$left >= 0 & booster$model$nodes$feature == 0]
  }
  expect_lt(length(unique(cuts(train()))), 5)
  expect_gt(ks.test(unique(cuts(train(extra_trees = TRUE))), "punif")$p.value, 0.01)

  deep <- train(extra_trees = TRUE, eta = 0.3, max_depth = 5, nthread = 2)
  rmse <- sqrt(mean((predict(deep, x) - y)^2))
  expect_lt(rmse, sd(y) / 20)
  expect_equal(rmse, deep$evaluation_log$all_rmse[60], tolerance = 1e-3)
  expect_identical(train(extra_trees = TRUE, eta = 0.3, max_depth = 5, nthread = 1)$model, deep$model)

  rising <- train(extra_trees = TRUE, eta = 0.3, max_depth = 4, monotone_constraints = c(size = 1))
  expect_false(is.unsorted(predict(rising, data.frame(size = 0:100 / 100, flag = 0, same = 1))))
  expect_error(train(extra_trees = TRUE, tree_method = "exact"), "extra_trees")
})

test_that("cat_penalty takes the noise's share off a factor's gain, on any scale of the label", {
  withr::local_seed(1)
  x <- data.frame(shop = factor(sample(100, 3000, TRUE)), size = rnorm(3000))
  noise <- rnorm(3000)
  root <- function(y, ...) {
    booster <- xgb.train(list(max_depth = 1, max_cat_threshold = 100, ...), xgb.DMatrix(x, label = y), 1)
    list(feature = names(x)[booster$model$nodes$feature[1] + 1], gain = booster$model$nodes$gain[1])
  }
  for (scale in c(0.1, 1000)) {
    weak <- scale * (0.1 * x$size + noise)
    expect_identical(root(weak)$feature, "shop")
    expect_identical(root(weak, cat_penalty = 0.6)$feature, "size")
    strong <- weak + scale * rnorm(100)[x$shop]
    cost <- root(strong)$gain - root(strong, cat_penalty = 0.6)$gain
    expect_equal(cost, 0.6 * 98 * mean((strong - mean(strong))^2), tolerance = 1e-4)
  }
})
