#' Predict with a booster
#'
#' Columns are matched by name, and factor levels by their text, wherever the model and `newdata`
#' both have names; other columns are ignored. Without names, columns count by position. A level that
#' the training data did not have is scored as missing, with a warning.
#'
#' @param object A booster from [xgb.train()].
#' @param newdata A DMatrix, anything that [xgb.DMatrix()] takes, or a numeric vector for one row.
#' @param missing Number that stands for a missing value besides `NA`; by default, the one in
#'   training. A DMatrix has its own.
#' @param outputmargin Flag: return margins, such as log-odds, instead of predictions?
#' @param predleaf Flag: return each row's leaf in each tree, as a matrix of rows by trees?
#' @param predcontrib Flag: return exact SHAP values, as a matrix with a column for each feature and one for the
#'   intercept? A row adds up to its margin. Several classes give an array of rows by classes by those columns.
#' @param approxcontrib Flag: with `predcontrib`, credit each split on a row's path instead?
#' @param predinteraction Flag: return SHAP interaction values, with the columns of `predcontrib` twice over?
#' @param training,validate_features Accepted for xgboost's sake and not used: names are always
#'   checked.
#' @param iterationrange Two whole numbers, the first and last round to use, counted from 1, or
#'   `"all"`. By default, all rounds up to the best one of early stopping.
#' @param strict_shape Flag: return a matrix even for one output?
#' @param avoid_transpose Flag: return a matrix with a column, not a row, for each row of `newdata`?
#' @param base_margin Numeric vector or matrix of margins to start from, instead of the DMatrix's or
#'   the model's `base_score`.
#' @param ... Must be empty.
#' @param ntreelimit Whole number: xgboost 1.7's way to give the last round. 0 means all.
#' @param reshape Flag or `NULL`. `FALSE` asks for xgboost 1.7's flat vector, in which each row's
#'   classes are adjacent.
#' @return A numeric vector with a value for each row. With several classes, a matrix with a column
#'   for each, except that `multi:softmax` gives the likeliest class, counted from 0.
#' @examples
#' customers <- xgb.DMatrix(retail[names(retail) != "returned"], label = retail$returned)
#' booster <- xgb.train(list(objective = "binary:logistic", max_depth = 3), customers, nrounds = 10)
#' predict(booster, head(retail))
#' predict(booster, head(retail), outputmargin = TRUE, iterationrange = c(1, 5))
#' @export
predict.costboost_booster <- function(object, newdata, missing = NA, outputmargin = FALSE,
                                      predleaf = FALSE, predcontrib = FALSE, approxcontrib = FALSE,
                                      predinteraction = FALSE, training = FALSE,
                                      iterationrange = NULL, strict_shape = FALSE,
                                      avoid_transpose = FALSE, validate_features = FALSE,
                                      base_margin = NULL, ..., ntreelimit = NULL, reshape = NULL) {
  layout <- if (nargs() == 2L && is.matrix(newdata) && !is.object(newdata)) {
    list(object, typeof(newdata), dim(newdata), dimnames(newdata)[[2L]])
  }
  if (identical(layout, the$last_row$layout) && !is.null(layout)) {
    return(the$last_row$predict(newdata))
  }
  check_no_dots(...)
  compiled <- compiled_model(object)
  features <- new_features(newdata, object$schema, missing)
  outputs <- length(object$model$base_score)
  margin <- as_base_margin(base_margin, features$rows) %||% if (is_dmatrix(newdata)) newdata$base_margin
  rounds <- rounds_to_use(object, iterationrange, ntreelimit)
  query <- new_query(features, check_margin_columns(margin, outputs, "newdata"), rounds, object$nthread)
  if (!all(vapply(list(predleaf, predcontrib, approxcontrib, predinteraction), isFALSE, NA))) {
    kind <- explanation_kind(predleaf, predcontrib, approxcontrib, predinteraction)
    if (!is.null(kind)) {
      values <- explain_rows(object, query, kind, row_names(newdata), check_flag(strict_shape, "strict_shape"))
      return(if (check_flag(avoid_transpose, "avoid_transpose")) aperm(values) else values)
    }
  }
  score <- scorer(object, compiled, query, check_flag(outputmargin, "outputmargin"))
  if (!is.null(layout) && features$rows == 1L) remember_layout(layout, score)
  lay_out_predictions(score(features$values), row_names(newdata), strict_shape, avoid_transpose, reshape)
}

#' A function that scores features laid out like the query's
#' @param object A booster.
#' @param compiled Pointer from `compiled_model()`.
#' @param query List from `new_query()`.
#' @param margins Flag: leave margins as they are?
#' @noRd
scorer <- function(object, compiled, query, margins) {
  transformed <- !margins && transforms(object$model$objective)
  outputs <- length(object$model$base_score)
  as_class <- transformed && object$model$objective == "multi:softmax"
  function(values) {
    query$features$values <- values
    shape_predictions(with_engine(model_predict(compiled, query, transformed)), outputs, as_class)
  }
}

