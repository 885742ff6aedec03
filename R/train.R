#' Train a boosted model
#'
#' Grows `nrounds` trees, or that many for each class, each fitted to the gradients of the loss so
#' far. It takes the arguments of xgboost 3.2 and of xgboost 1.7.
#'
#' @section R metrics and objectives:
#' Both are functions of `(preds, dtrain)`, where `dtrain` is a DMatrix for [getinfo()], and `preds`
#' is a vector, or a matrix with a column for each class.
#'
#' | Argument | `preds` holds | It returns |
#' | --- | --- | --- |
#' | `feval` | what [predict()] returns, such as probabilities | `list(metric = , value = )` |
#' | `custom_metric` | margins, such as log-odds | `list(metric = , value = )` |
#' | `objective` | margins | `list(grad = , hess = )`, shaped like `preds` |
#'
#' With an R objective the model predicts margins, so `feval` and the built-in metrics get margins
#' too. Such an objective applies any row weights itself.
#'
#' Since xgboost 1.2, its `feval` gets margins. A `feval` whose code plainly expects them, with `preds > 0`,
#' `plogis(preds)` or `exp(preds)`, is an error here: pass it as `custom_metric`. A function that reshapes `preds` as
#' xgboost 1.7 needs, with `matrix(preds, ncol = 3, byrow = TRUE)` or the like, gets 1.7's flat vector.
#'
#' @section Early stopping:
#' The last metric on the last evaluation set is watched. Training ends when it has not strictly
#' improved for `early_stopping_rounds` rounds. The later trees are kept, and [predict()] stops at
#' the best round.
#'
#' @param params Named list of parameters; see [xgb.params()].
#' @param data A DMatrix from [xgb.DMatrix()].
#' @param nrounds Whole number: the most rounds of boosting.
#' @param evals,watchlist Named list of DMatrix objects to score after each round.
#' @param objective,obj Function that gives the gradients of a loss, or the name of a built-in one.
#' @param custom_metric Function that scores margins.
#' @param feval Function that scores predictions.
#' @param verbose Number or flag: print the scores unless it is 0 or `FALSE`.
#' @param print_every_n Whole number: print every this many rounds, and the last.
#' @param early_stopping_rounds Whole number, or `NULL` to run all rounds.
#' @param maximize Flag: is a higher score better? Needed only to stop early on an R metric.
#' @param save_period,save_name Whole number and string, as in [xgb.cb.save.model()]; `NULL` saves nothing.
#' @param xgb_model A booster, or its file's path or bytes, to add rounds to; or `NULL`. Its parameters hold
#'   unless you give others. Early stopping goes on from its best score.
#' @param callbacks List of callbacks; see [xgb.Callback()].
#' @param ... More parameters, as in `params`.
#' @return A booster, of class `costboost_booster`, which [xgb.save()] or [saveRDS()] stores. It
#'   is a list with `niter`, `params`, `feature_names`, `nfeatures`, `evaluation_log` (a data.table
#'   of `iter` and the scores) and, with early stopping, `best_iteration` (counted from 1) and
#'   `best_score`. As in xgboost 3.2, `call`, `params`, `evaluation_log` and `early_stop` are
#'   attributes too.
#' @seealso [predict.costboost_booster()], [xgb.cv()], [xgboost-differences]
#' @examples
#' features <- retail[names(retail) != "returned"]
#' held_out <- seq(1, nrow(retail), by = 4)
#' train <- xgb.DMatrix(features[-held_out, ], label = retail$returned[-held_out])
#' test <- xgb.DMatrix(features[held_out, ], label = retail$returned[held_out])
#'
#' booster <- xgb.train(
#'   list(objective = "binary:logistic", eta = 0.05, max_depth = 3), train,
#'   nrounds = 200, evals = list(train = train, test = test),
#'   early_stopping_rounds = 20, print_every_n = 25
#' )
#' booster
#' head(predict(booster, test))
#' @export
xgb.train <- function(params = list(), data, nrounds, evals = list(), objective = NULL,
                      custom_metric = NULL, verbose = 1, print_every_n = 1L,
                      early_stopping_rounds = NULL, maximize = NULL, save_period = NULL,
                      save_name = "xgboost.model", xgb_model = NULL, callbacks = list(), ...,
                      watchlist = NULL, obj = NULL, feval = NULL) {
  extra <- c(list(objective = objective, objective = obj), take_old_arguments(...))
  check_dmatrix(data, "data")
  earlier <- as_earlier_model(xgb_model)
  given <- gather_params(params, extra, names(formals()))
  given <- override_params(without_params(earlier$params, c("eval_metric", update_params)), given)
  if (!is.null(earlier$label_levels)) data <- align_label(data, earlier$label_levels, "data")
  data <- align_label_columns(data, earlier$label_names, "data")
  task <- new_task(given, data, feval, custom_metric, earlier)
  arg <- evals_argument(evals, watchlist)
  watched <- plan_evals(get(arg), data, arg)
  controls <- read_callbacks(
    c(as_callback_list(callbacks), if (!is.null(save_period)) list(xgb.cb.save.model(save_period, save_name))),
    new_controls(early_stopping_rounds, maximize, verbose, print_every_n)
  )
  if (controls$prediction) fail("{.fn xgb.cb.cv.predict} is for {.fn xgb.cv}.")
  train_booster(task, data, nrounds, watched = watched, controls = controls, call = without_data(match.call()))
}

