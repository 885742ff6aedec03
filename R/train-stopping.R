# Early stopping, and the one way to find a best round. It follows any number of curves of scores, each by itself.

#' What early stopping follows
#' @param curves Function of an array of score by model by round that gives a matrix of round by curve.
#' @param limits Integer vector: the most rounds of each curve.
#' @param models List of the models that each curve needs, which retire when all their curves have stopped; or `NULL`.
#' @noRd
new_watch <- function(curves, limits, models = NULL) list(curves = curves, limits = limits, models = models)

#' The mean over models of one score, as a matrix of rounds with one named column
#' @param scores Array of score by model by round.
#' @param name String such as "test_auc", or `NULL` for the last score.
#' @noRd
last_score <- function(scores, name = NULL) {
  names <- log_names(rownames(scores))
  at <- if (is.null(name)) nrow(scores) else match(check_choice(log_names(name), "metric_name", names), names)
  summarise_folds(scores[at, , , drop = FALSE])$mean
}

#' Follow some curves round by round
#' @param schedule List from `settle_schedule()`. Without `patience`, each curve goes on to its limit and has no best.
#' @param watch List from `new_watch()`.
#' @return List of functions: `update(scores, done)` takes the scores of the rounds after `done`; `ends()` gives the
#'   round at which each curve stops unless it improves; and `best()` each one's best `round` and `score`, or `NULL`.
#' @noRd
new_stopper <- function(schedule, watch) {
  patience <- schedule$patience
  if (is.null(patience)) {
    return(list(update = function(scores, done) NULL, ends = function() watch$limits, best = function() NULL))
  }
  sign <- if (schedule$maximize) 1 else -1
  earlier <- schedule$earlier_best
  round <- earlier$round %||% rep(1L, length(watch$limits))
  top <- NULL
  ends <- function() pmin(watch$limits, pmax(1, as.double(round) + patience))
  update <- function(scores, done) {
    curves <- sign * watch$curves(scores)
    if (done == 0L) {
      # A continued model must beat its own best, unless that is known to be of another score.
      goes_on <- !is.null(earlier) && all(names(earlier$score) == colnames(curves))
      if (!goes_on) round[] <<- 1L
      top <<- stats::setNames(if (goes_on) sign * earlier$score else rep(-Inf, ncol(curves)), colnames(curves))
    }
    for (row in seq_len(nrow(curves))) {
      # Only a strict improvement counts, and none after a curve has stopped.
      better <- done + row <= ends() & curves[row, ] > top
      if (anyNA(better)) fail("The metric {names(top)[is.na(better)][1L]} is undefined for these predictions.")
      round[better] <<- done + row
      top[better] <<- curves[row, better]
    }
  }
  best <- function() if (is.null(top)) earlier else list(round = round, score = sign * top)
  list(update = update, ends = ends, best = best)
}

#' A booster's best `round`, counted back from its last as 0, and its `score`; or `NULL`
#' @param booster A booster, or `NULL`.
#' @noRd
earlier_best <- function(booster) {
  if (!is.null(booster$best_iteration) && !is.null(booster$best_score)) {
    list(round = booster$best_iteration - booster$niter, score = booster$best_score)
  }
}

#' Whether a higher score is better
#' @param task List from `new_task()`.
#' @param controls List from `new_controls()`; its `own_maximize` is the default for an R metric.
#' @noRd
stopping_direction <- function(task, controls) {
  maximize <- controls$maximize
  metric_name <- controls$metric_name
  named <- Filter(
    function(m) endsWith(log_names(metric_name %||% ""), log_names(paste0("-", m$name[1L]))), task$metrics
  )
  metric <- if (is.null(task$r_metric)) c(named, rev(task$metrics))[[1L]]
  if (is.null(maximize)) {
    return(metric$maximize %||% controls$own_maximize %||% fail(c(
      "Early stopping on {.arg {task$r_metric$arg}} needs {.arg maximize}.",
      i = "Set it to TRUE if a higher value is better, and to FALSE if a lower one is."
    )))
  }
  maximize <- check_flag(maximize, "maximize")
  if (!is.null(metric) && maximize != metric$maximize) {
    cli::cli_warn("`maximize = {maximize}` stops at the worst {metric$name}, not the best.")
  }
  maximize
}

#' The best round under the names of both xgboost releases
#' @param best List from a stopper, or `NULL`.
#' @param done Whole number: the rounds so far.
#' @inheritParams new_stopper
#' @noRd
best_round_fields <- function(best, done, schedule) {
  if (is.null(best)) {
    return(NULL)
  }
  round <- schedule$offset + best$round
  list(
    best_iteration = round, best_ntreelimit = round, best_score = best$score,
    early_stop = list(
      best_iteration = round, best_score = best$score, stopped_by_max_rounds = done - best$round >= schedule$patience
    )
  )
}
