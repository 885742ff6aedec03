skip_if_not_installed("future")
# These open ports and kill processes.
skip_on_cran()

data <- sample_data(400)
dtrain <- xgb.DMatrix(data$frame, label = data$binary, weight = data$weight)
sampled <- c(logistic, max_depth = 3, subsample = 0.7, colsample_bytree = 0.8)
pay <- payoff(tn = 3, fn = ~ -2 - share)

local_cluster <- function(size, env = parent.frame()) {
  cluster <- parallel::makePSOCKcluster(size, master = "127.0.0.1")
  withr::defer(for (i in seq_len(size)) try(parallel::stopCluster(cluster[i]), silent = TRUE), env)
  parallel::clusterCall(cluster, eval, call(".libPaths", .libPaths()))
  cluster
}

with_plan <- function(plan, code) {
  before <- future::plan(plan)
  on.exit(future::plan(before))
  code
}

cluster <- local_cluster(2)
on_cluster <- future::tweak(future::cluster, workers = cluster)
on_workers <- function(code) parallel::clusterCall(cluster, eval, substitute(code), globalenv())

# The value, what was printed, and the state of the random numbers afterwards.
observe <- function(code, env) {
  withr::local_seed(7)
  printed <- utils::capture.output(value <- eval(code, env))
  list(value = value, printed = printed, seed = globalenv()$.Random.seed)
}

expect_as_here <- function(code) {
  code <- substitute(code)
  env <- parent.frame()
  expect_identical(with_plan(on_cluster, observe(code, env)), observe(code, env))
}

# Notes the requests that go out.
local_requests <- function(env = parent.frame()) {
  seen <- new.env()
  note <- function(requests) seen$requests <- c(seen$requests, requests)
  suppressMessages(trace("run_futures", bquote(.(note)(requests)), where = asNamespace("costboost"), print = FALSE))
  withr::defer(suppressMessages(untrace("run_futures", where = asNamespace("costboost"))), env)
  function() lapply(Filter(function(request) !is.null(request$args), seen$requests), `[[`, "args")
}

local_globals <- function(code, env = parent.frame()) {
  before <- ls(globalenv())
  eval(substitute(code), globalenv())
  added <- setdiff(ls(globalenv()), before)
  withr::defer(rm(list = added, envir = globalenv()), env)
}

test_that("folds on a cluster give the local result, output and random numbers", {
  expect_as_here(xgb.cv(sampled, dtrain, 6, 3, metrics = c("auc", "logloss")))
  expect_as_here(xgb.cv(
    c(sampled, eta = 0.1), dtrain, 1e9, 3,
    early_stopping_rounds = 10, callbacks = xgb.cb.cv.predict(save_models = TRUE)
  ))
  classes <- xgb.DMatrix(as_sparse(data$x), label = data$class)
  softprob <- list(objective = "multi:softprob", num_class = 3)
  expect_as_here(xgb.cv(softprob, classes, 4, folds = list(1:99), prediction = TRUE))
  expect_as_here(cv_threshold(sampled, dtrain, pay, 60, 3, early_stopping_rounds = 10))
})

test_that("grids on a cluster give the local result", {
  grid <- expand.grid(eta = c(0.2, 0.6), max_bin = c(8, 64), nrounds = c(3, 30))
  expect_as_here(cv_grid(grid, sampled, dtrain, nfold = 3, early_stopping_rounds = 4))
  expect_as_here(cv_grid(grid, sampled, dtrain, holdout = 0.3, feval = profit_metric(pay)))
  expect_as_here(cv_grid(grid[5, ], sampled, dtrain, nfold = 3, early_stopping_rounds = 4))
})

test_that("costboost() on a cluster gives the local fit, sends each member's data once, and leaves none behind", {
  requests <- local_requests()
  expect_as_here(withr::with_options(
    list(future.globals.maxSize = 1000),
    costboost(data$frame, data$binary, pay, eta = 0.1, nfold = 3, early_stopping_rounds = 15)
  ))
  expect_gt(length(requests()), 4)
  with_data <- Filter(function(args) !is.null(args[[3]]), requests())
  expect_identical(vapply(with_data, `[[`, 0L, 2), rep(1:2, 3))
  expect_identical(on_workers(length(costboost:::the$jobs)), list(0L, 0L))
})

test_that("workers that keep nothing between futures give the local result", {
  skip_if_not(future::supportsMulticore())
  skip_if_not_installed("callr")
  # In a new process, because callr's signal handler would keep this one from collecting its forks.
  fits <- callr::r(function(data) {
    pay <- costboost::payoff(tn = 3, fn = -2)
    lapply(list(future::sequential, future::tweak(future::multicore, workers = 2)), function(plan) {
      future::plan(plan)
      costboost::costboost(data$frame, data$binary, pay, eta = 0.05, nfold = 3, early_stopping_rounds = 3, seed = 1)
    })
  }, list(data))
  expect_identical(fits[[2]], fits[[1]])
})

test_that("a worker that has lost its job gets it again", {
  requests <- local_requests()
  forget <- quote(if (any(pool$sent)) future::value(future::future(costboost:::clear_jobs(), seed = NULL)))
  suppressMessages(trace("ask_workers", forget, where = asNamespace("costboost"), print = FALSE))
  withr::defer(suppressMessages(untrace("ask_workers", where = asNamespace("costboost"))))
  expect_as_here(xgb.cv(c(sampled, eta = 0.1), dtrain, 30, 3, early_stopping_rounds = 10, prediction = TRUE))
  expect_gt(sum(!vapply(lapply(requests(), `[[`, 3), is.null, NA)), 2)
})

