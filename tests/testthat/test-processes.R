data <- sample_data(20000)
dtrain <- xgb.DMatrix(data$frame, label = data$binary)
params <- c(logistic, nthread = 2)
booster <- xgb.train(params, dtrain, 3)

test_that("boosters and DMatrix objects work in a new process", {
  skip_if_not_installed("callr")
  sparse <- xgb.DMatrix(as_sparse(data$x), label = data$binary)
  there <- callr::r(function(booster, dtrain, sparse, params) {
    library(costboost)
    list(predict(booster, dtrain), xgb.train(params, dtrain, 3)$model, xgb.train(params, sparse[1:99, ], 3)$model)
  }, list(booster, dtrain, sparse, params))
  expect_identical(there, list(predict(booster, dtrain), booster$model, xgb.train(params, sparse[1:99, ], 3)$model))
})

test_that("forked children train the parent's model, with threads or without", {
  skip_on_os("windows")
  models <- parallel::mclapply(list(params, logistic), function(p) xgb.train(p, dtrain, 3)$model, mc.cores = 2)
  expect_identical(models, list(booster$model, booster$model))
})

test_that("an interrupt stops endless training and leaves R usable", {
  skip_on_os("windows")
  skip_if_not_installed("callr")
  session <- callr::r_session$new()
  withr::defer(session$close())
  session$run(function() loadNamespace("costboost"))
  for (name in c("xgb.train", "xgb.cv")) {
    started <- withr::local_tempfile()
    session$call(function(name, params, dtrain, started) {
      args <- c(list(c(params, eta = 1e-4, max_depth = 12), dtrain, 1e9, verbose = 0), if (name == "xgb.cv") 3)
      tryCatch(
        {
          file.create(started)
          do.call(getExportedValue("costboost", name), args)
        },
        interrupt = function(condition) costboost::xgb.train(params, dtrain, 3)$model
      )
    }, list(name, params, dtrain, started))
    while (!file.exists(started) && session$is_alive()) Sys.sleep(0.05)
    Sys.sleep(0.3)
    session$interrupt()
    expect_identical(session$poll_process(20000), "ready")
    expect_identical(session$read()$result, booster$model)
  }
})

test_that("the thread count follows the parameter, the option and the environment", {
  skip_if(engine_cores() < 2)
  withr::local_envvar(OMP_NUM_THREADS = "1", OMP_THREAD_LIMIT = NA)
  expect_equal(engine_resources()$threads, 2)
  withr::local_options(costboost.threads = NULL)
  expect_equal(engine_resources()$threads, 1)
  expect_equal(engine_resources(2)$threads, 2)
  withr::local_envvar(OMP_THREAD_LIMIT = "1")
  expect_equal(engine_resources(2)$threads, 1)
})

test_that("models stored in every format predict as they did", {
  files <- list.files(test_path("fixtures"), "^stored-format", full.names = TRUE)
  expect_length(files, booster_format)
  for (stored in unlist(lapply(files, readRDS), recursive = FALSE)) {
    for (model in c(stored$call[1], lapply(stored$files, xgb.load.raw))) {
      expect_equal(do.call(predict, c(list(model), stored$call[-1])), stored$expected, tolerance = 1e-7)
      expect_output(print(model), "costboost")
    }
  }
})
