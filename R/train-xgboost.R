#' Fit a boosted model from x and y
#'
#' xgboost 3.2's everyday function: the outcome's type picks the objective, and `predict()` has a `type`.
#' xgboost 1.7's form, with `data`, `label` or `params`, or with 0 and 1 as the outcome of a classifier, works
#' too. It prints the training score, and its booster predicts in 1.7's shapes; see [predict.costboost_booster()].
#'
#' @param x,data Features, as for [xgb.DMatrix()]; `data` may be a DMatrix.
#' @param y,label The outcome: a numeric vector for regression, or a factor, character or logical vector;
#'   a numeric matrix or data frame for several outcomes; or a [survival::Surv()] object, by default for
#'   `"survival:aft"`.
#' @param objective String, or `NULL` to go by the outcome; see [xgb.params()].
#' @param nrounds,early_stopping_rounds,print_every_n As in [xgb.train()].
#' @param max_depth,learning_rate,min_child_weight,min_split_loss,reg_lambda Numbers as in [xgb.params()], or `NULL`.
#' @param nthreads,seed,monotone_constraints As in [xgb.params()], or `NULL`.
#' @param interaction_constraints List of vectors of column names, or of positions counted from 1 (from 0 in
#'   1.7's form); or `NULL`.
#' @param weights,weight,base_margin,feature_weights,missing As in [xgb.DMatrix()].
#' @param verbosity,verbose Number: print the scores unless it is 0.
#' @param monitor_training Flag: score the training rows too?
#' @param eval_set The rows to hold out and score: an integer vector, or a share to draw at random; or `NULL`.
#' @param params,... More parameters, such as `eval_metric`, and in 1.7's form any argument of [xgb.train()].
#' @return A booster. In 3.2's form it has the class `costboost_xgboost` too.
#' @examples
#' flowers <- xgboost(iris[1:4], iris$Species, nrounds = 5)
#' predict(flowers, iris[c(1, 51, 101), ], type = "class")
#' @export
xgboost <- function(x, y, objective = NULL, nrounds = 100L, max_depth = NULL, learning_rate = NULL,
                    min_child_weight = NULL, min_split_loss = NULL, reg_lambda = NULL, weights = NULL,
                    verbosity = if (is.null(eval_set)) 0L else 1L, monitor_training = verbosity > 0,
                    eval_set = NULL, early_stopping_rounds = NULL, print_every_n = 1L,
                    nthreads = NULL, seed = NULL, base_margin = NULL, monotone_constraints = NULL,
                    interaction_constraints = NULL, feature_weights = NULL, ..., data = NULL, label = NULL,
                    weight = NULL, missing = NA, params = NULL, verbose = NULL) {
  dots <- take_old_arguments(...)
  if (if (base::missing(x)) is.null(data) else rlang::is_formula(x)) {
    fail("{.fn xgboost} takes the features as {.arg x} and the outcome as {.arg y}; {.fn costboost} takes a formula.")
  }
  outcome <- if (base::missing(y)) label else y
  features <- data %||% x
  settings <- mget(c(
    "max_depth", "learning_rate", "min_child_weight", "min_split_loss", "reg_lambda", "nthreads",
    "seed", "monotone_constraints"
  ))
  old_form <- is_old_form(!is.null(data %||% params) || base::missing(y), outcome, objective)
  dmatrix <- cv_data(features, as_response(outcome, old_form), weights %||% weight, missing)
  for (name in c("base_margin", "feature_weights")) {
    # On a copy, since the DMatrix may be the caller's.
    if (!is.null(get(name))) setinfo(dmatrix <- copy_dmatrix(dmatrix), name, get(name))
  }
  settings$interaction_constraints <- as_interactions(
    interaction_constraints, dmatrix$features, if (old_form) 0L else 1L
  )

  sets <- split_eval_set(dmatrix, eval_set, seed)
  evals <- c(if (old_form || check_flag(monitor_training, "monitor_training")) sets["train"], sets[-1L])
  booster <- rlang::inject(xgb.train(
    c(as.list(params), settings), sets$train, nrounds, if (!any(c("watchlist", "evals") %in% names(dots))) evals,
    objective = objective %||% if (!old_form) default_objective(dmatrix, outcome),
    verbose = verbose %||% if (old_form && base::missing(verbosity)) 1L else verbosity,
    print_every_n = print_every_n, early_stopping_rounds = early_stopping_rounds, !!!dots
  ))
  booster$call <- without_data(match.call())
  attr(booster, "call") <- booster$call
  if (old_form) {
    return(as_old_booster(booster))
  }
  metadata <- list(y_levels = dmatrix$label_levels, n_targets = as.double(NCOL(dmatrix$label)))
  structure(booster, metadata = metadata[lengths(metadata) > 0L], class = c("costboost_xgboost", "costboost_booster"))
}

