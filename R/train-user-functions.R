# Calls to the user's R objective and R metric. They run between rounds, never under engine frames,
# so their errors and interrupts pass through like any other.

#' The user's functions, ready to be called on a trainer's models
#' @inheritParams local_trainer
#' @param engine Pointer from `start_engine()`.
#' @return List of the flag `take_part`, and two functions of the flags `active` and the `round`: `derivatives` gives
#'   each model's `grad` and `hess`, and `scores` the metric's `names` and `values`.
#' @noRd
user_functions <- function(task, datasets, plans, engine) {
  training <- if (!is.null(task$objective)) lapply(plans, function(plan) view_rows(plan$training, datasets))
  scored <- !is.null(task$r_metric) && length(plans[[1L]]$evaluations) > 0L
  watched <- if (scored) lapply(plans, function(plan) lapply(plan$evaluations, view_rows, datasets))
  # Set 0 is the training rows.
  read <- function(fit, set, transformed) {
    shape_outputs(with_engine(trainer_read(engine, fit, set, transformed)), task$params, transformed)
  }
  names <- NULL
  # Each function's code is read once, when it is first about to be called.
  flat <- list()
  is_flat <- function(user, preds, dmatrix) {
    if (is.null(flat[[user$arg]])) flat[[user$arg]] <<- check_function_use(user, task$params, preds, dmatrix)
    flat[[user$arg]]
  }

  derivatives <- function(active, round) {
    lapply(seq_along(training), function(fit) {
      margins <- read(fit, 0L, FALSE)
      if (!active[fit]) {
        return(list(grad = 0 * margins, hess = 0 * margins))
      }
      flat <- is_flat(list(fn = task$objective, arg = "objective", transformed = FALSE), margins, training[[fit]])
      call_objective(task, margins, flat, training[[fit]], in_round(round, plans[[fit]]$training))
    })
  }
  scores <- function(active, round) {
    if (!scored) {
      return(NULL)
    }
    values <- lapply(which(active), function(fit) {
      lapply(seq_along(watched[[fit]]), function(set) {
        preds <- read(fit, set, task$r_metric$transformed)
        if (is_flat(task$r_metric, preds, watched[[fit]][[set]])) preds <- flat_by_row(preds)
        value <- call_metric(
          task, preds, watched[[fit]][[set]], in_round(round, plans[[fit]]$evaluations[[set]]), names
        )
        names <<- names(value)
        value
      })
    })
    by_model <- matrix(NA_real_, length(names) * length(watched[[1L]]), length(plans))
    by_model[, active] <- unlist(values)
    list(names = names, values = by_model)
  }
  list(take_part = scored || !is.null(training), derivatives = derivatives, scores = scores)
}

#' @param round Whole number.
#' @param set List from `row_set()`.
#' @noRd
in_round <- function(round, set) sprintf("in round %d on %s", round, set$where)

#' A row set as a DMatrix of its own, for the user's functions
#' @param set List from `row_set()`.
#' @param datasets List of DMatrix objects.
#' @noRd
view_rows <- function(set, datasets) {
  data <- datasets[[set$dataset]]
  if (is.null(set$rows)) copy_dmatrix(data) else lazy_slice(data, set$rows)
}

#' The engine's values, shaped as predict() shapes them
#' @param values Numeric vector, output by output.
#' @param params List of the task's parameters.
#' @param transformed Flag: are they predictions rather than margins?
#' @noRd
shape_outputs <- function(values, params, transformed) {
  shape_predictions(values, params$outputs, transformed && params$objective == "multi:softmax")
}

#' @param task List from `new_task()`.
#' @param margins Numeric vector or matrix.
#' @param flat Flag: does the objective work on xgboost 1.7's flat vector?
#' @param dmatrix The rows that the margins belong to.
#' @param where String from `in_round()`.
#' @noRd
call_objective <- function(task, margins, flat, dmatrix, where) {
  result <- task$objective(if (flat) flat_by_row(margins) else margins, dmatrix)
  lapply(c(grad = "grad", hess = "hess"), function(name) {
    subject <- sprintf("The objective's `%s` %s", name, where)
    value <- if (is.list(result)) result[[name]]
    if (flat) value <- unflatten(value, dim(margins))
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

#' @inheritParams call_objective
#' @param preds Numeric vector or matrix: what the metric is to score.
#' @param expected Character vector: the names that the metric gave before; or `NULL`.
#' @noRd
call_metric <- function(task, preds, dmatrix, where, expected) {
  metric <- task$r_metric
  result <- metric$fn(preds, dmatrix)
  name <- if (is.list(result)) result[["metric"]]
  value <- if (is.list(result)) result[["value"]]
  if (!is.character(name) || length(name) == 0L || length(value) != length(name)) {
    fail("{.arg {metric$arg}} must return `list(metric = , value = )`, but did not {where}.")
  }
  if (!is.numeric(value) || !all(is.finite(value))) {
    fail("The metric {.val {name}} is {describe(value)} {where}; it must be a finite number.")
  }
  if (!is.null(expected) && !identical(as.vector(name), expected)) {
    fail("{.arg {metric$arg}} changed its name from {.val {expected}} to {.val {name}} {where}.")
  }
  stats::setNames(as.double(value), name)
}
