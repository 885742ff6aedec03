#' Settle what is to be trained
#' @param given List from `gather_params()`.
#' @param data The training DMatrix.
#' @param feval,custom_metric Functions or `NULL`.
#' @param earlier A booster to continue, or `NULL`.
#' @return A task, which is a list of
#'   * `params`: every parameter, checked, and what `with_outputs()` and `with_updater()` add
#'   * `given`: the parameters as the user gave them, without functions
#'   * `objective`: the R objective, or `NULL`
#'   * `r_metric`: a list from `choose_own_metric()`, or `NULL`
#'   * `metrics`: the built-in metrics, from `parse_metric()` or `profit_spec()`
#'   * `schema`: from `feature_schema()`, with xgboost's `types`, and `needs_margin` if the rows have base margins
#'   * `earlier`: the booster whose rounds come first, or `NULL`
#'   * `updated`: the booster whose trees are updated, or `NULL`. `earlier` is then the same without rounds.
#' @noRd
new_task <- function(given, data, feval = NULL, custom_metric = NULL, earlier = NULL) {
  if (nrow(data) == 0L) fail("{.arg data} has no rows.")
  if (ncol(data) == 0L) fail("{.arg data} has no columns.")
  names <- param_names(names(given))
  is_function <- vapply(given, is.function, NA) & names %in% c("objective", "eval_metric")
  schema <- earlier$schema %||% c(feature_schema(data$features), list(types = feature_types(data$features)))
  if (!is.null(data$base_margin)) schema$needs_margin <- TRUE
  params <- resolve_params(given[!is_function])
  if (!"max_bin" %in% names) params$max_bin <- data$max_bin %||% params$max_bin

  objective <- NULL
  if (any(is_function & names == "objective")) {
    if (sum(names == "objective") > 1L) {
      fail("There is an R objective and another {.arg objective}. Give only one.")
    }
    objective <- given[[which(names == "objective")]]
    params$objective <- "custom"
  }
  params <- with_updater(with_outputs(params, data), earlier)
  check_objective_use(params, data)
  check_tree_method(params, schema)
  if (!is.null(params$base_score)) params$base_score <- rep_len(params$base_score, params$outputs)
  params <- with_start(with_constraints(params, schema, data), earlier)
  updated <- if (length(params$updates) > 0L) earlier
  if (!is.null(updated)) earlier <- updated[integer()]

  own <- choose_own_metric(
    check_function(feval, "feval"),
    c(check_function(custom_metric, "custom_metric"), given[is_function & names == "eval_metric"]),
    params
  )
  list(
    params = params, given = given[!is_function], objective = objective,
    r_metric = if (!inherits(own$fn, "costboost_metric")) own, metrics = engine_metrics(own, params),
    schema = schema, earlier = earlier, updated = updated
  )
}

#' The metrics that run inside the engine
#' @param own List from `choose_own_metric()`, or `NULL`.
#' @param params List from `resolve_params()`.
#' @noRd
engine_metrics <- function(own, params) {
  if (inherits(own$fn, "costboost_metric")) {
    return(list(attr(own$fn, "spec")))
  }
  use_default <- is.null(own) && !params$disable_default_eval_metric
  lapply(unique(params$eval_metric %||% if (use_default) default_metric(params)), parse_metric, params)
}

#' @param params List from `resolve_params()`.
#' @param schema List from `feature_schema()`.
#' @noRd
check_tree_method <- function(params, schema) {
  if (params$tree_method == "exact" && params$extra_trees) {
    fail("`tree_method = \"exact\"` tries every threshold, so it takes no {.arg extra_trees}.")
  }
  categorical <- is_categorical(schema$kinds)
  if (params$tree_method == "exact" && any(categorical)) {
    fail(c(
      "`tree_method = \"exact\"` takes no categorical columns: {some_of(schema$names[categorical])}.",
      i = "Use `tree_method = \"hist\"`, or encode them with {.fn model.matrix}."
    ))
  }
}

#' The user's one metric function, and whether it gets predictions rather than margins
#' @param feval Function or `NULL`.
#' @param on_margins List of the functions that were given as `custom_metric` or `eval_metric`.
#' @param params List from `resolve_params()`.
#' @noRd
choose_own_metric <- function(feval, on_margins, params) {
  functions <- c(feval, on_margins)
  if (length(functions) == 0L) {
    return(NULL)
  }
  if (length(functions) > 1L || !is.null(params$eval_metric)) {
    fail("Give only one of {.arg feval}, {.arg custom_metric} and {.arg eval_metric} (or {.arg metrics}).")
  }
  list(
    fn = functions[[1L]], arg = if (is.null(feval)) "custom_metric" else "feval",
    transformed = !is.null(feval) && transforms(params$objective)
  )
}

#' Parameters that start where an earlier model ended
#' @param params List of the task's parameters.
#' @param earlier A booster, or `NULL`.
#' @noRd
with_start <- function(params, earlier) {
  model <- earlier$model
  params$earlier_trees <- length(model$nodes$tree_size)
  if (is.null(earlier)) {
    return(params)
  }
  if (params$outputs != length(model$base_score) || params$num_parallel_tree != model$parallel) {
    fail("The outputs, {.arg num_class} and {.arg num_parallel_tree} must be those of {.arg xgb_model}.")
  }
  # A model file calls an R objective's margins squared error.
  if (params$objective != model$objective && !(params$objective == "custom" && model$objective == "reg:squarederror")) {
    fail("{.arg xgb_model} was trained with the objective {model$objective}, and cannot go on with another.")
  }
  if (earlier$niter > 0L) params$base_score <- model$base_score
  params
}
