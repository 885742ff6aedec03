# How the round loop serves callbacks.

#' @param callbacks Value of the argument `callbacks`.
#' @noRd
as_callback_list <- function(callbacks) {
  if (inherits(callbacks, "costboost_callback") || is.function(callbacks)) callbacks <- list(callbacks)
  lapply(callbacks, function(callback) {
    if (is.function(callback)) {
      return(frame_callback(callback))
    }
    if (!inherits(callback, "costboost_callback")) {
      fail("{.arg callbacks} must come from {.fn costboost::xgb.Callback}, not be {describe(callback)}.")
    }
    callback
  })
}

#' A callback from a function in xgboost 1.7's style, which works on its parent frame
#' @param fn Function.
#' @noRd
frame_callback <- function(fn) {
  call_in <- function(env, model, iteration, scores, ...) {
    in_folds <- is.matrix(scores)
    list2env(envir = env, list(
      iteration = iteration, bst_evaluation = if (in_folds) colMeans(scores) else scores,
      bst_evaluation_err = if (in_folds) apply(scores, 2L, stats::sd)
    ))
    delayedAssign(if (env$cross_validating) "bst_folds" else "bst", model, assign.env = env)
    do.call(fn, list(...), envir = env)
    isTRUE(env$stop_condition)
  }
  early <- isTRUE(attr(fn, "is_pre_iteration"))
  xgb.Callback(
    attr(fn, "name") %||% "callback", new.env(parent = globalenv()),
    function(env, model, data, evals, begin_iteration, end_iteration) {
      list2env(envir = env, list(
        begin_iteration = begin_iteration, end_iteration = end_iteration, dtrain = data, watchlist = evals,
        stop_condition = FALSE, cross_validating = !inherits(model, "costboost_booster")
      ))
    },
    if (early) function(env, model, data, evals, iteration) call_in(env, model, iteration, NULL),
    if (!early) function(env, model, data, evals, iteration, scores) call_in(env, model, iteration, scores),
    function(env, model, data, evals, iteration, scores, earlier) {
      if ("finalize" %in% names(formals(fn))) call_in(env, model, iteration, scores, finalize = TRUE)
      NULL
    }
  )
}

#' Controls as the built-in callbacks change them, with the other `callbacks`
#' @param callbacks List from `as_callback_list()`.
#' @param controls List from `new_controls()`.
#' @noRd
read_callbacks <- function(callbacks, controls) {
  names <- vapply(callbacks, `[[`, "", "cb_name")
  if (!is.null(controls$patience) && "early_stop" %in% names) {
    fail("Give only one of {.arg early_stopping_rounds} and {.fn xgb.cb.early.stop}.")
  }
  settings <- lapply(callbacks, `[[`, "settings")
  for (setting in lapply(settings, Filter, f = Negate(is.null))) controls[names(setting)] <- setting
  replace(controls, "callbacks", list(callbacks[vapply(settings, is.null, NA)]))
}

#' The functions `before(round)`, `after(round, scores)` and `finish(result)`; `NULL` without callbacks
#' @param callbacks List of callbacks.
#' @param run List from `start_run()`.
#' @param schedule List from `settle_schedule()`.
#' @param folds List of held-out rows, or `NULL` outside cross-validation.
#' @noRd
callback_hooks <- function(callbacks, run, schedule, folds = NULL) {
  if (length(callbacks) == 0L) {
    return(NULL)
  }
  links <- lapply(seq_along(run$plans), live_link, run = run)
  evals <- lapply(run$plans, function(plan) lapply(plan$evaluations, view_rows, run$datasets))
  current <- function() {
    boosters <- Map(function(fit, link) run_booster(run, fit, list(live = link)), seq_along(links), links)
    in_fold <- function(bst, sets, index) list(dtrain = sets$train, bst = bst, evals = sets, index = index)
    if (is.null(folds)) boosters[[1L]] else Map(in_fold, boosters, evals, folds)
  }
  # `model` stays a promise, so a callback that ignores it costs no copy of the trees.
  call_all <- function(hook, ..., model = current()) {
    sets <- if (is.null(folds)) evals[[1L]]
    lapply(callbacks, function(callback) {
      if (!is.null(callback[[hook]])) callback[[hook]](callback$env, model, run$datasets[[1L]], sets, ...)
    })
  }
  stops <- function(answers) any(vapply(answers, isTRUE, NA))
  last <- list()
  call_all("f_before_training", schedule$offset + 1L, schedule$offset + schedule$nrounds)
  list(
    before = function(round) {
      for (params_at in Filter(Negate(is.null), lapply(callbacks, `[[`, "params_at"))) {
        for (link in links) link$set_params(params_at(round, schedule))
      }
      stops(call_all("f_before_iter", schedule$offset + round))
    },
    after = function(round, scores, best) {
      by_fold <- matrix(scores, ncol(scores), byrow = TRUE, dimnames = list(NULL, rownames(scores)))
      last <<- list(round = schedule$offset + round, scores = if (is.null(folds)) drop_row(by_fold) else by_fold)
      stops(call_all("f_after_iter", last$round, last$scores))
    },
    finish = function(result) {
      if (is.null(folds) && length(links[[1L]]$attributes) > 0L) xgb.attributes(result) <- links[[1L]]$attributes
      answers <- call_all(
        "f_after_training", last$round, last$scores, NULL, model = if (is.null(folds)) result else current()
      )
      # A model that a callback has kept must not hold on to the training.
      for (link in links) link$set_params <- NULL
      for (i in which(!vapply(answers, is.null, NA))) {
        name <- callbacks[[i]]$cb_name
        if (is.null(folds)) attr(result, name) <- answers[[i]] else result[[name]] <- answers[[i]]
      }
      result
    }
  )
}

#' @param scores Matrix with one row.
#' @noRd
drop_row <- function(scores) if (length(scores) > 0L) stats::setNames(as.vector(scores), colnames(scores))

#' What carries a callback's changes to a model back into its training
#' @inheritParams callback_hooks
#' @param fit Whole number: which model.
#' @noRd
live_link <- function(fit, run) {
  params <- run$plans[[fit]]$params
  link <- new.env(parent = emptyenv())
  link$set_params <- function(changes) {
    params <<- with_tree_params(params, changes)
    run$trainer$set_params(fit, params)
  }
  link
}
