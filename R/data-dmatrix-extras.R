#' More of xgboost's DMatrix functions
#'
#' `xgb.QuantileDMatrix()` is [xgb.DMatrix()], which copies no features either. `xgb.DMatrix.save()`
#' writes a file that `xgb.DMatrix()` reads; it is an RDS file, so open only those that you trust, and
#' xgboost cannot read it. `slice()` is xgboost 1.7's name for [xgb.slice.DMatrix()], and hands anything but a
#' DMatrix on to the `slice()` that it masks, such as dplyr's. The others look inside a DMatrix.
#'
#' @param data,... As in [xgb.DMatrix()]; for `slice()`, the rows.
#' @param ref Accepted for xgboost's sake and not used: evaluation sets need no bins.
#' @param max_bin Whole number: the most bins of a column, or `NULL`. The DMatrix's is the default of the
#'   parameter and of `xgb.get.DMatrix.qcut()`.
#' @param dmatrix,dmat,object A DMatrix.
#' @param fname String: a file's path.
#' @param output String: `"list"` for a vector for each column, or `"arrays"` for all in one, as `data`,
#'   with the offset of each column's in `indptr`.
#' @return `xgb.get.DMatrix.data()` returns the features as a `dgRMatrix` that stores every value that is
#'   not missing; of sparse features, only the stored ones. `xgb.get.DMatrix.num.non.missing()` counts the values
#'   that are not missing. `xgb.get.DMatrix.qcut()` returns each column's bin edges from `-Inf` to `Inf`, or its
#'   categories' codes.
#' @examples
#' cars <- xgb.QuantileDMatrix(mtcars[c("wt", "gear")], label = mtcars$mpg)
#' xgb.get.DMatrix.qcut(cars, max_bin = 4)
#' xgb.get.DMatrix.num.non.missing(slice(cars, 1:5))
#' if (requireNamespace("Matrix")) dim(xgb.get.DMatrix.data(cars))
#' file <- tempfile()
#' xgb.DMatrix.save(cars, file)
#' xgb.DMatrix(file)
#' @export
xgb.QuantileDMatrix <- function(data, ..., ref = NULL, max_bin = NULL) {
  # xgboost has no `silent` here, so naming it keeps the positions of the other arguments.
  dmatrix <- if ("silent" %in% ...names()) xgb.DMatrix(data, ...) else xgb.DMatrix(data, ..., silent = FALSE)
  if (!is.null(max_bin)) dmatrix$max_bin <- check_count(max_bin, "max_bin", 2, most_levels)
  dmatrix
}

#' @rdname xgb.QuantileDMatrix
#' @export
xgb.DMatrix.save <- function(dmatrix, fname) {
  check_dmatrix(dmatrix, "dmatrix")
  write_whole(serialize(dmatrix[seq_len(nrow(dmatrix)), ], NULL), fname)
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
  features <- typed_features(dmat)
  cells <- if (isS4(features$values)) {
    Matrix::mat2triplet(subset_features(features, seq_len(features$rows))$values)
  } else {
    values <- feature_matrix(features)
    list(i = row(values), j = col(values), x = values)
  }
  present <- !is.na(cells$x) & !cells$x %in% features$missing
  Matrix::sparseMatrix(
    cells$i[present], cells$j[present],
    x = cells$x[present], dims = dim(dmat), dimnames = dimnames(dmat), repr = "R"
  )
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
xgb.get.DMatrix.qcut <- function(dmat, output = c("list", "arrays"), max_bin = NULL) {
  features <- typed_features(dmat)
  max_bin <- check_count(max_bin %||% dmat$max_bin %||% 256, "max_bin", 2, most_levels)
  cuts <- with_engine(column_cuts(features, dmat$weight, max_bin))
  edges <- stats::setNames(lapply(cuts, function(inner) c(-Inf, single_precision(inner), Inf)), colnames(dmat))
  for (j in which(is_categorical(features$kinds))) {
    edges[[j]] <- seq_len(nlevels(features$values[[features$positions[j]]])) - 1
  }
  if (check_choice(output[1L], "output", c("list", "arrays")) == "list") {
    return(edges)
  }
  list(indptr = c(0L, cumsum(unname(lengths(edges)))), data = unlist(edges, use.names = FALSE))
}
