#' Cross-validate on several processes or machines
#'
#' [xgb.cv()], [cv_threshold()], [cv_grid()] and [costboost()] train on the workers of whatever
#' `future::plan()` is set. Without a plan they use the threads of this process, which on one machine is
#' faster. The results are identical either way, and so is the state of R's random numbers afterwards.
#' Every worker needs the same version of costboost.
#'
#' @section What goes where:
#' | Function | Divided among the workers |
#' | --- | --- |
#' | [cv_grid()] | the rows of the grid; or the folds too, when there are more workers than rows |
#' | [xgb.cv()], [cv_threshold()] | the folds |
#' | [costboost()] | the models of its cross-validation |
#'
#' Input is checked, and folds are drawn, in this process. [xgb.train()], and the refit of [costboost()],
#' always run here.
#'
#' Each worker gets the data once; in [costboost()], once for each member of the blend.
#' Folds that stop early together report their scores from time to time, and
#' the workers of a `multisession` or `cluster` plan keep their models in between. Other plans, such as
#' `multicore` and those of future.batchtools, start a new process for each future. Such folds then start again,
#' with the data and four times the rounds, until they have stopped.
#'
#' @section Threads:
#' Workers on one machine divide its cores among them. A batch job on another machine takes what
#' `future::availableCores()` grants it. `nthread` and `options(costboost.threads = )` cap the threads of each.
#' When you call costboost inside futures of your own, on a `multisession` or `multicore` plan, it takes one thread
#' unless `nthread` asks for more.
#'
#' @section R functions:
#' An R metric or objective travels with its environment, and with the global variables and packages that future
#' finds in its code. Workers run ahead of early stopping, so they may call it for more rounds than a local run does.
#'
#' Training stays in this process, with a message, when a copy of the function would not do: when it draws random
#' numbers, assigns with `<<-` or `assign()`, or uses a variable that holds an environment. It also stays here for
#' callbacks that act between rounds, such as those of [xgb.Callback()].
#'
#' @section Failures:
#' An error on a worker is raised here. A worker that dies is an error too, and no result is returned; set the
#' plan again to replace it. After an interrupt, workers may finish the rounds that they were given.
#'
#' @examplesIf requireNamespace("future", quietly = TRUE)
#' people <- xgb.DMatrix(passengers[1:6], label = passengers$survived)
#' \donttest{
#' before <- future::plan(future::multisession, workers = 2)
#' cv_grid(data.frame(max_depth = 1:4), list(objective = "binary:logistic"), people, nrounds = 20)
#' future::plan(before)
#' }
#' @name costboost-parallel
NULL

#' The workers of the future plan, or `NULL` to train here
#' @param task List from `new_task()`.
#' @param callbacks List of the callbacks that act between rounds.
#' @param env Environment whose exit makes the workers let go of the data.
#' @return A pool, which is an environment of
#'   * `id`: tells it from other pools
#'   * `size`: the number of workers
#'   * `persistent`: does a worker still hold its job at the next future?
#'   * `needs`: the `globals` and `packages` of the user's functions
#'   * `jobs`, `sent`, `hosts`: for each worker in use, the data and its share of the work; whether that has gone
#'     out; and its machine, where that is known
#'   * `busy`: are futures still running?
#' @noRd
open_pool <- function(task, callbacks = list(), env = parent.frame()) {
  if (!isNamespaceLoaded("future") || inherits(future::plan(), "sequential")) {
    return(NULL)
  }
  if (length(callbacks) > 0L) {
    return(train_here("callbacks need the models after every round"))
  }
  # The search evaluates variables that the function itself may never come to, such as a missing argument.
  needs <- tryCatch(function_needs(c(task$objective, task$r_metric$fn)), error = function(error) NULL)
  if (is.null(needs)) {
    return(train_here("future cannot collect the variables of the R metric or objective"))
  }
  if (needs$state) {
    return(train_here("the R metric or objective may change variables outside itself"))
  }
  the$pools <- sum(the$pools, 1)
  pool <- list2env(parent = emptyenv(), list(
    id = list(Sys.getpid(), Sys.time(), the$pools), size = withr::with_preserve_seed(future::nbrOfWorkers()),
    persistent = inherits(future::plan(), "cluster"), needs = needs, jobs = list(), sent = logical(), hosts = NULL,
    busy = FALSE
  ))
  withr::defer(close_pool(pool), env)
  pool
}

#' @param reason String.
#' @noRd
train_here <- function(reason) {
  cli::cli_inform("Training in this process, not on the future plan's workers: {reason}.", class = "costboost_local")
  NULL
}

#' The `globals` and `packages` that the user's functions need, and whether they keep `state`
#' @param functions List of functions.
#' @noRd
function_needs <- function(functions) {
  withr::local_options(future.globals.maxSize = Inf)
  found <- lapply(functions, function(.fn) future::getGlobalsAndPackages(quote(.fn), environment()))
  values <- unlist(lapply(found, function(one) as.list(unclass(one$globals))), recursive = FALSE)
  # future lists one value for each name, which may be a closure's own. Those travel with the closure.
  names <- Filter(function(name) exists(name, globalenv()), unique(as.character(names(values))))
  globals <- mget(names, globalenv(), inherits = TRUE)
  keeps_state <- function(value) {
    if (is.function(value)) {
      !isNamespace(environment(value)) && any(c("<<-", "assign") %in% all.names(body(value)))
    } else {
      is.environment(value) && !is_dmatrix(value)
    }
  }
  list(
    globals = globals, packages = unlist(lapply(found, `[[`, "packages")),
    state = any(vapply(c(values, globals), keeps_state, NA))
  )
}

