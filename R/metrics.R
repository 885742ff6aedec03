# What R knows of each metric: its direction, the outputs it takes ("one", "many" or "any"), the
# labels it takes with one output, and whether it needs probabilities or every class present. The
# formulas are in src/core/metric.
metric_families <- list(
  rmse = list(maximize = FALSE, outputs = "one", label = "number"),
  mae = list(maximize = FALSE, outputs = "one", label = "number"),
  logloss = list(maximize = FALSE, outputs = "one", label = "probability", probabilities = TRUE),
  error = list(maximize = FALSE, outputs = "one", label = "probability"),
  auc = list(maximize = TRUE, outputs = "any", label = "probability", ranks = TRUE),
  aucpr = list(maximize = TRUE, outputs = "any", label = "probability", ranks = TRUE),
  mlogloss = list(maximize = FALSE, outputs = "many", probabilities = TRUE),
  merror = list(maximize = FALSE, outputs = "many")
)

lacking_metrics <- c(
  "rmsle", "mape", "mphe", "poisson-nloglik", "gamma-nloglik", "gamma-deviance", "tweedie-nloglik",
  "cox-nloglik", "aft-nloglik", "interval-regression-accuracy", "ndcg", "map", "pre", "ams",
  "quantile"
)

#' A built-in metric's facts, with its `name`, `family` and `cut`
#' @param name String such as "auc" or "error@0.3".
#' @param params List of parameters, with the number of outputs in `num_class`.
#' @noRd
parse_metric <- function(name, params) {
  family <- check_choice(sub("@.*", "", name), "eval_metric", names(metric_families), lacking_metrics)
  metric <- c(metric_families[[family]], list(name = name, family = family, cut = 0.5))
  if (name != family) {
    metric$cut <- suppressWarnings(as.numeric(sub("^[^@]*@", "", name)))
    if (family != "error" || !is.finite(metric$cut)) {
      fail("The metric {.val {name}} is not understood. Only \"error\" takes a cut, as in \"error@0.3\".")
    }
  }
  if (!metric$outputs %in% c("any", if (params$num_class > 1L) "many" else "one")) {
    fail("The metric {.val {name}} does not fit a model with {params$num_class} output{?s}.")
  }
  if (isTRUE(metric$probabilities) && objective_facts(params$objective)$label == "number") {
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
