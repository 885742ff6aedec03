# What the user sees while training runs. A display has three functions:
#   pause_at(done, end)              the round after which it next wants to act
#   show(scores, done, last, best)   called after each step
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
score_printer <- function(run, schedule, showsd) {
  list(
    pause_at = function(done, end) done + 1 + (-done) %% schedule$print_every,
    show = function(scores, done, last, best) {
      if (done == 1L) print_plan(run, schedule, colnames(scores$mean)[best$column])
      if (last || (done - 1L) %% schedule$print_every == 0L) {
        print_scores(scores, nrow(scores$mean), schedule$offset + done, showsd)
      }
    },
    finish = function(history) {
      if (!is.null(history$best)) {
        cat(if (history$niter < schedule$nrounds) "Stopping. ", "Best iteration:\n", sep = "")
        print_scores(history, history$best$round, schedule$offset + history$best$round, showsd)
      }
    }
  )
}

#' @inheritParams run_rounds
#' @param watched String: the score that early stopping watches, if it does.
#' @noRd
print_plan <- function(run, schedule, watched) {
  metric <- run$r_metric
  if (!is.null(metric)) {
    probabilities <- objective_facts(run$params$objective)$probabilities && run$params$objective != "multi:softmax"
    response <- if (probabilities) "probabilities" else "predictions"
    cat(sprintf("`%s` receives %s.\n", metric$arg, if (metric$transformed) response else "margins"))
  }
  if (!is.null(schedule$patience)) {
    cat(sprintf(
      "Will train until %s hasn't improved in %d rounds (%s is better).\n",
      log_names(watched), schedule$patience, if (schedule$maximize) "higher" else "lower"
    ))
  }
}

#' @param scores List of the matrices `mean` and `std`.
#' @param row,round Whole numbers: the row to print, and its round.
#' @param showsd Flag.
#' @noRd
print_scores <- function(scores, row, round, showsd) {
  text <- sprintf("%s:%.6f", colnames(scores$mean), scores$mean[row, ])
  if (showsd) {
    text <- sprintf("%s%s%.6f", text, if (cli::is_utf8_output()) "\u00b1" else "+", scores$std[row, ])
  }
  cat(sprintf("[%d]\t%s\n", round, paste(text, collapse = "\t")))
  utils::flush.console()
}