#' Train one booster on all rows, in this process
#' @param task List from `new_task()`.
#' @param data The training DMatrix.
#' @param nrounds Whole number.
#' @param progress Flag: show a progress bar on long work in interactive use?
#' @param watched List from `plan_evals()`.
#' @param controls List from `new_controls()`.
#' @param call The user's call, or `NULL`.
#' @noRd
train_booster <- function(task, data, nrounds, progress = FALSE, watched = plan_evals(list(), data, "evals"),
                          controls = new_controls(verbose = progress), call = NULL) {
  schedule <- settle_schedule(task, nrounds, controls, length(watched$sets) > 0L, fewest = 0L)
  if (isTRUE(schedule$nrounds > task$updated$niter)) {
    fail("{.arg nrounds} is {nrounds}, but {.arg xgb_model} has only {task$updated$niter} round{?s} to update.")
  }
  # As in xgboost, it is the first round that estimates the start.
  if (schedule$nrounds == 0L) task$params$base_score <- task$params$base_score %||% rep(0.5, task$params$outputs)
  plans <- list(replace(new_plan(), "evaluations", list(watched$sets)))
  run <- start_run(check_run(task, watched$datasets, plans), watched$datasets, plans)
  on.exit(run$trainer$close())
  hooks <- callback_hooks(controls$callbacks, run, schedule)
  history <- run_rounds(run, schedule, hooks = hooks)
  log <- evaluation_log(summarise_folds(history$scores), FALSE, schedule$offset)
  earlier_log <- task$earlier$evaluation_log
  if (is.null(log) || identical(names(log), names(earlier_log))) log <- rbind(earlier_log, log)
  fields <- c(
    list(call = call, eval_names = names(watched$sets), evaluation_log = log),
    best_round_fields(history$best, history$niter, schedule)
  )
  booster <- run_booster(run, 1L, fields, if (controls$save_best) history$best$round)
  # What callbacks or the user left on the earlier model stays.
  left <- setdiff(names(attributes(task$earlier)), c(names(attributes(booster)), "early_stop"))
  attributes(booster)[left] <- attributes(task$earlier)[left]
  if (controls$old || inherits(task$earlier, old_class)) booster <- as_old_booster(booster)
  if (is.null(hooks)) booster else hooks$finish(booster)
}

#' @param xgb_model As in `xgb.train()`.
#' @noRd
as_earlier_model <- function(xgb_model) {
  if (is.null(xgb_model)) {
    return(NULL)
  }
  check_booster(if (is.character(xgb_model) || is.raw(xgb_model)) xgb.load(xgb_model) else xgb_model, "xgb_model")
}

#' The distinct datasets of a run, and the row set of each evaluation set
#' @param evals Named list of DMatrix objects.
#' @param data The training DMatrix.
#' @param arg String: the argument that `evals` came in.
#' @noRd
plan_evals <- function(evals, data, arg) {
  if (length(evals) > 0L && !(is.list(evals) && rlang::is_dictionaryish(evals))) {
    fail("{.arg {arg}} must be a list in which each DMatrix has its own name, such as `list(test = dtest)`.")
  }
  datasets <- list(data = data)
  sets <- list()
  for (name in names(evals)) {
    label <- paste0(arg, "$", name)
    dmatrix <- check_dmatrix(evals[[name]], label)
    if (nrow(dmatrix) == 0L) fail("{.arg {label}} has no rows.")
    # The training set's margins are known already.
    is_training <- identical(dmatrix, data)
    if (!is_training) {
      datasets[[label]] <- align_label_columns(align_label(dmatrix, data$label_levels, label), data$label_names, label)
    }
    sets[[name]] <- row_set(if (is_training) 1L else length(datasets), label)
  }
  list(datasets = datasets, sets = sets)
}

#' A call without the objects that do.call() puts into it, so that a model holds no training data
#' @param call Call.
#' @noRd
without_data <- function(call) {
  as.call(lapply(call, function(part) {
    small <- is.null(part) || is.language(part) || (is.atomic(part) && length(part) == 1L)
    if (small) part else as.name(sprintf("<%s>", class(part)[1L]))
  }))
}
