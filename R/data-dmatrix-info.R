row_fields <- c("label", "weight", "base_margin", "label_lower_bound", "label_upper_bound")

#' Read or change a field of a DMatrix
#'
#' @param object A DMatrix from [xgb.DMatrix()]. `getinfo()` also reads a booster's feature names and types.
#' @param name String: `"label"`, `"weight"`, `"base_margin"`, `"label_lower_bound"`, `"label_upper_bound"`,
#'   `"group"`, `"qid"`, `"feature_weights"`, `"feature_name"` or `"feature_type"`. `getinfo()` also reads `"nrow"`.
#' @param info The new value, of the type that [xgb.DMatrix()] takes, or `NULL` to clear the field. For
#'   `xgb.DMatrix.hasinfo()`, which tells whether a field is set: its name.
#' @return `getinfo()` returns the field, or `NULL` if it is not set. Labels are always numbers: a
#'   factor's levels count from 0. `"group"` is read as offsets, from 0 to the number of rows, and `"qid"` as
#'   each row's query counted from 1. `setinfo()` changes `object` in place, but no model that was or is
#'   being trained on it, and returns `TRUE` invisibly.
#' @examples
#' customers <- xgb.DMatrix(retail[c("recency", "orders")], label = retail$returned)
#' table(getinfo(customers, "label"))
#' setinfo(customers, "weight", log1p(retail$orders))
#' head(getinfo(customers, "weight"))
#' @export
getinfo <- function(object, name) UseMethod("getinfo")

#' @rdname getinfo
#' @export
setinfo <- function(object, name, info) UseMethod("setinfo")

#' @rdname getinfo
#' @export
xgb.DMatrix.hasinfo <- function(object, info) !is.null(getinfo(object, info))

#' @export
getinfo.default <- function(object, name) check_dmatrix(object, "object")

#' @export
setinfo.default <- function(object, name, info) check_dmatrix(object, "object")

#' @export
getinfo.costboost_dmatrix <- function(object, name) {
  fields <- c(row_fields, "group", "qid", "feature_weights", "feature_name", "feature_type", "nrow")
  switch(check_choice(name, "name", fields),
    feature_name = colnames(object),
    feature_type = feature_types(object$features),
    nrow = nrow(object),
    group = if (!is.null(object$qid)) c(0L, cumsum(tabulate(object$qid))),
    weight = if (isTRUE(object$weighs_queries)) object$weight[run_starts(object$qid)] else object$weight,
    object[[name]]
  )
}

#' @export
setinfo.costboost_dmatrix <- function(object, name, info) {
  fields <- c(row_fields, "group", "qid", "feature_weights", "feature_name", "feature_type")
  switch(check_choice(name, "name", fields),
    label = list2env(label_fields(info, object), object),
    label_lower_bound = ,
    label_upper_bound = object[[name]] <- as_bound(info, nrow(object), name),
    group = set_queries(object, queries_of_sizes(info, nrow(object))),
    qid = set_queries(object, queries_of_ids(info, nrow(object))),
    weight = list2env(weight_fields(info, object), object),
    base_margin = object$base_margin <- as_base_margin(info, nrow(object)),
    feature_name = object$features["names"] <- list(as_feature_names(info, ncol(object))),
    feature_weights = object$feature_weights <- as_feature_weights(info, object$features),
    feature_type = object$features <- with_feature_types(object$features, info)
  )
  invisible(TRUE)
}

#' One value for each row, as a plain vector
#' @param values Vector, or a matrix or data frame with one column.
#' @param rows Whole number: how many there must be.
#' @param arg String: the argument that they came in.
#' @noRd
per_row <- function(values, rows, arg) {
  if (NCOL(values) != 1L) {
    fail("{.arg {arg}} must be a vector, but has {NCOL(values)} columns.")
  }
  if (is.data.frame(values)) values <- values[[1L]]
  if (length(values) != rows) {
    fail("{.arg {arg}} has {length(values)} value{?s}, but the data has {rows} row{?s}.")
  }
  if (inherits(values, "integer64")) integer64_values(values) else values
}

