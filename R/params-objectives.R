#' What R knows of an objective; the formulas are in src/core/objective
#' @param label String: the kind of label that it takes, from `label_kinds`, or "class".
#' @param metric String: its default metric.
#' @param classifies Flag.
#' @param shape String: the parameter that shapes it, or `NULL`.
#' @param block String: the object that holds its parameters in a model file, or `NULL`.
#' @param probabilities Flag: do its metrics get probabilities?
#' @param outputs String: it has an output for each of the label's "columns", for each value of its "shape", for
#'   "either" of those, for each of the "classes", or "one".
#' @param needs String: what its training rows must hold, as in `check_classes()`, or a "pair" within a query.
#' @noRd
objective_row <- function(label, metric, classifies = FALSE, shape = NULL, block = NULL,
                          probabilities = label %in% c("probability", "class"),
                          outputs = if (label == "class") "classes" else "columns",
                          needs = if (classifies) "two" else "any") {
  list(
    label = label, metric = metric, classifies = classifies, shape = shape, block = block,
    probabilities = probabilities, outputs = outputs, needs = needs
  )
}

#' @inheritParams objective_row
#' @noRd
ranking_row <- function(label, metric) {
  objective_row(label, metric, block = "lambdarank_param", outputs = "one", needs = "pair")
}

objectives <- list(
  "reg:squarederror" = objective_row("number", "rmse", block = "reg_loss_param"),
  "reg:logistic" = objective_row("probability", "rmse", block = "reg_loss_param"),
  "reg:squaredlogerror" = objective_row("above_minus_one", "rmsle"),
  "reg:pseudohubererror" = objective_row("number", "mphe", shape = "huber_slope", block = "pseudo_huber_param"),
  "reg:absoluteerror" = objective_row("number", "mae"),
  "reg:quantileerror" = objective_row(
    "number", "quantile", FALSE, "quantile_alpha", "quantile_loss_param", outputs = "either"
  ),
  "reg:expectileerror" = objective_row(
    "number", "expectile", FALSE, "expectile_alpha", "expectile_loss_param", outputs = "shape"
  ),
  "reg:gamma" = objective_row("positive", "gamma-deviance", block = "reg_loss_param"),
  "reg:tweedie" = objective_row(
    "count", "tweedie-nloglik", FALSE, "tweedie_variance_power", "tweedie_regression_param"
  ),
  "count:poisson" = objective_row("count", "poisson-nloglik", FALSE, "max_delta_step", "poisson_regression_param"),
  "binary:logistic" = objective_row("probability", "logloss", TRUE, block = "reg_loss_param"),
  "binary:logitraw" = objective_row("probability", "logloss", TRUE, block = "reg_loss_param"),
  "binary:hinge" = objective_row("probability", "error", TRUE, probabilities = FALSE),
  "multi:softprob" = objective_row("class", "mlogloss", TRUE, block = "softmax_multiclass_param"),
  "multi:softmax" = objective_row("class", "mlogloss", TRUE, block = "softmax_multiclass_param"),
  "survival:cox" = objective_row("time", "cox-nloglik", outputs = "one", needs = "event"),
  "survival:aft" = objective_row(
    "bounds", "aft-nloglik", FALSE, "aft_loss_distribution_scale", "aft_loss_param", outputs = "one"
  ),
  "rank:pairwise" = ranking_row("number", "ndcg"),
  "rank:ndcg" = ranking_row("grade", "ndcg"),
  "rank:map" = ranking_row("binary", "map")
)

# Stands for an R function.
custom_objective <- objective_row("number", "rmse")

#' Whether predict() turns an objective's margins into something else
#' @param name String: a name in `objectives`, or "custom".
#' @noRd
transforms <- function(name) !name %in% c("custom", "binary:logitraw")

#' @param name String: a name in `objectives`, or "custom".
#' @noRd
objective_facts <- function(name) objectives[[name]] %||% custom_objective

#' @param params List from `with_outputs()`.
#' @noRd
default_metric <- function(params) {
  if (params$objective == "custom" && params$num_class > 1L) {
    return("merror")
  }
  metric <- objective_facts(params$objective)$metric
  if (metric %in% c("ndcg", "map")) {
    top <- if (params$lambdarank_pair_method == "topk") sprintf("@%.0f", params$lambdarank_num_pair_per_sample)
    return(paste0(metric, top))
  }
  power <- params$tweedie_variance_power
  if (metric != "tweedie-nloglik") metric else if (power > 1) paste0(metric, "@", power) else "poisson-nloglik"
}

#' @param name Value of the parameter `objective`.
#' @param arg String: its name as the user typed it.
#' @noRd
check_objective <- function(name, arg) {
  if (identical(name, "reg:linear")) name <- "reg:squarederror"
  check_choice(name, arg, names(objectives))
}

#' Parameters with the defaults that depend on others
#' @param params List of every parameter.
#' @param given Character vector: the names of those that the user gave.
#' @noRd
with_dependent_defaults <- function(params, given) {
  if (params$objective == "count:poisson" && !"max_delta_step" %in% given) params$max_delta_step <- 0.7
  # xgboost's files have the largest number for "not given".
  if (!isTRUE(params$lambdarank_num_pair_per_sample < most_pairs)) {
    params$lambdarank_num_pair_per_sample <- if (params$lambdarank_pair_method == "topk") default_top else 1
  }
  params
}

most_pairs <- 2^32 - 1
default_top <- 32

