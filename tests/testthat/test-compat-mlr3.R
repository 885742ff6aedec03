skip_if_not_installed("mlr3")

logger <- lgr::get_logger("mlr3")
threshold <- logger$threshold
logger$set_threshold("warn")
withr::defer(logger$set_threshold(threshold))

data <- sample_data(400)
people <- data.frame(data$frame, y = factor(data$binary, 0:1, c("no", "yes")), weight = data$weight)
people_task <- function(positive = "yes") {
  task <- mlr3::as_task_classif(people, target = "y", positive = positive)
  task$set_col_roles("weight", "weights_learner")
}

test_that("the learners pass mlr3's own checks", {
  skip_on_cran()
  skip_if_not_installed("callr")
  # The checks attach packages and start workers, so they get a process of their own.
  results <- callr::r(function() {
    library(mlr3)
    loadNamespace("costboost")
    for (file in dir(system.file("testthat", package = "mlr3"), "^helper", full.names = TRUE)) source(file)
    set.seed(1)
    Map(function(id, task) {
      learner <- lrn(id, nrounds = 20)
      expect_learner(learner, tsk(task))
      result <- run_autotest(learner)
      if (isTRUE(result)) "passed" else result$error
    }, c("classif.costboost", "regr.costboost"), c("iris", "mtcars"))
  })
  expect_identical(results, list(classif.costboost = "passed", regr.costboost = "passed"))
})

test_that("a learner predicts as xgb.train() does, with either class positive", {
  features <- people_task()$data(cols = people_task()$feature_names)
  for (positive in c("yes", "no")) {
    direct <- boost(
      features, people$y == positive,
      objective = "binary:logistic", eta = 0.1, max_depth = 3, weight = data$weight
    )
    learner <- mlr3::lrn("classif.costboost", predict_type = "prob", nrounds = 5, eta = 0.1, max_depth = 3)
    learner$train(people_task(positive))
    for (scored_as in c("yes", "no")) {
      prob <- learner$predict(people_task(scored_as))$prob
      expect_identical(prob[, positive], predict(direct, people))
    }
    expect_identical(predict(learner$model, people), prob[, positive])
  }
  expect_setequal(names(learner$importance()), names(features))
  expect_setequal(learner$selected_features(), xgb.importance(direct)$Feature)
})

test_that("numeric parameters have their ranges", {
  params <- mlr3::lrn("regr.costboost")$param_set
  expect_equal(params$upper[c("subsample", "max_depth")], c(subsample = 1, max_depth = 1000))
  expect_equal(params$class[c("eta", "max_bin")], c(eta = "ParamDbl", max_bin = "ParamInt"))
  expect_identical(mlr3::set_threads(mlr3::lrn("regr.costboost"), 2)$param_set$values$nthread, 2L)
})

test_that("early stopping reports its round and score", {
  learner <- mlr3::lrn("classif.costboost", predict_type = "prob", early_stopping_rounds = 3)
  expect_refusal(learner$train(people_task()), "Set the learner's validate")
  task <- mlr3::as_task_classif(people, target = "y")
  task$internal_valid_task <- 1:100
  learner$validate <- "predefined"
  learner$train(task)
  log <- learner$model$evaluation_log$eval_logloss
  expect_identical(learner$internal_tuned_values, list(nrounds = which.min(log)))
  expect_length(log, which.min(log) + 3)
  held_out <- learner$predict(task$internal_valid_task)$score(mlr3::msr("classif.logloss"))
  expect_equal(learner$internal_valid_scores, list(logloss = held_out[[1]]), tolerance = 1e-5)

  learner$param_set$set_values(nrounds = paradox::to_tune(upper = 500, internal = TRUE))
  space <- learner$param_set$search_space()
  expect_equal(learner$param_set$convert_internal_search_space(space), list(nrounds = 500))
  expect_equal(space$aggr_internal_tuned_values(list(nrounds = list(3, 4))), list(nrounds = 4))
})

test_that("profit() is minus mlr3's costs on German credit", {
  withr::local_seed(1)
  costs <- matrix(c(0, 1, 5, 0), 2, dimnames = list(response = c("good", "bad"), truth = c("good", "bad")))
  payoff <- as_payoff(costs, "cost")
  learner <- mlr3::lrn("classif.costboost", predict_type = "prob", eta = 0.05, max_depth = 3)
  prediction <- mlr3::resample(mlr3::tsk("german_credit"), learner, mlr3::rsmp("cv", folds = 5))$prediction()
  cost <- function() prediction$score(mlr3::msr("classif.costs", costs = costs, normalize = FALSE))[[1]]
  at_half <- cost()
  expect_equal(profit(prediction$prob, prediction$truth, payoff, threshold = c(bad = 0.5)), -at_half)
  prediction$set_threshold(5 / 6)
  expect_equal(profit(prediction$prob, prediction$truth, payoff), -cost())
  # Refusing everybody costs 700.
  expect_lt(cost(), min(600, at_half))
})

test_that("the learners are there in either order of loading, and a stored one needs no library()", {
  skip_if_not_installed("callr")
  for (order in list(c("costboost", "mlr3"), c("mlr3", "costboost"))) {
    keys <- callr::r(function(order) {
      for (package in order) loadNamespace(package)
      grep("costboost", as.character(mlr3::as.data.table(mlr3::mlr_learners)$key), value = TRUE)
    }, list(order))
    expect_identical(keys, c("classif.costboost", "regr.costboost"))
  }
  learner <- mlr3::lrn("classif.costboost", predict_type = "prob", nrounds = 5)$train(people_task())
  file <- withr::local_tempfile()
  saveRDS(learner, file)
  there <- callr::r(function(file, rows) readRDS(file)$predict_newdata(rows)$prob, list(file, people))
  expect_identical(there, learner$predict_newdata(people)$prob)
})

test_that("resampling on other processes gives the same predictions", {
  skip_if_not_installed("future")
  run <- function() {
    withr::local_seed(1)
    learner <- mlr3::lrn("classif.costboost", predict_type = "prob", nrounds = 5, subsample = 0.5)
    mlr3::resample(people_task(), learner, mlr3::rsmp("cv", folds = 2))$prediction()$prob
  }
  here <- run()
  before <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(before))
  expect_identical(run(), here)
})
