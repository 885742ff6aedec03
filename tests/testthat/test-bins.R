data <- sample_data(2000)
frame <- cbind(data$frame, fine = withr::with_seed(1, rnorm(2000)) + data$number)

kept_store <- function() rlang::wref_value(the$bins)$store

test_that("a DMatrix that is changed between fits trains as a new one does", {
  dtrain <- xgb.DMatrix(frame, label = data$number)
  changes <- list(
    list(), list(label = data$binary), list(max_bin = 8), list(weight = data$weight^4), list(weight = rev(data$weight)),
    list(feature_type = c("q", "c", rep("q", 5), "c", "c", "q")), list(max_bin = 256)
  )
  fields <- list(label = data$number)
  params <- list()
  models <- list()
  for (change in changes) {
    if ("max_bin" %in% names(change)) params <- change else fields[names(change)] <- change
    for (name in setdiff(names(change), "max_bin")) setinfo(dtrain, name, change[[name]])
    cv <- xgb.cv(c(params, seed = 1), dtrain, 2, 2, verbose = FALSE)$evaluation_log
    models <- c(models, list(list(fields = fields, params = params, cv, xgb.train(params, dtrain, 2)$model)))
  }
  for (step in models) {
    fresh <- function() xgb.DMatrix(frame, info = step$fields)
    expect_identical(xgb.cv(c(step$params, seed = 1), fresh(), 2, 2, verbose = FALSE)$evaluation_log, step[[3]])
    expect_identical(xgb.train(step$params, fresh(), 2)$model, step[[4]])
  }
})

test_that("copies share the bins, which are never stored and go with the DMatrix", {
  dtrain <- xgb.DMatrix(frame, label = data$number)
  size <- length(serialize(dtrain, NULL))
  model <- xgb.train(list(), dtrain, 2)$model
  store <- kept_store()
  copy <- copy_dmatrix(dtrain)
  setinfo(copy, "label", data$binary)
  xgb.train(logistic, copy, 1)
  expect_identical(kept_store(), store)
  expect_length(serialize(dtrain, NULL), size)

  restored <- unserialize(serialize(dtrain, NULL))
  expect_identical(xgb.train(list(), restored, 2)$model, model)
  # R compares pointers by their addresses, and a freed one has none.
  freed <- methods::new("externalptr")
  expect_true(identical(store, freed))
  store <- kept_store()
  expect_false(identical(store, freed))
  rm(restored)
  gc()
  expect_true(identical(store, freed))
})

test_that("training on other data within a metric leaves the outer fit its bins", {
  dtrain <- xgb.DMatrix(frame, label = data$number)
  nested <- function(preds, dtrain) list(metric = "rounds", value = boost(data$x, data$binary, nrounds = 1)$niter)
  expect_identical(
    xgb.train(list(), dtrain, 3, list(train = dtrain), feval = nested, verbose = 0)$model,
    boost(frame, data$number, nrounds = 3)$model
  )
})
