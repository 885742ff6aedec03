# The resampling stage, which knows no payoff. A resample is a list of:
#   rows      the rows that some model holds out, ascending, and the `fold` of each
#   models    for each model, its `training` rows, the `folds` that it holds out, and `where` it trains in words
#   scored    the folds whose rows count in the estimate
#   choosing  for each of those and then for the final model, the folds on which all that follows the trees is
#             chosen: the other folds, or in time order the earlier ones
#   in_time_order  flag

#' @param problem List from `new_problem()`.
#' @param cases List; see `outcome_cases()`.
#' @noRd
new_resample <- function(problem, cases) {
  nfold <- problem$nfold
  check_rarest(cases$stratum - 1L, cases$strata, nfold)
  dealt <- function() with_task_seed(list(params = problem$given), grouped_folds(problem$cluster, cases$stratum, nfold))
  resample <- if (!is.null(problem$times)) {
    successive_folds(periods(problem$times, nfold), nfold, problem$group, if (!is.null(problem$group)) dealt())
  } else {
    crossed_folds(if (is.null(problem$folds)) dealt() else given_folds(problem), nfold)
  }
  for (model in resample$models) {
    absent <- tabulate(cases$stratum[model$training], length(cases$strata)) == 0L
    if (any(absent)) {
      fail("The outcome {some_of(cases$strata[absent])} is too rare for these folds: none is in {model$where}.")
    }
  }
  resample
}

#' Among very many rows, a model of two thirds is nearly as good as one of four fifths. Not so for a treatment's faint
#' effects; and in time order the folds also measure the drift, for which three are too few.
#' @param groups Whole number of independent rows or groups.
#' @inheritParams new_problem
#' @noRd
default_nfold <- function(groups, roles) {
  if (groups > 50000 && is.null(roles$time) && is.null(roles$treatment)) 3L else 5L
}

#' Each row's fold, with whole clusters dealt out by their rarest stratum
#' @param cluster,stratum Integer vectors, counted from 1.
#' @param nfold Whole number.
#' @noRd
grouped_folds <- function(cluster, stratum, nfold) {
  groups <- max(cluster)
  if (groups < nfold) fail("There {?is/are} only {groups} group{?s}, too few for {nfold} folds.")
  rarity <- rank(tabulate(stratum), ties.method = "first")[stratum]
  rarest <- integer(groups)
  common_first <- order(rarity, decreasing = TRUE)
  rarest[cluster[common_first]] <- rarity[common_first]
  fold_numbers(draw_folds(groups, nfold, rarest))[cluster]
}

#' @param folds List of integer vectors, with each row in exactly one.
#' @noRd
fold_numbers <- function(folds) rep(seq_along(folds), lengths(folds))[order(unlist(folds))]

#' Each row's fold as the user gave it; copies follow the first of them
#' @inheritParams new_resample
#' @noRd
given_folds <- function(problem) {
  folds <- check_folds(problem$folds, problem$rows, "folds")
  times_held_out <- tabulate(unlist(folds), problem$rows)
  if (any(times_held_out != 1L)) {
    fail("{.arg folds} must hold out each row once, which fails for rows {some_of(which(times_held_out != 1L))}.")
  }
  given <- fold_numbers(folds)
  fold <- given[match(problem$cluster, problem$cluster)]
  if (!is.null(problem$group) && any(fold != given)) {
    fail("Row {which(fold != given)[1L]}'s {.arg group} is split across {.arg folds}.")
  }
  empty <- setdiff(seq_along(folds), fold)
  if (length(empty) > 0L) fail("Fold {empty[1L]} of {.arg folds} holds only copies of other folds' rows.")
  fold
}

#' Each row's period, from 0 to `nfold`: about equal in rows, with equal times in the same one
#' @param times Numeric vector.
#' @inheritParams grouped_folds
#' @noRd
periods <- function(times, nfold) {
  distinct <- sort(unique(times))
  if (length(distinct) <= nfold) {
    fail("{.arg time} has {length(distinct)} distinct value{?s}, but {nfold} folds need {nfold + 1L} periods.")
  }
  position <- match(times, distinct)
  reached <- cumsum(tabulate(position)) / length(times)
  ends <- integer(nfold)
  for (k in seq_len(nfold)) {
    nearest <- which.min(abs(reached - k / (nfold + 1L)))
    latest <- length(distinct) - (nfold + 1L - k)
    ends[k] <- min(max(nearest, ends + 1L), latest)
  }
  findInterval(position, ends + 1L)
}

#' Ordinary cross-validation
#' @param fold Integer vector: each row's.
#' @inheritParams grouped_folds
#' @noRd
crossed_folds <- function(fold, nfold) {
  all <- seq_len(nfold)
  list(
    rows = seq_along(fold), fold = fold,
    models = lapply(all, function(k) {
      list(training = which(fold != k), folds = k, where = sprintf("the rows outside fold %d", k))
    }),
    scored = all, choosing = c(lapply(all, function(k) all[-k]), list(all)), in_time_order = FALSE
  )
}

#' Each period is held out from a model of the earlier ones. The first has no earlier fold to choose for it, so it
#' is not scored.
#'
#' With groups, a period holds out its new groups and a share of the others, whose earlier rows are not trained on.
#' @param period Integer vector from `periods()`.
#' @inheritParams grouped_folds
#' @param group,dealt Integer vectors or `NULL`: each row's group, and the period in which that may be held out again.
#' @noRd
successive_folds <- function(period, nfold, group, dealt) {
  fold <- period
  if (!is.null(group)) {
    earliest_first <- order(period)
    arrival <- period[earliest_first][match(group, group[earliest_first])]
    fold[arrival != period & dealt != period] <- 0L
  }
  all <- seq_len(nfold)
  models <- lapply(all, function(k) {
    if (!any(fold == k)) fail("Period {k + 1L} has too few groups to hold any out. Use a lower {.arg nfold}.")
    training <- period < k & if (is.null(group)) TRUE else !group %in% group[fold == k]
    list(training = which(training), folds = k, where = sprintf("the rows before period %d", k + 1L))
  })
  list(
    rows = which(fold > 0L), fold = fold[fold > 0L], models = models, scored = all[-1L],
    choosing = lapply(all, seq_len),
    in_time_order = TRUE
  )
}
