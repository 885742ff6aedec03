# What parsnip, mlr3 and caret share. Each hands over features, a factor or numbers, and weights, and wants
# back a probability for every level of the factor, in its order.

#' A framework's rows as a DMatrix
#'
#' Levels that no row has are left out, since a resample may lack a rare class.
#' @param x Features, as for `xgb.DMatrix()`.
#' @param y Factor or numeric vector.
#' @param weights Numeric vector or `NULL`.
#' @param event String: which of two levels the model is of, "first" or "second".
#' @noRd
framework_dmatrix <- function(x, y, weights, event = "first") {
  if (is.factor(y)) {
    levels <- levels(droplevels(y))
    alike <- levels[duplicated(tidy_text(levels))]
    if (length(alike) > 0L) fail("The outcome's level {some_of(alike[1L])} differs from another only in its spaces.")
    y <- factor(y, if (length(levels) == 2L && event == "first") rev(levels) else levels, ordered = FALSE)
  }
  xgb.DMatrix(x, label = as_response(y, TRUE), weight = weights)
}

#' Train for a framework; after early stopping, only the rounds up to the best are kept
#' @param sets List of the DMatrix to `train` on, and perhaps one to `eval` on.
#' @param nrounds Whole number.
#' @param arguments Named list of parameters and of `xgb.train()`'s other arguments.
#' @noRd
framework_train <- function(sets, nrounds, arguments) {
  arguments <- arguments[lengths(arguments) > 0L]
  taken <- intersect(names(arguments), c("data", "nrounds", "evals", "watchlist"))
  if (length(taken) > 0L) fail("{.arg {taken[1L]}} is set by the framework. Use its own argument for that.")
  own <- rlang::names2(arguments) %in% setdiff(names(formals(xgb.train)), c("objective", "obj"))
  given <- gather_params(arguments[["params"]], arguments[!own], names(formals(xgb.train)))
  check_given_once(c(names(given), names(arguments)[own]))
  levels <- sets$train$label_levels
  given <- override_params(list(objective = objective_for(levels)), given)
  check_framework_objective(given$objective, levels)
  for (metric in Filter(function(value) inherits(value, "costboost_metric"), c(arguments, given))) {
    if (!is.null(levels)) check_named_outcomes(attr(metric, "spec")$payoff)
  }
  rest <- utils::modifyList(list(verbose = 0L), arguments[own & names(arguments) != "params"])
  booster <- rlang::exec("xgb.train", given, sets$train, nrounds, evals = sets[-1L], !!!rest)
  booster$most_rounds <- nrounds
  keep_rounds(booster, seq_len(booster$best_iteration %||% booster$niter))
}

#' Refuse two spellings of one parameter, of which a search would vary one to no effect
#' @param typed Character vector of parameters and arguments.
#' @noRd
check_given_once <- function(typed) {
  names <- ifelse(is.na(param_names(typed)), typed, param_names(typed))
  twice <- names[duplicated(names) & names != "eval_metric"]
  if (length(twice) > 0L) fail("{.arg {twice[1L]}} is set twice, perhaps once under another name. Give only one.")
}

#' @param objective String or function.
#' @param levels Character vector of the label's levels, or `NULL`.
#' @noRd
check_framework_objective <- function(objective, levels) {
  if (!is.null(levels) && !rlang::is_string(objective, c(objective_for(levels), "multi:softprob"))) {
    fail("Classification needs probabilities, so {.arg objective} must be {.val {objective_for(levels)}}.")
  }
  if (is.null(levels) && rlang::is_string(objective) && objective_facts(objective)$label == "class") {
    fail("The {.arg objective} {.val {objective}} needs an outcome that is a factor.")
  }
}

#' Refuse a payoff that goes by position: its positive outcome is the second level, a framework's the first
#' @param payoff A payoff.
#' @noRd
check_named_outcomes <- function(payoff) {
  if (check_payoff(payoff)$positional && is.null(payoff$positive)) {
    fail(c(
      "It is unclear which level is the payoff's positive outcome.",
      i = "Name it with `payoff(positive = )`, or use {.fn payoff_table}."
    ))
  }
}

#' Numbers, or a matrix of probabilities with a column for each level
#' @param booster A booster.
#' @param newdata Features.
#' @param levels Character vector of the outcome's levels, or `NULL` for regression.
#' @param nrounds Whole number: predict as a fit with this many rounds would; or `NULL` for the booster's own.
#' @noRd
framework_predict <- function(booster, newdata, levels, nrounds = NULL) {
  rounds <- if (!is.null(nrounds)) c(1L, round_reached(booster, nrounds))
  by_level(predict.costboost_booster(booster, newdata, iterationrange = rounds), booster, levels)
}

#' @param values Vector or matrix: the booster's predictions.
#' @inheritParams framework_predict
#' @noRd
by_level <- function(values, booster, levels) {
  if (is.null(levels)) {
    return(unname(values))
  }
  prob <- matrix(0, NROW(values), length(levels), dimnames = list(NULL, levels))
  # A DMatrix tidies the text of its levels.
  columns <- match(booster$label_levels, tidy_text(levels))
  if (anyNA(columns)) fail("The outcome lacks the model's class {some_of(booster$label_levels[is.na(columns)])}.")
  prob[, columns] <- if (is.matrix(values)) values else c(1 - values, values)
  prob
}

#' The round at which training would have ended, had it been given fewer
#' @inheritParams framework_predict
#' @noRd
round_reached <- function(booster, nrounds) {
  nrounds <- check_count(nrounds, "trees", max = booster$most_rounds)
  if (is.null(booster$best_iteration)) {
    return(nrounds)
  }
  log <- booster$evaluation_log
  scores <- log[[ncol(log)]][seq_len(min(nrounds, booster$best_iteration))]
  # No score is beyond the best, so the nearest is the best of these, whichever way the metric runs.
  which.min(abs(scores - booster$best_score))
}

#' @param prob Matrix from `framework_predict()`.
#' @noRd
likeliest_class <- function(prob) factor(colnames(prob)[max.col(prob, "first")], colnames(prob))

#' Predictions as a list of columns, under the names of tidymodels
#' @param values Value from `framework_predict()`.
#' @param type String: "numeric", "class" or "prob".
#' @noRd
prediction_columns <- function(values, type) {
  switch(type,
    numeric = list(.pred = values),
    class = list(.pred_class = likeliest_class(values)),
    prob = stats::setNames(as.list(as.data.frame(values)), paste0(".pred_", colnames(values)))
  )
}

#' `xgb.importance()` as a data frame in which unused features have zeros
#' @param model A booster or a fit.
#' @noRd
importance_of_all <- function(model) {
  booster <- check_booster(model)
  names <- booster$feature_names %||% paste0("f", seq_len(booster$nfeatures) - 1L)
  used <- xgb.importance(booster, names)
  unused <- setdiff(names, used$Feature)
  shares <- lapply(list(gain = used$Gain, cover = used$Cover, frequency = used$Frequency), c, numeric(length(unused)))
  list2DF(c(list(feature = c(used$Feature, unused)), shares))
}
