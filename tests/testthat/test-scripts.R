data <- sample_data(150)
x <- data$x
dtrain <- xgb.DMatrix(x, label = data$binary)
classes <- xgb.DMatrix(x, label = data$class)
softprob <- list(objective = "multi:softprob", num_class = 3)

# A metric with this code for its value. `y` holds the labels.
metric_of <- function(code, env = parent.frame()) {
  rlang::new_function(formals(function(preds, dtrain) NULL), env = env, bquote({
    y <- getinfo(dtrain, "label")
    list(metric = "m", value = as.double(.(code)))
  }))
}
last_of <- function(params, data, ...) {
  xgb.train(params, data, 3, list(train = data), verbose = 0, ...)$evaluation_log[[2]][3]
}

test_that("a feval that expects margins is refused, and works as custom_metric", {
  `%>%` <- function(x, call) eval(as.call(append(as.list(substitute(call)), list(x), 1)), parent.frame())
  squash <- function(z) 1 / (1 + exp(-z))
  for (code in expression(
    mean((preds > 0) != y), mean((0 >= as.numeric(preds)) == y), mean(ifelse(plogis(preds) > 0.5, 1, 0) != y),
    mean(stats::plogis(preds)), mean(log1p(exp(-(2 * y - 1) * preds))), mean(sign(preds)), mean(squash(preds) > 0.3),
    mean(sapply(preds, squash)), mean(sapply(preds, plogis)), mean(preds > qlogis(0.7)), mean(preds < -1.2),
    mean(binomial()$linkinv(preds)), mean(data.frame(p = preds)$p > 0), log(1 + sum(preds > 0)),
    preds %>% as.numeric() %>% plogis %>% mean(),
    (function(z, cut = 0) mean(z > cut))(preds), mean(vapply(preds, function(z) z > 0, NA))
  )) {
    expect_refusal(last_of(logistic, dtrain, feval = metric_of(code)), "expects margins.*custom_metric")
    margins <- predict(xgb.train(logistic, dtrain, 3), dtrain, outputmargin = TRUE)
    expect_equal(last_of(logistic, dtrain, custom_metric = metric_of(code)), metric_of(code)(margins, dtrain)$value)
  }
  by_margin <- metric_of(quote(mean(exp(preds))))
  expect_refusal(last_of(list(objective = "count:poisson"), classes, feval = by_margin), "exp\\(preds\\)")
  expect_refusal(xgb.cv(softprob, classes, 2, 2, feval = metric_of(quote(mean(exp(preds - max(preds)))))), "margins")
  by_class <- metric_of(quote(mean(max.col(preds) - 1 != y)))
  expect_refusal(last_of(list(objective = "multi:softmax", num_class = 3), classes, feval = by_class), "margins")
  expect_true(is.finite(last_of(list(), dtrain, feval = by_margin)))
})

test_that("a feval for probabilities gets them, without a word", {
  prob <- predict(xgb.train(logistic, dtrain, 3), dtrain)
  threshold <- 0
  for (code in expression(
    sum(preds < threshold), mean(preds > 0.23), mean(ifelse(preds > 0, log(preds), 0)), mean(qlogis(preds) > 0),
    mean(plogis((preds - 0.23) * 50)), all(preds >= 0), exp(mean(log(preds))),
    if (sum(preds < 0) > 0) stop("margins") else 1,
    (function(cut = 0) {
      while (cut < 0.5) cut <- cut + mean(preds > cut)
      cut
    })(),
    mean(if (min(preds) < 0 || max(preds) > 1) plogis(preds) else preds)
  )) {
    expect_silent(score <- last_of(logistic, dtrain, feval = metric_of(code)))
    expect_equal(score, metric_of(code)(prob, dtrain)$value)
  }
})

