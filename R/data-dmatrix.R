#' Bundle features with their labels and weights
#'
#' A DMatrix holds the features, without copying them, and the fields that go with each row. It is
#' plain R data, so it survives [saveRDS()] and travels to forks and cluster workers. The bins of the
#' one that was last trained on, about two bytes a cell, are kept for the next fit until that DMatrix is gone.
#'
#' Only `NA`, `NaN` and the value of `missing` are missing. An entry that is absent from a sparse
#' matrix is a zero, so a sparse matrix and its dense copy give the same predictions. `Inf` and
#' `-Inf` are ordinary extremes.
#'
#' @section Data frames:
#' Factors, ordered or not, and strings are categorical. Their outer spaces do not count, and blank ones are missing.
#' Dates, times and 64-bit integers count by their value, as does text like `2024-01-31`, `2024-01-31 09:30` (in UTC,
#' unless it has an offset) or `09:30`.
#'
#' Training refuses a text column that looks like numbers, other dates or ids, or whose values differ only in case or
#' inner spaces. It warns of such a factor. Wrap the column in [I()] to keep its categories without either.
#'
#' @section Files:
#' Options follow the path, as in xgboost: `"train.txt?format=libsvm"` or `"train.csv?format=csv&label_column=0"`.
#' The endings `.csv`, `.tsv`, `.libsvm` and `.svm` need no `format`. Any other file must be from [xgb.DMatrix.save()].
#'
#' | Format | Option | Meaning |
#' | --- | --- | --- |
#' | `csv` | `label_column`, `weight_column` | A column's name, or its position counted from 0. By default, none. |
#' | | `header` | `true` or `false`. Needed where the first row could be names or values. |
#' | | `delimiter` | The mark between fields. By default, the tab, comma, semicolon or bar that most lines have. |
#' | | `dec` | The decimal mark: `.` (the default) or `,`. Marks of thousands are an error. |
#' | | `na` | A mark for missing values besides `NA` and an empty cell, such as `?`. |
#' | | `skip` | The number of lines above the table. |
#' | `libsvm` | `indexing_mode` | The first column's index: 0 (the default), 1, or -1 for 1 unless a 0 occurs. |
#'
#' A CSV file is read as a data frame, with or without a header. A LIBSVM file is read as a sparse matrix, and
#' columns that a model has beyond the file's last are zeros.
#'
#' @param data A numeric, integer or logical matrix, a sparse matrix from the Matrix package, a data
#'   frame, or a file's path.
#' @param label Numeric or logical vector, factor or character vector: the outcome of each row. A
#'   factor's levels become 0, 1, ..., so the second of two is the positive class. Strings are sorted
#'   first, regardless of case, and by value if they are numbers. A matrix or data frame of numbers holds
#'   several outcomes, a column for each. A [survival::Surv()] object sets the bounds and, if it is
#'   right-censored, the label that `"survival:cox"` takes: the time, negative if censored.
#' @param weight Numeric vector: a weight of zero or more for each row, or for each query.
#' @param base_margin Numeric vector, or matrix with a column for each output: the margins that
#'   boosting starts from, instead of `base_score`.
#' @param missing Number that stands for a missing value besides `NA`.
#' @param silent,nthread Accepted for xgboost's sake and not used.
#' @param data_split_mode String: only `"row"`.
#' @param feature_names Character vector that replaces the column names, or `NULL` for none.
#' @param feature_types Character vector of xgboost's type codes, or `NULL`. `"c"` makes a column
#'   of the numbers 0, 1, ... categorical.
#' @param feature_weights Numeric vector: each column's weight in column sampling.
#' @param group,qid The queries whose rows are ranked together, or `NULL`. `group` is a numeric vector with the
#'   number of rows of each query. `qid` names each row's query: by numbers, which must not fall, or by strings or a
#'   factor. Either way a query's rows are adjacent.
#' @param label_lower_bound,label_upper_bound Numeric vectors, or `NULL`: the times between which each row's event
#'   lies, for `"survival:aft"`. They are equal where the time is known. An open end is 0 or `Inf`.
#' @param ... Must be empty.
#' @param info Named list of fields such as `label` and `weight`: xgboost 1.7's way to give them.
#' @return An object of class `costboost_dmatrix`. As in xgboost it is a reference: [setinfo()]
#'   changes it for every variable that holds it.
#' @seealso [getinfo()], [xgb.slice.DMatrix()], [costboost-limits]
#' @examples
#' customers <- xgb.DMatrix(retail[names(retail) != "returned"], label = retail$returned)
#' customers
#' dim(customers)
#' colnames(customers)
#' @export
xgb.DMatrix <- function(data, label = NULL, weight = NULL, base_margin = NULL, missing = NA,
                        silent = FALSE, feature_names = colnames(data), feature_types = NULL,
                        nthread = NULL, group = NULL, qid = NULL, label_lower_bound = NULL,
                        label_upper_bound = NULL, feature_weights = NULL, data_split_mode = "row",
                        ..., info = list()) {
  check_no_dots(...)
  check_choice(data_split_mode, "data_split_mode", "row", "col")
  if (!is.null(group) && !is.null(qid)) fail("{.arg group} and {.arg qid} both give the queries. Give only one.")
  if (inherits(label, "Surv") && !is.null(label_lower_bound %||% label_upper_bound)) {
    fail("A {.cls Surv} label has its own bounds. Leave out {.arg label_lower_bound} and {.arg label_upper_bound}.")
  }
  if (is_dmatrix(data)) {
    fail("{.arg data} is a DMatrix already. Use {.fn setinfo} to change its fields.")
  }
  dmatrix <- if (is_path(data)) read_dmatrix(data, missing) else new_dmatrix(own_features(data, missing))
  if (is.list(label) && !is.data.frame(label) && rlang::is_named(label)) {
    # xgboost 1.7 has `info` in second place.
    info <- label
    label <- NULL
  }
  if (length(info) > 0L && !(is.list(info) && rlang::is_named(info))) fail("{.arg info} must be a named list.")
  fields <- c(
    list(group = group, qid = qid), info,
    list(label = label, weight = weight, base_margin = base_margin, feature_type = feature_types),
    if (!base::missing(feature_names)) list(feature_name = feature_names %||% character()),
    list(feature_weights = feature_weights), mget(bound_fields)
  )
  # A weight may be given for each query, so the queries come first.
  fields <- fields[order(!names(fields) %in% c("group", "qid"))]
  for (i in which(!vapply(fields, is.null, NA))) setinfo(dmatrix, names(fields)[i], fields[[i]])
  check_bound_order(dmatrix)
  dmatrix
}

