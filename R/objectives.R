# What R knows of each objective: the labels it takes, whether it classifies, whether it predicts
# probabilities, and its default metric. The formulas are in src/core/objective.
objectives <- list(
  "reg:squarederror" = list(label = "number", classifies = FALSE, metric = "rmse"),
  "reg:logistic" = list(label = "probability", classifies = FALSE, metric = "rmse"),
  "binary:logistic" = list(label = "probability", classifies = TRUE, metric = "logloss"),
  "multi:softprob" = list(label = "class", classifies = TRUE, metric = "mlogloss"),
  "multi:softmax" = list(label = "class", classifies = TRUE, metric = "mlogloss")
)

# Stands for an R function.
custom_objective <- list(label = "number", classifies = FALSE, metric = "rmse")

lacking_objectives <- c(
  paste0("reg:", c("squaredlogerror", "pseudohubererror", "absoluteerror", "quantileerror")),
  "reg:gamma", "reg:tweedie", "count:poisson", "binary:logitraw", "binary:hinge",
  "survival:cox", "survival:aft", "rank:pairwise", "rank:ndcg", "rank:map"
)

#' @param name String: a name in `objectives`, or "custom".
#' @noRd
objective_facts <- function(name) objectives[[name]] %||% custom_objective

#' @param params List from `resolve_params()`, with the number of outputs in `num_class`.
#' @noRd
default_metric <- function(params) {
  if (params$objective == "custom" && params$num_class > 1L) "merror" else objective_facts(params$objective)$metric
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
  if (name == "reg:squarederror" && !is.null(data$label_levels)) {
    fail(c(
      "The label holds the categories {some_of(data$label_levels)}, but {name} needs numbers.",
      i = "To classify, set {.arg objective} to \"binary:logistic\" or \"multi:softprob\"."
    ))
  }
  if (params$scale_pos_weight != 1 && (name == "custom" || kind == "class")) {
    fail("{.arg scale_pos_weight} has no effect on this objective. Use row weights.")
  }
  check_base_score(params$base_score, kind, params$num_class)
}

#' @param score Numeric vector or `NULL`.
#' @param kind String: the kind of label that the objective takes.
#' @param outputs Whole number: the model's outputs.
#' @noRd
check_base_score <- function(score, kind, outputs) {
  if (length(score) > 1L && length(score) != outputs) {
    fail("{.arg base_score} has {length(score)} values, but the model has {outputs} output{?s}.")
  }
  if (kind == "probability" && any(score <= 0 | score >= 1)) {
    fail("{.arg base_score} must be a probability above 0 and below 1, not {describe(score)}.")
  }
}
