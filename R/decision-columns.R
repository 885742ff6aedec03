# Columns of the user's table that serve a formula, or an argument such as `weights`.

#' Those of some columns that a table has, as a list
#' @param data Data frame, matrix, list or `NULL`.
#' @param names Character vector.
#' @param arg String: the argument that `data` came in.
#' @noRd
pick_columns <- function(data, names, arg = "data") {
  held <- respell(if (is.list(data)) names(data) else colnames(data), names)
  check_feature_names(held[held %in% names], arg)
  lapply(stats::setNames(nm = intersect(names, held)), function(name) {
    column <- if (is.list(data)) data[[match(name, held)]] else data[, match(name, held)]
    if (inherits(column, "integer64")) integer64_values(column) else column
  })
}

#' @inheritParams pick_columns
#' @param names Character vector of the columns that it must have.
#' @noRd
check_columns <- function(data, names, arg) {
  absent <- setdiff(names, if (is.list(data)) names(data) else colnames(data))
  if (length(absent) > 0L) fail("{.arg {arg}} has no column {some_of(absent)}.")
}

#' A column as a formula sees it, whichever reader made it
#' @param column Vector.
#' @param factors Flag: keep an unordered factor, rather than turn it into text?
#' @noRd
plain_column <- function(column, factors) {
  if (NCOL(column) > 1L || (is.list(column) && !inherits(column, "POSIXlt"))) {
    return(column)
  }
  switch(column_kind(column),
    text = as.character(text_as_factor(column)),
    factor = {
      tidy <- tidy_text(levels(column))
      if (factors || is.ordered(column)) {
        factor(tidy[column], unique(tidy), ordered = is.ordered(column))
      } else {
        tidy[column]
      }
    },
    date = .Date(as.double(column)),
    time = {
      zone <- attr(column, "tzone")[1L] %||% ""
      .POSIXct(as.double(as.POSIXct(column)), if (nzchar(zone)) zone else suppressWarnings(Sys.timezone()))
    },
    if (inherits(column, "difftime")) .difftime(as.vector(unclass(column)), units(column)) else as.vector(column)
  )
}

#' Columns as they were in training
#' @param columns Named list.
#' @param prototypes Named list of `plain_column()`s without rows; `NULL` for a column whose kind is not known.
#' @inheritParams pick_columns
#' @noRd
conform_columns <- function(columns, prototypes, arg) {
  faults <- character()
  for (name in names(columns)) {
    column <- conform_column(columns[[name]], prototypes[[name]], name, arg)
    if (inherits(column, "costboost_fault")) faults <- c(faults, column[1L]) else columns[[name]] <- column
  }
  if (length(faults) > 0L) fail(each_fault(faults))
  columns
}

#' @param column,prototype Vectors.
#' @param name String.
#' @inheritParams pick_columns
#' @return The column, or strings of class `costboost_fault`.
#' @noRd
conform_column <- function(column, prototype, name, arg) {
  if (is.null(prototype) || NCOL(prototype) > 1L) {
    return(plain_column(column, FALSE))
  }
  kind <- column_kind(column)
  wanted <- column_kind(prototype)
  if (is_categorical(wanted) && (kind != "number" || all(is.na(column)))) {
    return(conform_text(as.character(text_as_factor(as.character(column))), prototype, name, arg))
  }
  if (kind != wanted) column <- convert_column(column_values(column), kind, wanted, name, arg)
  if (is.character(column)) {
    return(structure(column, class = "costboost_fault"))
  }
  if (inherits(column, "difftime") && inherits(prototype, "difftime")) units(column) <- units(prototype)
  `attributes<-`(as.vector(unclass(if (is.list(column)) as.POSIXct(column) else column)), attributes(prototype))
}

#' @param text Character vector.
#' @inheritParams conform_column
#' @noRd
conform_text <- function(text, prototype, name, arg) {
  if (is.character(prototype)) {
    return(text)
  }
  unseen <- setdiff(text, c(levels(prototype), NA))
  if (is.ordered(prototype) && length(unseen) > 0L) {
    fault <- sprintf(
      "%s of `%s` has values outside its order in training: %s", column_subject(name), arg, some_of(unseen)
    )
    return(structure(fault, class = "costboost_fault"))
  }
  factor(text, c(levels(prototype), unseen), ordered = is.ordered(prototype))
}

#' The columns that an argument such as `group` refers to
#' @param spec A column's name, a one-sided formula, or anything else.
#' @noRd
spec_columns <- function(spec) if (rlang::is_string(spec)) spec else if (rlang::is_formula(spec)) free_variables(spec)

#' The value of an argument such as `group` for each row
#' @param spec A column's name, a one-sided formula, or the values.
#' @param data Data frame, list or `NULL`.
#' @param rows Whole number.
#' @param arg String: the argument that `spec` came in.
#' @noRd
row_values <- function(spec, data, rows, arg) {
  if (rlang::is_string(spec)) {
    column <- pick_columns(data, spec)
    check_columns(column, spec, "data")
    spec <- column[[1L]]
  } else if (rlang::is_formula(spec, lhs = FALSE)) {
    spec <- evaluate_formula(spec, data, sprintf("`%s`", arg), "data")
    if (length(spec) == 1L) spec <- rep(spec, rows)
  }
  values <- per_row(spec, rows, arg)
  if (is.character(values) || (is.factor(values) && !is.ordered(values))) values <- text_as_factor(as.character(values))
  check_rows(is.na(values), values, sprintf("`%s`", arg), "missing")
  values
}

#' How many cases each row stands for; 1 for all if there are no weights
#' @inheritParams row_values
#' @noRd
row_weights <- function(spec, data, rows) {
  if (is.null(spec)) {
    return(1)
  }
  weights <- row_values(spec, data, rows, "weights")
  if (is.factor(weights) || !is.numeric(unclass(weights))) {
    fail("{.arg weights} must be numbers, not {describe(weights)}.")
  }
  weights <- check_finite(as.double(unclass(weights)), "`weights`")
  check_rows(weights < 0, weights, "`weights`", "negative", "State gains and losses in the payoff instead.")
  if (rows > 0L && max(weights) == 0) fail("Every value of {.arg weights} is zero.")
  weights
}

#' A number for each group, counted from 1; without groups, each row is its own
#' @inheritParams row_values
#' @noRd
as_clusters <- function(spec, data, rows) {
  if (is.null(spec)) seq_len(rows) else first_seen(row_values(spec, data, rows, "group"))
}

#' Numbers for values, in the order in which they first occur
#' @param values Vector.
#' @noRd
first_seen <- function(values) match(unclass(values), unique(unclass(values)))

#' Numbers in the order of time, or `NULL`
#' @inheritParams row_values
#' @noRd
as_times <- function(spec, data, rows) {
  if (is.null(spec)) {
    return(NULL)
  }
  values <- row_values(spec, data, rows, "time")
  if (!is.factor(values) || is.ordered(values)) {
    return(xtfrm(values))
  }
  # A month stands for its first day.
  text <- sub("^([0-9]{4}-[0-9]{2})$", "\\1-01", levels(values))
  if (text_kind(text) == "text") {
    fail(c(
      "{.arg time} holds text whose order is unclear, such as {some_of(unreadable(text))}.",
      i = "Convert it with {.fn as.Date}, or make it an ordered factor."
    ))
  }
  parse_times(text, text_kind(text))[values]
}
