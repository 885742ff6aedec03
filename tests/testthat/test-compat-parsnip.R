for (package in c("parsnip", "tune", "workflows", "rsample", "dials", "yardstick")) skip_if_not_installed(package)
# parsnip itself matches a name in part.
withr::local_options(warnPartialMatchDollar = FALSE)

data <- sample_data(400)
people <- data.frame(data$frame, y = factor(data$binary, 0:1, c("no", "yes")))
kinds <- data.frame(data$frame, y = factor(data$class, 0:2, c("low", "mid", "high")))
amounts <- data.frame(data$frame, y = data$number)

spec <- function(mode, ..., engine = list()) {
  rlang::inject(parsnip::set_engine(parsnip::boost_tree(mode, !!!list(...)), "costboost", !!!engine))
}
fit_on <- function(spec, table, ...) parsnip::fit_xy(spec, table[names(table) != "y"], table$y, ...)

test_that("each main argument reaches its parameter, and weights reach the rows", {
  model <- spec(
    "regression",
    trees = 7, tree_depth = 3, learn_rate = 0.2, min_n = 4, loss_reduction = 0.5, sample_size = 0.8, mtry = 3,
    engine = list(seed = 1, lambda = 2)
  )
  fit <- fit_on(model, amounts, case_weights = parsnip::importance_weights(data$weight))
  direct <- boost(
    data$frame, data$number,
    nrounds = 7, max_depth = 3, eta = 0.2, min_child_weight = 4, gamma = 0.5, subsample = 0.8,
    colsample_bynode = 0.35, seed = 1, lambda = 2, weight = data$weight
  )
  expect_identical(predict(fit, amounts)$.pred, predict(direct, data$frame))
  expect_identical(predict(fit, amounts, type = "raw"), predict(direct, data$frame))
})

test_that("probabilities are their levels', whichever comes first and whichever is the event", {
  # Among a factor's small levels, ties fall differently when the classes are swapped.
  yes <- predict(boost(data$x, people$y, objective = "binary:logistic"), data$x)
  for (levels in list(c("no", "yes"), c("yes", "no"))) {
    for (event in 1:2) {
      table <- data.frame(data$x, y = factor(people$y, levels))
      fit <- fit_on(spec("classification", trees = 5, engine = list(event_level = c("first", "second")[event])), table)
      prob <- predict(fit, table, type = "prob")
      expect_named(prob, paste0(".pred_", levels))
      expect_equal(prob$.pred_yes, yes, tolerance = 1e-5)
      expect_identical(predict(fit, table)$.pred_class, factor(ifelse(yes > 0.5, "yes", "no"), levels))
      expect_identical(predict(fit$fit, table), prob[[event]])
    }
  }
})

test_that("a class that the training rows lack gets probability zero", {
  model <- spec("classification", trees = 5)
  full <- predict(fit_on(model, kinds), kinds, type = "prob")
  expect_equal(unname(as.matrix(full)), predict(boost(data$frame, kinds$y, objective = "multi:softprob"), data$frame))
  for (absent in levels(kinds$y)) {
    seen <- kinds[kinds$y != absent, ]
    fit <- fit_on(model, seen)
    expect_identical(predict(fit, kinds, type = "prob")[[paste0(".pred_", absent)]], numeric(nrow(kinds)))
    expect_gt(mean(predict(fit, seen)$.pred_class == seen$y), 0.8)
  }
})

test_that("multi_predict() gives what separate fits give, also with early stopping", {
  trees <- c(1, 4, 9, 15, 22, 60)
  stopping <- list(list(), list(stop_iter = 4), list(stop_iter = 4, engine = list(eval_metric = "auc")))
  for (case in list(list(people, "prob", 1:3), list(kinds, "class", 1:2), list(amounts, "numeric", 1:2))) {
    for (settings in stopping[case[[3]]]) {
      settings$engine$seed <- 2
      fit_with <- function(count) {
        mode <- if (case[[2]] == "numeric") "regression" else "classification"
        fit_on(do.call(spec, c(list(mode, trees = count, sample_size = 0.5), settings)), case[[1]])
      }
      longest <- fit_with(60)
      expect_identical(longest$fit$niter < 60, !is.null(settings$stop_iter))
      nested <- parsnip::multi_predict(longest, case[[1]][1:20, ], case[[2]], rev(trees))
      long <- do.call(rbind, nested$.pred)
      expect_identical(long$trees, rep(trees, 20))
      for (count in trees) {
        expect_equal(long[long$trees == count, -1], predict(fit_with(count), case[[1]][1:20, ], case[[2]]))
      }
    }
  }
  expect_equal(parsnip::multi_predict(longest, amounts[1, ])$.pred[[1]]$.pred, predict(longest, amounts[1, ])$.pred)
  expect_refusal(parsnip::multi_predict(longest, amounts, trees = 61), "`trees` must be .* at most 60")
})

