skip_if_not_installed("generics")
skip_if_not_installed("tibble")

data <- sample_data(300)
returned <- factor(data$binary, 0:1, c("no", "yes"))

test_that("a booster's tables hold its importance, its size and its predictions", {
  booster <- boost(data$frame, returned, objective = "binary:logistic")
  tidied <- generics::tidy(booster)
  used <- xgb.importance(booster)
  expect_setequal(tidied$feature, names(data$frame))
  expect_equal(as.list(tidied[tidied$gain > 0, ]), as.list(used), ignore_attr = TRUE)
  expect_equal(
    as.list(generics::glance(booster)),
    list(objective = "binary:logistic", nrounds = 5, nfeatures = 9, best_iteration = NA_integer_, best_score = NA_real_)
  )
  augmented <- generics::augment(booster, data$frame)
  expect_named(augmented, c(names(data$frame), ".pred_class", ".pred_no", ".pred_yes"))
  expect_identical(augmented$.pred_yes, predict(booster, data$frame))
  expect_identical(augmented$.pred_class == "yes", augmented$.pred_yes > 0.5)
  expect_identical(generics::augment(booster, augmented), augmented)
  expect_identical(generics::augment(booster, data$frame[0, ]), augmented[0, ])
  expect_refusal(generics::augment(booster), "does not keep its training rows")
  expect_equal(generics::tidy(boost(unname(data$x), data$number, gamma = 1e9))$gain, numeric(7))
})

test_that("only probabilities of named classes are named so", {
  added <- function(label, ...) generics::augment(boost(data$x, label, ...), data$x)[-(1:7)]
  expect_named(added(data$number), ".pred")
  expect_named(added(returned, objective = "binary:logitraw"), ".pred")
  expect_named(added(data$class, objective = "multi:softprob", num_class = 3), paste0(".pred_", 0:2))
  expect_named(added(letters[data$class + 1], objective = "multi:softprob"), paste0(".pred_", c("class", letters[1:3])))
})

test_that("a fit's tables hold its estimate and its decisions", {
  customers <- data.frame(data$frame, returned = factor(returned, c("yes", "no")))
  fit <- costboost(returned ~ normal + flag, customers, coupon_payoff(), eta = 0.3, seed = 1)
  expect_setequal(generics::tidy(fit)$feature, c("normal", "flag"))
  glanced <- generics::glance(fit)
  expect_equal(as.list(glanced[c("gain", "lower", "upper")]), fit$estimate[c("gain", "lower", "upper")])
  expect_equal(as.list(glanced[c("rule", "threshold")]), list(rule = "bayes", threshold = 3 / 13))
  augmented <- generics::augment(fit, customers)
  expect_identical(augmented$.action, predict(fit, customers))
  expect_identical(augmented$.action == "coupon", augmented$.pred_yes < 3 / 13)
  expect_equal(augmented$.value, pmax(0, 3 * augmented$.pred_no - 10 * augmented$.pred_yes))
  expect_identical(sum(generics::augment(fit, customers, capacity = c(coupon = 4))$.value > 0), 4L)
})

test_that("cross-validations give their logs and their best rows", {
  dtrain <- xgb.DMatrix(data$frame, label = returned)
  params <- c(logistic, seed = 1)
  cv <- xgb.cv(params, dtrain, 50, 3, metrics = c("auc", "logloss"), early_stopping_rounds = 2, verbose = FALSE)
  tidied <- generics::tidy(cv)
  expect_identical(nrow(tidied), 4L * cv$niter)
  expect_identical(tidied$mean[tidied$score == "test_auc"], cv$evaluation_log$test_auc_mean)
  expect_identical(tidied$std[tidied$score == "train_logloss"], cv$evaluation_log$train_logloss_std)
  expect_identical(generics::glance(cv)$test_logloss_mean, min(cv$evaluation_log$test_logloss_mean))

  curve <- cv_threshold(params, dtrain, coupon_payoff(), nrounds = 5, thresholds = 1:9 / 10)
  expect_equal(as.data.frame(generics::tidy(curve)), curve$curve)
  expect_identical(generics::glance(curve)$profit, max(curve$curve$profit))
})

test_that("loading costboost loads no framework", {
  skip_if_not_installed("callr")
  loaded <- callr::r(function() {
    library(costboost)
    loadedNamespaces()
  })
  expect_true("costboost" %in% loaded)
  expect_identical(intersect(loaded, c("parsnip", "yardstick", "mlr3", "caret", "shapviz")), character())
})