#' The field `features`, made to stay as it is when a data.table is changed in place
#' @inheritParams xgb.DMatrix
#' @noRd
own_features <- function(data, missing) {
  features <- as_features(data, "data", missing)
  if (inherits(data, "data.table")) {
    shared <- !vapply(data, is.character, NA)
    features$values[shared] <- data.table::copy(features$values[shared])
    features["names"] <- list(data.table::copy(features$names))
  }
  list(features = features)
}

#' A DMatrix with another's contents, which `setinfo()` on that one does not reach
#' @param dmatrix A DMatrix.
#' @noRd
copy_dmatrix <- function(dmatrix) {
  copy <- new_dmatrix(as.list.environment(dmatrix))
  attributes(copy) <- attributes(dmatrix)
  copy
}

#' @param fields Named list: `features` and any of the `row_fields`, `label_levels` and `qid`.
#' @noRd
new_dmatrix <- function(fields) {
  # Copies share it, and so the bins that training keeps.
  fields$identity <- fields$identity %||% new.env(parent = emptyenv())
  structure(list2env(fields, parent = emptyenv()), class = "costboost_dmatrix")
}

#' @param x Any object.
#' @noRd
is_dmatrix <- function(x) inherits(x, "costboost_dmatrix")

#' @param x Value that must be a DMatrix.
#' @param arg String: its name as the user typed it.
#' @noRd
check_dmatrix <- function(x, arg) {
  if (!is_dmatrix(x)) {
    fail("{.arg {arg}} must be made by {.fn costboost::xgb.DMatrix}, not be {describe(x)}.")
  }
  x
}

#' @export
dim.costboost_dmatrix <- function(x) c(x$features$rows, length(x$features$positions))

#' @export
dimnames.costboost_dmatrix <- function(x) list(NULL, x$features$names)

#' @export
`dimnames<-.costboost_dmatrix` <- function(x, value) {
  if (!is.null(value) && (!is.list(value) || length(value) != 2L || !is.null(value[[1L]]))) {
    fail("A DMatrix has no row names, so its dimnames must be `list(NULL, column_names)`.")
  }
  setinfo(x, "feature_name", value[[2L]])
  x
}

#' @export
print.costboost_dmatrix <- function(x, verbose = FALSE, ...) {
  fields <- c(Filter(function(name) !is.null(x[[name]]), row_fields), if (!is.null(x$qid)) "group")
  cat(sprintf(
    "costboost DMatrix  dim: %d x %d  info: %s  colnames: %s\n", nrow(x), ncol(x),
    if (length(fields) > 0L) toString(fields) else "none", if (is.null(colnames(x))) "no" else "yes"
  ))
  writeLines(describe_label_levels(x$label_levels))
  if (verbose) writeLines(strwrap(toString(encodeString(colnames(x), quote = "'"))))
  invisible(x)
}

