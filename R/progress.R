# What the user sees while training runs.

#' A function that says how many rounds to run next, and moves the progress bar
#' @param most Whole number: the most rounds at a time.
#' @param show Flag: show a bar? Steps then take about a fifth of a second.
#' @param env Environment whose exit closes the bar.
#' @noRd
new_pace <- function(most, show, env = parent.frame()) {
  if (!show) {
    return(function(done, end) most)
  }
  bar <- cli::cli_progress_bar("Boosting", total = 1, auto_terminate = FALSE, .envir = env)
  started <- Sys.time()
  function(done, end) {
    cli::cli_progress_update(set = done, total = end, id = bar, .envir = env)
    seconds <- as.double(Sys.time() - started, units = "secs")
    min(most, max(1, floor(0.2 * done / max(seconds, 1e-3))))
  }
}

#' @inheritParams run_rounds
#' @param labels Character vector: the names of the scores.
#' @noRd
print_plan <- function(run, schedule, labels) {
  metric <- run$r_metric
  if (!is.null(metric)) {
    probabilities <- objective_facts(run$params$objective)$probabilities && run$params$objective != "multi:softmax"
    response <- if (probabilities) "probabilities" else "predictions"
    cat(sprintf("`%s` receives %s.\n", metric$arg, if (metric$transformed) response else "margins"))
  }
  if (!is.null(schedule$patience)) {
    cat(sprintf(
      "Will train until %s hasn't improved in %d rounds (%s is better).\n",
      log_names(labels[schedule$stop_on]), schedule$patience, if (schedule$maximize) "higher" else "lower"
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