#' Keep what the checks found for one row of a matrix, since they take longer than scoring the next such row
#' @param layout List of all that the checks looked at.
#' @param score Function from `scorer()`.
#' @noRd
remember_layout <- function(layout, score) {
  force(score)
  the$last_row <- list(layout = layout, predict = function(row) {
    values <- score(row)
    name <- dimnames(row)[[1L]]
    if (is.null(name) && !is.matrix(values)) values else lay_out_predictions(values, name, FALSE, FALSE, NULL)
  })
}

#' What the engine needs to score some rows
#' @param features List from `align_features()`.
#' @param base_margin Numeric vector or matrix, or `NULL`.
#' @param rounds Integer vector: the first and the last.
#' @param nthread Whole number or `NULL`.
#' @noRd
new_query <- function(features, base_margin, rounds, nthread) {
  list(features = features, base_margin = base_margin, rounds = rounds, resources = engine_resources(nthread))
}

#' The engine's values for a DMatrix
#' @param booster A booster.
#' @param dmatrix A DMatrix.
#' @param round Whole number: the last round to use.
#' @param transformed Flag: predictions rather than margins?
#' @noRd
predict_rounds <- function(booster, dmatrix, round, transformed) {
  features <- align_features(dmatrix$features, booster$schema, "data")
  query <- new_query(features, dmatrix$base_margin, c(1L, round), booster$nthread)
  with_engine(model_predict(compiled_model(booster), query, transformed))
}

#' The first and last round to predict with
#' @inheritParams predict.costboost_booster
#' @noRd
rounds_to_use <- function(object, iterationrange, ntreelimit) {
  if (!is.null(ntreelimit)) {
    if (!is.null(iterationrange)) fail("Give only one of {.arg iterationrange} and {.arg ntreelimit}.")
    parallel <- object$model$parallel
    last <- ceiling(check_count(ntreelimit, "ntreelimit", min = 0, max = object$niter * parallel) / parallel)
    return(c(1L, if (last == 0L) object$niter else last))
  }
  if (is.null(iterationrange)) {
    return(c(1L, object$best_iteration %||% object$niter))
  }
  if (identical(iterationrange, "all")) {
    return(c(1L, object$niter))
  }
  if (length(iterationrange) != 2L) {
    fail("{.arg iterationrange} must be the first and last round, or \"all\", not {describe(iterationrange)}.")
  }
  first <- check_count(iterationrange[[1L]], "iterationrange[1]", max = object$niter)
  c(first, check_count(iterationrange[[2L]], "iterationrange[2]", min = first, max = object$niter))
}

#' New data, lined up with a model's features
#' @inheritParams predict.costboost_booster
#' @param schema List from `feature_schema()`.
#' @noRd
new_features <- function(newdata, schema, missing) {
  if (is_dmatrix(newdata)) {
    if (!anyNA(missing) && !identical(as.double(missing), newdata$features$missing)) {
      fail("{.arg newdata} is a DMatrix, so {.arg missing} belongs in {.fn xgb.DMatrix}.")
    }
    return(align_features(newdata$features, schema, "newdata"))
  }
  if (length(schema$kinds) == 1L && is.vector(newdata, "numeric") && !any(names(newdata) %in% schema$names)) {
    # R dropped the only column to a vector.
    newdata <- matrix(newdata)
  }
  align_features(as_features(newdata, "newdata", missing, keep = schema$names), schema, "newdata")
}

#' The engine's values as a vector, a matrix of rows by classes, or the likeliest classes
#' @param values Numeric vector, output by output.
#' @param outputs Whole number.
#' @param as_class Flag.
#' @noRd
shape_predictions <- function(values, outputs, as_class) {
  if (outputs > 1L) dim(values) <- c(length(values) / outputs, outputs)
  if (as_class) max.col(values, ties.method = "first") - 1 else values
}

#' The row names that predictions inherit; a data frame's mere row numbers are none
#' @inheritParams predict.costboost_booster
#' @noRd
row_names <- function(newdata) {
  if (!is.data.frame(newdata) || .row_names_info(newdata) > 0L) rownames(newdata)
}

#' @param values Vector or matrix from `shape_predictions()`.
#' @param names Character vector of row names, or `NULL`.
#' @inheritParams predict.costboost_booster
#' @noRd
lay_out_predictions <- function(values, names, strict_shape, avoid_transpose, reshape) {
  if (check_flag(strict_shape, "strict_shape")) values <- as.matrix(values)
  if (!is.matrix(values)) {
    return(stats::setNames(values, names))
  }
  if (!is.null(reshape) && !check_flag(reshape, "reshape") && !strict_shape) {
    return(as.vector(t(values)))
  }
  rownames(values) <- names
  if (check_flag(avoid_transpose, "avoid_transpose")) t(values) else values
}