#' Take some rows of a DMatrix
#'
#' Labels, bounds, weights, queries and base margins follow their rows, and so does any attribute that you have set
#' on the DMatrix with one value or row for each of its rows.
#'
#' @param object,x A DMatrix from [xgb.DMatrix()].
#' @param idxset Integer or logical vector: the rows, as for a matrix.
#' @param colset Integer, logical or character vector: the columns. All by default.
#' @param allow_groups Flag: allow a slice that splits queries? It keeps their parts if the rows of each are
#'   adjacent, and otherwise has no queries. Whole queries can always be taken, in any order.
#' @param drop Accepted for xgboost's sake and not used.
#' @return A new DMatrix.
#' @examples
#' customers <- xgb.DMatrix(retail[c("recency", "orders")], label = retail$returned)
#' customers[1:100, ]
#' xgb.slice.DMatrix(customers, retail$orders > 5)
#' @export
xgb.slice.DMatrix <- function(object, idxset, allow_groups = FALSE) {
  rows <- locate(idxset, nrow(check_dmatrix(object, "object")), "idxset")
  slice_dmatrix(object, rows, seq_len(ncol(object)), check_flag(allow_groups, "allow_groups"))
}

#' @rdname xgb.slice.DMatrix
#' @export
`[.costboost_dmatrix` <- function(x, idxset, colset, drop = FALSE) {
  rows <- if (missing(idxset)) seq_len(nrow(x)) else locate(idxset, nrow(x), "idxset")
  all_columns <- missing(colset) || is.null(colset)
  columns <- if (all_columns) seq_len(ncol(x)) else locate(colset, ncol(x), "colset", colnames(x))
  slice_dmatrix(x, rows, columns, FALSE)
}

#' @param x A DMatrix.
#' @param rows,columns Integer vectors of positions.
#' @inheritParams xgb.slice.DMatrix
#' @noRd
slice_dmatrix <- function(x, rows, columns, allow_groups) {
  hint <- "To take parts of queries, use `xgb.slice.DMatrix(allow_groups = TRUE)`."
  slice <- slice_fields(x, rows, slice_queries(x$qid, rows, if (!allow_groups) "the slice", hint))
  slice$features <- subset_features(x$features, rows, columns)
  slice$feature_weights <- x$feature_weights[columns]
  check_feature_names(colnames(slice), "colset")
  slice
}

#' The positions that an index picks
#' @param index Integer, logical or character vector.
#' @param count Whole number: how many there are to pick from.
#' @param arg String: the argument that it came in.
#' @param names Character vector of their names, or `NULL`.
#' @noRd
locate <- function(index, count, arg, names = NULL) {
  if (is.character(index)) {
    positions <- match(index, names)
  } else if (is.logical(index) && length(index) %in% c(1L, count)) {
    positions <- seq_len(count)[index]
  } else if (is.numeric(index) && !anyNA(index) && (all(index >= 0) || all(index <= 0))) {
    positions <- seq_len(count)[index]
  } else {
    fail("{.arg {arg}} must be positions of one sign without NA, or {count} logical values.")
  }
  if (anyNA(positions)) {
    fail("{.arg {arg}} has values that pick none of the {count} available.")
  }
  positions
}

#' A DMatrix with some rows of another's fields and attributes, and no features yet
#' @param dmatrix A DMatrix.
#' @param rows Integer vector of positions.
#' @param qid Integer vector or `NULL`: their queries.
#' @noRd
slice_fields <- function(dmatrix, rows, qid = slice_queries(dmatrix$qid, rows)) {
  fields <- lapply(mget(row_fields, dmatrix, ifnotfound = list(NULL)), take_rows, rows)
  kept <- c("label_levels", "label_names", "censoring", "max_bin", if (!is.null(qid)) "weighs_queries")
  slice <- new_dmatrix(c(fields, mget(kept, dmatrix, ifnotfound = list(NULL)), list(qid = qid)))
  for (name in setdiff(names(attributes(dmatrix)), "class")) {
    value <- attr(dmatrix, name)
    attr(slice, name) <- if (NROW(value) == nrow(dmatrix)) take_rows(value, rows) else value
  }
  slice
}

#' A slice whose features are copied only if they are used, which an R metric rarely does
#' @inheritParams slice_fields
#' @noRd
lazy_slice <- function(dmatrix, rows) {
  slice <- slice_fields(dmatrix, rows)
  features <- dmatrix$features
  slice$feature_weights <- dmatrix$feature_weights
  delayedAssign("features", subset_features(features, rows), assign.env = slice)
  slice
}