#' @param outcome As `y` in `xgboost()`.
#' @param old_form Flag: is the call in xgboost 1.7's form?
#' @noRd
as_response <- function(outcome, old_form) {
  if (is.data.frame(outcome) && ncol(outcome) == 1L) outcome <- outcome[[1L]]
  if (old_form || NCOL(outcome) > 1L) {
    return(outcome)
  }
  if (is.logical(outcome)) outcome <- as_classes(outcome, length(outcome), "y")
  if (is.factor(outcome)) outcome[, drop = TRUE] else outcome
}

#' @param dmatrix A DMatrix.
#' @param outcome Its label as it was given.
#' @noRd
default_objective <- function(dmatrix, outcome) {
  if (!is.null(dmatrix$censoring)) {
    return("survival:aft")
  }
  several_flags <- is.matrix(dmatrix$label) && is.logical(as.matrix(outcome))
  if (several_flags) "binary:logistic" else objective_for(dmatrix$label_levels)
}

#' @param levels Character vector of a label's levels, or `NULL`.
#' @noRd
objective_for <- function(levels) {
  if (is.null(levels)) "reg:squarederror" else if (length(levels) > 2L) "multi:softprob" else "binary:logistic"
}

#' The DMatrix to `train` on, and perhaps one to `eval` on
#' @param dmatrix A DMatrix.
#' @inheritParams xgboost
#' @noRd
split_eval_set <- function(dmatrix, eval_set, seed) {
  if (is.null(eval_set)) {
    return(list(train = dmatrix))
  }
  rows <- holdout_rows(eval_set, dmatrix, !is.null(dmatrix$label_levels), list(params = list(seed = seed)), "eval_set")
  list(train = dmatrix[-rows, ], eval = dmatrix[rows, ])
}

#' Predict with a model from xgboost()
#'
#' @param object A model from [xgboost()].
#' @param type String: `"response"`, `"raw"` for margins, `"class"`, `"leaf"`, `"contrib"` for SHAP values, or
#'   `"interaction"`.
#' @param iteration_range As `iterationrange` in [predict.costboost_booster()].
#' @param validate_features Accepted for xgboost's sake and not used: names are always checked.
#' @param ... More arguments of [predict.costboost_booster()].
#' @inheritParams predict.costboost_booster
#' @return As for [predict.costboost_booster()], with outputs named by their classes, outcomes or quantiles;
#'   for `"class"`, a factor. The leaves of several outputs are an array of rows by rounds by outputs.
#' @examples
#' cars <- xgboost(mtcars[-1], mtcars$mpg, nrounds = 5)
#' predict(cars, head(mtcars))
#' @export
predict.costboost_xgboost <- function(object, newdata, type = "response", base_margin = NULL,
                                      iteration_range = NULL, validate_features = TRUE, ...) {
  flags <- c(raw = "outputmargin", leaf = "predleaf", contrib = "predcontrib", interaction = "predinteraction")
  type <- check_choice(type, "type", c("response", "class", names(flags)))
  levels <- object$label_levels
  if (type == "class" && is.null(levels)) fail("`type = \"class\"` is for models of a categorical outcome.")
  flag <- flags[if (type == "class") "raw" else type]
  arguments <- c(list(...), list(base_margin = base_margin), if (!is.na(flag)) stats::setNames(list(TRUE), flag))
  arguments$iterationrange <- iteration_range %||% arguments$iterationrange
  outputs <- length(object$model$base_score)
  leaves_by_output <- type == "leaf" && outputs > 1L && ...length() == 0L
  if (leaves_by_output) arguments$strict_shape <- TRUE
  values <- rlang::inject(predict.costboost_booster(object, newdata, !!!arguments))
  if (type == "class") {
    return(factor(levels[if (is.matrix(values)) max.col(values, "first") else 1L + (values > 0)], levels))
  }
  if (leaves_by_output) {
    kept <- seq_len(3L + (object$model$parallel > 1L))
    return(array(values, dim(values)[kept], list(rownames(values), NULL, output_names(object), NULL)[kept]))
  }
  by_class <- outputs > 1L && !isTRUE(arguments$predleaf) && !isTRUE(arguments$avoid_transpose)
  if (by_class && is.array(values)) dimnames(values)[2L] <- list(output_names(object))
  values
}

#' The names of a model's outputs, or `NULL`
#' @param booster A booster.
#' @noRd
output_names <- function(booster) {
  shape <- objective_facts(booster$model$objective)$shape
  levels <- if (!is.null(shape)) resolve_params(booster$params)[[shape]]
  names <- if (length(levels) > 1L) paste0(substr(shape, 1L, 1L), levels)
  names <- names %||% booster$label_levels %||% booster$label_names
  if (length(names) == length(booster$model$base_score)) names
}
