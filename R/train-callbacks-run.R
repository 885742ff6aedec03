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

#' Controls as the built-in callbacks change them, with the `callbacks` that act between rounds
#' @param callbacks List from `as_callback_list()`.
#' @param controls List from `new_controls()`.
#' @noRd
read_callbacks <- function(callbacks, controls) {
  names <- vapply(callbacks, `[[`, "", "cb_name")
  if (!is.null(controls$patience) && "early_stop" %in% names) {
    fail("Give only one of {.arg early_stopping_rounds} and {.fn xgb.cb.early.stop}.")
  }
  settings <- lapply(callbacks, `[[`, "settings")
  built_in <- !vapply(settings, is.null, NA)
  repeated <- names[built_in][duplicated(names[built_in])]
  if (length(repeated) > 0L) fail("The callback {.val {repeated[1L]}} is asked for twice.")
  for (setting in lapply(settings, Filter, f = Negate(is.null))) controls[names(setting)] <- setting
  controls$old <- any(unlist(lapply(callbacks, `[[`, "old")))
  controls$callbacks <- c(
    if (!is.null(controls$new_params)) list(resetting_callback(controls$new_params)), callbacks[!built_in],
    if (!is.null(controls$save_period)) list(saving_callback(controls$save_period, controls$save_name))
  )
  controls
}

#' A callback that has only `params_in(round, schedule)`, since it needs no copy of the trees
#' @inheritParams xgb.Callback
#' @noRd
resetting_callback <- function(new_params) {
  params_in <- function(round, schedule) {
    last <- schedule$offset + schedule$nrounds
    Map(function(values, name) {
      if (is.function(values)) {
        return(values(schedule$offset + round, last))
      }
      # When a model is continued, there may be values for its earlier rounds too.
      if (!length(values) %in% c(schedule$nrounds, last)) {
        fail("{.arg new_params} has {length(values)} value{?s} of {.arg {name}} for {schedule$nrounds} round{?s}.")
      }
      values[[length(values) - schedule$nrounds + round]]
    }, new_params, names(new_params))
  }
  list(cb_name = "reset_parameters", params_in = params_in)
}

#' @inheritParams xgb.Callback
#' @noRd
saving_callback <- function(save_period, save_name) {
  save <- function(model, iteration) {
    field <- regexpr("%[0-9]*d", save_name)
    regmatches(save_name, field) <- sprintf(regmatches(save_name, field), iteration)
    xgb.save(model, save_name)
    NULL
  }
  xgb.Callback(
    "save_model",
    f_before_training = function(env, model, data, evals, first, last) env$first <- first,
    f_after_iter = function(env, model, data, evals, iteration, iter_feval) {
      if (save_period > 0L && (iteration - env$first) %% save_period == 0L) save(model, iteration)
    },
    f_after_training = function(env, model, data, evals, iteration, ...) if (save_period == 0L) save(model, iteration)
  )
}

#' The functions `before(round)`, `after(round, scores, best)` and `finish(result)`; `NULL` without callbacks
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
  last <- list(round = schedule$offset, scores = NULL, best = best_round_fields(schedule$earlier_best, 0L, schedule))
  current <- function() {
    boosters <- Map(function(fit, link) run_booster(run, fit, c(list(live = link), last$best)), seq_along(links), links)
    in_fold <- function(bst, sets, index) list(dtrain = sets$train, bst = bst, evals = sets, index = index)
    if (is.null(folds)) boosters[[1L]] else Map(in_fold, boosters, evals, folds)
  }
  # `model` stays a promise, so a callback that ignores it costs no copy of the trees.
  call_one <- function(callback, hook, model, ...) {
    sets <- if (is.null(folds)) evals[[1L]]
    if (!is.null(callback[[hook]])) callback[[hook]](callback$env, model, run$datasets[[1L]], sets, ...)
  }
  stops <- function(hook, ..., model = current()) {
    any(vapply(callbacks, function(callback) asks_to_stop(call_one(callback, hook, model, ...)), NA))
  }
  stops("f_before_training", schedule$offset + 1L, schedule$offset + schedule$nrounds)
  list(
    before = function(round) {
      for (params_in in unlist(lapply(callbacks, `[[`, "params_in"))) {
        for (link in links) link$set_params(params_in(round, schedule))
      }
      stops("f_before_iter", schedule$offset + round)
    },
    after = function(round, scores, best) {
      scores <- callback_scores(scores, !is.null(folds))
      last <<- list(round = schedule$offset + round, scores = scores, best = best_round_fields(best, round, schedule))
      stops("f_after_iter", last$round, last$scores)
    },
    finish = function(result) {
      if (is.null(folds) && length(links[[1L]]$changes) > 0L) xgb.model.parameters(result) <- links[[1L]]$changes
      with_changes <- function() if (is.null(folds)) with_attributes(result, links[[1L]]$attributes) else result
      model <- function() if (is.null(folds)) replace(with_changes(), "live", links[1L]) else current()
      for (callback in callbacks) {
        name <- callback$cb_name
        earlier <- attr(run$task$earlier, name, exact = TRUE)
        answer <- call_one(callback, "f_after_training", model(), last$round, last$scores, earlier)
        if (is.null(answer)) next
        if (is.null(folds)) attr(result, name) <- answer else result[[name]] <- answer
      }
      # A model that a callback has kept must not hold on to the training.
      for (link in links) link$set_params <- NULL
      with_changes()
    }
  )
}

#' One round's scores as callbacks get them: a matrix of scores by folds, a named vector, or `NULL`
#' @param scores Array of score by model by round.
#' @param in_folds Flag.
#' @noRd
callback_scores <- function(scores, in_folds) {
  by_fold <- matrix(scores, nrow(scores), ncol(scores), dimnames = list(rownames(scores), NULL))
  if (in_folds) by_fold else if (nrow(scores) > 0L) by_fold[, 1L]
}

#' @param answer What a callback returned. As in xgboost, its first value counts, and any number but 0 is `TRUE`.
#' @noRd
asks_to_stop <- function(answer) (is.logical(answer) || is.numeric(answer)) && isTRUE(answer[1L] != 0)

#' What carries a callback's changes to a model back into its training
#' @inheritParams callback_hooks
#' @param fit Whole number: which model.
#' @noRd
live_link <- function(fit, run) {
  params <- run$plans[[fit]]$params
  link <- new.env(parent = emptyenv())
  link$set_params <- function(changes) {
    params <<- with_tree_params(params, changes)
    link$changes <- override_params(link$changes, changes)
    run$trainer$set_params(fit, params)
  }
  link
}
