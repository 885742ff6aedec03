skip_if_not_installed("survival")

lung <- survival::lung
x <- as.matrix(lung[c("age", "sex", "ph.ecog")])
months <- survival::Surv(ceiling(lung$time / 30), lung$status)
weight <- rep_len(c(1, 3, 2), nrow(lung))
cox <- list(objective = "survival:cox", max_depth = 2)

test_that("Cox's model with ties and weights is coxph()'s with Breslow's method", {
  sex <- x[, "sex", drop = FALSE]
  dtrain <- xgb.DMatrix(sex, months, weight = weight)
  booster <- xgb.train(c(cox, lambda = 0, eta = 0.5), dtrain, 30, list(train = dtrain), verbose = 0)
  fit <- survival::coxph(months ~ sex, weights = weight, ties = "breslow")
  expect_equal(diff(predict(booster, cbind(sex = 1:2), outputmargin = TRUE)), unname(coef(fit)), tolerance = 1e-3)
  events <- sum(weight[lung$status == 2])
  expect_equal(booster$evaluation_log$train_cox_nloglik[30], -fit$loglik[2] / events, tolerance = 1e-6)
})

test_that("the order of tied rows does not matter, and a weight repeats a row", {
  risks <- function(rows, ...) predict(xgb.train(cox, xgb.DMatrix(x[rows, ], months[rows], ...), 5), x)
  all <- seq_len(nrow(x))
  expect_equal(risks(rev(all)), risks(all), tolerance = 1e-5)
  expect_equal(risks(rep(all, weight)), risks(all, weight = weight), tolerance = 1e-4)
})

test_that("each distribution of times finds survreg()'s estimate, under every kind of censoring", {
  bounds <- family_data()$fields$bounds
  times <- survival::Surv(
    replace(bounds[[1]], bounds[[1]] == 0, NA), replace(bounds[[2]], bounds[[2]] == Inf, NA), type = "interval2"
  )
  distributions <- c(normal = "lognormal", logistic = "loglogistic", extreme = "weibull")
  for (name in names(distributions)) {
    fit <- survival::survreg(times ~ 1, dist = distributions[[name]], scale = 0.8)
    booster <- xgboost(
      matrix(0, 120), times, nrounds = 25, learning_rate = 0.6, monitor_training = TRUE,
      aft_loss_distribution = name, aft_loss_distribution_scale = 0.8
    )
    expect_equal(predict(booster, matrix(0)), exp(unname(coef(fit))), tolerance = 1e-4)
    expect_equal(booster$evaluation_log$train_aft_nloglik[25], -fit$loglik[2] / 120, tolerance = 1e-6)
  }
})

test_that("times far in the tails still pull the model towards them", {
  for (name in c("normal", "logistic", "extreme")) {
    dtrain <- xgb.DMatrix(
      cbind(rep(1:2, each = 20)), label_lower_bound = rep(c(1e9, 1e-9), each = 20),
      label_upper_bound = rep(c(2e9, 2e-9), each = 20)
    )
    params <- list(objective = "survival:aft", aft_loss_distribution = name, min_child_weight = 0, max_delta_step = 1)
    times <- predict(xgb.train(params, dtrain, 120), cbind(1:2))
    expect_equal(times / c(1e9, 1e-9), rep(sqrt(2), 2), tolerance = 0.03)
  }
})

test_that("times in days are learnt under every distribution's defaults", {
  days <- survival::Surv(lung$time, lung$status)
  for (name in c("normal", "logistic", "extreme")) {
    times <- predict(xgboost(x, days, nrounds = 15, max_depth = 2, aft_loss_distribution = name), x)
    expect_equal(median(times), 350, tolerance = 0.3)
  }
})

test_that("a Surv object gives the fields that xgboost documents", {
  fields <- function(times) {
    lapply(c("label", "label_lower_bound", "label_upper_bound"), getinfo, object = xgb.DMatrix(cbind(1:2), times))
  }
  expect_identical(fields(survival::Surv(c(2, 3), 1:0)), list(c(2, -3), c(2, 3), c(2, Inf)))
  expect_identical(fields(survival::Surv(c(2, 3), 1:0, type = "left")), list(NULL, c(2, 0), c(2, 3)))
  expect_gt(fields(survival::Surv(c(0, 3), 1:0))[[1]][1], 0)
  held_out <- xgboost(x, months, objective = "survival:cox", nrounds = 2, eval_set = 0.3, verbosity = 0)
  expect_named(held_out$evaluation_log, c("iter", "eval_cox_nloglik"))
})

test_that("bad times are refused by row or argument", {
  bounded <- function(lower, upper) xgb.DMatrix(cbind(1:3), label_lower_bound = lower, label_upper_bound = upper)
  aft <- function(data, ...) xgb.train(list(objective = "survival:aft", ...), data, 1)
  expect_refusal(bounded(1:3, c(1, 1, 3)), "above `label_upper_bound`.*row 2")
  expect_refusal(bounded(c(1, 2, -3), 1:3), "`label_lower_bound` has 1 negative.*row 3")
  expect_refusal(bounded(1:3, c(1, NA, 3)), "`label_upper_bound` has 1 missing.*row 2")
  expect_refusal(bounded(c(1, Inf, 3), c(1, Inf, 3)), "`label_lower_bound` has 1 infinite.*row 2")
  expect_refusal(bounded(1:2, 1:3), "`label_lower_bound` has 2 values")
  expect_refusal(aft(bounded(0:2, 0:2)), "1 zero value.*row 1")
  expect_refusal(aft(bounded(1:3, NULL)), "no `label_upper_bound`")
  expect_refusal(aft(bounded(1:3, 1:3), base_score = 0), "above 0")
  crossed <- bounded(1:3, 1:3)
  setinfo(crossed, "label_lower_bound", 3:1)
  expect_refusal(aft(crossed), "row 1")
  expect_refusal(xgb.train(cox, xgb.DMatrix(cbind(1:3), -(1:3)), 1), "Every time in `data` is censored")
  expect_refusal(xgb.train(list(), xgb.DMatrix(x, months), 1), "right-censored times, which reg:squarederror")
  expect_refusal(xgboost(x, survival::Surv(lung$time, lung$status, type = "left"), "survival:cox"), "left-censored")
  expect_refusal(xgboost(x, survival::Surv(0 * lung$time, lung$time, lung$status)), "counting")
  expect_refusal(boost(x, lung$time, eval_metric = "cox-nloglik"), "is for the objective survival:cox")
})
