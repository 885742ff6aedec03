#' A model as the xgboost package's booster
#'
#' For packages that take nothing but xgboost's class, such as SHAPforxgboost. [costboost-explainers] and
#' [costboost-shapviz] list those that take our models as they are.
#'
#' The result follows xgboost's rules: it takes columns by position, in the order of `variable.names()`; a factor by
#' its codes, so the levels must be those of training, in their order; and an absent sparse entry as missing. A
#' [costboost()] fit's booster gives the fit's probabilities, from the features that its formula makes. A fit whose
#' calibration trees cannot hold is refused.
#'
#' @param model A booster, or a [costboost()] fit.
#' @return An `xgb.Booster`. It needs xgboost 3.0 or later.
#' @examplesIf rlang::is_installed("xgboost (>= 3.0.0)")
#' x <- as.matrix(mtcars[-1])
#' theirs <- as_xgboost(xgboost(x, mtcars$mpg, nrounds = 10))
#' head(predict(theirs, x))
#' @export
as_xgboost <- function(model) {
  document <- model_document(model)
  if (document$learner$objective$name == unserved_objective) {
    fail(c(
      "xgboost's trees cannot hold all of {.arg model}, and would predict something else.",
      i = if (inherits(model, "costboost")) "For the trees alone, without the calibration, pass `fit$booster`."
    ))
  }
  # xgboost's R package passes no levels, and scores no data frame with a model that has them.
  document$learner$gradient_booster$model$cats <- NULL
  rlang::check_installed("xgboost", version = "3.0.0")
  xgboost::xgb.load.raw(with_engine(document_write(document, FALSE)))
}
