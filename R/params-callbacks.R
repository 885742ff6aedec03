#' Run your own code during training
#'
#' `xgb.Callback()` makes a callback for the `callbacks` of [xgb.train()] and [xgb.cv()]. The `xgb.cb.*`
#' functions make the built-in ones, and `cb.*` are xgboost 1.7's names for them.
#'
#' The functions get `env`; the `model` so far; the training `data`; the `evals`; the `iteration`, counted
#' from 1; and the round's scores, `iter_feval`. In [xgb.cv()], the scores are a matrix with a column for
#' each fold, and `model` is a list with each fold's `bst`, `dtrain`, `evals` and held-out `index`. Setting
#' [xgb.model.parameters<-] or [xgb.attr<-] on the model reaches the training. With early stopping, the model has
#' its best round so far.
#'
#' A callback in 1.7's style works too: a function that reads `iteration`, `bst`, `bst_evaluation` and so on
#' from its parent frame, and may set `stop_condition` there.
#'
#' @param cb_name String: the name under which the result of `f_after_training` is kept, as an attribute of
#'   the booster or an element of the cross-validation.
#' @param env Environment for the callback's own use.
#' @param f_before_training Function of `(env, model, data, evals, begin_iteration, end_iteration)`, or `NULL`.
#' @param f_before_iter Function of `(env, model, data, evals, iteration)`, or `NULL`. `TRUE` stops training.
#' @param f_after_iter Function of `(env, model, data, evals, iteration, iter_feval)`, or `NULL`. `TRUE` stops
#'   training.
#' @param f_after_training Function of `(env, model, data, evals, iteration, final_feval, prev_cb_res)`, or
#'   `NULL`. `prev_cb_res` is what a callback of this name left on the `xgb_model`.
#' @param stopping_rounds Whole number: as `early_stopping_rounds` in [xgb.train()].
#' @param maximize Flag, or `NULL` for a built-in metric's own direction and `FALSE` with an R metric.
#' @param metric_name String such as `"test_auc"`: the score to stop on. `NULL` takes the last.
#' @param verbose Flag: when the scores are printed, add the lines about early stopping?
#' @param save_best Flag: drop the rounds after the best one?
#' @param period,save_period Whole number: act every this many rounds. A `save_period` of 0 saves at the end.
#' @param showsd Flag: print the standard deviation over folds?
#' @param save_models Flag: keep each fold's booster, in `cv_predict$models`?
#' @param outputmargin Flag: predict margins?
#' @param new_params Named list of the parameters that shape a tree, each a vector with a value for every
#'   round or a function of `(iteration, nrounds)`.
#' @param save_name String: a file's path, in which `%d` or the like becomes the round.
#' @param ... The arguments of the function's `xgb.cb.*` twin.
#' @return An object of class `costboost_callback`.
#' @examples
#' cars <- xgb.DMatrix(mtcars[-1], label = mtcars$mpg)
#' good_enough <- xgb.Callback(
#'   f_after_iter = function(env, model, data, evals, iteration, iter_feval) iter_feval[[1]] < 1
#' )
#' slowing <- xgb.cb.reset.parameters(list(eta = function(iteration, nrounds) 0.8 / sqrt(iteration)))
#' xgb.train(list(), cars, 50, list(train = cars), callbacks = list(good_enough, slowing))
#' @export
xgb.Callback <- function(cb_name = "custom_callback", env = new.env(), f_before_training = NULL,
                         f_before_iter = NULL, f_after_iter = NULL, f_after_training = NULL) {
  hooks <- list(
    f_before_training = f_before_training, f_before_iter = f_before_iter, f_after_iter = f_after_iter,
    f_after_training = f_after_training
  )
  for (name in names(hooks)) {
    if (!is.null(hooks[[name]]) && !is.function(hooks[[name]])) fail("{.arg {name}} must be a function or NULL.")
  }
  if (!rlang::is_string(cb_name)) fail("{.arg cb_name} must be a string, not {describe(cb_name)}.")
  structure(c(list(cb_name = cb_name, env = env), hooks), class = "costboost_callback")
}

#' A built-in callback, which only changes the fields of `new_controls()`
#' @param name String.
#' @param ... Named settings.
#' @noRd
control_callback <- function(name, ...) {
  structure(list(cb_name = name, settings = list(...)), class = "costboost_callback")
}

#' @rdname xgb.Callback
#' @export
xgb.cb.early.stop <- function(stopping_rounds, maximize = NULL, metric_name = NULL, verbose = TRUE, save_best = FALSE) {
  control_callback(
    "early_stop",
    patience = stopping_rounds, maximize = maximize, own_maximize = FALSE, metric_name = metric_name,
    prints_stopping = check_flag(verbose, "verbose"), save_best = check_flag(save_best, "save_best")
  )
}

#' @rdname xgb.Callback
#' @export
xgb.cb.evaluation.log <- function() control_callback("evaluation_log")

#' @rdname xgb.Callback
#' @export
xgb.cb.print.evaluation <- function(period = 1, showsd = TRUE) {
  control_callback("print_evaluation", verbose = TRUE, print_every = period, showsd = check_flag(showsd, "showsd"))
}

#' @rdname xgb.Callback
#' @export
xgb.cb.cv.predict <- function(save_models = FALSE, outputmargin = FALSE) {
  control_callback(
    "cv_predict",
    prediction = TRUE, save_models = check_flag(save_models, "save_models"),
    outputmargin = check_flag(outputmargin, "outputmargin")
  )
}

#' @rdname xgb.Callback
#' @export
xgb.cb.reset.parameters <- function(new_params) {
  if (!is.list(new_params) || !rlang::is_named(new_params)) fail("{.arg new_params} must be a named list.")
  control_callback("reset_parameters", new_params = new_params)
}

#' @rdname xgb.Callback
#' @export
xgb.cb.save.model <- function(save_period = 0, save_name = "xgboost.ubj") {
  if (!rlang::is_string(save_name)) fail("{.arg save_name} must be a file's path, not {describe(save_name)}.")
  control_callback("save_model", save_period = check_count(save_period, "save_period", min = 0), save_name = save_name)
}
