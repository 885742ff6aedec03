# What the user sees while training runs. A display has three functions:
#   pause_at(done, end)              the round after which it next wants to act
#   show(scores, done, last, best)   called after each step, with its array of scores
#   finish(history)                  called once at the end

#' A progress bar, whose steps take about a fifth of a second; or nothing
#' @param shown Flag.
#' @param env Environment whose exit closes the bar.
#' @noRd
progress_display <- function(shown, env = parent.frame()) {
  bar <- if (shown) cli::cli_progress_bar("Boosting", total = 1, auto_terminate = FALSE, .envir = env)
  started <- if (shown) Sys.time()
  pause_at <- function(done, end) {
    if (!shown) {
      return(end)
    }
    cli::cli_progress_update(set = done, total = end, id = bar, .envir = env)
    seconds <- as.double(Sys.time() - started, units = "secs")
    done + max(1, floor(0.2 * done / max(seconds, 1e-3)))
  }
  list(pause_at = pause_at, show = function(...) NULL, finish = function(history) NULL)
}

#' The scores of the first round, every so many after it, the last and the best
#' @inheritParams run_rounds
#' @noRd
score_printer <- function(run, schedule) {
  showsd <- schedule$showsd && length(run$plans) > 1L
  list(
    pause_at = function(done, end) done + 1 + if (done > 0L) (-schedule$offset - done) %% schedule$print_every else 0,
    show = function(scores, done, last, best) {
      if (done == 1L) print_plan(run$task, schedule, names(best$score))
      if (done == 1L || last || (schedule$offset + done - 1L) %% schedule$print_every == 0L) {
        print_scores(scores, dim(scores)[3L], schedule$offset + done, showsd)
      }
    },
    finish = function(history) {
      best <- history$best
      if (is.null(best) || !schedule$prints_stopping) {
        return()
      }
      cat(if (history$niter < schedule$nrounds) "Stopping. ", "Best iteration:\n", sep = "")
      if (best$round > 0L) {
        print_scores(history$scores, best$round, schedule$offset + best$round, showsd)
      } else {
        print_scores(array(best$score, c(1L, 1L, 1L), list(names(best$score))), 1L, schedule$offset + best$round, FALSE)
      }
    }
  )
}

#' @inheritParams settle_schedule
#' @param schedule List from `settle_schedule()`.
#' @param watched String: the score that early stopping watches, if it does.
#' @noRd
print_plan <- function(task, schedule, watched) {
  metric <- task$r_metric
  if (!is.null(metric)) {
    response <- if (gives_probabilities(task$params$objective)) "probabilities" else "predictions"
    cat(sprintf("`%s` receives %s.\n", metric$arg, if (metric$transformed) response else "margins"))
  }
  if (schedule$prints_stopping) {
    cat(sprintf(
      "Will train until %s hasn't improved in %s (%s is better).\n",
      log_names(watched), cli::pluralize("{schedule$patience} round{?s}"), if (schedule$maximize) "higher" else "lower"
    ))
  }
}

#' @param scores Array of score by fold by round.
#' @param at,round Whole numbers: which of the array's rounds to print, and its number.
#' @param showsd Flag.
#' @noRd
print_scores <- function(scores, at, round, showsd) {
  scores <- summarise_folds(scores[, , at, drop = FALSE])
  text <- sprintf("%s:%.6f", colnames(scores$mean), scores$mean)
  if (showsd) {
    text <- sprintf("%s%s%.6f", text, if (cli::is_utf8_output()) "\u00b1" else "+", scores$std)
  }
  cat(sprintf("[%d]\t%s\n", round, paste(text, collapse = "\t")))
  utils::flush.console()
}
