# Nested cross-validation: what is chosen for a fold is chosen without that fold's rows.
#
# The model that is trained without folds j and k predicts j on behalf of k, and k on behalf of j, so
# k folds need k (k + 1) / 2 models. In time order, the models of earlier folds serve instead.
#
# A design is a list:
#   folds     the held-out rows of each fold
#   plans     the models, for start_run(); the first are the folds' own
#   choosers  for each `scored` fold and then for the final model, a data frame of the `fit`, its
#             evaluation `set` and the `fold` that the choice is made on

#' @param cases List from `new_cases()`, with `cluster`.
#' @param task List from `new_task()`.
#' @param nfold,folds As in `costboost()`.
#' @param times Numeric vector from `as_times()`, or `NULL`.
#' @noRd
nested_design <- function(cases, task, nfold, folds, times) {
  if (!is.null(folds) && !is.null(times)) fail("Give only one of {.arg folds} and {.arg time}.")
  given <- is.list(folds)
  nfold <- check_count(if (given) length(folds) else nfold, if (given) "length(folds)" else "nfold", 3, 20)
  check_rarest(cases$outcome - 1L, cases$names, nfold)
  fold <- if (!is.null(times)) {
    periods(times, nfold)
  } else if (!is.null(folds)) {
    given_folds(folds, cases$cluster)
  } else {
    with_task_seed(task, grouped_folds(cases, nfold))
  }
  design <- if (is.null(times)) paired_fits(fold, nfold) else successive_fits(fold, nfold)
  for (plan in design$plans) {
    absent <- tabulate(cases$outcome[plan$training$rows], length(cases$names)) == 0L
    if (any(absent)) {
      fail("The outcome {some_of(cases$names[absent])} is too rare for these folds: none is in {plan$training$where}.")
    }
  }
  c(design, list(folds = lapply(seq_len(nfold), function(k) which(fold == k)), in_time_order = !is.null(times)))
}

#' Each row's fold, with whole groups dealt out by their rarest outcome
#' @inheritParams nested_design
#' @noRd
grouped_folds <- function(cases, nfold) {
  groups <- max(cases$cluster)
  if (groups < nfold) fail("There {?is/are} only {groups} group{?s}, too few for {nfold} folds.")
  rarity <- rank(cases$training_rate, ties.method = "first")[cases$outcome]
  strata <- integer(groups)
  common_first <- order(rarity, decreasing = TRUE)
  strata[cases$cluster[common_first]] <- rarity[common_first]
  fold_numbers(draw_folds(groups, nfold, strata))[cases$cluster]
}

#' @param folds List of integer vectors that share out the rows.
#' @noRd
fold_numbers <- function(folds) rep(seq_along(folds), lengths(folds))[order(unlist(folds))]

#' @inheritParams nested_design
#' @param cluster Integer vector.
#' @noRd
given_folds <- function(folds, cluster) {
  folds <- check_folds(folds, length(cluster), "folds")
  times_held_out <- tabulate(unlist(folds), length(cluster))
  if (any(times_held_out != 1L)) {
    fail("{.arg folds} must hold out each row once, which fails for rows {some_of(which(times_held_out != 1L))}.")
  }
  fold <- fold_numbers(folds)
  split <- fold != fold[match(cluster, cluster)]
  if (any(split)) fail("{.arg folds} part row {which(split)[1L]} from the rest of its {.arg group}.")
  fold
}

#' Each row's period, from 0 to `nfold`: about equal in rows, and never parting equal times
#' @inheritParams nested_design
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
    ends[k] <- min(max(nearest, ends + 1L), length(distinct) - (nfold + 1L - k))
  }
  findInterval(position, ends + 1L)
}

#' A plan that is scored on two sets of rows
#' @param training,first,second Logical vectors.
#' @param where String that names the training rows.
#' @noRd
nested_plan <- function(training, first, second, where) {
  rows <- function(flags) row_set(1L, "data", which(flags), where)
  list(training = rows(training), evaluations = list(first = rows(first), second = rows(second)))
}

