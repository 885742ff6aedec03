#' Models for vip, DALEX and pdp
#'
#' These packages take a booster or a [costboost()] fit as it is.
#'
#' | Call | Works on |
#' | --- | --- |
#' | `vip::vip(model)`, `vip::vi(model)` | The shares of [xgb.importance()] |
#' | `DALEX::explain(model, data, y)` | A booster's predictions, or a fit's probabilities |
#' | `pdp::partial(model, "column", train = data)` | The same; as log-odds unless `prob = TRUE` |
#'
#' With two classes the probability is that of the positive one, which for pdp is `which.class = 1`, as with
#' xgboost. For other packages, see [as_xgboost()].
#'
#' @param object,model,X.model A booster, or a [costboost()] fit.
#' @param type String. For vip, `"gain"`, `"cover"` or `"frequency"`. For pdp, as in its `partial()`.
#' @param newdata,train Data frame or matrix.
#' @param is_multiclass Not used: the model knows its classes.
#' @param pred.fun A function of `(object, newdata)` or `NULL`, as in pdp.
#' @param ... For pdp, the other arguments of its `partial()`. Otherwise it must be empty.
#' @return What the generic returns.
#' @examplesIf rlang::is_installed("pdp")
#' cars <- xgboost(mtcars[-1], mtcars$mpg, nrounds = 10)
#' pdp::partial(cars, "wt", train = mtcars, grid.resolution = 5)
#' @name costboost-explainers
NULL

#' A model's numbers for some rows: a vector, or a matrix with a column for each class or output
#' @inheritParams costboost-explainers
#' @noRd
explained_values <- function(model, newdata) {
  if (inherits(model, "costboost")) {
    values <- predict.costboost(model, newdata, "prob")
    return(if (is.matrix(values)) values else as.vector(values))
  }
  if (model$model$objective == "multi:softmax") {
    fail("The model predicts classes, not their probabilities. Train it with {.val multi:softprob}.")
  }
  values <- predict.costboost_booster(model, newdata, strict_shape = TRUE)
  if (ncol(values) == 1L) {
    return(as.vector(values))
  }
  named <- length(model$label_levels) == ncol(values)
  `colnames<-`(values, if (named) model$label_levels else colnames(values) %||% (seq_len(ncol(values)) - 1L))
}

#' DALEX's word for what a model predicts
#' @inheritParams costboost-explainers
#' @noRd
explained_task <- function(model) {
  switch(check_booster(model)$model$objective,
    "binary:logistic" = "classification", "multi:softprob" = "multiclass", "regression"
  )
}

#' @rdname costboost-explainers
#' @exportS3Method vip::vi_model
vi_model.costboost_booster <- function(object, type = "gain", ...) {
  check_no_dots(...)
  shares <- importance_of_all(object)
  check_choice(type, "type", c("gain", "cover", "frequency"))
  scores <- as_tidy(list(Variable = shares$feature, Importance = shares[[type]]))
  structure(scores, type = type, class = c("vi", class(scores)))
}

#' @exportS3Method vip::vi_model
vi_model.costboost <- vi_model.costboost_booster

#' @rdname costboost-explainers
#' @exportS3Method DALEX::yhat
yhat.costboost_booster <- function(X.model, newdata, ...) {
  check_no_dots(...)
  values <- explained_values(X.model, newdata)
  # explain() passes on its argument of this name as an attribute.
  arg <- "predict_function_target_column"
  class <- attr(X.model, arg)
  if (is.null(class)) {
    return(values)
  }
  if (!is.matrix(values)) {
    if (explained_task(X.model) != "classification") fail("{.arg {arg}} needs classes.")
    values <- `colnames<-`(cbind(1 - values, values), check_booster(X.model)$label_levels %||% 0:1)
  }
  if (is.character(class)) class <- match(check_choice(class, arg, colnames(values)), colnames(values))
  values[, check_count(class, arg, max = ncol(values))]
}

#' @exportS3Method DALEX::yhat
yhat.costboost <- yhat.costboost_booster

#' @rdname costboost-explainers
#' @exportS3Method DALEX::model_info
model_info.costboost_booster <- function(model, is_multiclass = FALSE, ...) {
  type <- explained_task(model)
  if (type == "multiclass" && !is.null(attr(model, "predict_function_target_column"))) type <- "classification"
  version <- format(utils::packageVersion("costboost"))
  structure(list(package = "costboost", ver = version, type = type), class = "model_info")
}

#' @exportS3Method DALEX::model_info
model_info.costboost <- model_info.costboost_booster

#' @rdname costboost-explainers
#' @exportS3Method pdp::partial
partial.costboost_booster <- function(object, ..., train, type = "auto", pred.fun = NULL) {
  if (missing(train)) fail("Give the rows to average over as {.arg train}; a model does not keep its own.")
  if (!is.null(pred.fun)) {
    return(NextMethod())
  }
  if (identical(type, "auto")) type <- if (explained_task(object) == "regression") "regression" else "classification"
  pdp::partial(structure(list(model = object), class = "costboost_for_pdp"), ..., train = train, type = type)
}

#' @exportS3Method pdp::partial
partial.costboost <- partial.costboost_booster

# pdp asks a model that it does not know for numbers, or with `type = "prob"` for a column for each class.
#' @export
predict.costboost_for_pdp <- function(object, newdata, type = "response", ...) {
  check_no_dots(...)
  values <- explained_values(object$model, newdata)
  if (type != "prob" && is.matrix(values)) fail("pdp follows one output. Choose it in a function, as {.arg pred.fun}.")
  if (type == "prob" && !is.matrix(values)) cbind(values, 1 - values) else values
}
