#' More of xgboost's DMatrix functions
#'
#' `xgb.QuantileDMatrix()` is [xgb.DMatrix()], which copies no features either. `xgb.DMatrix.save()`
#' writes a file that `xgb.DMatrix()` reads; it is an RDS file, so open only those that you trust, and
#' xgboost cannot read it. `slice()` is xgboost 1.7's name for [xgb.slice.DMatrix()], and hands anything but a
#' DMatrix on to the `slice()` that it masks, such as dplyr's. The others look inside a DMatrix.
#'
#' @param data,... As in [xgb.DMatrix()]; for `slice()`, the rows.
#' @param ref,max_bin Accepted by `xgb.QuantileDMatrix()` and not used: the parameter `max_bin` sets the
#'   bins. For `xgb.get.DMatrix.qcut()`, `max_bin` is a whole number.
#' @param dmatrix,dmat,object A DMatrix.
#' @param fname String: a file's path.
#' @param output String: `"list"` for a vector for each column, or `"arrays"` for all in one, as `data`,
#'   with the offset of each column's in `indptr`.
#' @return `xgb.get.DMatrix.data()` returns the features as a `dgRMatrix` that stores every value that is
#'   not missing, `xgb.get.DMatrix.num.non.missing()` the number of those, and `xgb.get.DMatrix.qcut()`
#'   each column's bin edges from `-Inf` to `Inf`.
#' @examples
#' cars <- xgb.QuantileDMatrix(mtcars[c("wt", "gear")], label = mtcars$mpg)
#' xgb.get.DMatrix.qcut(cars, max_bin = 4)
#' xgb.get.DMatrix.num.non.missing(slice(cars, 1:5))
#' if (requireNamespace("Matrix")) dim(xgb.get.DMatrix.data(cars))
#' file <- tempfile()
#' xgb.DMatrix.save(cars, file)
#' xgb.DMatrix(file)
#' @export
xgb.QuantileDMatrix <- function(data, ..., ref = NULL, max_bin = NULL) xgb.DMatrix(data, ...)

#' @rdname xgb.QuantileDMatrix
#' @export
xgb.DMatrix.save <- function(dmatrix, fname) {
  check_dmatrix(dmatrix, "dmatrix")
  write_whole(serialize(dmatrix[seq_len(nrow(dmatrix)), ], NULL), fname)
}

#' @rdname xgb.QuantileDMatrix
#' @export
slice <- function(object, ...) {
  if (!missing(object) && is_dmatrix(object)) {
    return(xgb.slice.DMatrix(object, ...))
  }
  # Attaching this package must not break a script that uses dplyr's function of the same name.
  others <- setdiff(utils::find("slice", mode = "function"), c(".GlobalEnv", "package:costboost"))
  if (length(others) == 0L) check_dmatrix(object, "object")
  masked <- get("slice", others[1L])
  if (missing(object)) masked(...) else masked(object, ...)
}

#' A DMatrix's features as training reads them
#' @inheritParams xgb.QuantileDMatrix
#' @noRd
typed_features <- function(dmat) {
  features <- check_dmatrix(dmat, "dmat")$features
  align_features(features, feature_schema(features), "dmat")
}

#' Features as a dense numeric matrix, with categories counted from 0
#' @param features List from `as_features()`.
#' @noRd
feature_matrix <- function(features) {
  values <- subset_features(features, seq_len(features$rows))$values
  if (is.list(values)) {
    values <- vapply(values, function(column) as.double(column) - is.factor(column), numeric(features$rows))
  }
  values <- matrix(
    as.double(as.matrix(values)), features$rows, length(features$kinds), dimnames = list(NULL, features$names)
  )
  replace(values, values %in% features$missing, NA)
}

#' @rdname xgb.QuantileDMatrix
#' @export
xgb.get.DMatrix.data <- function(dmat) {
  rlang::check_installed("Matrix")
  values <- feature_matrix(typed_features(dmat))
  present <- which(!is.na(values), arr.ind = TRUE)
  Matrix::sparseMatrix(present[, 1L], present[, 2L], x = values[present], dims = dim(values), repr = "R")
}

#' @rdname xgb.QuantileDMatrix
#' @export
xgb.get.DMatrix.num.non.missing <- function(dmat) {
  features <- typed_features(dmat)
  if (!isS4(features$values)) {
    return(as.double(sum(!is.na(feature_matrix(features)))))
  }
  stored <- features$values@x
  absent <- if (0 %in% features$missing) 0 else prod(dim(dmat)) - length(stored)
  absent + sum(!is.na(stored) & !stored %in% features$missing)
}

#' @rdname xgb.QuantileDMatrix
#' @export
xgb.get.DMatrix.qcut <- function(dmat, output = c("list", "arrays"), max_bin = 256) {
  cuts <- with_engine(
    column_cuts(typed_features(dmat), dmat$weight, check_count(max_bin, "max_bin", 2, most_levels))
  )
  edges <- stats::setNames(lapply(cuts, function(inner) c(-Inf, single_precision(inner), Inf)), colnames(dmat))
  if (check_choice(output[1L], "output", c("list", "arrays")) == "list") {
    return(edges)
  }
  list(indptr = c(0L, cumsum(unname(lengths(edges)))), data = unlist(edges, use.names = FALSE))
}
