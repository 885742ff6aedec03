# Many models on one DMatrix, in groups that stop early together.

#' Train some plans, under the future plan
#' @param task List from `new_task()`. Its last metric is the one that counts.
#' @param data The DMatrix.
#' @param plans List of plans from `new_plan()`.
#' @param groups List of data frames of `plan` and `set`, both numbers. A group stops on its pooled score; see
#'   `pool_scores()`. A plan retires when all its groups have stopped, and one in no group goes on to the end.
#' @param nrounds Whole number: the most rounds.
#' @param patience Whole number, or `NULL` to find the best of all rounds.
#' @param progress Flag: show a progress bar on long work in interactive use?
#' @param served List with, for each group, further plans that go on until it stops: those that it chooses a round for.
#' @return List of
#'   * `best`: each group's best round
#'   * `pooled`: matrix of round by group, `NA` after a group has stopped
#'   * `scores`: array of round by set by plan, `NA` after a plan has retired
#'   * `weights`: matrix of set by plan: the summed weights of the rows
#'   * `rounds`: the rounds of each plan, and `niter`, the most of them
#'   * `booster(plan, round)`: a plan's booster, by default with all its rounds
#'   * `margins(plan, rows, round)`: its margins for some rows of `data`; a matrix for several outputs
#' @noRd
train_plans <- function(task, data, plans, groups, nrounds, patience = NULL, progress = FALSE, served = list(NULL)) {
  schedule <- settle_schedule(task, nrounds, new_controls(patience %||% nrounds, verbose = progress))
  run <- start_folds(task, data, plans, schedule, with_trees = TRUE)
  sets <- names(plans[[1L]]$evaluations)
  weight_of <- function(set) if (is.null(data$weight)) length(set$rows) else sum(data$weight[set$rows])
  weights <- matrix(unlist(lapply(plans, function(plan) lapply(plan$evaluations, weight_of))), length(sets))
  by_set <- function(scores) {
    last_metric <- seq_along(sets) * nrow(scores) / length(sets)
    `dimnames<-`(aperm(scores[last_metric, , , drop = FALSE], c(3L, 1L, 2L)), list(NULL, sets, NULL))
  }
  pool_groups <- function(scores) {
    do.call(cbind, lapply(groups, pool_scores, trained = list(scores = scores, weights = weights)))
  }
  members <- Map(c, lapply(groups, `[[`, "plan"), served)
  watch <- new_watch(function(scores) pool_groups(by_set(scores)), rep(schedule$nrounds, length(groups)), members)
  history <- run_rounds(run, schedule, watch)

  # How far a model went beyond its groups depends on the steps that were taken, so none of that is kept.
  rounds <- vapply(seq_along(plans), function(plan) {
    ends <- history$ends[vapply(members, is.element, NA, el = plan)]
    as.integer(if (length(ends) > 0L) max(ends) else history$niter)
  }, 0L)
  scores <- by_set(history$scores)
  scores[slice.index(scores, 1L) > rounds[slice.index(scores, 3L)]] <- NA
  pooled <- pool_groups(scores)
  pooled[row(pooled) > history$ends[col(pooled)]] <- NA
  boosters <- lapply(seq_along(plans), function(plan) run_booster(run, plan, rounds = rounds[plan]))
  list(
    best = stats::setNames(history$best$round, names(groups)), pooled = pooled, scores = scores, weights = weights,
    rounds = rounds, niter = history$niter,
    booster = function(plan, round = rounds[plan]) keep_rounds(boosters[[plan]], seq_len(round)),
    margins = function(plan, rows, round = rounds[plan]) {
      shape_outputs(predict_rounds(boosters[[plan]], data[rows, ], round, FALSE), task$params, FALSE)
    }
  )
}

#' The mean of some sets' scores in each round, weighted by their rows' weights
#' @param trained List from `train_plans()`.
#' @param group Data frame of `plan` and `set`.
#' @noRd
pool_scores <- function(trained, group) {
  weights <- trained$weights[cbind(group$set, group$plan)]
  parts <- Map(function(plan, set, share) {
    share * trained$scores[, set, plan]
  }, group$plan, group$set, weights / sum(weights))
  unname(Reduce(`+`, parts))
}
