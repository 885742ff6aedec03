#' What R knows of an objective; the formulas are in src/core/objective
#' @param label String: the kind of label that it takes, from `label_kinds`, or "class".
#' @param metric String: its default metric.
#' @param classifies Flag.
#' @param shape String: the parameter that shapes it, or `NULL`.
#' @param block String: the object that holds its parameters in a model file, or `NULL`.
#' @param probabilities Flag: do its metrics get probabilities?
#' @noRd
objective_row <- function(label, metric, classifies = FALSE, shape = NULL, block = NULL,
                          probabilities = label %in% c("probability", "class")) {
  list(
    label = label, metric = metric, classifies = classifies, shape = shape, block = block,
    probabilities = probabilities
  )
}

objectives <- list(
  "reg:squarederror" = objective_row("number", "rmse", block = "reg_loss_param"),
  "reg:logistic" = objective_row("probability", "rmse", block = "reg_loss_param"),
  "reg:squaredlogerror" = objective_row("above_minus_one", "rmsle"),
  "reg:pseudohubererror" = objective_row("number", "mphe", shape = "huber_slope", block = "pseudo_huber_param"),
  "reg:absoluteerror" = objective_row("number", "mae"),
  "reg:quantileerror" = objective_row("number", "quantile", shape = "quantile_alpha", block = "quantile_loss_param"),
  "reg:gamma" = objective_row("positive", "gamma-deviance", block = "reg_loss_param"),
  "reg:tweedie" = objective_row(
    "count", "tweedie-nloglik", FALSE, "tweedie_variance_power", "tweedie_regression_param"
  ),
  "count:poisson" = objective_row("count", "poisson-nloglik", FALSE, "max_delta_step", "poisson_regression_param"),
  "binary:logistic" = objective_row("probability", "logloss", TRUE, block = "reg_loss_param"),
  "binary:logitraw" = objective_row("probability", "logloss", TRUE, block = "reg_loss_param"),
  "binary:hinge" = objective_row("probability", "error", TRUE, probabilities = FALSE),
  "multi:softprob" = objective_row("class", "mlogloss", TRUE, block = "softmax_multiclass_param"),
  "multi:softmax" = objective_row("class", "mlogloss", TRUE, block = "softmax_multiclass_param")
)

# Stands for an R function.
custom_objective <- objective_row("number", "rmse")

lacking_objectives <- c("survival:cox", "survival:aft", "rank:pairwise", "rank:ndcg", "rank:map")

#' Whether predict() turns an objective's margins into something else
#' @param name String: a name in `objectives`, or "custom".
#' @noRd
transforms <- function(name) !name %in% c("custom", "binary:logitraw")

#' @param name String: a name in `objectives`, or "custom".
#' @noRd
objective_facts <- function(name) objectives[[name]] %||% custom_objective

#' @param params List from `resolve_params()`, with the number of outputs in `num_class`.
#' @noRd
default_metric <- function(params) {
  if (params$objective == "custom" && params$num_class > 1L) {
    return("merror")
  }
  metric <- objective_facts(params$objective)$metric
  power <- params$tweedie_variance_power
  if (metric != "tweedie-nloglik") metric else if (power > 1) paste0(metric, "@", power) else "poisson-nloglik"
}

#' @param name Value of the parameter `objective`.
#' @param arg String: its name as the user typed it.
#' @noRd
check_objective <- function(name, arg) {
  if (identical(name, "reg:linear")) name <- "reg:squarederror"
  check_choice(name, arg, names(objectives), lacking_objectives)
}

#' The number of outputs that the objective has on this data
#' @param params List from `resolve_params()`.
#' @param data The training DMatrix.
#' @noRd
count_outputs <- function(params, data) {
  given <- params$num_class
  if (params$objective == "custom") {
    return(max(given, 1L))
  }
  if (objective_facts(params$objective)$label != "class") {
    if (given > 1L) {
      fail("{.arg num_class} is for the `multi:` objectives, but the objective is {params$objective}.")
    }
    return(1L)
  }
  classes <- if (given > 0L) given else length(data$label_levels)
  if (classes < 2L) {
    fail("{params$objective} needs {.arg num_class} of at least 2, or a label that is a factor.")
  }
  check_param(classes, "num_class", "num_class")
}

#' Check the parameters and labels whose meaning depends on the objective
#' @param params List from `resolve_params()`, with the number of outputs in `num_class`.
#' @param data The training DMatrix.
#' @noRd
check_objective_use <- function(params, data) {
  name <- params$objective
  kind <- objective_facts(name)$label
  if (name != "custom") check_label_kind(data, kind, params$num_class, name, "data")
  if (!kind %in% c("probability", "class") && name != "custom" && !is.null(data$label_levels)) {
    fail(c(
      "The label holds the categories {some_of(data$label_levels)}, but {name} needs numbers.",
      i = "To classify, set {.arg objective} to \"binary:logistic\" or \"multi:softprob\"."
    ))
  }
  if (params$scale_pos_weight != 1 && !identical(objective_facts(name)$block, "reg_loss_param")) {
    fail("{.arg scale_pos_weight} has no effect on this objective. Use row weights.")
  }
  if (kind == "count" && max(data$label) == 0) fail("Every label is 0, so {name} has no rate to estimate.")
  if (name == "reg:quantileerror" && is.null(params$quantile_alpha)) fail("{name} needs {.arg quantile_alpha}.")
  if (name == "reg:tweedie" && params$tweedie_variance_power >= 2) {
    fail("{.arg tweedie_variance_power} must be below 2.")
  }
  is_margin <- name %in% c("binary:logitraw", "binary:hinge")
  check_base_score(params$base_score, if (is_margin) "number" else kind, params$num_class)
}

#' @param score Numeric vector or `NULL`.
#' @param kind String: the kind of label that the objective takes.
#' @param outputs Whole number: the model's outputs.
#' @noRd
check_base_score <- function(score, kind, outputs) {
  if (length(score) > 1L && length(score) != outputs) {
    fail("{.arg base_score} has {length(score)} values, but the model has {outputs} output{?s}.")
  }
  if (kind %in% c("positive", "count") && any(score <= 0)) fail("{.arg base_score} must be above 0 for this objective.")
  if (kind == "probability" && any(score <= 0 | score >= 1)) {
    fail("{.arg base_score} must be a probability above 0 and below 1, not {describe(score)}.")
  }
}