#' Parameters with the shape of the model on this data
#' @param params List from `resolve_params()`.
#' @param data The training DMatrix.
#' @return `params` with `num_class`, which is 1 unless the outputs are classes; the `label_columns`; the number of
#'   `outputs`; and `by_query`: are a single output's rows in queries?
#' @noRd
with_outputs <- function(params, data) {
  name <- params$objective
  facts <- objective_facts(name)
  columns <- NCOL(data$label)
  shapes <- if (!is.null(facts$shape)) length(params[[facts$shape]] %||% fail("{name} needs {.arg {facts$shape}}."))
  if (columns > 1L && (!facts$outputs %in% c("columns", "either") || isTRUE(shapes > 1L))) {
    fail("The label has {columns} columns, but {name} takes one{if (isTRUE(shapes > 1L)) ' for several quantiles'}.")
  }
  classes <- count_classes(params, data)
  outputs <- max(columns, shapes, classes, if (name == "custom" && max(columns, classes) == 1L) params$num_target)
  if (!is.null(params$num_target) && params$num_target != (if (classes > 1L) 1L else outputs)) {
    fail("{.arg num_target} is {params$num_target}, which does not fit the label and the objective. Leave it out.")
  }
  things <- paste("rows times", if (classes > 1L) "classes" else "outputs")
  check_limit(as.double(nrow(data)) * outputs, most_margins, "`data`", things)
  shape <- list(
    num_class = classes, label_columns = columns, outputs = outputs, by_query = outputs == 1L && !is.null(data$qid)
  )
  replace(params, names(shape), shape)
}

#' @inheritParams with_outputs
#' @noRd
count_classes <- function(params, data) {
  given <- params$num_class
  if (params$objective == "custom") {
    if (is.matrix(data$label) && given > 1L && given != ncol(data$label)) {
      fail("{.arg num_class} is {given}, but the label has {ncol(data$label)} columns.")
    }
    return(if (is.matrix(data$label)) 1L else max(given, 1L))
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

#' The kind of label that an objective or metric takes under these parameters
#' @param kind String, as in its table.
#' @param params List from `resolve_params()`.
#' @noRd
label_kind <- function(kind, params) if (identical(kind, "grade") && !params$ndcg_exp_gain) "relevance" else kind

#' Check the parameters and labels whose meaning depends on the objective
#' @param params List from `with_outputs()`.
#' @param data The training DMatrix.
#' @noRd
check_objective_use <- function(params, data) {
  name <- params$objective
  kind <- label_kind(objective_facts(name)$label, params)
  if (name != "custom") check_objective_labels(data, kind, params)
  if (params$scale_pos_weight != 1 && !identical(objective_facts(name)$block, "reg_loss_param")) {
    fail("{.arg scale_pos_weight} has no effect on this objective. Use row weights.")
  }
  if (name == "reg:tweedie" && params$tweedie_variance_power >= 2) {
    fail("{.arg tweedie_variance_power} must be below 2.")
  }
  # Between equal expectiles the link is flat, so they would never part.
  starts <- if (name == "reg:expectileerror" && !is.null(params$base_score)) rep_len(params$base_score, params$outputs)
  if (is.unsorted(starts, strictly = TRUE)) {
    fail("{.arg base_score} must hold a rising value for each of the {params$outputs} expectiles.")
  }
  is_margin <- name %in% c("binary:logitraw", "binary:hinge")
  check_base_score(params$base_score, if (is_margin) "number" else kind, params$outputs)
}

#' @inheritParams check_objective_use
#' @param kind String from `label_kind()`.
#' @noRd
check_objective_labels <- function(data, kind, params) {
  name <- params$objective
  check_label_kind(data, kind, params$num_class, name, "data")
  if (!kind %in% c("probability", "class", "binary") && !is.null(data$label_levels)) {
    fail(c(
      "The label holds the categories {some_of(data$label_levels)}, but {name} needs numbers.",
      i = "To classify, set {.arg objective} to \"binary:logistic\" or \"multi:softprob\"."
    ))
  }
  empty <- if (kind == "count") which(colSums(as.matrix(data$label)) == 0)
  if (length(empty) > 0L) {
    column <- if (is.matrix(data$label)) paste(" in column", empty[1L]) else ""
    fail("Every label{column} is 0, so {name} has no rate to estimate.")
  }
}

#' Check that a set of rows holds what an objective or metric needs
#' @param dmatrix A DMatrix.
#' @param set List from `row_set()`.
#' @param needs String, as in `objective_row()`, or "queries" for even weights within them.
#' @inheritParams check_classes
#' @noRd
check_row_set <- function(dmatrix, set, needs, classes, user) {
  ranks <- needs %in% c("pair", "queries")
  check_classes(dmatrix, set$rows, if (ranks) "any" else needs, classes, user, set$where)
  if (ranks) check_queries(dmatrix, set$rows, needs == "pair", user, set$where)
}

#' @param score Numeric vector or `NULL`.
#' @param kind String: the kind of label that the objective takes.
#' @param outputs Whole number: the model's outputs.
#' @noRd
check_base_score <- function(score, kind, outputs) {
  if (length(score) > 1L && length(score) != outputs) {
    fail("{.arg base_score} has {length(score)} values, but the model has {outputs} output{?s}.")
  }
  if (kind %in% c("positive", "count", "time", "bounds") && any(score <= 0)) {
    fail("{.arg base_score} must be above 0 for this objective.")
  }
  if (kind == "probability" && any(score <= 0 | score >= 1)) {
    fail("{.arg base_score} must be a probability above 0 and below 1, not {describe(score)}.")
  }
}
