coupon <- coupon_payoff()
params <- c(logistic, eta = 0.1, max_depth = 3, subsample = 0.75)
customers <- xgb.DMatrix(retail[names(retail) != "returned"], label = retail$returned)
thresholds <- c(0.5, 0.1, 0.17, 0.23, 0.69)

classic_loop <- function(dtrain, feval_at, ...) {
  rows <- lapply(thresholds, function(threshold) {
    withr::local_seed(7)
    cv <- xgb.cv(
      params, dtrain, 60, 5,
      feval = feval_at(threshold), maximize = TRUE, early_stopping_rounds = 8, verbose = FALSE, ...
    )
    as.data.frame(cv$evaluation_log)[cv$best_iteration, c(1, 4, 5)]
  })
  unname(as.list(do.call(rbind, rows)))
}

one_pass <- function(dtrain, payoff, ...) {
  withr::local_seed(7)
  cv_threshold(params, dtrain, payoff, 60, 5, thresholds = thresholds, early_stopping_rounds = 8, ...)
}

test_that("the curve and best rounds are those of the classic loop", {
  for (weight in c(1, 3)) {
    classic <- classic_loop(customers, coupon_lift, scale_pos_weight = weight)
    expect_gt(length(unique(classic[[1]])), 2)
    for (pay in list(coupon, payoff(tn = 3, fn = -10))) {
      sweep <- one_pass(customers, pay, scale_pos_weight = weight)
      expect_identical(unname(as.list(sweep$curve[c("best_iteration", "lift", "lift_sd")])), classic)
      expect_identical(sweep$best_threshold, thresholds[which.max(classic[[2]])])
    }
  }
  expect_output(print(sweep), "Nearest to Bayes: 0.5,")
})

test_that("without a positive baseline it stops and chooses on profit, with payoffs by row", {
  loss <- 10 + round(retail$avg_order / 10)
  with_loss <- customers[seq_len(nrow(retail)), ]
  attr(with_loss, "loss") <- loss
  classic <- classic_loop(with_loss, function(threshold) {
    function(preds, dtrain) {
      earns <- ifelse(getinfo(dtrain, "label") == 1, -attr(dtrain, "loss"), 3)
      list(metric = "profit", value = sum(earns[preds < threshold]))
    }
  })
  sweeps <- list(
    one_pass(customers, payoff(tn = 3, fn = -loss)),
    one_pass(with_loss, payoff(tn = 3, fn = ~ -loss)),
    one_pass(customers, payoff(tn = 3, fn = ~ -10 - round(avg_order / 10))),
    one_pass(customers, payoff(tn = 3, fn = ~ -cost), payoff_data = data.frame(cost = loss))
  )
  for (sweep in sweeps) {
    expect_identical(sweep$criterion, "profit")
    expect_identical(sweep$curve$lift, rep(NA_real_, 5))
    expect_identical(sweep$curve$best_iteration, classic[[1]])
    expect_equal(sweep$curve$profit, 5 * classic[[2]])
    expect_identical(sweep$best_threshold, thresholds[which.max(classic[[2]])])
  }
})

test_that("rounding in fractional payoffs does not pass for an improvement", {
  # Above every prediction, the decisions never change.
  sweep <- cv_threshold(params, customers, payoff(tn = 0.3, fn = -1.1), 30, thresholds = c(1:9 / 20, 1), seed = 1)
  expect_identical(sweep$curve$best_iteration[10], 1L)
})

test_that("profit_metric() is profit() on each fold, under either argument", {
  pay <- payoff_table(coupon = list(no = ~ orders / 2, yes = -10), a = c(no = 1, yes = -1), b = c(no = 0, yes = 0))
  for (metric in list(list(feval = profit_metric(pay)), list(custom_metric = profit_metric(pay, data = retail)))) {
    cv <- do.call(xgb.cv, c(list(params, customers, 30, 3, TRUE, early_stopping_rounds = 4, verbose = 0), metric))
    profits <- sapply(cv$folds, function(rows) profit(cv$pred[rows], retail$returned[rows], pay, data = retail[rows, ]))
    expect_equal(cv$evaluation_log$test_profit_mean[cv$best_iteration], mean(profits))
    expect_identical(cv$best_iteration, which.max(cv$evaluation_log$test_profit_mean))
  }
  prob <- seq(0, 1, length.out = nrow(retail))
  expect_identical(profit_metric(coupon, 0.4)(prob, customers)$value, profit(prob, retail$returned, coupon, 0.4))
})

test_that("profit_metric() undoes scale_pos_weight, and handles many classes", {
  score <- function(booster) booster$evaluation_log$all_profit[booster$niter]
  train <- function(data, metric, ...) xgb.train(list(...), data, 9, list(all = data), feval = metric, verbose = 0)
  booster <- train(customers, profit_metric(coupon), objective = "binary:logistic", scale_pos_weight = 10 / 3)
  undone <- plogis(predict(booster, customers, outputmargin = TRUE) - log(10 / 3))
  expect_equal(score(booster), profit(undone, retail$returned, coupon))

  costs <- matrix(c(0, 1, 9, 2, 0, 1, 7, 3, 0), 3, dimnames = list(c("a", "b", "c"), rev(levels(iris$Species))))
  flowers <- xgb.DMatrix(iris[1:2], label = iris$Species)
  booster <- train(flowers, profit_metric(as_payoff(costs, "cost")), objective = "multi:softprob")
  expect_equal(score(booster), profit(predict(booster, flowers), iris$Species, as_payoff(costs, "cost")))
})

test_that("each evaluation set gets its own payoffs", {
  halves <- split(retail, rep(1:2, length.out = nrow(retail)))
  sets <- setNames(lapply(halves, function(half) xgb.DMatrix(half[1:3], label = half$returned)), c("a", "b"))
  pay <- payoff(tn = ~ spend / 100, fn = -10)
  train <- function(metric) xgb.train(params, sets$a, 3, sets, feval = metric, verbose = 0)
  booster <- train(profit_metric(pay, data = setNames(halves, c("a", "b"))))
  prob <- predict(booster, sets$b)
  expect_equal(booster$evaluation_log$b_profit[3], profit(prob, halves[[2]]$returned, pay, data = halves[[2]]))
  expect_refusal(train(profit_metric(pay, data = halves[[1]])), "one data set, but 2 are scored")
})

test_that("bad input is refused with its cause", {
  numbered <- xgb.DMatrix(retail[1:3], label = retail$returned == "yes")
  expect_refusal(cv_threshold(params, numbered, coupon), "not outcomes of the payoff")
  expect_refusal(cv_threshold(params, customers[1:12, ], coupon), "\"yes\" has .* too few for 5 folds")
  expect_refusal(cv_threshold(params, customers, coupon, thresholds = 10:69), "`thresholds` has 60")
  expect_refusal(cv_threshold(params, customers, payoff(fn = -1:-5)), "5 values, but there are 3317 rows")
  expect_refusal(xgb.cv(list(), numbered, 2, 3, feval = profit_metric(payoff(tn = 1))), "needs probabilities")
})
