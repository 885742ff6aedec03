# The trees of a classifier: each member's rounds and its share in the blend, chosen on held-out rows.

#' Train each member on each fold, and then their blend on all rows
#' @param dmatrix A DMatrix whose label is the outcome.
#' @param given List from `gather_params()`.
#' @param resample List from `new_resample()`.
#' @param settings List of `grid`, `nrounds`, `patience` and `verbose`.
#' @return List of the `booster`; `margins(k)` for the resample's rows, as for `scores(k)` in `learn_values()`; and
#'   `facts` for the fit.
#' @noRd
train_classifier <- function(dmatrix, given, resample, settings) {
  members <- lapply(classifier_members(given, dmatrix, settings), function(member) {
    c(member, list(task = problem_task(member$params, dmatrix)))
  })
  resample$models <- lapply(resample$models, function(model) {
    c(model, list(noise = looks_like_noise(model$training, dmatrix)))
  })
  members <- lapply(members, function(member) c(member, validate_member(member, dmatrix, resample, settings)))
  margins <- lapply(members, `[[`, "margins")
  shares <- lapply(resample$choosing, function(folds) {
    choosing <- evenly_spaced(which(resample$fold %in% folds), most_rows_to_choose)
    rows <- resample$rows[choosing]
    weight <- dmatrix$weight[rows] %||% 1
    blend_shares(lapply(margins, take_rows, choosing), dmatrix$label[rows], weight / mean(weight))
  })
  final <- shares[[length(shares)]]
  noise <- looks_like_noise(seq_len(nrow(dmatrix)), dmatrix)
  boosters <- lapply(members[final > 0], function(member) {
    member$task$params$cat_penalty <- screened_penalty(member, noise)
    train_booster(member$task, dmatrix, member$refit_rounds, settings$verbose)
  })
  booster <- blend_boosters(boosters, final[final > 0])
  list(
    booster = booster, margins = function(k) drop_column(Reduce(`+`, Map(`*`, margins, shares[[k]]))),
    facts = list(
      nrounds = booster$niter, most_rounds = settings$nrounds, blend = blend_table(members, final),
      learning = members[[which.max(final)]]$learning
    )
  )
}

#' Cross-validate one member
#' @param member List from `classifier_members()`, with its `task`.
#' @param resample List from `new_resample()`, whose models have `noise` from `looks_like_noise()`.
#' @inheritParams train_classifier
#' @return List of the `margins` of the resample's rows, each at the round that was chosen for its fold; the
#'   `refit_rounds` for all rows; the `learning` curve, and its least held-out `log_loss`.
#' @noRd
validate_member <- function(member, dmatrix, resample, settings) {
  held_out <- lapply(resample$models, function(model) which(resample$fold %in% model$folds))
  plans <- Map(function(model, own) {
    # The training loss is only plotted.
    sets <- list(test = resample$rows[own], train = evenly_spaced(model$training, 2000L))
    new_plan(model$training, sets, list(cat_penalty = screened_penalty(member, model$noise)), model$where)
  }, resample$models, held_out)
  groups <- lapply(resample$choosing, function(folds) data.frame(plan = folds, set = 1L))
  trained <- train_plans(
    member$task, dmatrix, plans, groups, member$nrounds, settings$patience, settings$verbose,
    served = c(as.list(resample$scored), list(NULL))
  )

  # A fold that is not scored only helps to choose for the first that is.
  rounds <- trained$best[match(seq_along(plans), resample$scored, nomatch = 1L)]
  margins <- matrix(0, length(resample$rows), member$task$params$num_class)
  for (plan in seq_along(plans)) {
    margins[held_out[[plan]], ] <- trained$margins(plan, resample$rows[held_out[[plan]]], rounds[plan])
  }
  final <- groups[[length(groups)]]
  best <- trained$best[[length(groups)]]
  test <- trained$pooled[, length(groups)]
  learning <- data.frame(iter = seq_along(test), train = pool_scores(trained, replace(final, "set", 2L)), test = test)
  # The refit has more rows than the folds had, and these bear more rounds.
  growth <- sqrt(nrow(dmatrix) / mean(lengths(lapply(resample$models, `[[`, "training"))))
  list(
    margins = margins, refit_rounds = as.integer(min(member$nrounds, round(best * growth))),
    learning = learning[!is.na(test), ], log_loss = test[best]
  )
}

#' A fit's `blend`
#' @param members Named list of members, with their results from `validate_member()`.
#' @param shares Numeric vector.
#' @noRd
blend_table <- function(members, shares) {
  field <- function(...) unname(sapply(members, `[[`, c(...)))
  list2DF(list(
    member = names(members), share = shares, log_loss = field("log_loss"), nrounds = field("refit_rounds"),
    max_depth = as.integer(field("task", "params", "max_depth")),
    learning_rate = field("task", "params", "learning_rate")
  ))
}
