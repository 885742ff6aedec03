# The fit's former training steps, on train_plans() and train_booster(). They replace those of the same names.

hire_crew <- function(task) NULL

refit <- function(desk, nrounds, seed, verbose) {
  desk$task$params$seed <- seed
  train_booster(desk$task, desk$data, nrounds, verbose)
}

nested_cv <- function(task, dmatrix, design, schedule, crew) {
  as_group <- function(chooser) data.frame(plan = chooser$fit, set = chooser$set)
  groups <- lapply(design$choosers, as_group)
  trained <- train_plans(task, dmatrix, design$plans, groups, schedule$nrounds, schedule$patience, schedule$progress)
  predict_folds <- function(chooser, nrounds) {
    parts <- Map(function(fit, fold) {
      booster <- trained$booster(fit, min(nrounds, trained$rounds[fit]))
      as.matrix(stats::predict(booster, dmatrix[design$folds[[fold]], ]))
    }, chooser$fit, chooser$fold)
    rows <- unlist(design$folds[chooser$fold])
    prob <- do.call(rbind, parts)[order(rows), , drop = task$params$num_class == 1L]
    list(nrounds = nrounds, rows = sort(rows), prob = prob)
  }
  own <- lapply(design$scored, function(k) list(fit = k, fold = k))
  last <- groups[[length(groups)]]
  list(
    choices = Map(predict_folds, design$choosers, trained$best),
    scored = Map(predict_folds, own, trained$best[seq_along(own)]),
    learning = stats::na.omit(data.frame(
      iter = seq_len(trained$niter), train = pool_scores(trained, replace(last, "set", 2L)),
      test = trained$pooled[, length(groups)]
    ))
  )
}

new_schedule <- function(task, nrounds, patience, maximize, verbose, ...) {
  settle_schedule(task, nrounds, new_controls(patience, maximize, verbose))
}