#' Divide some pieces of work among the workers
#' @param pool Environment from `open_pool()`.
#' @param count Whole number: how many pieces.
#' @param job_of Function of some pieces' numbers that gives a worker's job.
#' @return List of each worker's pieces.
#' @noRd
assign_work <- function(pool, count, job_of) {
  # In turn, because neighbouring pieces cost about the same.
  shares <- unname(split(seq_len(count), (seq_len(count) - 1L) %% min(count, pool$size)))
  pool$jobs <- lapply(shares, job_of)
  pool$sent <- logical(length(shares))
  pool$hosts <- if (pool$persistent) unlist(run_futures(rep(list(list(fn = host_name)), length(shares))))
  shares
}

#' Call `work(job, ...)` on workers, where `job` is the worker's own, as an environment that it may add to
#' @inheritParams assign_work
#' @param work Function of this package.
#' @param args List with, for each worker, a list of the other arguments.
#' @return List of their values; or `NULL` if the work turns out to belong in this process.
#' @noRd
ask_workers <- function(pool, work, args = rep(list(list()), length(pool$jobs))) {
  shares <- seq_along(pool$jobs)
  place <- list(
    caller = host_name(), hosts = pool$hosts, workers = length(shares),
    threads = getOption("costboost.threads"), version = getNamespaceVersion("costboost")
  )
  ask <- function(shares) {
    requests <- lapply(shares, function(share) {
      job <- if (!pool$persistent || !pool$sent[share]) pool$jobs[[share]]
      list(fn = serve_request, args = list(pool$id, share, job, place, work, args[[share]]))
    })
    pool$busy <- TRUE
    replies <- run_futures(requests, pool$needs)
    pool$busy <- FALSE
    pool$sent[shares] <- TRUE
    replies
  }
  replies <- ask(shares)
  # future does not promise that a share returns to the same worker.
  lost <- vapply(replies, is.null, NA)
  if (any(lost)) {
    pool$persistent <- FALSE
    replies[lost] <- ask(shares[lost])
  }
  if (any(vapply(replies, `[[`, NA, "drew"))) {
    return(train_here("the R metric or objective draws random numbers"))
  }
  lapply(replies, function(reply) {
    if (!inherits(reply$value, "error")) {
      return(reply$value)
    }
    if (inherits(reply$value, "costboost_error")) reply$value$call <- rlang::frame_call(entry_call())
    stop(reply$value)
  })
}

#' The values of some calls, each made in a future
#' @param requests List of lists, each with a function `fn` and its `args`.
#' @param needs List from `function_needs()`, or `NULL`.
#' @noRd
run_futures <- function(requests, needs = NULL) {
  # The limit is there to catch data that is sent by accident.
  withr::local_options(future.globals.maxSize = Inf)
  withr::local_preserve_seed()
  tryCatch(
    future::value(lapply(requests, function(request) {
      future::future(
        quote(base::do.call(.costboost$fn, base::as.list(.costboost$args))),
        substitute = FALSE, envir = globalenv(), globals = c(list(.costboost = request), needs$globals),
        packages = unique(c(needs$packages, "costboost")), seed = NULL
      )
    })),
    error = function(error) {
      fail(c(
        "A worker of the future plan failed, so there is no result.",
        x = "{conditionMessage(error)}",
        i = "Each worker needs costboost installed. If one has died, set the plan again."
      ))
    }
  )
}

#' Free the workers' memory, unless that would mean waiting for work that was cut short
#' @inheritParams assign_work
#' @noRd
close_pool <- function(pool) {
  if (any(pool$sent) && !is.null(pool$hosts) && !pool$busy) {
    run_futures(rep(list(list(fn = clear_jobs)), length(pool$hosts)))
  }
}

#' A worker's side of `ask_workers()`
#' @param id List that tells pools apart.
#' @param share Whole number.
#' @param job List, or `NULL` if it was sent before.
#' @param place List that says where the caller and the other workers are.
#' @param work,args Function, and a list of its arguments after the job.
#' @return List of the `value` or error, and whether the work `drew` random numbers; `NULL` without the job.
#' @noRd
serve_request <- function(id, share, job, place, work, args) {
  if (!identical(place$version, getNamespaceVersion("costboost"))) {
    fail("{host_name()} has costboost {getNamespaceVersion('costboost')}, not {place$version}.")
  }
  if (!identical(the$pool_id, id)) clear_jobs(id)
  key <- as.character(share)
  if (is.null(the$jobs[[key]])) {
    if (is.null(job)) {
      return(NULL)
    }
    the$jobs[[key]] <- list2env(job, parent = emptyenv())
  }
  the$allotted <- worker_threads(place)
  on.exit(the$allotted <- NULL)
  seed <- globalenv()$.Random.seed
  value <- tryCatch(do.call(work, c(the$jobs[[key]], args)), error = function(error) {
    error$trace <- NULL
    error
  })
  list(value = value, drew = !identical(seed, globalenv()$.Random.seed))
}

#' Forget the jobs that this worker holds
#' @param id List: the pool whose jobs it takes next, or `NULL`.
#' @noRd
clear_jobs <- function(id = NULL) {
  for (job in the$jobs) close_job(job)
  the$jobs <- list()
  the$pool_id <- id
  NULL
}