test_that("formulas keep factors whole", {
  fit <- parsnip::fit(spec("classification", trees = 5), y ~ ., people)
  expect_identical(fit$fit$model, fit_on(spec("classification", trees = 5), people)$fit$model)
  expect_identical(predict(fit, people[7, ], type = "prob"), predict(fit, people, type = "prob")[7, ])
})

test_that("a recipe may make dummies of some factors and leave others", {
  skip_if_not_installed("recipes")
  recipe <- recipes::step_dummy(recipes::recipe(y ~ ., people[c("group", "size", "y")]), group)
  fit <- parsnip::fit(workflows::workflow(recipe, spec("classification", trees = 5)), people)
  baked <- recipes::bake(recipes::prep(recipe), NULL)
  expect_identical(predict(fit, people), predict(fit_on(spec("classification", trees = 5), baked), baked))
})

test_that("settings that would mislead are refused", {
  refused <- function(pattern, ...) expect_refusal(fit_on(spec("classification", ...), people), pattern)
  refused("`learning_rate` is set twice", learn_rate = 0.1, engine = list(eta = 0.2))
  refused("`early_stopping_rounds` is set twice", stop_iter = 2, engine = list(early_stopping_rounds = 3))
  refused("`nrounds` is set by the framework", engine = list(nrounds = 3))
  refused("needs probabilities", engine = list(objective = "binary:logitraw"))
  refused("`validation` must be a number that is above 0", stop_iter = 3, engine = list(validation = 0))
  refused("`mtry` must be a whole number", mtry = 0.5)
  refused("Did you mean `max_bin`", engine = list(max_bins = 9))
  refused("which level is the payoff's positive", stop_iter = 3, engine = list(feval = profit_metric(payoff(tp = 1))))
})

test_that("early stopping can watch the profit", {
  coupon <- coupon_payoff()
  engine <- list(feval = profit_metric(coupon), seed = 1, validation = 0.5)
  fit <- fit_on(spec("classification", stop_iter = 5, engine = engine), people)
  dmatrix <- framework_dmatrix(data$frame, people$y, NULL)
  held_out <- people[holdout_rows(0.5, dmatrix, TRUE, list(params = engine), "validation"), ]
  earned <- profit(predict(fit, held_out, type = "prob")$.pred_yes, held_out$y, coupon)
  expect_equal(fit$fit$best_score[[1]], earned)
})

test_that("every tunable argument has a range that trains", {
  marks <- function(dials) lapply(dials, function(dial) quote(parsnip::tune()))
  engine <- marks(parsnip_engine_dials[c("lambda", "reg_alpha", "max_leaves", "scale_pos_weight")])
  model <- do.call(spec, c("classification", marks(parsnip_main_dials), engine = list(engine)), quote = TRUE)
  ranges <- dials::finalize(parsnip::extract_parameter_set_dials(model), data$frame)
  expect_setequal(ranges$id, c(names(parsnip_main_dials), names(engine)))
  withr::local_seed(1)
  point <- dials::grid_random(ranges, size = 1)
  params <- fit_on(tune::finalize_model(model, point), people)$fit$params
  expect_equal(params[names(engine)], as.list(point[names(engine)]))
})