test_that("R functions find their own variables, global ones of the same name, and attached packages", {
  withr::local_package("tools")
  local_globals({
    cutoff <- 0.6
    hits <- function(preds, label) sum((preds > cutoff) == label)
    metric_at <- function(cutoff) {
      function(preds, dtrain) {
        list(metric = toTitleCase("hits"), value = hits(preds, getinfo(dtrain, "label")) + mean(preds > cutoff))
      }
    }
    squared <- function(preds, dtrain) list(grad = preds - getinfo(dtrain, "label"), hess = rep(cutoff, length(preds)))
  })
  requests <- local_requests()
  expect_as_here(
    xgb.cv(list(), dtrain, 20, 3, obj = squared, feval = metric_at(0.2), early_stopping_rounds = 5, maximize = TRUE)
  )
  expect_as_here(cv_grid(data.frame(eta = 1:3 / 4), sampled, dtrain, 4, 3, feval = metric_at(0.2)))
  expect_gte(length(requests()), 4)
})

test_that("functions that draw or keep state, and callbacks, run here", {
  stays <- function(code) suppressMessages(code, "costboost_local")
  noisy <- function(preds, dtrain) list(metric = "noisy", value = mean(preds) + stats::runif(1))
  expect_as_here(stays(
    xgb.cv(sampled, dtrain, 30, 3, feval = noisy, early_stopping_rounds = 4, maximize = TRUE, prediction = TRUE)
  ))
  expect_as_here(stays(cv_grid(data.frame(eta = 1:3 / 4), sampled, dtrain, 4, 3, feval = noisy)))
  partial <- function(cutoff, absent) function(preds, dtrain) coupon_lift(cutoff %||% absent)(preds, dtrain)
  expect_as_here(stays(xgb.cv(sampled, dtrain, 2, 3, feval = partial(0.4))))

  calls <- 0
  counting <- function(preds, dtrain) list(metric = "calls", value = calls <<- calls + 1)
  callback <- xgb.Callback(f_after_iter = function(...) is.null(calls <<- calls + 100))
  with_plan(on_cluster, {
    expect_message(xgb.cv(sampled, dtrain, 2, 3, feval = counting, verbose = FALSE), "variables outside")
    expect_message(xgb.cv(sampled, dtrain, 2, 3, callbacks = callback, verbose = FALSE), "callbacks")
  })
  expect_equal(calls, 212)
})

test_that("a worker's error is raised here, unless the loop stops before its round", {
  shrinking <- function(preds, dtrain) list(metric = "spread", value = if (max(preds) < limit) max(preds) else NaN)
  slow <- c(logistic, eta = 0.01, seed = 1)
  limit <- 1
  reached <- xgb.cv(slow, dtrain, 9, 3, feval = shrinking, verbose = FALSE, prediction = TRUE)
  limit <- max(reached$pred) + 0.003
  expect_error(xgb.cv(slow, dtrain, 11, 3, feval = shrinking, verbose = FALSE), "NaN")
  expect_as_here(xgb.cv(slow, dtrain, 50, 3, feval = shrinking, early_stopping_rounds = 8, maximize = FALSE))
  with_plan(on_cluster, {
    expect_refusal(xgb.cv(slow, dtrain, 50, 3, feval = shrinking, verbose = FALSE), "is NaN in round 1. on .* fold")
    expect_error(xgb.cv(slow, dtrain, 5, 3, feval = function(...) stop("not {today}")), "not {today}", fixed = TRUE)
  })
})

test_that("workers on one machine divide its cores", {
  threads <- function(preds, dtrain) list(metric = "threads", value = costboost:::engine_resources(64)$threads)
  log <- with_plan(on_cluster, xgb.cv(sampled, dtrain, 1, 2, feval = threads, verbose = FALSE)$evaluation_log)
  expect_equal(log$test_threads_mean, min(2, max(1, engine_cores() %/% 2)))
  expect_equal(worker_threads(list(hosts = c("elsewhere", host_name()))), engine_cores())
  expect_equal(worker_threads(list(hosts = host_name(), threads = 1)), 1)
  expect_equal(worker_threads(list(caller = host_name(), workers = 1000)), 1)
  # As future sets it on the workers of a multisession.
  withr::local_options(mc.cores = 1L, costboost.threads = NULL)
  expect_equal(default_threads(), 1)
})

test_that("a worker that dies in mid-run is an error, and a new plan works", {
  skip_on_os("windows")
  slow <- c(sampled, eta = 0.1)
  for (victim in 1:2) {
    local({
      doomed <- local_cluster(2)
      pid <- parallel::clusterCall(doomed, Sys.getpid)[[victim]]
      dying <- function(preds, dtrain) {
        if (Sys.getpid() == pid && max(preds) > 0.8) tools::pskill(pid, tools::SIGKILL)
        list(metric = "top", value = max(preds))
      }
      environment(dying) <- list2env(list(pid = pid), parent = baseenv())
      with_plan(future::tweak(future::cluster, workers = doomed), expect_refusal(
        xgb.cv(slow, dtrain, 99, 4, feval = dying, early_stopping_rounds = 3, maximize = TRUE, verbose = FALSE),
        "A worker of the future plan failed"
      ))
    })
  }
  expect_as_here(xgb.cv(sampled, dtrain, 2, 3))
})
