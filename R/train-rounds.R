# The round loop, early stopping and the evaluation log.

#' Check how long to train and what to print
#' @param task List from `new_task()`.
#' @param nrounds,early_stopping_rounds,maximize,verbose,print_every_n As in `xgb.train()`.
#' @param watched Flag: is there an evaluation set?
#' @param metric_name String: the score to stop on, or `NULL` for the last.
#' @noRd
new_schedule <- function(task, nrounds, early_stopping_rounds, maximize, verbose, print_every_n,
                         watched = TRUE, metric_name = NULL) {
  watched <- watched && (length(task$metrics) > 0L || !is.null(task$r_metric))
  verbose <- check_number(if (is.logical(verbose)) as.integer(verbose) else verbose, "verbose") > 0
  schedule <- list(
    nrounds = check_count(nrounds, "nrounds"), watched = watched, offset = task$earlier$niter %||% 0L,
    verbose = verbose && watched, progress = verbose && rlang::is_interactive(),
    print_every = max(1L, check_count(print_every_n, "print_every_n", min = 0))
  )
  if (!is.null(early_stopping_rounds)) {
    schedule$patience <- check_count(early_stopping_rounds, "early_stopping_rounds")
    if (!watched) {
      fail("{.arg early_stopping_rounds} needs a metric and at least one data set in {.arg evals}.")
    }
    schedule$metric_name <- metric_name
    schedule$maximize <- stopping_direction(task, maximize, metric_name)
  }
  schedule
}

