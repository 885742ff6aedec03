# A task is everything that xgb.train() and xgb.cv() settle before the first round:
#   params       every parameter, checked; `num_class` is the number of outputs
#   given        the parameters as the user gave them, without functions
#   objective    the R objective, or NULL
#   r_metric     list(fn, transformed), or NULL
#   metrics      the built-in metrics, from parse_metric() or profit_spec()
#   schema       from feature_schema()

#' Settle what is to be trained
#' @param given List from `gather_params()`.
#' @param data The training DMatrix.
#' @param feval,custom_metric Functions or `NULL`.
#' @noRd
new_task <- function(given, data, feval, custom_metric) {
  if (nrow(data) == 0L) fail("{.arg data} has no rows.")
  if (ncol(data) == 0L) fail("{.arg data} has no columns.")
  names <- param_names(names(given))
  is_function <- vapply(given, is.function, NA) & names %in% c("objective", "eval_metric")
  task <- list(given = given[!is_function], schema = feature_schema(data$features))
  params <- resolve_params(task$given)

  if (any(is_function & names == "objective")) {
    if (sum(names == "objective") > 1L) {
      fail("There is an R objective and another {.arg objective}. Give only one.")
    }
    task$objective <- given[[which(names == "objective")]]
    params$objective <- "custom"
  }
  params$num_class <- count_outputs(params, data)
  check_objective_use(params, data)
  check_tree_method(params, task$schema)
  if (!is.null(params$base_score)) params$base_score <- rep_len(params$base_score, params$num_class)

  own <- choose_own_metric(
    check_function(feval, "feval"),
    c(check_function(custom_metric, "custom_metric"), given[is_function & names == "eval_metric"]),
    params
  )
  if (inherits(own$fn, "costboost_metric")) {
    task$metrics <- list(attr(own$fn, "spec"))
  } else {
    use_default <- is.null(own) && !params$disable_default_eval_metric
    metrics <- params$eval_metric %||% if (use_default) default_metric(params)
    task$metrics <- lapply(unique(metrics), parse_metric, params)
    task$r_metric <- own
  }
  task$params <- params
  task
}

#' @param params List from `resolve_params()`.
#' @param schema List from `feature_schema()`.
#' @noRd
check_tree_method <- function(params, schema) {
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
    transformed = !is.null(feval) && params$objective != "custom"
  )
}

#' Some rows of one of a run's datasets
#' @param dataset Whole number: which one. The first is trained on.
#' @param arg String: the argument that the dataset came in.
#' @param rows Integer vector of its rows, or `NULL` for all.
#' @param where String that names the rows in messages.
#' @noRd
row_set <- function(dataset, arg, rows = NULL, where = sprintf("`%s`", arg)) {
  list(dataset = dataset, arg = arg, rows = rows, where = where)
}

#' Check the rows, and start the engine's trainer
#' @param task List from `new_task()`.
#' @param datasets List of DMatrix objects, named by their arguments.
#' @param plans List with one entry for each model: its `training` row set and a named list of
#'   `evaluations`.
#' @return The task, with the `trainer`, `datasets` and `plans`. The caller frees the trainer.
#' @noRd
start_run <- function(task, datasets, plans) {
  params <- task$params
  task$metrics <- lapply(task$metrics, function(metric) {
    if (metric$family == "profit") bind_profit(metric, datasets, plans[[1L]]$evaluations, params) else metric
  })
  needs <- if (objective_facts(params$objective)$classifies) "two" else "any"
  for (plan in plans) {
    set <- plan$training
    check_classes(datasets[[1L]], set$rows, needs, params$num_class, params$objective, set$where)
    for (set in plan$evaluations) {
      check_metrics_on(task$metrics, datasets[[set$dataset]], set, params$num_class)
    }
  }
  inputs <- Map(function(data, arg) {
    list(
      features = align_features(data$features, task$schema, arg), label = data$label,
      weight = data$weight, base_margin = check_margin_columns(data$base_margin, params$num_class, arg)
    )
  }, datasets, names(datasets))
  params$seed <- params$seed %||% sample.int(.Machine$integer.max, 1L)
  resources <- engine_resources(params$nthread)
  trainer <- with_engine(trainer_start(inputs, plans, params, task$metrics, resources))
  c(task, list(trainer = trainer, datasets = datasets, plans = plans))
}

#' One of a run's models, as a booster stores it
#' @param run List from `start_run()`.
#' @param fit Whole number: which one.
#' @noRd
trained_model <- function(run, fit) {
  c(
    list(objective = run$params$objective, nfeatures = length(run$schema$kinds)),
    with_engine(trainer_trees(run$trainer, fit))
  )
}
