# Every entry point turns the user's container into the same "features" list:
#   values     a matrix, a dgCMatrix or a list of columns, which the engine reads in place
#   rows       the number of rows
#   positions  the columns of `values` in use, in the model's order
#   names      their names, or NULL
#   kinds      "number", "date", "time", "factor", "text" or "code" (categories by number) for each
#   types      xgboost's type codes, if the user gave them
#   missing    a value that means missing besides NA
#   open_ended TRUE where a sparse matrix stands for one with any number of further columns of zeros

#' Read a container of features
#' @param data Matrix, sparse matrix, data frame, a vector that holds one row, or a file's path.
#' @param arg String: the argument that it came in.
#' @param missing Number that stands for a missing value.
#' @param keep Character vector: in a data frame, read only these columns. `NULL` reads all.
#' @noRd
as_features <- function(data, arg, missing = NA, keep = NULL) {
  if (length(missing) != 1L || !(is.numeric(missing) || is.na(missing))) {
    fail("{.arg missing} must be one number or NA, not {describe(missing)}.")
  }
  if (is_path(data)) {
    dmatrix <- read_dmatrix(data, missing)
    if (!is.null(dmatrix$base_margin)) fail("{.file {data}} has base margins, so read it with {.fn xgb.DMatrix}.")
    return(dmatrix$features)
  }
  features <- if (is.data.frame(data)) frame_features(data, arg, keep) else matrix_features(data, arg)
  features$positions <- seq_along(features$kinds)
  features$missing <- as.double(missing)
  check_feature_names(features$names, arg)
  features
}

#' @param data Any object.
#' @noRd
is_path <- function(data) is.character(data) && length(data) == 1L && is.null(dim(data))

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
  } else if (inherits(data, "integer64")) {
    data <- structure(integer64_values(data), dim = dim(data), dimnames = dimnames(data))
  }
  if (is.vector(data) && is.atomic(data)) {
    data <- t(data)
  }
  check_matrix(data, arg)
  check_limit(ncol(data), most_columns, sprintf("`%s`", arg), "columns")
  list(values = data, rows = nrow(data), names = colnames(data), kinds = rep("number", ncol(data)))
}

#' Any class of the Matrix package as a `dgCMatrix`, or as a plain matrix if it is dense
#' @param data S4 object.
#' @noRd
from_matrix_package <- function(data) {
  if (identical(attr(class(data), "package"), "Matrix")) {
    # A restored matrix has no methods until its package is loaded.
    loadNamespace("Matrix")
  }
  if (inherits(data, "dgCMatrix")) {
    return(data)
  }
  if (methods::is(data, "denseMatrix")) {
    return(methods::as(data, "matrix"))
  }
  if (methods::is(data, "sparseVector")) data <- Matrix::t(methods::as(data, "CsparseMatrix"))
  if (methods::is(data, "Matrix")) {
    for (class in c("dMatrix", "generalMatrix", "CsparseMatrix")) data <- methods::as(data, class)
  }
  data
}

#' @inheritParams as_features
#' @noRd
check_matrix <- function(data, arg) {
  if (is.matrix(data) && is.character(data)) {
    top <- utils::head(data, 1000L)
    not_number <- !is.na(top) & is.na(suppressWarnings(as.numeric(enc2utf8(top))))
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
  columns <- unclass(data)
  if (!is.null(keep) && !is.null(names(columns))) columns <- columns[respell(names(columns), keep) %in% keep]
  check_limit(length(columns), most_columns, sprintf("`%s`", arg), "columns")
  rows <- nrow(data)
  unusable <- which(!vapply(columns, holds_cells, NA, rows))
  if (length(unusable) > 0L) {
    faults <- vapply(unusable, function(j) {
      sprintf("%s of `%s` is %s", column_subject(names(columns)[j] %||% j), arg, describe(columns[[j]]))
    }, "")
    fail(c(
      each_fault(faults),
      i = "A column must hold one number, logical, date, time, factor level or string in each row."
    ))
  }
  kinds <- vapply(columns, column_kind, "", USE.NAMES = FALSE)
  list(values = unname(lapply(columns, column_values)), rows = rows, names = names(columns), kinds = kinds)
}

#' Whether a column of a data frame has one usable value in each row
#' @param column Any object.
#' @param rows Whole number.
#' @noRd
holds_cells <- function(column, rows) {
  usable <- switch(typeof(column), double = , integer = , logical = , character = TRUE, inherits(column, "POSIXlt"))
  usable && length(column) == rows
}

#' What a column holds, by its class alone. Only training looks into text; see `feature_schema()`.
#' @param column Vector.
#' @noRd
column_kind <- function(column) {
  if (is.character(column)) {
    "text"
  } else if (!is.object(column)) {
    "number"
  } else if (is.factor(column)) {
    "factor"
  } else if (inherits(column, "Date")) {
    "date"
  } else if (inherits(column, "POSIXt")) {
    "time"
  } else {
    "number"
  }
}

#' A column as the engine reads it: numbers or a factor
#' @inheritParams column_kind
#' @noRd
column_values <- function(column) {
  if (is.character(column)) {
    if (inherits(column, "AsIs")) I(text_as_factor(column)) else text_as_factor(column)
  } else if (!is.object(column)) {
    column
  } else if (inherits(column, "integer64")) {
    integer64_values(column)
  } else if (inherits(column, "difftime")) {
    as.double(column, units = "secs")
  } else if (inherits(column, "POSIXlt")) {
    as.POSIXct(column)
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
  if (!identical(columns, seq_along(features$positions))) features$open_ended <- NULL
  features$rows <- length(rows)
  features$positions <- seq_along(columns)
  features["names"] <- list(features$names[columns])
  features$kinds <- features$kinds[columns]
  features$types <- features$types[columns]
  features
}
