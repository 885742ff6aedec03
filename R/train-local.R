# A trainer grows some models in step. It is a list of functions, and has a twin in train-future.R:
#   advance(rounds, sure)   boosts more rounds, and returns an array of score by model by round. `sure` is the round
#                           that the caller will reach in any case.
#   trees(fit)              one model's `base_score`, `nodes` and `rescalings`, perhaps of more rounds than were asked
#   retire(fits)            spares some models the later rounds, in which their scores mean nothing
#   close()                 frees the memory

#' The trainer of this process, which can also `set_params(fit, params)` between rounds
#' @param task List from `check_run()`.
#' @param datasets,plans As for `start_run()`; the plans are complete.
#' @noRd
local_trainer <- function(task, datasets, plans) {
  engine <- start_engine(task, datasets, plans)
  user <- user_functions(task, lapply(datasets, copy_dmatrix), plans, engine)
  sets <- names(plans[[1L]]$evaluations)
  built_in <- as.character(unlist(lapply(task$metrics, `[[`, "name")))
  active <- rep(TRUE, length(plans))
  done <- 0L

  step <- function(rounds) {
    derivatives <- user$derivatives(active, done + 1L)
    scores <- with_engine(trainer_advance(engine, rounds, derivatives))
    own <- user$scores(active, done + 1L)
    done <<- done + rounds
    metrics <- own$names %||% built_in
    labels <- sprintf("%s-%s", rep(sets, each = length(metrics)), metrics)
    array(c(scores, own$values), c(length(labels), length(plans), rounds), list(labels, NULL, NULL))
  }
  list(
    advance = function(rounds, sure = NULL) {
      stride <- if (user$take_part) 1L else longest_step
      join_rounds(lapply(diff(unique(c(seq.int(0L, rounds, stride), rounds))), step))
    },
    trees = function(fit) with_engine(trainer_trees(engine, fit)),
    retire = function(fits) {
      for (fit in fits[active[fits]]) trainer_retire(engine, fit)
      active[fits] <<- FALSE
    },
    close = function() trainer_free(engine),
    set_params = function(fit, params) with_engine(trainer_set_params(engine, fit, params))
  )
}

# The most rounds in one step, which sets aside room for all their scores.
longest_step <- 10000L

#' @param parts List of arrays of score by model by round.
#' @noRd
join_rounds <- function(parts) {
  rounds <- sum(vapply(parts, function(part) dim(part)[3L], 0L))
  array(unlist(parts), c(dim(parts[[1L]])[1:2], rounds), dimnames(parts[[1L]]))
}

#' A pointer to the engine's trainer
#' @inheritParams local_trainer
#' @noRd
start_engine <- function(task, datasets, plans) {
  params <- task$params
  inputs <- Map(function(data, arg) {
    features <- align_features(data$features, task$schema, arg)
    margin <- check_margin(data$base_margin, task$schema, params$outputs, arg)
    if (isTRUE(task$earlier$niter > 0L)) {
      query <- new_query(features, margin, c(1L, task$earlier$niter), params$nthread)
      margin <- with_engine(model_predict(compiled_model(task$earlier), query, FALSE))
    }
    targets <- mget(c("label", "weight", bound_fields, "qid"), data, ifnotfound = list(NULL))
    c(targets, list(features = features, base_margin = margin))
  }, datasets, names(datasets))
  params$bins <- bin_store(datasets[[1L]], inputs[[1L]]$features)
  params$objective_shape <- params[[objective_facts(params$objective)$shape %||% "huber_slope"]]
  params$given_nodes <- task$updated$model$nodes %||% if (drops_trees(params)) task$earlier$model$nodes
  with_engine(trainer_start(inputs, plans, params, task$metrics, engine_resources(params$nthread)))
}