test_that("a multi-class metric gets the layout that it reshapes, or is refused", {
  prob <- predict(xgb.train(softprob, classes, 3), classes)
  right <- mean(prob[cbind(1:150, data$class + 1)])
  hit <- function(p, y) mean(p[cbind(seq_along(y), y + 1)])
  k <- 3
  for (code in expression(
    hit(preds, y), hit(matrix(preds, ncol = 3), y), hit(matrix(preds, nrow = length(y)), y),
    mean(preds[seq_along(y) + length(y) * y]), hit(matrix(t(preds), ncol = 3, byrow = TRUE), y),
    hit(if (is.matrix(preds)) preds else matrix(preds, ncol = 3, byrow = TRUE), y),
    hit(matrix(preds, ncol = k, byrow = TRUE), y), hit(t(matrix(preds, k)), y),
    hit(matrix(as.numeric(preds), length(y), byrow = TRUE), y), hit(t(matrix(preds, ncol = length(y))), y),
    hit(t(array(preds, c(k, length(preds) / k))), y), mean(preds[(seq_along(y) - 1) * k + y + 1])
  )) {
    expect_equal(last_of(softprob, classes, feval = metric_of(code)), right, label = deparse1(code))
  }
  by_row <- metric_of(quote(mean(sapply(seq_along(y), function(i) preds[(i - 1) * 3 + y[i] + 1]))))
  expect_refusal(last_of(softprob, classes, custom_metric = by_row), "may expect a flat vector")
})

test_that("a multi-class objective in 1.7's flat layout grows the built-in one's trees", {
  flat <- function(preds, dtrain) {
    dim(preds) <- c(3, length(preds) / 3)
    p <- prop.table(exp(preds), 2)
    list(grad = as.vector(p - outer(0:2, getinfo(dtrain, "label"), "==")), hess = as.vector(2 * p * (1 - p)))
  }
  margins <- function(...) predict(xgb.train(..., data = classes, nrounds = 2, base_score = 0), x, outputmargin = TRUE)
  expect_equal(margins(list(num_class = 3), obj = flat), margins(softprob), tolerance = 1e-4)
})

test_that("a call that only 1.7 accepts gives 1.7's shapes and names", {
  new <- xgb.train(softprob, classes, 2)
  old <- xgboost(data = x, label = data$class, param = softprob, nround = 2, verbose = 0)
  expect_equal(matrix(predict(old, x), ncol = 3, byrow = TRUE), predict(new, x))
  expect_equal(predict(old, x, reshape = TRUE), predict(new, x))
  expect_equal(predict(old, x, strict_shape = TRUE), t(predict(new, x)))
  expect_equal(predict(new, x, ntreelimit = 2), predict(old, x))
  expect_equal(predict(new, x, ntree = 2), predict(old, x))
  expect_equal(predict(xgb.train(softprob, classes, 2, callbacks = cb.evaluation.log()), x), predict(old, x))
  shap <- predict(old, x, predcontrib = TRUE)
  expect_length(shap, 3)
  expect_equal(colnames(shap[[2]]), c(colnames(x), "BIAS"))
  expect_equal(unname(shap[[2]]), unname(predict(new, x, predcontrib = TRUE)[, 2, ]))
  expect_equal(dimnames(predict(old, x, predinteraction = TRUE)[[1]])[-1], rep(list(c(colnames(x), "BIAS")), 2))
  expect_equal(xgb.model.dt.tree(colnames(x), old)$Quality, xgb.model.dt.tree(new)$Gain)
  binary <- xgboost(x, data$binary, objective = "binary:logistic", nrounds = 2, verbose = 0)
  expect_equal(colnames(predict(binary, x, predcontrib = TRUE))[8], "BIAS")
})

