# The round loop and the evaluation log.

#' What arguments and built-in callbacks ask of a training, before it is checked
#' @param patience,maximize,verbose As `early_stopping_rounds`, `maximize` and `verbose` in `xgb.train()`.
#' @param print_every Whole number; or `NULL`, for `verbose` to show no more than a progress bar.
#' @param showsd,prediction Flags, as in `xgb.cv()`.
#' @noRd
new_controls <- function(patience = NULL, maximize = NULL, verbose = FALSE, print_every = NULL, showsd = FALSE,
                         prediction = FALSE) {
  list(
    patience = patience, maximize = maximize, verbose = verbose, print_every = print_every, showsd = showsd,
    prediction = prediction, metric_name = NULL, save_best = FALSE, save_models = FALSE, outputmargin = FALSE,
    prints_stopping = TRUE, new_params = NULL, save_period = NULL, save_name = NULL, callbacks = list(), old = FALSE,
    own_maximize = NULL
  )
}

#' Check how long to train and what to print
#' @param task List from `new_task()`.
#' @param nrounds As in `xgb.train()`.
#' @param controls List from `new_controls()`.
#' @param watched Flag: is there an evaluation set?
#' @param fewest Whole number: the fewest rounds that make sense.
#' @noRd
settle_schedule <- function(task, nrounds, controls, watched = TRUE, fewest = 1L) {
  watched <- watched && (length(task$metrics) > 0L || !is.null(task$r_metric))
  verbose <- controls$verbose
  verbose <- check_number(if (is.logical(verbose)) as.integer(verbose) else verbose, "verbose") > 0
  stops <- !is.null(controls$patience)
  # Scripts work their rounds out, as in `best_iteration / 0.8`, and xgboost rounds that up.
  if (is_number(nrounds) && isTRUE(nrounds > 0)) nrounds <- ceiling(nrounds)
  if (stops && !watched) fail("{.arg early_stopping_rounds} needs a metric and at least one data set in {.arg evals}.")
  list(
    nrounds = check_count(nrounds, "nrounds", fewest), offset = task$earlier$niter %||% 0L, watched = watched,
    patience = if (stops) check_count(controls$patience, "early_stopping_rounds"),
    maximize = if (stops) stopping_direction(task, controls),
    metric_name = controls$metric_name, earlier_best = if (stops) earlier_best(task$earlier),
    prints_stopping = stops && controls$prints_stopping,
    prints = verbose && watched && !is.null(controls$print_every), progress = verbose && rlang::is_interactive(),
    print_every = max(1L, check_count(controls$print_every %||% 1L, "print_every_n", min = 0)), showsd = controls$showsd
  )
}

#' Boost until the rounds are used up or the scores stop improving
#' @param run List from `start_run()`.
#' @param schedule List from `settle_schedule()`.
#' @param watch List from `new_watch()`; by default, the schedule's one score.
#' @param hooks List from `callback_hooks()`, or `NULL`.
#' @return List of `niter`; the array `scores` of score by model by round; and for each curve, the `best` and the
#'   round at which it `ends`, as from `new_stopper()`.
#' @noRd
run_rounds <- function(run, schedule, watch = NULL, hooks = NULL) {
  watch <- watch %||% new_watch(function(scores) last_score(scores, schedule$metric_name), schedule$nrounds)
  stopper <- new_stopper(schedule, watch)
  longest <- if (is.null(hooks)) longest_step else 1L
  hooks <- hooks %||% list(before = function(round) FALSE, after = function(round, scores, best) FALSE)
  display <- if (schedule$prints) score_printer(run, schedule) else progress_display(schedule$progress)
  log <- list()
  done <- 0L
  end <- max(stopper$ends())
  while (done < end && !hooks$before(done + 1L)) {
    # The engine runs on by itself until R has something to decide or to show.
    rounds <- as.integer(min(end, display$pause_at(done, end), done + longest) - done)
    scores <- run$trainer$advance(rounds, end)
    log[[length(log) + 1L]] <- scores
    stopper$update(scores, done)
    done <- done + rounds
    end <- max(stopper$ends())
    if (!is.null(watch$models)) {
      run$trainer$retire(setdiff(unlist(watch$models), unlist(watch$models[stopper$ends() > done])))
    }
    display$show(scores, done, done == end, stopper$best())
    if (hooks$after(done, scores, stopper$best())) break
  }
  scores <- if (done > 0L) join_rounds(log) else array(0, c(0L, length(run$plans), 0L))
  history <- list(niter = done, scores = scores, best = stopper$best(), ends = pmin(done, stopper$ends()))
  display$finish(history)
  history
}

#' The mean and standard deviation over folds, each as a matrix of rounds by scores
#' @param scores Array of scores by fold by round.
#' @noRd
summarise_folds <- function(scores) {
  size <- dim(scores)
  if (size[2L] == 1L) {
    mean <- matrix(scores, size[3L], size[1L], byrow = TRUE, dimnames = list(NULL, dimnames(scores)[[1L]]))
    return(list(mean = mean, std = mean * NaN))
  }
  by_round <- aperm(scores, c(3L, 1L, 2L))
  mean <- rowMeans(by_round, dims = 2L)
  squares <- rowSums((by_round - as.vector(mean))^2, dims = 2L)
  list(mean = mean, std = sqrt(squares / (size[2L] - 1L)))
}

#' @param labels Character vector such as "test-auc".
#' @noRd
log_names <- function(labels) chartr("-", "_", labels)

#' The table of scores by round, in xgboost's column order
#' @param summary List from `summarise_folds()`.
#' @param with_std Flag: follow each mean with its standard deviation?
#' @param offset Whole number: the rounds of a model that was continued.
#' @noRd
evaluation_log <- function(summary, with_std, offset = 0L) {
  scores <- summary$mean
  if (length(scores) == 0L) {
    return(NULL)
  }
  names <- log_names(colnames(scores))
  if (with_std) {
    mean_then_std <- order(rep(seq_along(names), 2L))
    scores <- cbind(scores, summary$std)[, mean_then_std, drop = FALSE]
    names <- paste0(rep(names, each = 2L), c("_mean", "_std"))
  }
  columns <- lapply(stats::setNames(seq_along(names), names), function(column) unname(scores[, column]))
  data.table::setDT(c(list(iter = offset + seq_len(nrow(scores))), columns))[]
}
