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
#' @param earlier A booster to continue, or `NULL`.
#' @noRd
new_task <- function(given, data, feval, custom_metric, earlier = NULL) {
  if (nrow(data) == 0L) fail("{.arg data} has no rows.")
  if (ncol(data) == 0L) fail("{.arg data} has no columns.")
  names <- param_names(names(given))
  is_function <- vapply(given, is.function, NA) & names %in% c("objective", "eval_metric")
  task <- list(given = given[!is_function], earlier = earlier)
  task$schema <- earlier$schema %||% feature_schema(data$features)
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
  params <- with_start(with_constraints(params, task$schema, data), earlier)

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
    transformed = !is.null(feval) && transforms(params$objective)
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
#'   `evaluations`; and perhaps its own `params`, and the `stream` of its random draws.
#' @return The task, with the `trainer`, `datasets` and `plans`. The caller ends it with `end_run()`.
#' @noRd
start_run <- function(task, datasets, plans) start_trainer(check_run(task, datasets, plans), datasets, plans)

#' Check the rows, and settle the payoffs and the seed, so that the task means the same in any process
#' @inheritParams start_run
#' @noRd
check_run <- function(task, datasets, plans) {
  params <- task$params
  task$metrics <- lapply(task$metrics, function(metric) {
    if (is.null(metric$bind)) metric else metric$bind(metric, datasets, plans[[1L]]$evaluations, params)
  })
  needs <- if (objective_facts(params$objective)$classifies) "two" else "any"
  for (plan in plans) {
    set <- plan$training
    check_classes(datasets[[1L]], set$rows, needs, params$num_class, params$objective, set$where)
    for (set in plan$evaluations) {
      check_metrics_on(task$metrics, datasets[[set$dataset]], set, params$num_class)
    }
  }
  task$params$seed <- params$seed %||% draw_seed()
  task
}

draw_seed <- function() sample.int(.Machine$integer.max, 1L)

#' @inheritParams start_run
#' @param task List from `check_run()`.
#' @noRd
start_trainer <- function(task, datasets, plans) {
  params <- task$params
  inputs <- Map(function(data, arg) {
    features <- align_features(data$features, task$schema, arg)
    margin <- check_margin_columns(data$base_margin, params$num_class, arg)
    if (!is.null(task$earlier)) {
      query <- new_query(features, margin, c(1L, task$earlier$niter), params$nthread)
      margin <- with_engine(model_predict(compiled_model(task$earlier), query, FALSE))
    }
    list(features = features, label = data$label, weight = data$weight, base_margin = margin)
  }, datasets, names(datasets))
  plans <- complete_plans(plans, params)
  params$objective_shape <- params[[objective_facts(params$objective)$shape %||% "huber_slope"]]
  resources <- engine_resources(params$nthread)
  trainer <- with_engine(trainer_start(inputs, plans, params, task$metrics, resources))
  c(task, list(trainer = trainer, datasets = lapply(datasets, copy_dmatrix), plans = plans))
}

#' Plans that all have their `params` and `stream`
#' @inheritParams start_run
#' @param params List of the task's parameters.
#' @noRd
complete_plans <- function(plans, params) {
  Map(function(plan, number) {
    plan[c("params", "stream")] <- list(plan[["params"]] %||% params, plan$stream %||% (number - 1L))
    plan
  }, plans, seq_along(plans))
}

#' The `base_score` and `nodes` of one of a run's models
#' @inheritParams round_stepper
#' @param fit Whole number: which one.
#' @noRd
run_trees <- function(run, fit) {
  if (is.null(run$remote)) with_engine(trainer_trees(run$trainer, fit)) else run$remote$trees[[fit]]
}

#' Spare some of a run's models the later rounds; workers are not worth a round trip for that
#' @inheritParams round_stepper
#' @param fits Integer vector: which models.
#' @noRd
retire_fits <- function(run, fits) {
  if (is.null(run$remote)) for (fit in fits) trainer_retire(run$trainer, fit)
}

#' Free the engine's memory
#' @param run List from `start_run()` or `start_folds()`, or `NULL`.
#' @noRd
end_run <- function(run) {
  trainer <- run$trainer %||% run$remote$desk$run$trainer
  if (!is.null(trainer)) trainer_free(trainer)
}

#' One of a run's models, as a booster stores it
#' @param run List from `start_run()`.
#' @param fit Whole number: which one.
#' @noRd
trained_model <- function(run, fit) {
  params <- run$params
  model <- run_trees(run, fit)
  if (!is.null(run$earlier)) model$nodes <- Map(c, run$earlier$model$nodes[names(model$nodes)], model$nodes)
  c(
    list(objective = params$objective, nfeatures = length(run$schema$kinds), parallel = params$num_parallel_tree),
    model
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
  if (params$num_class != length(model$base_score) || params$num_parallel_tree != model$parallel) {
    fail("{.arg num_class} and {.arg num_parallel_tree} must be those of {.arg xgb_model}.")
  }
  # A model file calls an R objective's margins squared error.
  if (params$objective != model$objective && !(params$objective == "custom" && model$objective == "reg:squarederror")) {
    fail("{.arg xgb_model} was trained with the objective {model$objective}, and cannot go on with another.")
  }
  params$base_score <- model$base_score
  params
}

#' One of a run's models, as it stands
#' @param run List from `start_run()`.
#' @param fit Whole number: which one.
#' @inheritParams new_booster
#' @noRd
run_booster <- function(run, fit, fields = list()) {
  new_booster(trained_model(run, fit), run$schema, c(fields, list(
    params = run$given, nthread = run$params$nthread, label_levels = run$datasets[[1L]]$label_levels,
    attributes = run$earlier$attributes
  )))
}