tune_on_profit <- function(table, metrics, ...) {
  withr::local_seed(1)
  model <- spec("classification", trees = quote(parsnip::tune()), tree_depth = quote(parsnip::tune()))
  tune::tune_grid(
    model, y ~ normal + count + flag, rsample::vfold_cv(table, 3),
    grid = expand.grid(trees = c(1, 5, 20), tree_depth = 1:2), metrics = metrics, control = tune::control_grid(...)
  )
}

test_that("tune_grid() scores all round counts from one fit, and selects on profit", {
  rate <- 3
  loans <- payoff_table(lend = list(no = ~ rate * share, yes = ~ -10 * share), refuse = c(no = 0, yes = 0))
  metrics <- profit_metric_set(loans, yardstick::roc_auc, yardstick::accuracy, columns = "share")
  fits <- 0
  train <- framework_train
  local_mocked_bindings(framework_train = function(...) {
    fits <<- fits + 1
    train(...)
  })
  tuned <- tune_on_profit(people, metrics)
  expect_equal(fits, 3 * 2)

  scores <- subset(tune::collect_metrics(tuned), .metric == "profit")
  by_hand <- mapply(function(trees, depth) {
    mean(vapply(tuned$splits, function(split) {
      past <- rsample::analysis(split)[c("normal", "count", "flag", "y")]
      later <- rsample::assessment(split)
      booster <- boost(past[1:3], past$y, objective = "binary:logistic", nrounds = trees, max_depth = depth)
      profit(predict(booster, later), later$y, loans, data = later) / nrow(later)
    }, 0))
  }, scores$trees, scores$tree_depth)
  expect_equal(scores$mean, by_hand)
  expect_identical(tune::select_best(tuned, metric = "profit")$.config, scores$.config[which.max(by_hand)])

  for (event in c("first", "second")) {
    turned <- tune_on_profit(transform(people, y = factor(y, c("yes", "no"))), metrics, event_level = event)
    expect_equal(subset(tune::collect_metrics(turned), .metric == "profit")$mean, by_hand)
  }
})

test_that("tuning on other processes gives the same scores", {
  skip_if_not_installed("future")
  metrics <- profit_metric_set(coupon_payoff())
  here <- tune::collect_metrics(tune_on_profit(people, metrics))
  before <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(before))
  there <- tune_on_profit(people, metrics, extract = function(fit) Sys.getpid())
  expect_false(Sys.getpid() %in% unlist(tune::collect_extracts(there)$.extracts))
  expect_identical(tune::collect_metrics(there), here)
})

test_that("the engine is there in either order of loading, and a stored workflow needs no library()", {
  skip_if_not_installed("callr")
  for (order in list(c("costboost", "parsnip"), c("parsnip", "costboost"))) {
    rounds <- callr::r(function(order) {
      for (package in order) loadNamespace(package)
      unloadNamespace("costboost")
      loadNamespace("costboost")
      parsnip::fit(parsnip::boost_tree("regression", "costboost", trees = 3), mpg ~ ., mtcars)$fit$niter
    }, list(order))
    expect_identical(rounds, 3L)
  }
  weighted <- data.frame(kinds, weight = parsnip::frequency_weights(data$class + 1))
  flow <- workflows::add_case_weights(workflows::workflow(y ~ ., spec("classification", trees = 5)), weight)
  fit <- parsnip::fit(flow, weighted)
  prob <- predict(fit, kinds, type = "prob")
  direct <- boost(data$frame, kinds$y, objective = "multi:softprob", weight = data$class + 1)
  expect_equal(unname(as.matrix(prob)), predict(direct, kinds))
  file <- withr::local_tempfile()
  saveRDS(fit, file)
  there <- callr::r(function(file, rows) {
    loadNamespace("workflows")
    predict(readRDS(file), rows, type = "prob")
  }, list(file, kinds))
  expect_identical(there, prob)
})

test_that("a formula may compute its outcome and features, and drops no row", {
  rows <- data.frame(size = c(NA, 2:60), y = 1:60)
  model <- parsnip::boost_tree("regression", "costboost", trees = 5)
  fit <- parsnip::fit(model, log(y) ~ sqrt(size), rows)
  direct <- boost(cbind(sqrt(rows$size)), log(rows$y))
  expect_identical(predict(fit, rows["size"])$.pred, predict(direct, cbind(sqrt(rows$size))))
})
