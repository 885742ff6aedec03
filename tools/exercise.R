# Calls every C++ function through the functions that users call, with errors and interrupts too, and fails if one
# is left out. With the argument "gctorture" it does so again with a collection at every allocation within those
# functions, and fails unless the results are the same.
library(costboost)

engine <- asNamespace("costboost")
routines <- sub("^_costboost_", "", names(getDLLRegisteredRoutines("costboost")$.Call))
called <- character()
torture <- FALSE

watch <- function(name) {
  routine <- engine[[name]]
  watched <- function(...) {
    list(...)
    called <<- union(called, name)
    on.exit(gctorture(FALSE))
    # Handlers further out are R code alone, and would take hours.
    withCallingHandlers(
      {
        gctorture(torture)
        routine(...)
      },
      condition = function(condition) gctorture(FALSE)
    )
  }
  utils::assignInNamespace(name, watched, engine)
}
invisible(lapply(routines, watch))

# The class of the condition by which `code` ends, which must be `wanted`.
ends_in <- function(wanted, code) {
  ending <- tryCatch(is.null(code), error = class, interrupt = class)
  stopifnot(wanted %in% ending)
  wanted
}

customers <- retail[1:200, c("recency", "spend", "country")]
returned <- retail$returned[1:200]
logistic <- list(objective = "binary:logistic", max_depth = 3, nthread = 2, seed = 1)
coupon <- payoff(tn = 3, fn = -10)

families <- function() {
  fit <- function(params, label, ..., model = NULL) {
    data <- xgb.DMatrix(customers, label, ...)
    xgb.train(c(params, seed = 1), data, 2, list(train = data), verbose = 0, xgb_model = model)
  }
  days <- customers$recency + 1
  returned <- getinfo(xgb.DMatrix(customers, returned), "label")
  ranked <- function(...) fit(list(objective = "rank:map", ...), returned, group = c(1, 16, 183))
  dropped <- fit(list(rate_drop = 1, multi_strategy = "multi_output_tree"), cbind(days, returned))
  update <- list(process_type = "update", updater = "refresh,prune", max_depth = 2, rate_drop = 0)
  models <- list(
    fit(list(objective = "survival:cox"), ifelse(returned == 1, days, -days)),
    fit(list(objective = "survival:aft"), NULL, label_lower_bound = days, label_upper_bound = days / returned),
    ranked(eval_metric = c("ndcg", "auc", "aucpr")),
    ranked(lambdarank_pair_method = "mean", lambdarank_unbiased = TRUE),
    fit(list(objective = "reg:quantileerror", quantile_alpha = 1:2 / 3), days),
    fit(list(objective = "reg:expectileerror", expectile_alpha = 1:2 / 3), days),
    fit(update, cbind(days, returned), model = dropped)
  )
  lapply(models, `[[`, "model")
}

training <- function(data) {
  numbers <- as.matrix(customers[1:2])
  fit <- function(x, ...) xgb.train(c(logistic, list(...)), xgb.DMatrix(x, label = returned), 2)$model
  slower <- xgb.cb.reset.parameters(list(eta = c(0.3, 0.1)))
  squares <- function(preds, dtrain) list(grad = preds - getinfo(dtrain, "label"), hess = rep(1, length(preds)))
  set.seed(1)
  list(
    fit(numbers, tree_method = "exact"), fit(Matrix::Matrix(numbers, sparse = TRUE), subsample = 0.5),
    fit(data.frame(id = bit64::as.integer64(1:200))), xgb.get.DMatrix.qcut(data), families(),
    xgb.train(logistic, data, 2, list(train = data), verbose = 0, callbacks = list(slower))$model,
    xgb.train(list(seed = 1), data, 2, obj = squares)$model,
    xgb.cv(logistic, data, 3, 2, metrics = "auc", prediction = TRUE, verbose = FALSE)$pred,
    cv_threshold(logistic, data, coupon, 3, 2, thresholds = c(0.3, 0.6), early_stopping_rounds = 1)$curve,
    cv_grid(data.frame(eta = c(0.1, 2)), logistic, data, 6, nfold = 2, early_stopping_rounds = 1, verbose = FALSE)[[2L]]
  )
}

endings <- function(data) {
  with_feval <- function(feval) xgb.cv(logistic, data, 2, 2, feval = feval, maximize = TRUE, verbose = FALSE)
  endless <- function() {
    setTimeLimit(elapsed = 3, transient = TRUE)
    xgb.train(c(logistic, eta = 1e-6), data, 1e9)
  }
  list(
    ends_in("error", with_feval(function(preds, dtrain) stop("no score"))),
    ends_in("interrupt", with_feval(function(preds, dtrain) rlang::interrupt())),
    ends_in("error", xgb.train(list(), data, 2, obj = function(preds, dtrain) stop("no gradient"))),
    ends_in("error", endless())
  )
}

using <- function(booster) {
  rows <- customers[1:3, ]
  files <- lapply(c("json", "ubj"), xgb.save.raw, model = booster)
  broken <- booster
  broken$model$nodes$left[1L] <- 99L
  list(
    predict(booster, customers), predict(booster, rows[1L, ]), predict(booster, rows, predleaf = TRUE),
    predict(booster, rows, predcontrib = TRUE), predict(booster, rows, predinteraction = TRUE), xgb.dump(booster),
    files, lapply(files, xgb.load.raw), ends_in("costboost_error", predict(broken, rows)),
    lapply(files, function(bytes) ends_in("costboost_error", xgb.load.raw(head(bytes, -99L)))),
    ends_in("costboost_error", xgb.load.raw(charToRaw("{\"a\": \"\\u0000\"}")))
  )
}

deciding <- function(prob) {
  set.seed(1)
  fit <- costboost(customers, returned, coupon, nrounds = 2, calibration = "isotonic")
  list(
    decide(prob, coupon, capacity = c("0" = 9)), profit(prob, returned, coupon), profit_curve(prob, returned, coupon),
    predict(calibrate(prob, returned), prob), predict(fit, customers, type = "value")
  )
}

exercise <- function() {
  # Otherwise the second run would find its models laid out already.
  assign("compiled", list(), engine$the)
  data <- xgb.DMatrix(customers, label = returned)
  booster <- xgb.train(logistic, data, 2)
  # Only the tests ask for the instruction set.
  list(training(data), endings(data), using(booster), deciding(predict(booster, data)), engine$engine_best_isa())
}

plain <- exercise()
if (!all(routines %in% called)) stop("Not called: ", toString(setdiff(routines, called)))
if ("gctorture" %in% commandArgs(trailingOnly = TRUE)) {
  torture <- TRUE
  stopifnot(all.equal(exercise(), plain, tolerance = 0))
}
cat("Called all", length(routines), "C++ functions.\n")
