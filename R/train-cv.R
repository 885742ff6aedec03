#' Cross-validate a boosted model
#'
#' Trains one model for each fold, all in step, and scores each on its training rows and on its
#' held-out rows after every round. The data is binned once. The features of held-out rows help to
#' place the bins; their labels and weights shape nothing.
#'
#' Early stopping watches the mean of the last metric over the held-out folds.
#'
#' @inheritParams xgb.train
#' @inheritSection xgb.train R metrics and objectives
#' @param data A DMatrix from [xgb.DMatrix()], or features for one together with `label`.
#' @param nfold Whole number: how many folds to draw. Not needed with `folds`.
#' @param prediction Flag: return each row's prediction from the model that did not train on it?
#' @param showsd Flag: print the standard deviation over folds?
#' @param metrics Character vector or list of built-in metrics, added to `eval_metric`.
#' @param stratified Flag, or `"auto"` for `TRUE` with the `binary:` and `multi:` objectives. Each
#'   class is then spread over the folds so that its counts differ by at most one. A numeric outcome
#'   is spread by its quintiles. Data with queries is dealt out by query instead.
#' @param folds List of integer vectors: the held-out rows of each fold. They must keep queries whole.
#' @param train_folds List of integer vectors: the training rows of each of `folds`. By default, those of
#'   the other folds that it does not hold out itself; with only one fold, all other rows.
#' @param label,weight,missing As in [xgb.DMatrix()], when `data` is not a DMatrix.
#' @return Invisibly, a list of class `costboost_cv`:
#'   * `evaluation_log`: a data.table of `iter`, then the mean and standard deviation over folds of
#'     each metric on the training rows, then the same on the held-out rows.
#'   * `best_iteration`, also as `early_stop$best_iteration`: with early stopping, the best round.
#'   * `pred`, also as the matrix `cv_predict$pred`: with `prediction`, the out-of-fold predictions
#'     at the best round, or else the last. A row that no fold holds out is `NA`, and one that
#'     several do has the last one's prediction.
#'   * `folds`, `niter`, `nfeatures`, `params` and `call`.
#' @seealso [costboost-parallel] for several machines.
#' @examples
#' customers <- xgb.DMatrix(retail[names(retail) != "returned"], label = retail$returned)
#'
#' # A coupon earns 3 from a customer who would have stayed away, and loses 10 on one who would not.
#' lift <- function(preds, dtrain) {
#'   earns <- ifelse(getinfo(dtrain, "label") == 1, -10, 3)
#'   list(metric = "Lift", value = sum(earns[preds < 3 / 13]) / sum(earns))
#' }
#' set.seed(1)
#' cv <- xgb.cv(
#'   list(objective = "binary:logistic", eta = 0.03, max_depth = 4), customers,
#'   nrounds = 250, nfold = 5, feval = lift, maximize = TRUE,
#'   early_stopping_rounds = 50, print_every_n = 50
#' )
#' cv$evaluation_log[cv$best_iteration, ]
#' @export
xgb.cv <- function(params = list(), data, nrounds, nfold = NULL, prediction = FALSE, showsd = TRUE,
                   metrics = list(), objective = NULL, custom_metric = NULL, stratified = "auto",
                   folds = NULL, train_folds = NULL, verbose = TRUE, print_every_n = 1L,
                   early_stopping_rounds = NULL, maximize = NULL, callbacks = list(), ...,
                   label = NULL, weight = NULL, missing = NA, obj = NULL, feval = NULL) {
  extra <- c(list(objective = objective, objective = obj), take_old_arguments(...), list(eval_metric = metrics))
  controls <- read_callbacks(as_callback_list(callbacks), new_controls(
    early_stopping_rounds, maximize, verbose, print_every_n,
    showsd = check_flag(showsd, "showsd"), prediction = check_flag(prediction, "prediction")
  ))
  if (controls$save_best || !is.null(controls$save_period)) {
    fail("{.arg save_best} and {.fn xgb.cb.save.model} are for {.fn xgb.train}. See {.fn xgb.cb.cv.predict}.")
  }
  given <- gather_params(params, extra, names(formals()))
  data <- cv_data(data, label, weight, missing)
  task <- new_task(given, data, feval, custom_metric)
  schedule <- settle_schedule(task, nrounds, controls)
  folds <- settle_folds(task, data, nfold, stratified, folds, train_folds)

  plans <- fold_plans(folds, train_folds, nrow(data))
  run <- start_folds(task, data, plans, schedule, controls$prediction, controls$callbacks)
  hooks <- callback_hooks(controls$callbacks, run, schedule, folds)
  history <- run_rounds(run, schedule, hooks = hooks)
  best <- best_round_fields(history$best, history$niter, schedule)
  result <- c(list(
    call = without_data(match.call()), params = task$given, niter = history$niter, nfeatures = ncol(data),
    folds = folds, evaluation_log = evaluation_log(summarise_folds(history$scores), TRUE)
  ), best)
  if (controls$prediction) {
    result$pred <- out_of_fold(run, history$best$round %||% history$niter, !controls$outputmargin)
    result$cv_predict <- list(pred = as.matrix(result$pred))
  }
  if (controls$save_models) {
    result$models <- lapply(seq_along(folds), run_booster, run = run, fields = best, rounds = history$niter)
    result$cv_predict$models <- result$models
  }
  result <- structure(result, class = "costboost_cv")
  invisible(if (is.null(hooks)) result else hooks$finish(result))
}

#' The DMatrix to cross-validate on
#' @inheritParams xgb.cv
#' @noRd
cv_data <- function(data, label, weight, missing) {
  if (!is_dmatrix(data)) {
    return(xgb.DMatrix(data, label = label, weight = weight, missing = missing))
  }
  if (!is.null(label) || !is.null(weight) || !anyNA(missing)) {
    fail("{.arg data} is a DMatrix, so {.arg label}, {.arg weight} and {.arg missing} belong in {.fn xgb.DMatrix}.")
  }
  data
}

#' Each row's prediction from the fold that held it out
#' @param run List from `start_run()`.
#' @param round Whole number: the last round to use.
#' @param transformed Flag: predictions rather than margins?
#' @noRd
out_of_fold <- function(run, round, transformed) {
  params <- run$task$params
  transformed <- transformed && transforms(params$objective)
  data <- run$datasets[[1L]]
  values <- matrix(NA_real_, nrow(data), params$outputs)
  for (fit in seq_along(run$plans)) {
    rows <- run$plans[[fit]]$evaluations$test$rows
    values[rows, ] <- predict_rounds(run_booster(run, fit, rounds = round), data[rows, ], round, transformed)
  }
  shape_outputs(as.vector(values), params, transformed)
}

#' @export
print.costboost_cv <- function(x, verbose = FALSE, ...) {
  cat(cli::pluralize("costboost cross-validation: {length(x$folds)} fold{?s}, {x$niter} round{?s}"), "\n", sep = "")
  if (verbose) print_params(x$params)
  print_log(x)
  invisible(x)
}
