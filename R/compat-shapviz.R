#' SHAP values for shapviz
#'
#' Methods for shapviz's `shapviz()`, whose result its `sv_importance()`, `sv_dependence()` and `sv_waterfall()`
#' draw. The values are exact, and on the scale of margins, such as log-odds. Those of a [costboost()] fit are of
#' its trees, before calibration and any correction for class weights or base rates.
#'
#' @param object A booster, or a [costboost()] fit.
#' @param X_pred The rows to explain, as `newdata` in [predict()].
#' @param X Data frame or matrix: the features to show, for the same rows. `NULL` takes them from `X_pred`,
#'   unless that is a DMatrix.
#' @param which_class A class's name or its number, counted from 1; or `NULL` for all of three or more.
#' @param collapse Named list of columns to add up, as in shapviz; or `NULL`.
#' @param interactions Flag: compute interaction values too?
#' @param ... Must be empty.
#' @return A `shapviz` object, or an `mshapviz` with one for each class.
#' @examplesIf rlang::is_installed("shapviz")
#' cars <- xgboost(mtcars[-1], mtcars$mpg, nrounds = 10)
#' shapviz::sv_importance(shapviz::shapviz(cars, mtcars))
#' @name costboost-shapviz
#' @exportS3Method shapviz::shapviz
shapviz.costboost_booster <- function(object, X_pred, X = NULL, which_class = NULL, collapse = NULL,
                                      interactions = FALSE, ...) {
  check_no_dots(...)
  if (is.null(X) && is_dmatrix(X_pred)) fail("With a DMatrix, give the features to show as {.arg X}.")
  X <- X %||% if (isS4(X_pred)) as.matrix(X_pred) else X_pred
  names <- object$feature_names %||% colnames(X)
  if (length(names) != object$nfeatures) fail("{.arg X} needs a name for each of the model's features.")
  explain <- function(...) predict.costboost_booster(object, X_pred, strict_shape = TRUE, ...)
  values <- explain(predcontrib = TRUE)
  pairs <- if (check_flag(interactions, "interactions")) explain(predinteraction = TRUE)
  rows <- nrow(values)
  kept <- seq_along(names)
  sides <- list(names, names)
  baselines <- values[, , length(names) + 1L, drop = FALSE]
  if (rows == 0L || any(baselines != rep(baselines[1L, , ], each = rows))) {
    fail("{.arg X_pred} must have rows, and no {.arg base_margin} that differs between them.")
  }
  of_output <- function(k) {
    shapviz::shapviz(
      matrix(values[, k, kept], rows, dimnames = list(NULL, names)),
      X = X, baseline = baselines[[1L, k, 1L]], collapse = collapse,
      S_inter = if (interactions) array(pairs[, k, kept, kept], c(rows, lengths(sides)), c(list(NULL), sides))
    )
  }
  outputs <- seq_len(ncol(values))
  if (length(outputs) == 1L) {
    if (!is.null(which_class)) fail("{.arg which_class} is for models of three or more classes.")
    return(of_output(1L))
  }
  classes <- if (length(object$label_levels) == length(outputs)) object$label_levels else paste0("Class_", outputs)
  if (is.null(which_class)) {
    return(shapviz::mshapviz(lapply(stats::setNames(outputs, classes), of_output)))
  }
  if (is.character(which_class)) which_class <- match(check_choice(which_class, "which_class", classes), classes)
  of_output(check_count(which_class, "which_class", max = length(outputs)))
}

#' @rdname costboost-shapviz
#' @exportS3Method shapviz::shapviz
shapviz.costboost <- function(object, X_pred, X = NULL, which_class = NULL, collapse = NULL, interactions = FALSE,
                              ...) {
  shapviz.costboost_booster(
    object$booster, fit_features(object, X_pred, "X_pred"), X, which_class, collapse, interactions, ...
  )
}