#' Finite doubles, in a vector of our own
#' @inheritParams per_row
#' @noRd
as_numbers <- function(values, arg) {
  if (!is.numeric(values) && !is.logical(values)) {
    fail("{.arg {arg}} must be numeric, not {describe(values)}.")
  }
  # Adding zero copies, so that data.table's `:=` cannot reach these values.
  check_finite(structure(as.double(values) + 0, dim = if (NCOL(values) > 1L) dim(values)), sprintf("`%s`", arg))
}

#' @param weight Numeric vector or `NULL`.
#' @inheritParams per_row
#' @noRd
as_weight <- function(weight, rows) {
  if (is.null(weight)) {
    return(NULL)
  }
  weight <- as_numbers(per_row(weight, rows, "weight"), "weight")
  check_rows(
    weight < 0, weight, "`weight`", "negative",
    "A weight says how much a row counts. State gains and losses with payoff()."
  )
  weight
}

#' @param margin Numeric vector or matrix, or `NULL`.
#' @inheritParams per_row
#' @noRd
as_base_margin <- function(margin, rows) {
  if (is.null(margin)) {
    return(NULL)
  }
  if (NCOL(margin) == 1L) {
    margin <- per_row(margin, rows, "base_margin")
  } else if (nrow(margin) != rows) {
    fail("{.arg base_margin} has {nrow(margin)} row{?s}, but the data has {rows}.")
  }
  as_numbers(if (is.data.frame(margin)) as.matrix(margin) else margin, "base_margin")
}

#' @param margin Value from `as_base_margin()`.
#' @param outputs Whole number: the model's outputs.
#' @param arg String: the argument that holds the margins.
#' @noRd
check_margin_columns <- function(margin, outputs, arg) {
  if (!is.null(margin) && NCOL(margin) != outputs) {
    fail("The base margin of {.arg {arg}} has {NCOL(margin)} column{?s}, but the model needs {outputs}.")
  }
  margin
}

#' @param names Character vector; empty or `NULL` for none.
#' @param columns Whole number: how many there must be.
#' @noRd
as_feature_names <- function(names, columns) {
  if (length(names) == 0L) {
    return(NULL)
  }
  if (!is.character(names) || length(names) != columns || anyNA(names)) {
    fail("{.arg feature_names} must be {columns} string{?s}, not {describe(names)}.")
  }
  check_feature_names(names, "feature_names")
  as.vector(names)
}

#' xgboost's type codes: those that were given, or those of a data frame's columns
#' @param features List from `as_features()`.
#' @noRd
feature_types <- function(features) {
  if (!is.null(features$types)) {
    features$types
  } else if (is.list(features$values)) {
    storage <- vapply(features$values[features$positions], typeof, "")
    codes <- unname(c(double = "float", integer = "int", logical = "i")[storage])
    replace(codes, is_categorical(features$kinds), "c")
  }
}

#' Features in which the numeric columns of type "c" are categories, numbered from 0
#' @inheritParams feature_types
#' @param types Character vector of xgboost's type codes, or `NULL`.
#' @noRd
with_feature_types <- function(features, types) {
  categorical <- is_categorical(features$kinds)
  known <- is.character(types) && length(types) == length(categorical) &&
    all(types %in% c("float", "int", "i", "q", "c"))
  if (!is.null(types) && !(known && all(types[categorical] == "c"))) {
    fail("{.arg feature_types} must give each column's type, with \"c\" for every factor.")
  }
  for (j in which(types == "c" & !categorical)) {
    if (!is.list(features$values)) features$values <- lapply(asplit(as.matrix(features$values), 2L), c)
    codes <- features$values[[features$positions[j]]]
    codes[codes %in% features$missing] <- NA
    subject <- sprintf("The categorical column %s", features$names[j] %||% j)
    check_rows(!is.na(codes) & !codes %in% (seq_len(most_levels) - 1L), codes, subject, "negative, fractional or huge")
    features$values[[features$positions[j]]] <- factor(codes, 0:max(0, codes, na.rm = TRUE))
    features$kinds[j] <- "code"
  }
  features$types <- as.vector(types)
  features
}

#' @inheritParams per_column
#' @param features List from `as_features()`.
#' @noRd
as_feature_weights <- function(values, features) {
  if (is.null(values)) {
    return(NULL)
  }
  weights <- check_finite(per_column(values, features, 1, "feature_weights"), "`feature_weights`")
  if (min(weights) < 0 || max(weights) == 0) fail("{.arg feature_weights} must be 0 or more, and not all 0.")
  weights
}
