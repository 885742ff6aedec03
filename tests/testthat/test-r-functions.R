data <- sample_data(200)
dtrain <- xgb.DMatrix(data$x, label = data$number)
expected <- xgb.train(list(), dtrain, 3)$model

# The arguments that run `act(dtrain)` in every round, from each place where R code can run.
hooks <- function(act) {
  metric <- function(preds, dtrain) {
    act(dtrain)
    list(metric = "bias", value = mean(preds - getinfo(dtrain, "label")))
  }
  objective <- function(preds, dtrain) {
    act(dtrain)
    list(grad = preds - getinfo(dtrain, "label"), hess = rep(1, length(preds)))
  }
  callback <- xgb.Callback(f_after_iter = function(env, model, data, evals, iteration, iter_feval) {
    act(data)
    FALSE
  })
  list(list(feval = metric), list(custom_metric = metric), list(obj = objective), list(callbacks = list(callback)))
}

jobs <- list(
  function(data, ...) xgb.train(list(), data, 3, list(train = data), verbose = 0, ...),
  function(data, ...) xgb.cv(list(seed = 1), data, 3, 3, verbose = FALSE, ...)
)

test_that("errors, warnings and interrupts pass through, free the trainer and leave R usable", {
  interrupt <- structure(list(), class = c("interrupt", "condition"))
  raisers <- list(
    own = function(data) rlang::abort("mine", class = "own"), warning = function(data) warning("mine"),
    interrupt = function(data) signalCondition(interrupt)
  )
  for (class in names(raisers)) {
    trainer <- NULL
    act <- function(data) {
      runs <- lapply(sys.frames(), get0, x = "run", mode = "list", inherits = FALSE)
      trainer <<- Find(Negate(is.null), lapply(runs, `[[`, "trainer"))
      raisers[[class]](data)
    }
    for (hook in hooks(act)) {
      for (job in jobs) {
        expect_s3_class(tryCatch(do.call(job, c(list(dtrain), hook)), condition = identity), class)
        expect_error(trainer$trees(1), "pointer is not valid")
        expect_identical(xgb.train(list(), dtrain, 3)$model, expected)
      }
    }
  }
})

test_that("a warning, another fit or setinfo() on the data changes nothing in a running job", {
  result <- function(job, data, hook) do.call(job, c(list(data), hook))$evaluation_log
  own <- NULL
  acts <- list(
    function(data) warning("mine"), function(data) xgb.train(list(seed = 1), dtrain, 1),
    function(data) setinfo(own, "label", 1:200)
  )
  for (job in jobs) {
    plain <- lapply(hooks(identity), result, job = job, data = dtrain)
    for (act in acts) {
      for (i in seq_along(plain)) {
        own <- dtrain[1:200, ]
        expect_identical(suppressWarnings(result(job, own, hooks(act)[[i]])), plain[[i]])
      }
    }
  }
})

test_that("setinfo() changes neither a trained model nor a slice", {
  own <- xgb.DMatrix(data$x, label = data$number)
  booster <- xgb.train(list(), own, 3)
  slice <- own[1:200, ]
  before <- serialize(booster, NULL)
  setinfo(own, "label", 1:200)
  setinfo(own, "feature_name", letters[1:7])
  expect_identical(serialize(booster, NULL), before)
  expect_identical(xgb.train(list(), slice, 3)$model, expected)
})

test_that("a callback sees the data that is being trained on, whatever setinfo() has done since", {
  own <- xgb.DMatrix(data$x, label = data$number)
  seen <- NULL
  watch <- xgb.Callback(f_after_iter = function(env, model, data, evals, iteration, iter_feval) {
    setinfo(own, "label", numeric(nrow(own)))
    seen <<- getinfo(data, "label")
    FALSE
  })
  xgb.train(list(), own, 2, callbacks = list(watch))
  expect_identical(seen, data$number)
})
