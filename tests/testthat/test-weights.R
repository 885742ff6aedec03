cuts_of <- function(x, weight) xgb.get.DMatrix.qcut(xgb.DMatrix(matrix(x), weight = weight))[[1]]

test_that("a few heavy rows leave the cuts to the others", {
  for (rows in c(3000, 50000)) {
    x <- withr::with_seed(1, runif(rows))
    for (heavy in list(rep(1e6, 3), 2^(1:100), rep(1e4, 60))) {
      cuts <- cuts_of(x, replace(rep(1, rows), seq_along(heavy), heavy))
      expect_gt(length(cuts), 240)
      expect_lt(max(diff(cuts[cuts >= 0 & cuts <= 1])), 0.02)
    }
  }
})

test_that("the rows that hold the weight get the cuts, however many weigh nothing", {
  x <- withr::with_seed(1, runif(2e5))
  cuts <- cuts_of(x, as.numeric(x < 0.003))
  expect_gt(sum(cuts < 0.003), 240)
})

test_that("three weights of a million hardly change the loss", {
  withr::local_seed(1)
  x <- matrix(rnorm(60000), ncol = 2)
  y <- rbinom(30000, 1, plogis(3 * x[, 1] + sin(3 * x[, 2])))
  loss <- function(weight) {
    p <- predict(boost(x, y, objective = "binary:logistic", weight = weight, nrounds = 20), x)
    -mean(log(ifelse(y == 1, p, 1 - p)))
  }
  expect_lt(loss(replace(rep(1, 30000), c(which(y == 0)[1:2], which(y == 1)[1]), 1e6)), 1.03 * loss(NULL))
})
