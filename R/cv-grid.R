#' Cross-validate a grid of parameters
#'
#' Every row of the grid is trained on the same folds, or the same holdout, with the same random draws, so it
#' scores as [xgb.cv()] would under the same [set.seed()]. Rows that differ only in how trees are grown share
#' one binning, and are trained side by side on all threads.
#'
#' @inheritParams xgb.cv
#' @param grid Data frame with a column for each parameter to vary, or for `nrounds`.
#' @param params Named list of the parameters that all rows share.
#' @param holdout The rows to score on instead of folds: an integer or logical vector, or a share to draw at
#'   random; or `NULL`.
#' @param feval,custom_metric Function as in [xgb.cv()], or a [profit_metric()]; or `NULL`.
#' @param early_stopping_rounds Whole number: stop each row by itself, and score it at its best round. `NULL`
#'   scores the last round.
#' @param label As in [xgb.DMatrix()], when `data` is not a DMatrix.
#' @param verbose Flag: show a progress bar on long work in interactive use?
#' @return A data frame of class `costboost_grid`: the grid, the `iter` that was scored, and the columns of
#'   [xgb.cv()]'s `evaluation_log`. With a holdout there are no `_std` columns.
#' @seealso [autoplot.costboost_grid()]
#' @examples
#' people <- xgb.DMatrix(passengers[1:6], label = passengers$survived)
#' cv_grid(
#'   expand.grid(eta = c(0.05, 0.3), max_depth = c(2, 6)),
#'   list(objective = "binary:logistic", seed = 1), people,
#'   nrounds = 50, metrics = "error"
#' )
#' @export
cv_grid <- function(grid, params = list(), data, nrounds = NULL, nfold = 5, folds = NULL, holdout = NULL,
                    metrics = list(), feval = NULL, custom_metric = NULL, early_stopping_rounds = NULL,
                    maximize = NULL, stratified = "auto", ..., train_folds = NULL, label = NULL, verbose = TRUE) {
  if (!is.data.frame(grid) || min(dim(grid)) == 0L) {
    fail("{.arg grid} must be a data frame of parameters, such as {.fn expand.grid} makes, not {describe(grid)}.")
  }
  shared <- gather_params(params, list(..., eval_metric = metrics), names(formals()))
  data <- cv_data(data, label, NULL, NA)
  rows <- lapply(seq_len(nrow(grid)), function(i) lapply(as.list(grid), `[[`, i))
  varied <- lapply(rows, function(row) gather_params(row[names(row) != "nrounds"], list(), character()))
  if (any(c("objective", "eval_metric") %in% param_names(rlang::names2(varied[[1L]])))) {
    fail("The rows of {.arg grid} must share their objective and metrics, so that their scores compare.")
  }
  task_of <- function(i, ...) new_task(override_params(shared, c(varied[[i]], ...)), data, feval, custom_metric)
  first <- task_of(1L)
  if (!is.null(holdout)) {
    if (!is.null(folds)) fail("Give only one of {.arg folds} and {.arg holdout}.")
    folds <- list(holdout_rows(holdout, data, objective_facts(first$params$objective)$classifies, first, "holdout"))
  }
  folds <- settle_folds(first, data, nfold, stratified, folds, train_folds)
  plans <- fold_plans(folds, train_folds, nrow(data))
  seed <- if (is.null(first$params$seed)) list(seed = sample.int(.Machine$integer.max, 1L))

  batches <- grid_batches(grid, nrow(data) * length(folds))
  scores <- lapply(batches, function(batch) {
    task <- task_of(batch[1L], seed)
    schedule <- new_schedule(task, rows[[batch[1L]]]$nrounds %||% nrounds, early_stopping_rounds, maximize, verbose, 1L)
    changes <- lapply(varied[batch], function(row) row[param_names(rlang::names2(row)) %in% tree_params])
    score_grid(task, data, plans, changes, schedule)
  })
  scores <- do.call(rbind, scores)[order(unlist(batches)), , drop = FALSE]
  if (length(folds) == 1L) scores <- scores[!endsWith(names(scores), "_std")]
  result <- list2DF(c(as.list(grid), scores))
  structure(result, folds = folds, class = c("costboost_grid", "data.frame"))
}

#' The rows of a grid that can be trained in one run
#' @inheritParams cv_grid
#' @param cells Number: the data's rows times the folds, which bounds a run's memory.
#' @noRd
grid_batches <- function(grid, cells) {
  apart <- as.list(grid)[!param_names(names(grid)) %in% tree_params]
  kind <- do.call(paste, c(list(character(nrow(grid))), lapply(unname(apart), function(column) match(column, column))))
  size <- max(1, 3e7 %/% cells)
  unlist(
    lapply(split(seq_along(kind), kind), function(rows) split(rows, (seq_along(rows) - 1L) %/% size)), FALSE, FALSE
  )
}

#' Each point's row of the evaluation log, at its last or best round
#' @param task List from `new_task()`.
#' @param data The DMatrix.
#' @param plans List from `fold_plans()`.
#' @param changes List with the tree parameters of each point.
#' @param schedule List from `new_schedule()`.
#' @noRd
score_grid <- function(task, data, plans, changes, schedule) {
  if (!schedule$watched) fail("{.fn cv_grid} needs a metric.")
  all_plans <- unlist(recursive = FALSE, lapply(changes, function(change) {
    params <- with_tree_params(task$params, change)
    Map(function(plan, fold) c(plan, list(params = params, stream = fold - 1L)), plans, seq_along(plans))
  }))
  run <- start_run(task, list(data = data), all_plans)
  on.exit(trainer_free(run$trainer))
  points <- seq_along(changes)
  step <- run_stepper(run)
  labels <- NULL
  # The loop sees one long row of scores: the first score of every point, then the second, and so on.
  by_point <- function(done, rounds) {
    scores <- step(done, rounds)
    labels <<- rownames(scores)
    scores <- aperm(array(scores, c(length(labels), length(plans), length(points), rounds)), c(3L, 1L, 2L, 4L))
    array(scores, c(length(points) * length(labels), length(plans), rounds))
  }
  schedule$verbose <- FALSE
  schedule$last_scores <- length(points)
  schedule$retire <- function(stopped) {
    for (fit in which(rep(stopped, each = length(plans)))) trainer_retire(run$trainer, fit)
  }
  history <- run_rounds(run, schedule, step = by_point)
  round <- history$best$round %||% rep(history$niter, length(points))
  at_round <- lapply(history[c("mean", "std")], function(scores) {
    matrix(scores[cbind(round, seq_len(ncol(scores)))], length(points), dimnames = list(NULL, labels))
  })
  log <- as.data.frame(evaluation_log(c(at_round, niter = length(points)), TRUE))
  replace(log, "iter", list(round))
}
