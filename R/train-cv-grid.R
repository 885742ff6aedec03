#' Cross-validate a grid of parameters
#'
#' Every row of the grid is trained on the same folds, or the same holdout, with the same random draws, so it
#' scores as [xgb.cv()] would under the same [set.seed()]. Rows that differ only in how trees are grown share
#' one binning, and are trained side by side on all threads. Rows that differ only in `nrounds` share their trees.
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
#' @seealso [autoplot.costboost_grid()], [costboost-parallel]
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
  seed <- if (is.null(first$params$seed)) list(seed = draw_seed())

  limits <- vapply(rows, function(row) check_count(row$nrounds %||% nrounds, "nrounds"), 0L)
  schedule <- settle_schedule(first, max(limits), new_controls(early_stopping_rounds, maximize, verbose))
  if (!schedule$watched) fail("{.fn cv_grid} needs a metric.")

  settings <- as.list(grid)[names(grid) != "nrounds"]
  of_trees <- param_names(names(settings)) %in% tree_params
  kind <- row_kinds(settings[!of_trees], nrow(grid))
  tasks <- lapply(which(!duplicated(kind)), function(i) check_run(task_of(i, seed), list(data = data), plans))
  alike <- unname(split(seq_along(rows), row_kinds(settings, nrow(grid))))
  points <- lapply(alike, function(members) {
    i <- members[1L]
    changes <- varied[[i]][param_names(rlang::names2(varied[[i]])) %in% tree_params]
    params <- with_tree_params(tasks[[kind[i]]]$params, changes)[param_names(rlang::names2(changes))]
    list(kind = kind[i], params = params, rows = members, nrounds = limits[members])
  })
  pool <- open_pool(first)
  scores <- spread_search(list(tasks = tasks, data = data, plans = plans, points = points, schedule = schedule), pool)
  scores <- scores[order(scores$row), names(scores) != "row", drop = FALSE]
  if (length(folds) == 1L) scores <- scores[!endsWith(names(scores), "_std")]
  result <- list2DF(c(as.list(grid), scores))
  weight <- data$weight %||% rep(1, nrow(data))
  # For a plot to show totals per row.
  cases <- vapply(plans, function(plan) vapply(plan$evaluations, function(set) sum(weight[set$rows]), 0), numeric(2L))
  structure(result, folds = folds, cases = rowMeans(cases), class = c("costboost_grid", "data.frame"))
}

#' A string for each row of a table, which rows share if they are equal
#' @param columns List of vectors.
#' @param rows Whole number.
#' @noRd
row_keys <- function(columns, rows) {
  do.call(paste, c(list(character(rows)), lapply(unname(columns), function(column) match(column, column))))
}

#' The keys as numbers, counted from 1
#' @inheritParams row_keys
#' @noRd
row_kinds <- function(columns, rows) {
  keys <- row_keys(columns, rows)
  match(keys, unique(keys))
}

# A search is a list of the `data`, the folds' `plans`, the `schedule`, and
#   tasks    from check_run(): one for each kind of point. Points of one kind differ only in their `tree_params`.
#   points   the models, each with its `kind` and own `params`, and the grid's `rows` and their `nrounds` that it serves

#' A data frame of the `row` of the grid and its scores, from the workers if there are any
#' @param search List, as described above.
#' @param pool Environment from `open_pool()`, or `NULL`.
#' @noRd
spread_search <- function(search, pool) {
  if (is.null(pool)) {
    return(score_search(search))
  }
  if (length(search$points) < pool$size && length(search_batches(search)) == 1L) {
    return(score_points(search, search$points, pool))
  }
  quiet <- replace(search$schedule, "progress", FALSE)
  assign_work(pool, length(search$points), function(share) {
    replace(search, c("points", "schedule"), list(search$points[share], quiet))
  })
  do.call(rbind, ask_workers(pool, score_search) %||% list(score_search(search)))
}

#' @inheritParams spread_search
#' @noRd
score_search <- function(search) do.call(rbind, lapply(search_batches(search), score_points, search = search))

#' The points that can be trained in one run, whose memory is bounded
#' @inheritParams spread_search
#' @noRd
search_batches <- function(search) {
  points <- search$points
  size <- max(1, 3e7 %/% (as.double(nrow(search$data)) * length(search$plans)))
  alike <- split(points, vapply(points, function(point) paste(point$kind, max(point$nrounds)), ""))
  unlist(lapply(alike, function(points) split(points, (seq_along(points) - 1L) %/% size)), FALSE, FALSE)
}

#' The evaluation log of each row that some points serve, at its last or best round
#' @inheritParams spread_search
#' @param points List from `search_batches()`.
#' @noRd
score_points <- function(search, points, pool = NULL) {
  folds <- length(search$plans)
  plans <- unlist(recursive = FALSE, lapply(points, function(point) {
    # A fold draws the same random numbers at every point.
    Map(function(plan, fold) {
      replace(plan, c("params", "stream"), list(point$params, fold - 1L))
    }, search$plans, seq_len(folds))
  }))
  point_of_row <- rep(seq_along(points), lengths(lapply(points, `[[`, "rows")))
  models_of_row <- lapply(point_of_row, function(point) (point - 1L) * folds + seq_len(folds))
  limits <- unlist(lapply(points, `[[`, "nrounds"))

  run <- start_run(search$tasks[[points[[1L]]$kind]], list(data = search$data), plans, pool, max(limits), FALSE)
  on.exit(run$trainer$close())
  curves <- function(scores) {
    do.call(cbind, lapply(models_of_row, function(models) last_score(scores[, models, , drop = FALSE])))
  }
  history <- run_rounds(run, search$schedule, new_watch(curves, limits, models_of_row))

  rounds <- history$best$round %||% limits
  chosen <- Map(function(models, round) history$scores[, models, round, drop = FALSE], models_of_row, rounds)
  log <- as.data.frame(evaluation_log(summarise_folds(join_rounds(chosen)), TRUE))
  replace(log, c("iter", "row"), list(rounds, unlist(lapply(points, `[[`, "rows"))))
}