#' Whether a higher score is better
#' @inheritParams new_schedule
#' @noRd
stopping_direction <- function(task, maximize, metric_name) {
  named <- Filter(
    function(m) endsWith(log_names(metric_name %||% ""), log_names(paste0("-", m$name[1L]))), task$metrics
  )
  metric <- if (is.null(task$r_metric)) c(named, rev(task$metrics))[[1L]]
  if (is.null(maximize)) {
    return(metric$maximize %||% fail(c(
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

#' Boost until the rounds are used up or the scores stop improving
#' @param run List from `start_run()` or `start_folds()`.
#' @param schedule List from `new_schedule()`. Its `stop_on` may list the scores to stop on, each by
#'   itself, and its `retire` may be a function that is told which of them have stopped.
#' @param showsd Flag: print the spread over folds?
#' @param step Function like those from `round_stepper()`.
#' @param hooks List from `callback_hooks()`, or `NULL`.
#' @return List of `niter`, the matrices `mean` and `std` of scores by round, and `best`.
#' @noRd
run_rounds <- function(run, schedule, showsd = FALSE, step = round_stepper(run), hooks = NULL) {
  longest <- if (is.null(hooks)) longest_step else 1L
  hooks <- hooks %||% list(before = function(round) FALSE, after = function(round, scores) FALSE)
  display <- if (schedule$verbose) score_printer(run, schedule, showsd) else progress_display(schedule$progress)
  log <- list()
  best <- NULL
  done <- 0L
  while (done < last_round(schedule, best) && !hooks$before(done + 1L)) {
    # The engine runs on by itself until R has something to decide or to show.
    end <- last_round(schedule, best)
    rounds <- as.integer(min(end, display$pause_at(done, end), done + longest) - done)
    if (!is.null(run$remote)) reach_round(run, end, schedule$nrounds)
    by_fold <- step(done, rounds)
    scores <- summarise_folds(by_fold)
    log[[length(log) + 1L]] <- scores
    if (!is.null(schedule$patience)) best <- update_best(best, scores$mean, done, schedule)
    done <- done + rounds
    display$show(scores, done, done == last_round(schedule, best), best)
    if (hooks$after(done, by_fold)) break
  }
  if (done == 0L) fail("A callback stopped the training before its first round.")
  history <- lapply(c(mean = "mean", std = "std"), function(part) do.call(rbind, lapply(log, `[[`, part)))
  history <- c(history, list(niter = done, best = best))
  display$finish(history)
  history
}

# The most rounds in one step, which sets aside room for all their scores.
longest_step <- 10000L

#' A function like those from `run_stepper()` that takes any number of rounds, wherever the run's models are
#' @param run List from `start_folds()`.
#' @noRd
round_stepper <- function(run) {
  if (!is.null(run$remote)) {
    return(function(done, rounds) run$remote$scores[, , done + seq_len(rounds), drop = FALSE])
  }
  step <- run_stepper(run)
  calls_r <- !is.null(c(run$objective, if (length(run$plans[[1L]]$evaluations) > 0L) run$r_metric))
  stride <- if (calls_r) 1L else longest_step
  function(done, rounds) {
    if (rounds <= stride) {
      return(step(done, rounds))
    }
    starts <- seq.int(0L, rounds - 1L, stride)
    join_rounds(lapply(starts, function(start) step(done + start, min(stride, rounds - start))), rounds)
  }
}

#' @param parts List of arrays of scores by fit by round.
#' @param rounds Whole number: the rounds of them all.
#' @noRd
join_rounds <- function(parts, rounds) array(unlist(parts), c(dim(parts[[1L]])[1:2], rounds), dimnames(parts[[1L]]))

#' The scores to stop on: the schedule's `metric_name`, `stop_on` or `last_scores`, or else the last
#' @inheritParams run_rounds
#' @param scores Matrix of rounds by scores.
#' @noRd
watched_scores <- function(schedule, scores) {
  if (is.null(schedule$metric_name)) {
    return(schedule$stop_on %||% utils::tail(seq_len(ncol(scores)), schedule$last_scores %||% 1L))
  }
  names <- log_names(colnames(scores))
  match(check_choice(log_names(schedule$metric_name), "metric_name", names), names)
}

#' The round at which training ends unless a score improves
#' @param schedule List from `new_schedule()`.
#' @param best List of each watched score's `column`, and its best `round` and `score` so far; or `NULL`.
#' @noRd
last_round <- function(schedule, best) {
  min(schedule$nrounds, max(best$round, 1) + schedule$patience)
}

#' @inheritParams last_round
#' @param scores Matrix of rounds by scores, for the rounds after `done`.
#' @param done Whole number.
#' @noRd
update_best <- function(best, scores, done, schedule) {
  sign <- if (schedule$maximize) 1 else -1
  columns <- best$column %||% watched_scores(schedule, scores)
  watched <- unname(scores[, columns, drop = FALSE])
  if (anyNA(watched)) fail("The metric {colnames(scores)[columns[1L]]} is undefined for these predictions.")
  best <- best %||% list(column = columns, round = rep(1L, length(columns)), score = watched[1L, ])
  round <- best$round
  top <- sign * best$score
  patience <- schedule$patience
  for (row in seq_len(nrow(watched))) {
    # Only a strict improvement counts, and none after a score's own patience has run out.
    score <- sign * watched[row, ]
    better <- score > top & done + row - round <= patience
    round[better] <- done + row
    top[better] <- score[better]
  }
  best[c("round", "score")] <- list(round, sign * top)
  if (!is.null(schedule$retire)) schedule$retire(done + nrow(watched) - best$round >= schedule$patience)
  best
}

#' The mean and standard deviation over folds, each as a matrix of rounds by scores
#' @param scores Array of scores by fold by round.
#' @noRd
summarise_folds <- function(scores) {
  size <- dim(scores)
  if (size[2L] == 1L) {
    mean <- matrix(scores, size[3L], byrow = TRUE, dimnames = list(NULL, dimnames(scores)[[1L]]))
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
#' @param history List from `run_rounds()`.
#' @param with_std Flag: follow each mean with its standard deviation?
#' @param offset Whole number: the rounds of a model that was continued.
#' @noRd
evaluation_log <- function(history, with_std, offset = 0L) {
  scores <- history$mean
  if (ncol(scores) == 0L) {
    return(NULL)
  }
  names <- log_names(colnames(scores))
  if (with_std) {
    scores <- cbind(scores, history$std)[, order(rep(seq_along(names), 2L)), drop = FALSE]
    names <- paste0(rep(names, each = 2L), c("_mean", "_std"))
  }
  columns <- lapply(stats::setNames(seq_along(names), names), function(column) unname(scores[, column]))
  data.table::setDT(c(list(iter = offset + seq_len(history$niter)), columns))[]
}

#' The best round under the names of both xgboost releases
#' @inheritParams evaluation_log
#' @inheritParams last_round
#' @noRd
best_round_fields <- function(history, schedule) {
  best <- history$best
  if (is.null(best)) {
    return(NULL)
  }
  score <- stats::setNames(best$score, colnames(history$mean)[best$column])
  round <- schedule$offset + best$round
  list(
    best_iteration = round, best_ntreelimit = round, best_score = score,
    early_stop = list(
      best_iteration = round, best_score = score,
      stopped_by_max_rounds = history$niter - best$round >= schedule$patience
    )
  )
}
