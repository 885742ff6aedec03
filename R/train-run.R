# A run is some models in training: a list of the `task`, the `datasets`, a plan for each model, and the `trainer`.

#' Some rows of one of a run's datasets
#' @param dataset Whole number: which one. The first is trained on.
#' @param arg String: the argument that the dataset came in.
#' @param rows Integer vector of its rows, or `NULL` for all.
#' @param where String that names the rows in messages.
#' @noRd
row_set <- function(dataset, arg, rows = NULL, where = sprintf("`%s`", arg)) {
  list(dataset = dataset, arg = arg, rows = rows, where = where)
}

#' What one model trains on and is scored on, all in the first dataset
#' @param rows Integer vector of training rows, or `NULL` for all.
#' @param evaluations Named list of integer vectors. All plans of a run have the same names.
#' @param params Named list of the `tree_params` in which this model differs from the task.
#' @param where String that names the training rows in messages.
#' @param stream Whole number: models that share it share their random draws. By default each has its own.
#' @noRd
new_plan <- function(rows = NULL, evaluations = list(), params = list(), where = "`data`", stream = NULL) {
  scored <- lapply(evaluations, row_set, dataset = 1L, arg = "data", where = paste("the rows scored after", where))
  list(training = row_set(1L, "data", rows, where), evaluations = scored, params = params, stream = stream)
}

#' Check the rows, and settle the payoffs and the seed, so that the task means the same in any process
#' @param task List from `new_task()`.
#' @inheritParams start_run
#' @noRd
check_run <- function(task, datasets, plans) {
  params <- task$params
  task$metrics <- lapply(task$metrics, function(metric) {
    if (is.null(metric$bind)) metric else metric$bind(metric, datasets, plans[[1L]]$evaluations, params)
  })
  needs <- objective_facts(params$objective)$needs
  for (plan in plans) {
    for (set in c(list(plan$training), plan$evaluations)) {
      slice_queries(datasets[[set$dataset]]$qid, set$rows, set$where)
    }
    check_row_set(datasets[[1L]], plan$training, needs, params$num_class, params$objective)
    for (set in plan$evaluations) {
      check_metrics_on(task$metrics, datasets[[set$dataset]], set, params)
    }
  }
  task$params$seed <- params$seed %||% draw_seed()
  task
}

draw_seed <- function() sample.int(.Machine$integer.max, 1L)

#' Start training, on the workers if there are any. The caller closes the run's `trainer`.
#' @param task List from `check_run()`.
#' @param datasets List of DMatrix objects, named by their arguments.
#' @param plans List of plans from `new_plan()`.
#' @param pool Environment from `open_pool()`, or `NULL`.
#' @param nrounds Whole number: the most rounds that will be asked of workers.
#' @param with_trees Flag: will the workers' models be read?
#' @noRd
start_run <- function(task, datasets, plans, pool = NULL, nrounds = NULL, with_trees = TRUE) {
  plans <- Map(function(plan, number) {
    params <- if (length(plan$params) > 0L) with_tree_params(task$params, plan$params) else task$params
    list(
      training = plan$training, evaluations = plan$evaluations, params = params,
      given = override_params(task$given, plan$params), stream = plan$stream %||% (number - 1L)
    )
  }, plans, seq_along(plans))
  trainer <- if (is.null(pool)) {
    local_trainer(task, datasets, plans)
  } else {
    future_trainer(task, datasets, plans, pool, nrounds, with_trees)
  }
  list(task = task, datasets = lapply(datasets, copy_dmatrix), plans = plans, trainer = trainer)
}

#' Check the rows, and start models on one DMatrix, under the future plan
#' @inheritParams start_run
#' @inheritParams open_pool
#' @param data The DMatrix.
#' @param schedule List from `settle_schedule()`.
#' @param env Environment whose exit ends the run.
#' @noRd
start_folds <- function(task, data, plans, schedule, with_trees, callbacks = list(), env = parent.frame()) {
  pool <- open_pool(task, callbacks, env)
  datasets <- list(data = data)
  run <- start_run(check_run(task, datasets, plans), datasets, plans, pool, schedule$nrounds, with_trees)
  withr::defer(run$trainer$close(), env)
  run
}

#' One of a run's models, as it stands
#' @param run List from `start_run()`.
#' @param fit Whole number: which one.
#' @inheritParams new_booster
#' @param rounds Whole number: the run's rounds to keep, since workers may have run ahead; or `NULL` for all.
#' @noRd
run_booster <- function(run, fit, fields = list(), rounds = NULL) {
  task <- run$task
  params <- task$params
  trees <- run$trainer$trees(fit)
  if (!is.null(task$earlier)) trees$nodes <- Map(c, task$earlier$model$nodes[names(trees$nodes)], trees$nodes)
  trees <- list(base_score = trees$base_score, nodes = rescaled(trees$nodes, trees$rescalings, rounds %||% Inf))
  model <- c(
    list(objective = params$objective, nfeatures = length(task$schema$kinds), parallel = params$num_parallel_tree),
    trees
  )
  booster <- new_booster(model, task$schema, c(fields, list(
    params = run$plans[[fit]]$given, nthread = params$nthread, label_levels = run$datasets[[1L]]$label_levels,
    label_names = run$datasets[[1L]]$label_names %||% task$earlier$label_names, attributes = task$earlier$attributes
  )))
  if (is.null(rounds)) booster else keep_rounds(booster, seq_len(sum(task$earlier$niter, rounds)))
}

#' A table of nodes as dropout had scaled its trees after some rounds
#' @param nodes List, as in a booster's model.
#' @param rescalings List of `round`, `tree` and its `scale` from then on, in order.
#' @param rounds Number.
#' @noRd
rescaled <- function(nodes, rescalings, rounds) {
  done <- rescalings$round <= rounds
  if (any(done)) {
    scales <- replace(rep(1, length(nodes$tree_size)), rescalings$tree[done], rescalings$scale[done])
    nodes$value <- single_precision(nodes$value * rep(scales, nodes$tree_size))
  }
  nodes
}
