# Many levels are lighter than min_child_weight, so they tie.
shops <- function(rows = 1500, levels = 80, seed = 1) {
  withr::local_seed(seed)
  shop <- sample(levels, rows, TRUE, prob = 1 / seq_len(levels))
  kind <- sample(c("a", "b", "c", NA), rows, TRUE)
  x <- data.frame(shop = factor(shop, 1:(levels + 2)), kind = factor(kind), size = round(rnorm(rows), 1))
  list(x = x, y = rbinom(rows, 1, plogis(rnorm(levels)[shop] + x$size + kind %in% "a" - 1.5)))
}

test_that("the order, spelling and number of unused levels change no bit", {
  settings <- list(
    list(), list(max_cat_to_onehot = 1000), list(max_cat_threshold = 3), list(colsample_bynode = 0.7, seed = 1),
    list(alpha = 1, max_delta_step = 0.2), list(max_leaves = 7, grow_policy = "lossguide")
  )
  for (seed in seq_along(settings)) {
    data <- shops(levels = if (seed == 3) 400 else 80, seed = seed)
    new <- expand.grid(shop = factor(c(levels(data$x$shop), NA)), kind = factor(c("a", "b", NA)), size = 0:1)
    respell <- function(x) {
      shuffled <- withr::with_seed(seed, sample(levels(data$x$shop)))
      x$shop <- factor(x$shop, shuffled, paste0("shop", seq_along(shuffled)))
      x$kind <- factor(x$kind, c("never", "c", "a", "b", "nor"))
      x
    }
    train <- function(x, y) do.call(boost, c(list(x, y, nrounds = 10), logistic, settings[[seed]]))
    expected <- predict(train(data$x, data$y), new)
    expect_identical(predict(train(respell(data$x), data$y), respell(new)), expected)
    expect_equal(1 - predict(train(data$x, 1 - data$y), new), expected, tolerance = 1e-5)
  }
})

test_that("NA and an unused level follow the bulk of the rows, whichever class is 1", {
  # The common level is nearly pure, so its hessians soon weigh less than the others'.
  for (others in c(1, 6)) {
    level <- factor(c(rep(0, 1400), rep(seq_len(others), 600 / others)), c(others + 1, others:0))
    y <- withr::with_seed(1, rbinom(2000, 1, ifelse(level == 0, 0.02, 0.5)))
    new <- data.frame(level = factor(c(0, NA, others + 1), levels(level)))
    for (label in list(y, 1 - y)) {
      p <- predict(boost(data.frame(level), label, objective = "binary:logistic", nrounds = 30), new)
      expect_identical(p, rep(p[1], 3))
      expect_equal(p[1], mean(label[level == 0]), tolerance = 0.05)
    }
  }
})

test_that("NA that occurs in training is learnt, and an unused level still follows the bulk", {
  level <- factor(rep(c("a", "b", NA), c(300, 300, 100)), c("unused", "a", "b"))
  half <- rep(0:1, 350)
  # Within each half one of the levels is absent, so NA can stand alone.
  level[half == 1 & level %in% "a"] <- "b"
  booster <- boost(data.frame(half, level), 10 * half + half * is.na(level), nrounds = 40)
  new <- data.frame(half = 1, level = factor(c("b", NA, "unused"), levels(level)))
  expect_equal(predict(booster, new), c(10, 11, 10), tolerance = 1e-3)
})

test_that("a missing number follows the bulk on request, and otherwise goes where xgboost sends it", {
  x <- matrix(rep(1:3, c(100, 700, 200)))
  new <- matrix(c(NA, 2, 3))
  bulk <- predict(boost(x, x[, 1], default_direction = "bulk"), new)
  expect_identical(bulk[1], bulk[2])
  usual <- predict(boost(x, x[, 1]), new)
  expect_identical(usual, bulk[c(3, 2, 3)])
  expect_refusal(boost(x, x[, 1], default_direction = "bulk", tree_method = "exact"), "needs `tree_method")
})
