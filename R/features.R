# Every entry point turns the user's container into the same "features" list:
#   values     a matrix, a dgCMatrix or a list of columns, which the engine reads in place
#   rows       the number of rows
#   positions  the columns of `values` in use, in the model's order
#   names      their names, or NULL
#   kinds      "number", "date", "time", "factor", "text" or "code" (categories by number) for each
#   missing    a value that means missing besides NA

#' Read a container of features
#' @param data Matrix, sparse matrix, data frame, or a vector that holds one row.
#' @param arg String: the argument that it came in.
#' @param missing Number that stands for a missing value.
#' @param keep Character vector: in a data frame, read only these columns. `NULL` reads all.
#' @noRd
as_features <- function(data, arg, missing = NA, keep = NULL) {
  if (length(missing) != 1L || !(is.numeric(missing) || is.na(missing))) {
    fail("{.arg missing} must be one number or NA, not {describe(missing)}.")
  }
  features <- if (is.data.frame(data)) frame_features(data, arg, keep) else matrix_features(data, arg)
  features$positions <- seq_along(features$kinds)
  features$missing <- as.double(missing)
  check_feature_names(features$names, arg)
  features
}

#' @inheritParams as_features
#' @noRd
matrix_features <- function(data, arg) {
  if (inherits(data, "xgb.DMatrix")) {
    fail(c(
      "{.arg {arg}} was made by the xgboost package.",
      i = "Make it with {.fn costboost::xgb.DMatrix}."
    ))
  }
  if (isS4(data)) {
    data <- from_matrix_package(data)
  } else if (is.character(data) && length(data) == 1L && is.null(dim(data))) {
    refuse("a file path here; `xgb.DMatrix()` reads the files of `xgb.DMatrix.save()`")
  } else if (inherits(data, "integer64")) {
    data <- structure(integer64_values(data), dim = dim(data), dimnames = dimnames(data))
  }
  if (is.vector(data) && is.atomic(data)) {
    data <- t(data)
  }
  check_matrix(data, arg)
  list(values = data, rows = nrow(data), names = colnames(data), kinds = rep("number", ncol(data)))
}

#' Any class of the Matrix package as a `dgCMatrix`
#' @param data S4 object.
#' @noRd
from_matrix_package <- function(data) {
  if (identical(attr(class(data), "package"), "Matrix")) {
    # A restored matrix has no methods until its package is loaded.
    loadNamespace("Matrix")
  }
  if (methods::is(data, "Matrix") && !inherits(data, "dgCMatrix")) {
    for (class in c("dMatrix", "generalMatrix", "CsparseMatrix")) data <- methods::as(data, class)
  }
  data
}

#' @inheritParams as_features
#' @noRd
check_matrix <- function(data, arg) {
  if (is.matrix(data) && is.character(data)) {
    not_number <- !is.na(data) & is.na(suppressWarnings(as.numeric(data)))
    culprits <- which(colSums(not_number) > 0L)
    culprits <- colnames(data)[culprits] %||% culprits
    fail(c(
      "{.arg {arg}} is a matrix of text, not of numbers.",
      x = if (length(culprits) > 0L) "One text column turns a whole matrix into text: see column {some_of(culprits)}.",
      i = "Pass the data frame itself, without {.fn as.matrix}."
    ))
  }
  if (!inherits(data, "dgCMatrix") && !(is.matrix(data) && (is.numeric(data) || is.logical(data)))) {
    fail("{.arg {arg}} must be a numeric matrix, a sparse matrix or a data frame, not {describe(data)}.")
  }
}

#' @inheritParams as_features
#' @noRd
frame_features <- function(data, arg, keep) {
  columns <- unclass(data)[if (is.null(keep)) seq_along(data) else names(data) %in% keep]
  if (inherits(data, "data.table")) {
    # `:=` would change these columns under a DMatrix that holds them.
    columns <- data.table::copy(columns)
  }
  kinds <- as.character(Map(column_kind, columns, names(columns), arg))
  list(
    values = unname(Map(column_values, columns, kinds)), rows = nrow(data),
    names = names(columns), kinds = kinds
  )
}

#' What a column of a data frame holds
#' @param column Vector.
#' @param name String: its name.
#' @param arg String: the argument that it came in.
#' @noRd
column_kind <- function(column, name, arg) {
  if (NCOL(column) == 1L) {
    if (is.factor(column)) return("factor")
    if (is.character(column)) return(if (is_iso_date(column)) "date" else "text")
    if (inherits(column, "Date")) return("date")
    if (inherits(column, "POSIXt")) return("time")
    if (typeof(column) %in% c("double", "integer", "logical")) return("number")
  }
  fail(c(
    "Column {.val {name}} of {.arg {arg}} is {describe(column)}.",
    i = "A column must hold one number, logical, date, time, factor level or string in each row."
  ))
}

#' A column as the engine reads it: numbers or a factor
#' @param column Vector.
#' @param kind String from `column_kind()`.
#' @noRd
column_values <- function(column, kind) {
  if (kind == "text") {
    text_as_factor(column)
  } else if (is.character(column)) {
    iso_dates(column)
  } else if (inherits(column, "integer64")) {
    integer64_values(column)
  } else if (inherits(column, "difftime")) {
    as.double(column, units = "secs")
  } else if (kind == "time") {
    as.double(column)
  } else {
    column
  }
}

#' @param names Character vector or `NULL`.
#' @param arg String: the argument that they came in.
#' @noRd
check_feature_names <- function(names, arg) {
  if (anyDuplicated(names, incomparables = "") > 0L) {
    repeated <- unique(names[duplicated(names, incomparables = "")])
    fail(c(
      "{.arg {arg}} has more than one column named {some_of(repeated)}.",
      i = "Columns are matched by name, so each needs its own."
    ))
  }
}

#' Some rows of a vector, matrix or data frame
#' @param x Object with a value or row for each row.
#' @param rows Integer or logical vector.
#' @noRd
take_rows <- function(x, rows) if (length(dim(x)) == 2L) x[rows, , drop = FALSE] else x[rows]

#' Some rows and columns of the features
#' @param features List from `as_features()`.
#' @param rows,columns Integer vectors of positions.
#' @noRd
subset_features <- function(features, rows, columns = seq_along(features$positions)) {
  positions <- features$positions[columns]
  values <- if (isS4(features$values)) from_matrix_package(features$values) else features$values
  features$values <- if (is.list(values)) {
    lapply(values[positions], `[`, rows)
  } else {
    values[rows, positions, drop = FALSE]
  }
  features$rows <- length(rows)
  features$positions <- seq_along(columns)
  features["names"] <- list(features$names[columns])
  features$kinds <- features$kinds[columns]
  features
}
