# Labels that are more than one number for each row: several targets, and censored times.

bound_fields <- c("label_lower_bound", "label_upper_bound")

#' The fields of a DMatrix that a value of `label` sets
#' @param label As in `xgb.DMatrix()`.
#' @param dmatrix The DMatrix as it stands.
#' @noRd
label_fields <- function(label, dmatrix) {
  cleared <- c("label", "label_levels", "label_names", "censoring", if (!is.null(dmatrix$censoring)) bound_fields)
  fields <- if (inherits(label, "Surv")) {
    as_censored_times(label, nrow(dmatrix))
  } else if (NCOL(label) > 1L) {
    as_label_matrix(label, nrow(dmatrix))
  } else {
    as_label(label, nrow(dmatrix))
  }
  replace(sapply(cleared, function(name) NULL), names(fields), fields)
}

#' @param label Matrix or data frame of numbers or logical values.
#' @param rows Whole number: how many rows there must be.
#' @noRd
as_label_matrix <- function(label, rows) {
  if (length(dim(label)) != 2L) {
    fail("{.arg label} must be a vector or a matrix, but has {length(dim(label))} dimensions.")
  }
  if (nrow(label) != rows) fail("{.arg label} has {nrow(label)} row{?s}, but the data has {rows}.")
  check_limit(ncol(label), most_classes, "`label`", "columns")
  names <- colnames(label)
  if (is.data.frame(label)) {
    columns <- Map(function(column, arg) as_numbers(per_row(column, rows, arg), arg), label, paste0("label$", names))
    label <- matrix(unlist(columns, use.names = FALSE), rows, length(columns))
  }
  list(label = as_numbers(as.matrix(label), "label"), label_names = names)
}

#' Bounds on the times, and for right-censored ones Cox's labels too
#' @param times A `Surv` object.
#' @inheritParams as_label_matrix
#' @noRd
as_censored_times <- function(times, rows) {
  type <- attr(times, "type")
  if (!rlang::is_string(type, c("right", "left", "interval"))) {
    fail("A {.cls Surv} outcome must be right-, left- or interval-censored, not of type {describe(type)}.")
  }
  times <- unclass(times)
  time <- as_numbers(per_row(times[, 1L], rows, "label"), "label")
  check_rows(time < 0, time, "`label`", "negative", "Times count from 0.")
  status <- check_finite(times[, ncol(times)], "The status in `label`")
  # As in an interval-censored object: 0 for later, 1 for then, 2 for earlier, 3 for between.
  if (type == "left") status <- 2 - status
  list(
    # Zero has no sign, and Cox's model sees only the order.
    label = if (type == "right") pmax(time, smallest_float) * (2 * unname(status) - 1),
    label_lower_bound = replace(time, status == 2, 0),
    label_upper_bound = unname(ifelse(status == 0, Inf, ifelse(status == 3, times[, 2L], time))),
    censoring = type
  )
}

#' @param bound Numeric vector or `NULL`.
#' @inheritParams as_label_matrix
#' @param arg String in `bound_fields`.
#' @noRd
as_bound <- function(bound, rows, arg) {
  if (is.null(bound)) {
    return(NULL)
  }
  bound <- per_row(bound, rows, arg)
  subject <- sprintf("`%s`", arg)
  hint <- "An open lower bound is 0, and an open upper bound is Inf."
  check_rows(is.na(bound), bound, subject, "missing", hint)
  open_end <- if (arg == "label_lower_bound") -Inf else Inf
  open <- bound %in% open_end
  finite <- as_numbers(if (any(open)) replace(bound, open, 0) else bound, arg)
  check_rows(finite < 0, finite, subject, "negative", hint)
  replace(finite, open, open_end)
}

#' Check that the bounds, which are set one at a time, make intervals
#' @param dmatrix A DMatrix with both.
#' @noRd
check_bound_order <- function(dmatrix) {
  crossed <- which(dmatrix$label_lower_bound > dmatrix$label_upper_bound)
  if (length(crossed) > 0L) {
    fail(c(
      "{.arg label_lower_bound} is above {.arg label_upper_bound} in {length(crossed)} row{?s}.",
      x = "The first is row {crossed[1L]}, from {dmatrix$label_lower_bound[crossed[1L]]} to
           {dmatrix$label_upper_bound[crossed[1L]]}."
    ))
  }
}

#' Check that a DMatrix has bounds on times that have a logarithm
#' @inheritParams check_label_kind
#' @noRd
check_bounds <- function(dmatrix, user, arg) {
  lacking <- Filter(function(name) is.null(dmatrix[[name]]), bound_fields)
  if (length(lacking) > 0L) {
    fail(c(
      "{.arg {arg}} has no {.arg {lacking}}, which {user} needs.",
      i = "Give both bounds to {.fn xgb.DMatrix}, or a {.cls Surv} object as its {.arg label}."
    ))
  }
  check_bound_order(dmatrix)
  upper <- dmatrix$label_upper_bound
  check_rows(
    upper < smallest_float, upper, sprintf("`label_upper_bound` of `%s`", arg), "zero",
    sprintf("%s works on log times. Give an event on day 0 the bounds 0 and 1, or a short time.", user)
  )
}

#' A DMatrix whose label columns are in the order of the training data's, where both have names
#' @param dmatrix A DMatrix.
#' @param names Character vector of the training label's columns, or `NULL`.
#' @param arg String: the argument that `dmatrix` came in.
#' @noRd
align_label_columns <- function(dmatrix, names, arg) {
  own <- dmatrix$label_names
  if (is.null(own) || is.null(names) || identical(own, names)) {
    return(dmatrix)
  }
  columns <- match(names, own)
  if (length(own) != length(names) || anyNA(columns) || anyDuplicated(columns) > 0L) {
    fail("The label of {.arg {arg}} has the columns {some_of(own)}, but the model has {some_of(names)}.")
  }
  aligned <- list(label = dmatrix$label[, columns, drop = FALSE], label_names = names)
  if (NCOL(dmatrix$base_margin) == length(own)) aligned$base_margin <- dmatrix$base_margin[, columns, drop = FALSE]
  list2env(aligned, copy_dmatrix(dmatrix))
}