#' @param fold Integer vector: each row's fold.
#' @inheritParams nested_design
#' @noRd
paired_fits <- function(fold, nfold) {
  own <- seq_len(nfold)
  pairs <- utils::combn(nfold, 2L)
  plans <- c(
    lapply(own, function(k) nested_plan(fold != k, fold == k, fold != k, sprintf("the rows outside fold %d", k))),
    apply(pairs, 2L, simplify = FALSE, function(pair) {
      where <- sprintf("the rows outside folds %d and %d", pair[1L], pair[2L])
      nested_plan(!fold %in% pair, fold == pair[1L], fold == pair[2L], where)
    })
  )
  choosers <- lapply(own, function(k) {
    others <- which(pairs[2:1, ] == k, arr.ind = TRUE)
    data.frame(fit = nfold + others[, "col"], set = others[, "row"], fold = pairs[others])
  })
  list(plans = plans, choosers = c(choosers, list(own_fits(own))), scored = own)
}

#' The first fold has no earlier one to choose for it, so it is not scored
#' @inheritParams paired_fits
#' @noRd
successive_fits <- function(fold, nfold) {
  own <- seq_len(nfold)
  plans <- lapply(own, function(k) {
    nested_plan(fold < k, fold == k, fold < k, sprintf("the rows before period %d", k + 1L))
  })
  list(plans = plans, choosers = lapply(own, function(k) own_fits(seq_len(k))), scored = own[-1L])
}

#' @param folds Integer vector of folds, each predicted by its own model.
#' @noRd
own_fits <- function(folds) data.frame(fit = folds, set = 1L, fold = folds)

#' Train all models of a design in step, until each chooser's log loss has stopped improving
#' @param task List from `new_task()`.
#' @param dmatrix The training DMatrix.
#' @param design List from `nested_design()`.
#' @param schedule List from `new_schedule()`.
#' @param crew Environment from `hire_crew()`, or `NULL`.
#' @return List of `choices` (each chooser's `nrounds`, `rows` and their `prob`), `scored` (the same for
#'   each scored fold's own rows) and the `learning` curve.
#' @noRd
nested_cv <- function(task, dmatrix, design, schedule, crew) {
  run <- start_folds(task, dmatrix, design$plans, crew, with_trees = TRUE)
  on.exit(end_run(run))
  choosers <- design$choosers
  training <- transform(choosers[[length(choosers)]], set = 2L)
  schedule[c("verbose", "stop_on")] <- list(FALSE, seq_along(choosers))
  schedule$retire <- function(stopped) {
    # The folds' own models go on to the end, for the learning curve.
    needed <- c(seq_along(design$folds), unlist(lapply(choosers[!stopped], `[[`, "fit")))
    retire_fits(run, setdiff(seq_along(design$plans), needed))
  }
  history <- run_rounds(run, schedule, step = pooled_losses(round_stepper(run), c(choosers, list(training)), design))

  predictors <- lapply(seq_along(design$plans), fit_predictor, run = run)
  slices <- lapply(design$folds, function(rows) dmatrix[rows, ])
  predict_folds <- function(chooser, nrounds) {
    parts <- Map(function(fit, fold) {
      matrix(predictors[[fit]](slices[[fold]], nrounds), ncol = task$params$num_class)
    }, chooser$fit, chooser$fold)
    rows <- unlist(design$folds[chooser$fold])
    prob <- do.call(rbind, parts)[order(rows), , drop = task$params$num_class == 1L]
    list(nrounds = nrounds, rows = sort(rows), prob = prob)
  }
  best <- history$best$round
  list(
    choices = Map(predict_folds, choosers, best),
    scored = Map(predict_folds, lapply(design$scored, own_fits), best[seq_along(design$scored)]),
    learning = data.frame(
      iter = seq_len(history$niter), train = history$mean[, length(choosers) + 1L],
      test = history$mean[, length(choosers)]
    )
  )
}

#' A stepper that gives each chooser's loss over all of its rows
#' @param step Function from `round_stepper()`.
#' @param choosers List of data frames, as in a design.
#' @inheritParams nested_cv
#' @noRd
pooled_losses <- function(step, choosers, design) {
  sizes <- lengths(design$folds)
  function(done, rounds) {
    losses <- matrix(step(done, rounds), ncol = rounds)
    pooled <- lapply(choosers, function(chooser) {
      share <- sizes[chooser$fold] / sum(sizes[chooser$fold])
      colSums(share * losses[2L * (chooser$fit - 1L) + chooser$set, , drop = FALSE])
    })
    array(do.call(rbind, pooled), c(length(choosers), 1L, rounds))
  }
}
