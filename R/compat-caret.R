#' A model for caret's train()
#'
#' Pass it as `method`. Rows of the grid that differ only in `nrounds` are scored from one fit. Case weights,
#' class probabilities and `varImp()` work, and other arguments of `train()` go to [xgb.train()]. The
#' `finalModel` is a booster; of two classes, it predicts the first, which is caret's event.
#'
#' @param parameters Character vector: the columns that `tuneGrid` has besides `nrounds`, as in [xgb.params()].
#'   Without a `tuneGrid`, they must be among `max_depth`, `eta`, `gamma`, `min_child_weight`, `subsample` and
#'   `colsample_bytree`, in either spelling. Those six are the columns of caret's `"xgbTree"`.
#' @return A list in caret's form for custom models.
#' @seealso `vignette("frameworks")`
#' @examplesIf rlang::is_installed("caret")
#' \donttest{
#' caret::train(
#'   iris[1:4], iris$Species,
#'   method = caret_model("max_depth"), tuneGrid = expand.grid(nrounds = c(5, 20), max_depth = 1:2),
#'   trControl = caret::trainControl("cv", number = 3)
#' )
#' }
#' @export
caret_model <- function(parameters = c("max_depth", "eta")) {
  parameters <- setdiff(as.character(parameters), "nrounds")
  check_given_once(names(gather_params(as.list(stats::setNames(nm = parameters)), list(), character())))
  columns <- c("nrounds", parameters)
  numeric <- c(TRUE, grepl("^a (whole )?number", vapply(param_table[param_names(parameters)], `[[`, "", "type")))
  list(
    label = "costboost", library = "costboost", type = c("Classification", "Regression"),
    parameters = data.frame(parameter = columns, class = ifelse(numeric, "numeric", "character"), label = columns),
    grid = function(x, y, len = 3L, search = "grid") caret_grid(columns, len, search),
    loop = caret_loop, fit = caret_fit,
    predict = function(modelFit, newdata, submodels = NULL) {
      caret_predict(modelFit, newdata, submodels, if (is.null(modelFit$label_levels)) identity else likeliest_class)
    },
    prob = function(modelFit, newdata, submodels = NULL) caret_predict(modelFit, newdata, submodels, as.data.frame),
    predictors = function(x, ...) xgb.importance(x)$Feature,
    varImp = function(object, ...) {
      table <- importance_of_all(object)
      data.frame(Overall = table$gain, row.names = table$feature)
    },
    levels = function(x) x$obsLevels,
    # From simple to complex, for the rules that prefer a simpler model to the best one.
    sort = function(x) x[do.call(order, unname(x[columns])), , drop = FALSE],
    tags = c("Tree-Based Model", "Boosting", "Accepts Case Weights", "Handle Missing Predictor Data")
  )
}

# What is searched without a `tuneGrid`: the values of a regular grid, and the draws of a random one.
caret_searches <- list(
  nrounds = list(grid = function(n) 50 * seq_len(n), random = function(n) sample(20:1000, n, TRUE)),
  max_depth = list(grid = function(n) 2 * seq_len(n), random = function(n) sample(10L, n, TRUE)),
  learning_rate = list(grid = function(n) c(0.03, 0.1), random = function(n) 10^stats::runif(n, -2.5, -0.5)),
  min_split_loss = list(grid = function(n) 0, random = function(n) stats::runif(n, 0, 5)),
  min_child_weight = list(grid = function(n) 1, random = function(n) sample(20L, n, TRUE)),
  subsample = list(grid = function(n) 0.75, random = function(n) stats::runif(n, 0.5, 1)),
  colsample_bytree = list(grid = function(n) 1, random = function(n) stats::runif(n, 0.5, 1))
)

#' @param columns Character vector: `nrounds` and the parameters.
#' @param len Whole number: caret's `tuneLength`.
#' @param search String: "grid" or "random".
#' @noRd
caret_grid <- function(columns, len, search) {
  searches <- stats::setNames(caret_searches[c("nrounds", param_names(columns[-1L]))], columns)
  lacking <- columns[lengths(searches) == 0L]
  if (length(lacking) > 0L) fail("There is no default range for {.arg {lacking}}. Give a {.arg tuneGrid}.")
  values <- lapply(searches, function(ways) ways[[search]](len))
  if (search == "grid") expand.grid(values) else list2DF(values)
}

#' The rows of a grid to fit, and for each the smaller round counts that its fit scores too
#' @param grid Data frame.
#' @noRd
caret_loop <- function(grid) {
  grid <- grid[order(-grid$nrounds), , drop = FALSE]
  rows <- unname(split(seq_len(nrow(grid)), row_keys(grid[names(grid) != "nrounds"], nrow(grid))))
  list(
    loop = grid[vapply(rows, `[`, 0L, 1L), , drop = FALSE],
    submodels = lapply(rows, function(same) data.frame(nrounds = grid$nrounds[same[-1L]]))
  )
}

#' @param x,y,wts Features, outcome and weights.
#' @param param Data frame: one row of the grid.
#' @param lev,last,classProbs What else caret passes.
#' @param ... The other arguments of `train()`.
#' @noRd
caret_fit <- function(x, y, wts, param, lev, last, classProbs, ...) {
  varied <- as.list(param)[names(param) != "nrounds"]
  framework_train(list(train = framework_dmatrix(x, y, wts)), param$nrounds, c(varied, list(...)))
}

#' One prediction, or with submodels a list of the fit's own and theirs
#' @param booster A booster, with the fields that caret adds.
#' @param newdata Features.
#' @param submodels Data frame of `nrounds`, or `NULL`.
#' @param shape Function of a value from `framework_predict()`.
#' @noRd
caret_predict <- function(booster, newdata, submodels, shape) {
  levels <- if (!is.null(booster$label_levels)) as.vector(booster$obsLevels)
  at <- function(nrounds) shape(framework_predict(booster, newdata, levels, nrounds))
  if (is.null(submodels)) at(NULL) else lapply(c(booster$most_rounds, submodels$nrounds), at)
}
