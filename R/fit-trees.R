# The trees of a classifier: their parameters, and how many rounds to grow.

#' Train on each fold and then on all rows
#' @param dmatrix A DMatrix whose label is the outcome.
#' @param given List from `gather_params()`.
#' @param resample List from `new_resample()`.
#' @param settings List of `nrounds`, `patience` and `verbose`.
#' @return List of the `booster`; `margins(k)` for the resample's rows, as for `scores(k)` in `learn_values()`; and
#'   `facts` for the fit.
#' @noRd
train_classifier <- function(dmatrix, given, resample, settings) {
  task <- problem_task(classifier_params(given, dmatrix), dmatrix)
  held_out <- lapply(resample$models, function(model) which(resample$fold %in% model$folds))
  plans <- Map(function(model, own) {
    new_plan(model$training, list(test = resample$rows[own], train = model$training), where = model$where)
  }, resample$models, held_out)
  groups <- lapply(resample$choosing, function(folds) data.frame(plan = folds, set = 1L))
  trained <- train_plans(task, dmatrix, plans, groups, settings$nrounds, settings$patience, settings$verbose)

  margins <- function(k) {
    parts <- lapply(seq_along(plans), function(plan) {
      as.matrix(trained$margins(plan, resample$rows[held_out[[plan]]], min(trained$best[k], trained$rounds[plan])))
    })
    do.call(rbind, parts)[order(unlist(held_out)), , drop = ncol(parts[[1L]]) == 1L]
  }
  final <- groups[[length(groups)]]
  nrounds <- trained$best[[length(groups)]]
  learning <- data.frame(
    iter = seq_len(trained$niter), train = pool_scores(trained, transform(final, set = 2L)),
    test = pool_scores(trained, final)
  )
  list(
    booster = train_booster(task, dmatrix, nrounds, settings$verbose), margins = margins,
    facts = list(nrounds = nrounds, most_rounds = settings$nrounds, learning = learning[!is.na(learning$test), ])
  )
}

#' The parameters to train with: the user's, over our defaults
#' @inheritParams train_classifier
#' @noRd
classifier_params <- function(given, dmatrix) {
  names <- param_names(names(given))
  fixed <- names(given)[names %in% c("objective", "eval_metric", "num_class", "disable_default_eval_metric")]
  if (length(fixed) > 0L) {
    fail("{.fn costboost} trains and stops on log loss, to get probabilities, so it takes no {.arg {fixed[1L]}}.")
  }
  defaults <- list(
    objective = if (length(dmatrix$label_levels) > 2L) "multi:softprob" else "binary:logistic",
    learning_rate = min(0.2, 0.03 * sqrt(max(1, nrow(dmatrix) / 20000))), max_depth = 4, subsample = 0.75
  )
  override_params(defaults, given)
}
