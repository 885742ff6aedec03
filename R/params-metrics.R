# What R knows of each metric: its direction, the outputs it takes ("one", "many" or "any"), the
# labels it takes with one output, and the parameter that shapes it, and whether it needs probabilities or
# every class present. The formulas are in src/core/metric.
metric_families <- list(
  rmse = list(maximize = FALSE, outputs = "one", label = "number"),
  mae = list(maximize = FALSE, outputs = "one", label = "number"),
  rmsle = list(maximize = FALSE, outputs = "one", label = "above_minus_one"),
  mape = list(maximize = FALSE, outputs = "one", label = "nonzero"),
  mphe = list(maximize = FALSE, outputs = "one", label = "number", parameter = "huber_slope"),
  quantile = list(maximize = FALSE, outputs = "one", label = "number", parameter = "quantile_alpha"),
  "poisson-nloglik" = list(maximize = FALSE, outputs = "one", label = "count"),
  "gamma-nloglik" = list(maximize = FALSE, outputs = "one", label = "positive"),
  "gamma-deviance" = list(maximize = FALSE, outputs = "one", label = "positive"),
  "tweedie-nloglik" = list(maximize = FALSE, outputs = "one", label = "count", parameter = "tweedie_variance_power"),
  logloss = list(maximize = FALSE, outputs = "one", label = "probability", probabilities = TRUE),
  error = list(maximize = FALSE, outputs = "one", label = "probability"),
  auc = list(maximize = TRUE, outputs = "any", label = "probability", ranks = TRUE),
  aucpr = list(maximize = TRUE, outputs = "any", label = "probability", ranks = TRUE),
  mlogloss = list(maximize = FALSE, outputs = "many", probabilities = TRUE),
  merror = list(maximize = FALSE, outputs = "many")
)

lacking_metrics <- c("cox-nloglik", "aft-nloglik", "interval-regression-accuracy", "ndcg", "map", "pre", "ams")

#' A built-in metric's facts, with its `name`, `family` and `shape`
#' @param name String such as "auc" or "error@0.3".
#' @param params List of parameters, with the number of outputs in `num_class`.
#' @noRd
parse_metric <- function(name, params) {
  family <- check_choice(sub("@.*", "", name), "eval_metric", names(metric_families), lacking_metrics)
  metric <- c(metric_families[[family]], list(name = name, family = family))
  metric$shape <- if (name != family) {
    suppressWarnings(as.numeric(sub("^[^@]*@", "", name)))
  } else if (!is.null(metric$parameter)) {
    params[[metric$parameter]] %||% fail("The metric {name} needs {.arg {metric$parameter}}.")
  } else {
    0.5
  }
  usable <- switch(family, error = TRUE, "tweedie-nloglik" = metric$shape > 1 & metric$shape < 2, name == family)
  if (!isTRUE(usable & is.finite(metric$shape))) {
    fail("The metric {.val {name}} is not understood. Those with a value are like error@0.3 and tweedie-nloglik@1.5.")
  }
  if (!metric$outputs %in% c("any", if (params$num_class > 1L) "many" else "one")) {
    fail("The metric {.val {name}} does not fit a model with {params$num_class} output{?s}.")
  }
  if (isTRUE(metric$probabilities) && !objective_facts(params$objective)$probabilities) {
    fail(c(
      "The metric {.val {name}} needs probabilities, which this objective does not predict.",
      i = "With an R objective, compute it from the margins in {.arg custom_metric}."
    ))
  }
  metric
}

#' Check, before any training, that each metric is defined on a set of rows
#' @param metrics List of values from `parse_metric()`.
#' @param dmatrix A DMatrix.
#' @param set List with the `rows` of `dmatrix`, the `arg` that it came in and `where` the rows are.
#' @param outputs Whole number: the model's outputs.
#' @noRd
check_metrics_on <- function(metrics, dmatrix, set, outputs) {
  for (metric in metrics) {
    if (metric$family == "profit") next
    kind <- if (outputs > 1L) "class" else metric$label
    user <- sprintf("the metric %s", metric$name)
    check_label_kind(dmatrix, kind, outputs, metric$name, set$arg)
    needs <- if (isTRUE(metric$ranks)) "all" else "any"
    check_classes(dmatrix, set$rows, needs, outputs, user, set$where)
  }
}
