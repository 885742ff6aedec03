#' What R knows of a metric; the formulas are in src/core/metric
#' @param label String: the kind of label that it takes, unless the outputs are classes.
#' @param maximize Flag: is a higher score better?
#' @param outputs String: it takes "one" output, "classes", "targets" (one output or several that are not classes), or
#'   "any".
#' @param parameter String: the parameter that shapes it, or `NULL`.
#' @param needs String: what its rows must hold; see `check_row_set()`.
#' @param probabilities Flag: does it need probabilities?
#' @param objective String: the one built-in objective whose margins it understands, or `NULL` for any.
#' @noRd
metric_row <- function(label, maximize = FALSE, outputs = "targets", parameter = NULL, needs = "any",
                       probabilities = FALSE, objective = NULL) {
  list(
    label = label, maximize = maximize, outputs = outputs, parameter = parameter, needs = needs,
    probabilities = probabilities, objective = objective
  )
}

metric_families <- list(
  rmse = metric_row("number"),
  mae = metric_row("number"),
  rmsle = metric_row("above_minus_one"),
  mape = metric_row("nonzero"),
  mphe = metric_row("number", parameter = "huber_slope"),
  quantile = metric_row("number", parameter = "quantile_alpha"),
  expectile = metric_row("number", parameter = "expectile_alpha"),
  "poisson-nloglik" = metric_row("count"),
  "gamma-nloglik" = metric_row("positive"),
  "gamma-deviance" = metric_row("positive"),
  "tweedie-nloglik" = metric_row("count", parameter = "tweedie_variance_power"),
  logloss = metric_row("probability", probabilities = TRUE),
  error = metric_row("probability"),
  auc = metric_row("probability", TRUE, "any", needs = "all"),
  aucpr = metric_row("probability", TRUE, "any", needs = "all"),
  mlogloss = metric_row("class", outputs = "classes", probabilities = TRUE),
  merror = metric_row("class", outputs = "classes"),
  "cox-nloglik" = metric_row("time", outputs = "one", needs = "event", objective = "survival:cox"),
  "aft-nloglik" = metric_row("bounds", FALSE, "one", "aft_loss_distribution_scale", objective = "survival:aft"),
  "interval-regression-accuracy" = metric_row("bounds", TRUE, "one", objective = "survival:aft"),
  ndcg = metric_row("grade", TRUE, "one", needs = "queries"),
  map = metric_row("binary", TRUE, "one", needs = "queries"),
  pre = metric_row("binary", TRUE, "one", needs = "queries"),
  ams = metric_row("binary", TRUE, "one")
)

#' A built-in metric's facts, with its `name`, `family` and `shape`
#' @param name String such as "auc", "error@0.3" or "ndcg@5-".
#' @param params List from `with_outputs()`.
#' @noRd
parse_metric <- function(name, params) {
  # After these two, a minus gives 0 and not 1 to a query without a relevant row.
  bare <- sub("^((ndcg|map)(@.*)?)-$", "\\1", name)
  family <- check_choice(sub("@.*", "", bare), "eval_metric", names(metric_families))
  metric <- c(metric_families[[family]], list(name = name, family = family, barren_score = as.numeric(bare == name)))
  metric$shape <- metric_shape(metric, if (bare != family) sub("^[^@]*@", "", bare), params)
  metric$by_query <- params$by_query && metric$needs %in% c("all", "queries")
  if (metric$by_query && metric$needs == "all") {
    metric[c("label", "needs")] <- list(if (family == "auc") "number" else "binary", "pair")
  }
  metric$label <- if (params$num_class > 1L) "class" else label_kind(metric$label, params)
  check_metric_use(metric, params)
  metric
}

#' A metric's own number, for all outputs or for each
#' @param metric List, as from `parse_metric()`.
#' @param text String after the at sign, or `NULL`.
#' @inheritParams parse_metric
#' @noRd
metric_shape <- function(metric, text, params) {
  shape <- if (!is.null(text)) {
    suppressWarnings(as.numeric(text))
  } else if (!is.null(metric$parameter)) {
    params[[metric$parameter]] %||% fail("The metric {metric$name} needs {.arg {metric$parameter}}.")
  } else if (metric$needs == "queries") {
    # As in xgboost, only the default metric of drawn pairs looks at the whole list.
    if (is.null(params$eval_metric)) most_pairs else default_top
  } else {
    0.5
  }
  usable <- switch(metric$family,
    error = TRUE,
    "tweedie-nloglik" = shape > 1 & shape < 2,
    ams = !is.null(text) & shape >= 0 & shape <= 1,
    if (metric$needs == "queries") shape >= 1 & shape == trunc(shape) else is.null(text)
  )
  if (!isTRUE(all(usable & is.finite(shape)))) {
    fail(c(
      "The metric {.val {metric$name}} is not understood.",
      i = "Those with a value are like error@0.3, tweedie-nloglik@1.5, ndcg@10 and ams@0.15."
    ))
  }
  shape
}

#' @inheritParams metric_shape
#' @noRd
check_metric_use <- function(metric, params) {
  name <- metric$name
  fits <- switch(metric$outputs,
    one = params$outputs == 1L,
    classes = params$num_class > 1L,
    targets = params$num_class == 1L && length(metric$shape) %in% c(1L, params$outputs),
    any = params$outputs == max(params$num_class, params$label_columns)
  )
  if (!fits) fail("The metric {.val {name}} does not fit a model with {params$outputs} output{?s}.")
  if (!is.null(metric$objective) && !params$objective %in% c(metric$objective, "custom")) {
    fail("The metric {.val {name}} is for the objective {metric$objective}, not {params$objective}.")
  }
  if (metric$probabilities && !objective_facts(params$objective)$probabilities) {
    fail(c(
      "The metric {.val {name}} needs probabilities, which this objective does not predict.",
      i = "With an R objective, compute it from the margins in {.arg custom_metric}."
    ))
  }
}

#' Check, before any training, that each metric is defined on a set of rows
#' @param metrics List of values from `parse_metric()`.
#' @param dmatrix A DMatrix.
#' @param set List with the `rows` of `dmatrix`, the `arg` that it came in and `where` the rows are.
#' @inheritParams parse_metric
#' @noRd
check_metrics_on <- function(metrics, dmatrix, set, params) {
  columns <- NCOL(dmatrix$label)
  if (!is.null(dmatrix$label) && columns != params$label_columns) {
    fail("The label of {.arg {set$arg}} has {columns} column{?s}, but that of {.arg data} has {params$label_columns}.")
  }
  for (metric in metrics) {
    if (metric$family == "profit") next
    user <- sprintf("the metric %s", metric$name)
    if (metric$by_query && is.null(dmatrix$qid)) {
      fail("{.arg data} has queries, so {user} needs {.arg group} or {.arg qid} in {.arg {set$arg}} too.")
    }
    check_label_kind(dmatrix, metric$label, params$num_class, metric$name, set$arg)
    check_row_set(dmatrix, set, metric$needs, params$num_class, user)
  }
}