test_that("former and shortened names of arguments work", {
  train <- function(...) xgb.train(logistic, dtrain, 9, ...)
  expect_identical(
    capture.output(train(watch = list(a = dtrain), early.stop.round = 2, print.every.n = 4)),
    capture.output(train(evals = list(a = dtrain), early_stopping_rounds = 2, print_every_n = 4))
  )
  expect_refusal(train(print.every.n = 4, print_every_n = 2), "same thing")
  cv <- xgb.cv(logistic, dtrain, 99, 2, early.stop.round = 1, eta = 2, verbose = 0)
  expect_equal(cv$niter, cv$best_iteration + 1)
  expect_length(xgboost(data = dtrain, nrounds = 2, early.stop.round = 1, verbose = 0)$best_iteration, 1)
  booster <- train()
  expect_equal(xgb.model.dt.tree(booster, n_first_tree = 2), xgb.model.dt.tree(booster, trees = 2))
  expect_equal(xgb.dump(booster, with.stats = TRUE), xgb.dump(booster, with_stats = TRUE))
  expect_equal(xgb.importance(colnames(x), model = booster, data = x, label = data$binary), xgb.importance(booster))
  expect_equal(predict(booster, x, type = "response"), predict(booster, x))
  expect_equal(predict(booster, x, type = "prob"), predict(booster, x))
  expect_refusal(predict(booster, x, type = "class"), "not what this call would return")
})

test_that("zero rounds give a model of the base score, which can be continued", {
  empty <- xgb.train(logistic, dtrain, 0, list(a = dtrain), early_stopping_rounds = 2)
  expect_equal(predict(empty, x), rep(0.5, 150))
  expect_equal(predict(xgb.load.raw(xgb.save.raw(empty)), x), rep(0.5, 150))
  expect_equal(predict(xgb.train(list(base_score = 3), dtrain, 0), x, predcontrib = TRUE)[1, ], c(0 * x[1, ], 3),
    ignore_attr = TRUE
  )
  expect_equal(nrow(xgb.importance(empty)), 0)
  expect_identical(xgb.train(list(), dtrain, 2, xgb_model = empty)$model, xgb.train(logistic, dtrain, 2)$model)
})

test_that("a model trained with base margins is not scored without them", {
  offset <- log(data$weight)
  exposed <- xgb.DMatrix(x, label = data$class, base_margin = offset)
  booster <- xgb.train(list(objective = "count:poisson"), exposed, 2)
  for (model in list(booster, xgb.load.raw(xgb.save.raw(booster)), booster[1:2])) {
    expect_refusal(predict(model, x), "base_margin")
    expect_refusal(predict(model, classes, predcontrib = TRUE), "base_margin")
    expect_refusal(xgb.train(list(), classes, 1, xgb_model = model), "base_margin")
    expect_equal(predict(model, exposed), data$weight * predict(model, x, base_margin = 0 * offset), tolerance = 1e-6)
    expect_equal(dim(predict(model, x, predleaf = TRUE)), c(150, 2))
  }
  expect_refusal(xgb.train(list(), exposed, 1, list(test = classes)), "`evals\\$test` has none")
})

test_that("rows that are in no fold are not trained on", {
  folds <- list(1:40, 41:80, 81:100)
  cv <- function(data) xgb.cv(logistic, data, 3, folds = folds, tree_method = "exact", verbose = 0)$evaluation_log
  expect_equal(cv(dtrain), cv(dtrain[1:100, ]))
})

test_that("a booster from a call that only 1.7 accepts counts rounds and trees as 1.7 does", {
  new <- xgb.train(logistic, dtrain, 3)
  old <- xgboost(data = dtrain, params = logistic, nrounds = 3, verbose = 0)
  expect_equal(predict(old, x, iterationrange = c(1, 3)), predict(new, x, iterationrange = c(1, 2)))
  expect_equal(predict(old, x, iterationrange = c(1, 1)), predict(new, x))
  expect_equal(xgb.importance(model = old, trees = 0:1), xgb.importance(new, trees = 1:2))
  expect_equal(xgb.importance(colnames(x), new, 0), xgb.importance(new, trees = 1))
  expect_equal(unique(xgb.model.dt.tree(colnames(x), model = new, n_first_tree = 2)$Tree), 1)
  expect_s3_class(xgb.load.raw(xgb.save.raw(old)), class(old), exact = TRUE)
})
