#' What predict()'s flags ask for, or `NULL` for predictions
#' @inheritParams predict.costboost_booster
#' @noRd
explanation_kind <- function(predleaf, predcontrib, approxcontrib, predinteraction) {
  asked <- c(
    leaves = check_flag(predleaf, "predleaf"), shap = check_flag(predcontrib, "predcontrib"),
    interactions = check_flag(predinteraction, "predinteraction")
  )
  approximate <- check_flag(approxcontrib, "approxcontrib")
  if (sum(asked) > 1L) fail("Give only one of {.arg predleaf}, {.arg predcontrib} and {.arg predinteraction}.")
  if (approximate && asked[["interactions"]]) refuse("approximate interactions")
  if (approximate && asked[["shap"]]) "paths" else if (any(asked)) names(which(asked))
}

#' Leaves or attributions, in xgboost's shapes
#' @param booster A booster.
#' @param query List from `new_query()`.
#' @param kind String from `explanation_kind()`.
#' @param names Character vector of row names, or `NULL`.
#' @param strict Flag: keep dimensions of size one?
#' @noRd
explain_rows <- function(booster, query, kind, names, strict) {
  rows <- query$features$rows
  model <- booster$model
  outputs <- length(model$base_score)
  if (kind == "leaves") {
    values <- with_engine(model_leaves(compiled_model(booster), query))
    shape <- c(model$parallel, outputs, diff(query$rounds) + 1L)
    dim(values) <- c(rows, if (strict) shape else prod(shape))
    if (strict) values <- aperm(values, c(1L, 4:2))
    if (!is.null(names)) dimnames(values) <- list(names)
    return(values)
  }
  values <- with_engine(
    model_explain(compiled_model(booster), query, match(kind, c("shap", "paths", "interactions")) - 1L)
  )
  columns <- if (!is.null(booster$feature_names)) c(booster$feature_names, "(Intercept)")
  sides <- if (kind == "interactions") 2L else 1L
  by_class <- strict || outputs > 1L
  dim(values) <- c(rows, if (by_class) outputs, rep(model$nfeatures + 1L, sides))
  if (!is.null(c(names, columns))) {
    dimnames(values) <- c(list(names), if (by_class) list(NULL), rep(list(columns), sides))
  }
  values
}

#' How much each feature is used
#'
#' @param model A booster, or a [costboost()] fit.
#' @param feature_names Character vector of names to use instead of the model's, or `NULL`. It may come first,
#'   as in xgboost 1.7.
#' @param trees Integer vector of the trees to count, from 1; or `NULL` for all.
#' @param data,label,target Accepted for xgboost 1.7's sake, which does not use them either.
#' @return A data.table of each `Feature` that is split on, with its shares of the splits' `Gain`, `Cover` and
#'   `Frequency`, by falling gain.
#' @seealso [xgb.ggplot.importance()]
#' @examples
#' xgb.importance(xgboost(mtcars[-1], mtcars$mpg, nrounds = 5))
#' @export
xgb.importance <- function(model = NULL, feature_names = NULL, trees = NULL, data = NULL, label = NULL,
                           target = NULL) {
  given <- names_or_model_first(model, feature_names, trees)
  chosen <- chosen_trees(given$model, given$trees, given$feature_names)
  nodes <- chosen$nodes
  splits <- which(nodes$left >= 0L)
  totals <- rowsum(cbind(nodes$gain[splits], nodes$cover[splits], rep(1, length(splits))), nodes$feature[splits])
  totals <- totals[order(-totals[, 1L]), , drop = FALSE]
  share <- function(column) unname(totals[, column]) / sum(totals[, column])
  data.table::setDT(list(
    Feature = chosen$names[as.integer(rownames(totals)) + 1L],
    Gain = share(1L), Cover = share(2L), Frequency = share(3L)
  ))[]
}

#' Add each row's leaves to its features
#'
#' @param model A booster.
#' @param data Numeric or sparse matrix.
#' @return A sparse matrix of `data` and a column of 0 and 1 for every leaf of every tree, named by both. The
#'   columns depend on the model alone, so they are the same for any data.
#' @examples
#' x <- as.matrix(mtcars[c("wt", "hp")])
#' booster <- xgb.train(list(max_depth = 1), xgb.DMatrix(x, label = mtcars$mpg), 2)
#' if (requireNamespace("Matrix")) head(xgb.create.features(booster, x))
#' @export
xgb.create.features <- function(model, data) {
  rlang::check_installed("Matrix")
  reached <- predict.costboost_booster(check_booster(model), data, predleaf = TRUE)
  nodes <- node_table(model, seq_len(ncol(reached)))
  column <- cumsum(nodes$leaf)[reached + match(col(reached) - 1L, nodes$tree)]
  names <- sprintf("V%d_%d", nodes$tree + 1L, nodes$node)[nodes$leaf]
  cbind(
    data,
    Matrix::sparseMatrix(
      row(reached), column, x = 1, dims = c(nrow(reached), length(names)), dimnames = list(NULL, names)
    )
  )
}
