# Calls to the user's R objective and R metric. They run between rounds, never under engine frames,
# so their errors and interrupts pass through like any other.

#' A function that advances a run
#' @param run List from `start_run()`.
#' @return Function of `(done, rounds)` that boosts `rounds` more rounds, only one where R functions
#'   take part, and returns an array of scores by set and metric, fit, and round.
#' @noRd
run_stepper <- function(run) {
  training <- if (!is.null(run$objective)) lapply(run$plans, function(plan) view_rows(plan$training, run))
  watched <- if (!is.null(run$r_metric)) lapply(run$plans, function(plan) lapply(plan$evaluations, view_rows, run))
  sets <- names(run$plans[[1L]]$evaluations)
  fits <- seq_along(run$plans)
  metrics <- as.character(unlist(lapply(run$metrics, `[[`, "name")))

  function(done, rounds) {
    derivatives <- lapply(seq_along(training), function(fit) {
      call_objective(run, fit, training[[fit]], done + 1L)
    })
    scores <- with_engine(trainer_advance(run$trainer, rounds, derivatives))
    for (fit in seq_along(watched)) {
      for (set in seq_along(sets)) {
        value <- call_metric(run, fit, set, watched[[fit]][[set]], done + 1L, metrics)
        metrics <<- names(value)
        scores <- c(scores, value)
      }
    }
    labels <- sprintf("%s-%s", rep(sets, each = length(metrics)), metrics)
    array(scores, c(length(labels), length(fits), rounds), list(labels, NULL, NULL))
  }
}

#' A row set as a DMatrix of its own, for the user's functions
#' @param set List from `row_set()`.
#' @inheritParams run_stepper
#' @noRd
view_rows <- function(set, run) {
  data <- run$datasets[[set$dataset]]
  if (is.null(set$rows)) copy_dmatrix(data) else lazy_slice(data, set$rows)
}

#' A fit's current margins or predictions, shaped as predict() shapes them
#' @param run List from `start_run()`.
#' @param fit,set Whole numbers: the model, and its evaluation set or 0 for its training rows.
#' @param transformed Flag: predictions rather than margins?
#' @noRd
read_run <- function(run, fit, set, transformed) {
  values <- with_engine(trainer_read(run$trainer, fit, set, transformed))
  shape_predictions(values, run$params$num_class, transformed && run$params$objective == "multi:softmax")
}

#' @inheritParams read_run
#' @param dmatrix The fit's training rows.
#' @param round Whole number: the round, for messages.
#' @noRd
call_objective <- function(run, fit, dmatrix, round) {
  margins <- read_run(run, fit, 0L, FALSE)
  result <- run$objective(margins, dmatrix)
  lapply(c(grad = "grad", hess = "hess"), function(name) {
    subject <- sprintf("The objective's `%s` in round %d on %s", name, round, run$plans[[fit]]$training$where)
    value <- if (is.list(result)) result[[name]]
    if (!is.numeric(value) || length(value) != length(margins) || NROW(value) != NROW(margins)) {
      shape <- paste(dim(margins) %||% length(margins), collapse = " x ")
      fail(c(
        "{subject} must be {shape} numbers, not {describe(value)}.",
        i = "An R objective returns `list(grad = , hess = )`, each shaped like `preds`."
      ))
    }
    as.double(check_finite(value, subject))
  })
}

#' @inheritParams read_run
#' @inheritParams call_objective
#' @param expected Character vector: the names that the metric gave before, if it has run.
#' @noRd
call_metric <- function(run, fit, set, dmatrix, round, expected) {
  metric <- run$r_metric
  result <- metric$fn(read_run(run, fit, set, metric$transformed), dmatrix)
  name <- if (is.list(result)) result[["metric"]]
  value <- if (is.list(result)) result[["value"]]
  where <- run$plans[[fit]]$evaluations[[set]]$where
  if (!is.character(name) || length(name) == 0L || length(value) != length(name)) {
    fail("{.arg {metric$arg}} must return `list(metric = , value = )`, but did not in round {round} on {where}.")
  }
  if (!is.numeric(value) || !all(is.finite(value))) {
    fail("The metric {.val {name}} is {describe(value)} in round {round} on {where}; it must be a finite number.")
  }
  if (length(expected) > 0L && !identical(as.vector(name), expected)) {
    fail("{.arg {metric$arg}} changed its name from {.val {expected}} to {.val {name}} in round {round} on {where}.")
  }
  stats::setNames(as.double(value), name)
}
