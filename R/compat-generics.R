#' Models as tibbles
#'
#' Methods for `tidy()`, `glance()` and `augment()` of the generics package, which broom and tidymodels export.
#'
#' | `x` | `tidy()`: a row for each | `glance()`: one row of |
#' | --- | --- | --- |
#' | A booster | `feature`, with its shares as in [xgb.importance()] | its size, and its best round and score |
#' | A [costboost()] fit | `feature`, likewise | its `estimate`, `rule` and size |
#' | From [xgb.cv()] | round and `score`, with its `mean` and `std` | the log, at the best or last round |
#' | From [cv_threshold()] | `threshold` | the curve, at the best threshold |
#'
#' `augment()` adds predictions to `newdata`, replacing columns of the same names. A booster of a factor's
#' probabilities adds `.pred_class` and a `.pred_<level>` for each level. Any other adds `.pred`, or `.pred_0`,
#' `.pred_1` and so on. A [costboost()] fit adds the `.action`, its expected profit `.value`, and a
#' `.pred_<outcome>` for each outcome.
#'
#' @param x One of the objects above; for `augment()`, a booster or a fit.
#' @param newdata Data frame or matrix.
#' @param ... For `augment()` of a fit, `capacity`, `budget`, `payoff`, `base_rate` or `data`, as in
#'   [predict.costboost()]. Otherwise it must be empty.
#' @return A tibble.
#' @examplesIf rlang::is_installed(c("generics", "tibble"))
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' fit <- costboost(returned ~ recency + order_days, retail, coupon, eta = 0.1, seed = 1)
#' generics::tidy(fit)
#' generics::glance(fit)
#' generics::augment(fit, head(retail[c("recency", "order_days")]))
#' @name costboost-tidiers
NULL

#' @rdname costboost-tidiers
#' @exportS3Method generics::tidy
tidy.costboost_booster <- function(x, ...) {
  check_no_dots(...)
  as_tidy(importance_of_all(x))
}

#' @exportS3Method generics::tidy
tidy.costboost <- tidy.costboost_booster

#' @exportS3Method generics::tidy
tidy.costboost_cv <- function(x, ...) {
  check_no_dots(...)
  log <- as.list(x$evaluation_log)
  # After `iter`, each score has its mean and then its deviation.
  means <- log[-1L][c(TRUE, FALSE)]
  as_tidy(list(
    iter = rep(log$iter, length(means)), score = rep(sub("_mean$", "", names(means)), each = length(log$iter)),
    mean = unlist(means, use.names = FALSE), std = unlist(log[-1L][c(FALSE, TRUE)], use.names = FALSE)
  ))
}

#' @exportS3Method generics::tidy
tidy.costboost_cv_threshold <- function(x, ...) {
  check_no_dots(...)
  as_tidy(x$curve)
}

#' @rdname costboost-tidiers
#' @exportS3Method generics::glance
glance.costboost_booster <- function(x, ...) {
  check_no_dots(...)
  as_tidy(list(
    objective = x$model$objective, nrounds = x$niter, nfeatures = x$nfeatures,
    best_iteration = x$best_iteration %||% NA_integer_, best_score = unname(x$best_score %||% NA_real_)
  ))
}

#' @exportS3Method generics::glance
glance.costboost <- function(x, ...) {
  check_no_new_rows(...)
  threshold <- x$rule[[paste0(x$rule$type, "_threshold")]]
  as_tidy(c(
    lapply(x$estimate[c("gain", "lower", "upper", "profit", "baseline", "baseline_action", "lift")], unname),
    list(
      rule = x$rule$type, threshold = if (length(threshold) == 1L) unname(threshold) else NA_real_,
      calibration = x$calibration$method %||% "none", nrounds = x$nrounds, nfeatures = x$booster$nfeatures
    )
  ))
}

#' @exportS3Method generics::glance
glance.costboost_cv <- function(x, ...) {
  check_no_dots(...)
  as_tidy(as.list(x$evaluation_log))[x$best_iteration %||% x$niter, ]
}

#' @exportS3Method generics::glance
glance.costboost_cv_threshold <- function(x, ...) {
  check_no_dots(...)
  as_tidy(x$curve)[match(x$best_threshold, x$curve$threshold), ]
}

#' @rdname costboost-tidiers
#' @exportS3Method generics::augment
augment.costboost_booster <- function(x, newdata, ...) {
  check_no_dots(...)
  check_table(newdata)
  levels <- if (x$model$objective %in% c("binary:logistic", "reg:logistic", "multi:softprob")) x$label_levels
  values <- predict.costboost_booster(x, newdata)
  if (is.matrix(values) && length(levels) != ncol(values)) {
    colnames(values) <- seq_len(ncol(values)) - 1L
    return(with_columns(newdata, prediction_columns(values, "prob")))
  }
  if (!is.matrix(values) && length(levels) != 2L) levels <- NULL
  values <- by_level(values, x, levels)
  types <- if (is.null(levels)) "numeric" else c("class", "prob")
  with_columns(newdata, unlist(lapply(types, prediction_columns, values = values), recursive = FALSE))
}

#' @rdname costboost-tidiers
#' @exportS3Method generics::augment
augment.costboost <- function(x, newdata, ...) {
  check_table(newdata)
  action <- predict.costboost(x, newdata, "action", ...)
  terms <- list(...)
  predicted <- function(type, arguments) {
    rlang::exec(predict.costboost, x, newdata, type, !!!terms[names(terms) %in% arguments])
  }
  # In an experiment, the outcome's probability depends on the action.
  prob <- if (is.null(x$experiment)) {
    prob <- bare_prob(predicted("prob", "base_rate"))
    prediction_columns(by_level(prob, list(label_levels = x$outcomes), x$outcomes), "prob")
  }
  values <- suppressWarnings(predicted("value", c("payoff", "base_rate", "data")), classes = "costboost_missing_payoff")
  value <- earned(values, as.integer(action))
  with_columns(newdata, c(list(.action = action, .value = value), prob))
}

#' @param newdata Value that must be a data frame or a matrix.
#' @noRd
check_table <- function(newdata) {
  if (missing(newdata) || !(is.data.frame(newdata) || is.matrix(newdata))) {
    fail("{.arg newdata} must be a data frame or a matrix; a model does not keep its training rows.")
  }
}

#' @param table Data frame or matrix.
#' @param columns Named list.
#' @noRd
with_columns <- function(table, columns) replace(as_tidy(as.data.frame(table)), names(columns), columns)

#' @param columns Data frame or named list.
#' @noRd
as_tidy <- function(columns) {
  rlang::check_installed("tibble")
  tibble::as_tibble(columns)
}
