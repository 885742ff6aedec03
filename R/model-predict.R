#' Predict with a booster
#'
#' Columns are matched by name, and factor levels by their text, wherever the model and `newdata`
#' both have names; other columns are ignored. Without names, columns count by position. A level that
#' the training data did not have is scored as missing, with a warning.
#'
#' @section xgboost 1.7's shapes:
#' A call that only xgboost 1.7 accepts gets that release's shapes and names: a prediction with `ntreelimit`, and any
#' prediction of a booster from `xgboost(data = , label = )` or from a callback in 1.7's spelling. Several classes
#' then give a flat vector in which each row's classes are adjacent, unless `reshape = TRUE`. Their SHAP values are a
#' list with a matrix for each class, the intercept's column is `BIAS`, and `strict_shape` puts the rows last. For such
#' a booster, `iterationrange` leaves out its end, and the `trees` of [xgb.importance()] count from 0.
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
#'   the model's `base_score`. A model that was trained with base margins needs them.
#' @param ... Must be empty.
#' @param ntreelimit Whole number: xgboost 1.7's way to give the last round. 0 means all.
#' @param reshape Flag or `NULL`. `FALSE` asks for xgboost 1.7's flat vector, and `TRUE` for a matrix.
#' @param type `NULL`, `"response"`, or for probabilities `"prob"`: they all mean the same.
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
                                      base_margin = NULL, ..., ntreelimit = NULL, reshape = NULL, type = NULL) {
  row <- if (nargs() == 2L) predict_row(object, newdata)
  if (!is.null(row)) {
    return(with_row_names(row, newdata))
  }
  compiled <- compiled_model(object)
  # Without its class, a booster's fields are read without a search for methods.
  booster <- unclass(object)
  take_only_old_arguments(...)
  kind <- explanation_kind(predleaf, predcontrib, approxcontrib, predinteraction)
  margins <- check_flag(outputmargin, "outputmargin")
  strict_shape <- check_flag(strict_shape, "strict_shape")
  avoid_transpose <- check_flag(avoid_transpose, "avoid_transpose")
  if (!is.null(reshape)) reshape <- check_flag(reshape, "reshape")
  check_type(type, booster$model$objective, margins || !is.null(kind))
  features <- new_features(newdata, booster$schema, missing)
  margin <- as_base_margin(base_margin, features$rows) %||% if (is_dmatrix(newdata)) newdata$base_margin
  if (!identical(kind, "leaves")) check_margin(margin, booster$schema, length(booster$model$base_score), "newdata")
  query <- new_query(features, margin, rounds_to_use(booster, iterationrange, ntreelimit), booster$nthread)
  values <- if (is.null(kind)) {
    values <- booster_scores(booster$model, compiled, query, margins)
    with_row_names(if (strict_shape) as.matrix(values) else values, newdata)
  } else {
    if (is.null(booster$feature_names) && are_strings(colnames(newdata), booster$nfeatures)) {
      object$feature_names <- colnames(newdata)
    }
    explain_rows(object, query, kind, row_names(newdata), strict_shape)
  }
  if (wants_old_layout(booster, kind, ntreelimit, reshape)) {
    old_layout(values, kind, strict_shape, reshape)
  } else if (avoid_transpose && is.array(values)) {
    aperm(values)
  } else {
    values
  }
}

#' Predictions or margins, as a vector or a matrix of rows by outputs
#' @param model A booster's `model`.
#' @param compiled Pointer from `compiled_model()`.
#' @param query List from `new_query()`.
#' @param margins Flag: leave margins as they are?
#' @noRd
booster_scores <- function(model, compiled, query, margins) {
  transformed <- !margins && transforms(model$objective)
  values <- with_engine(model_predict(compiled, query, transformed))
  outputs <- length(model$base_score)
  # xgboost 3.4 puts each row's quantiles in order.
  if (transformed && outputs > 1L && isTRUE(model$sorted)) {
    row <- rep_len(seq_len(length(values) / outputs), length(values))
    values <- t(matrix(values[order(row, values)], outputs))
  }
  if (outputs == 1L) values else shape_predictions(values, outputs, transformed && model$objective == "multi:softmax")
}

#' Scripts pass `type` by habit, and xgboost ignores it. It is taken where it asks for what is returned anyway.
#' @inheritParams predict.costboost_booster
#' @param objective String.
#' @param other Flag: does another argument ask for something other than predictions?
#' @noRd
check_type <- function(type, objective, other) {
  if (!is.null(type) && (other || !rlang::is_string(type, c("response", if (gives_probabilities(objective)) "prob")))) {
    fail(c(
      "{.arg type} is {describe(type)}, which is not what this call would return.",
      i = "Leave it out. A booster gives margins with {.arg outputmargin}, and SHAP values with {.arg predcontrib}."
    ))
  }
}

#' Whether predict() returns probabilities
#' @inheritParams check_type
#' @noRd
gives_probabilities <- function(objective) {
  objective_facts(objective)$probabilities && transforms(objective) && objective != "multi:softmax"
}

#' @inheritParams check_margin_columns
#' @param schema The model's schema.
#' @noRd
check_margin <- function(margin, schema, outputs, arg) {
  if (!is.null(margin)) {
    return(check_margin_columns(margin, outputs, arg))
  }
  if (!is.null(schema$needs_margin)) {
    fail(c(
      "The model's training rows have a {.arg base_margin}, but {.arg {arg}} has none.",
      i = "Give each row its own, such as the log of its exposure. Zeros give the sum of the trees alone."
    ))
  }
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
    return(rounds_of_trees(object, ntreelimit))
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
  c(first, check_last_round(iterationrange[[2L]], "iterationrange[2]", first, object$niter))
}

#' The end of a range of rounds, where 0 stands for the last as it does in xgboost
#' @inheritParams check_number
#' @noRd
check_last_round <- function(x, arg, min, max) if (is_count(x, 0)) max else check_count(x, arg, min, max)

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
  if (!is.list(newdata) || .row_names_info(newdata) > 0L) dimnames(newdata)[[1L]]
}

#' @param values Vector or matrix from `shape_predictions()`.
#' @inheritParams predict.costboost_booster
#' @noRd
with_row_names <- function(values, newdata) {
  names <- row_names(newdata)
  if (!is.null(names)) if (is.matrix(values)) rownames(values) <- names else names(values) <- names
  values
}
