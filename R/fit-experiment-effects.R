# What a number is expected to be under each arm of an experiment.
#
# A baseline learner fits the number over all arms. Effect learners then fit what is left, for one arm against
# the rest, on the loss of Nie and Wager's R-learner. Weights make the arms' shares the same everywhere, so:
#
#   expected[arm] = level[arm] + baseline(x) + sum over contrasts c of ((arm == c) - share[c]) * effect[c](x)
#
# An effect is a weighted sum of its learners and of the baseline, since what a coupon does often grows with what
# would have happened anyway. All of it is linear in sums of trees: `margins %*% loading + intercept`.

#' @param y Numeric vector.
#' @param arms List from `settle_chances()`.
#' @param data The DMatrix of the features.
#' @inheritParams learn_values
#' @return List of
#'   * `held_out`: a matrix of the resample's rows by arms, each from a model and choices that its fold had no part in
#'   * `by_model(k)`: the same for all those rows from one fold's model; for the last choice, from the final one
#'   * `boosters`, trained on all rows, and the `loading` and `intercept` that go with them
#' @noRd
learn_effects <- function(y, arms, data, problem, resample) {
  weight <- arms$balanced
  centred <- y - group_means(y, arms$arm, weight)[arms$arm]
  # Trees hold floats, and their penalties have a scale.
  unit <- sqrt(stats::weighted.mean(centred^2, weight))
  if (unit == 0) unit <- 1
  centred <- centred / unit
  params <- learner_params(length(y), stats::weighted.mean(centred^4, weight))
  baseline <- train_learner(params$baseline, relabel(data, centred, weight), problem, resample)
  # In time order, no model holds the first period out.
  fitted <- replace(y, resample$rows, baseline$margins(length(resample$choosing)))
  if (length(resample$rows) < length(y)) fitted[-resample$rows] <- baseline$by_model(1L, data[-resample$rows, ])

  # With two arms, each against the rest is one contrast.
  contrasts <- if (length(arms$share) == 2L) 1L else seq_along(arms$share)
  coding <- diag(length(arms$share))[contrasts, , drop = FALSE] - arms$share[contrasts]
  learners <- c(list(baseline), unlist(recursive = FALSE, lapply(contrasts, function(contrast) {
    code <- coding[contrast, arms$arm]
    labelled <- relabel(data, (centred - fitted) / code, weight * code^2)
    lapply(params$effects, train_learner, labelled, problem, resample, params$least_rounds)
  })))
  margins <- function(k, rows) do.call(cbind, lapply(learners, function(learner) learner$margins(k)[rows]))

  terms <- blend_terms(coding, if (length(contrasts) > 1L) 1 - arms$share else 1, length(params$effects))
  room <- max(min(mean(y) - min(y), max(y) - mean(y)) / unit, 1e-6)
  scored <- lapply(list(y = y / unit, arm = arms$arm, weight = weight, cluster = arms$cluster), `[`, resample$rows)
  blends <- lapply(seq_along(resample$choosing), function(k) {
    choosing <- which(resample$fold %in% resample$choosing[[k]] & scored$weight > 0)
    seen <- lapply(c(scored, resample["fold"]), `[`, choosing)
    lapply(blend_learners(margins(k, choosing), seen, terms, room), `*`, unit)
  })
  choice <- match(resample$fold, resample$scored, nomatch = length(blends))
  held_out <- matrix(0, length(choice), length(arms$share))
  for (k in unique(choice)) held_out[choice == k, ] <- linear_map(margins(k, choice == k), blends[[k]])
  by_model <- function(k) {
    rows <- data[resample$rows, ]
    linear_map(do.call(cbind, lapply(learners, function(learner) learner$by_model(k, rows))), blends[[k]])
  }
  final <- blends[[length(blends)]]
  used <- rowSums(final$loading != 0) > 0L
  list(
    held_out = held_out, by_model = by_model, boosters = lapply(learners[used], `[[`, "booster"),
    loading = final$loading[used, , drop = FALSE], intercept = final$intercept
  )
}

#' @param margins Matrix of rows by learners.
#' @param map List of a `loading`, learners by outputs, and an `intercept` for each output.
#' @noRd
linear_map <- function(margins, map) {
  # A matrix product may round a row differently in another batch.
  do.call(cbind, lapply(seq_along(map$intercept), function(output) {
    total <- rep(map$intercept[output], nrow(margins))
    for (learner in which(map$loading[, output] != 0)) {
      total <- total + map$loading[learner, output] * margins[, learner]
    }
    total
  }))
}

#' Weighted means by group
#' @param x Numeric vector or matrix.
#' @param group Integer vector, with every value from 1 up.
#' @param weight Numeric vector.
#' @noRd
group_means <- function(x, group, weight) drop(unname(rowsum(x * weight, group) / as.vector(rowsum(weight, group))))

#' A matrix less its columns' means in each group
#' @inheritParams group_means
#' @noRd
centre_within <- function(x, group, weight) {
  group <- first_seen(group)
  x - matrix(group_means(x, group, weight), ncol = ncol(x))[group, , drop = FALSE]
}

#' A learning rate that rises with the rows, which bear longer steps
#' @param small Number: the rate for up to 20,000 rows.
#' @param rows Whole number.
#' @noRd
learner_rate <- function(small, rows) min(0.15, small * sqrt(max(1, rows / 20000)))

#' The default parameters of each kind of learner
#' @inheritParams learner_rate
#' @param kurtosis Number: of the outcome. A rare or skewed one needs more rows in a leaf.
#' @noRd
learner_params <- function(rows, kurtosis) {
  # A tree needs only so many rows, if they are the ones with large gradients.
  sampling <- if (rows > 100000) list(subsample = 0.25, sampling_method = "gradient_based") else list(subsample = 0.5)
  trees <- function(depth, rate, leaf, ...) {
    c(sampling, list(
      objective = "reg:squarederror", max_depth = depth, learning_rate = learner_rate(rate, rows),
      min_child_weight = max(5, leaf), cat_penalty = 1, ...
    ))
  }
  list(
    baseline = trees(4, 0.1, min(rows / 20, 10 * (kurtosis - 2)), reg_lambda = 5),
    # Stumps find the weak and smooth effects that deeper trees lose in the noise, unless there are very many rows.
    effects = c(list(trees(3, 0.05, rows / 100)), if (rows <= 300000) list(trees(1, 0.1, rows / 10))),
    # The first rounds of a weak effect are too noisy to stop on. The blend scales them down if need be.
    least_rounds = as.integer(round(1 / learner_rate(0.05, rows)))
  )
}

#' The same features and bins with other labels
#' @param data A DMatrix.
#' @param label,weight Numeric vectors.
#' @noRd
relabel <- function(data, label, weight) {
  data <- copy_dmatrix(data)
  data$label <- label
  data$weight <- if (any(weight != weight[1L])) weight / mean(weight)
  data
}

#' Train a regression on each fold, and on all rows
#' @param params Named list of defaults, which the user's override.
#' @inheritParams learn_effects
#' @param least Whole number: the fewest rounds.
#' @return List of the `booster` of all rows, and for each choice of the resample, the functions
#'   * `margins(k)`: of the resample's rows, each by the model that held it out
#'   * `by_model(k, rows)`: of a DMatrix's rows, all by the model that the choice is for
#' @noRd
train_learner <- function(params, data, problem, resample, least = 1L) {
  settings <- problem$settings
  task <- problem_task(override_params(params, problem$given), data)
  own <- lapply(resample$models, function(model) which(resample$fold %in% model$folds))
  plans <- Map(function(model, own) {
    new_plan(model$training, list(test = resample$rows[own]), where = model$where)
  }, resample$models, own)
  groups <- lapply(resample$choosing, function(folds) data.frame(plan = folds, set = 1L))
  trained <- train_plans(task, data, plans, groups, settings$nrounds, settings$patience, settings$verbose)
  best <- pmax(trained$best, min(least, trained$rounds))

  # Only the trees count. A fold's base score moves against its held-out rows' mean, and the blend sets the level.
  trees_only <- function(booster) `[[<-`(booster, c("model", "base_score"), 0)
  by_fold <- lapply(seq_along(plans), function(plan) trees_only(trained$booster(plan)))
  # A plan that lists its rows leaves the weights out of the bins, so that all learners share one set.
  whole <- new_plan(seq_len(nrow(data)), list(any = which.max(data$weight %||% 1)))
  refit <- train_plans(task, data, list(whole), list(data.frame(plan = 1L, set = 1L)), best[length(best)])
  refit <- trees_only(refit$booster(1L))
  predict_at <- function(round, booster, rows) predict_rounds(booster, rows, min(round, booster$niter), FALSE)
  rounds <- unique(best)
  margins <- matrix(0, length(resample$rows), length(rounds))
  for (plan in seq_along(plans)) {
    margins[own[[plan]], ] <- unlist(lapply(rounds, predict_at, by_fold[[plan]], data[resample$rows[own[[plan]]], ]))
  }
  list(
    booster = refit, margins = function(k) margins[, match(best[k], rounds)],
    by_model = function(k, rows) predict_at(best[k], c(by_fold[resample$scored], list(refit))[[k]], rows)
  )
}

#' The terms of the regression that weighs the learners: the baseline and its own learners for each contrast
#' @param coding Matrix of contrasts by arms.
#' @param part Numeric vector: how much of each contrast is not in the others too.
#' @param learners Whole number: the learners of one contrast.
#' @return List of each term's `learner`, `contrast`, `coding` by arm, and the `prior` mean of its slope, which is 0
#'   for the baseline.
#' @noRd
blend_terms <- function(coding, part, learners) {
  own <- rep(seq_len(nrow(coding)), each = learners)
  contrast <- c(seq_len(nrow(coding)), own)
  list(
    learner = c(rep(1L, nrow(coding)), 1L + seq_along(own)), contrast = contrast,
    coding = coding[contrast, , drop = FALSE], prior = c(rep(0, nrow(coding)), part[own] / learners)
  )
}

#' Weigh the learners by a regression on held-out rows, shrunk towards their plain mean
#' @param margins Matrix of rows by learners, the baseline first.
#' @param seen List of those rows' `y`, `arm`, `weight`, `cluster` and `fold`.
#' @param terms List from `blend_terms()`.
#' @param room Number: from the mean of `y` to its nearer bound. An effect in proportion to the baseline has a
#'   slope of its average over this.
#' @return List of `loading` and `intercept`.
#' @noRd
blend_learners <- function(margins, seen, terms, room) {
  weight <- seen$weight
  level <- group_means(seen$y - margins[, 1L], seen$arm, weight)
  left <- seen$y - margins[, 1L] - level[seen$arm]
  # A fold's mean prediction moves against its own rows' mean, which would bias the slopes down.
  within <- centre_within(margins, seen$fold, weight)
  x <- within[, terms$learner, drop = FALSE] * t(terms$coding)[seen$arm, , drop = FALSE]
  information <- crossprod(x * weight, x)
  scores <- x * (weight * left)
  if (anyDuplicated(seen$cluster) > 0L) scores <- rowsum(scores, seen$cluster)
  noise <- sum(scores^2) / sum(diag(information))

  is_baseline <- terms$learner == 1L
  average <- abs(terms$coding %*% level) / rowSums(abs(terms$coding)) * 2
  sd <- ifelse(is_baseline, 0.4 * average / room, 0.6 * terms$prior)
  slopes <- if (isTRUE(noise > 0)) {
    shrunk_slopes(information / noise, colSums(scores) / noise, terms$prior, sd, !is_baseline, terms$contrast)
  } else {
    0 * terms$prior
  }
  varying <- unname(rowsum(slopes * terms$coding, terms$learner))
  centre <- colSums(margins * weight) / sum(weight)
  list(loading = varying + (row(varying) == 1L), intercept = level - drop(centre %*% varying))
}

#' A regression's slopes under independent normal priors, each times the probability that its block is not all zero
#' @param information,score Matrix and vector: X'X and X'y over the variance of the noise.
#' @param mean,sd Numeric vectors: the priors.
#' @param positive Logical vector: the slopes that must not be negative.
#' @param block Integer vector.
#' @noRd
shrunk_slopes <- function(information, score, mean, sd, positive, block) {
  # The posterior mode, by coordinate descent.
  slopes <- mean
  for (j in rep(seq_along(slopes), 50L)) {
    unexplained <- score[j] - sum(information[j, -j] * slopes[-j])
    slope <- (sd[j]^2 * unexplained + mean[j]) / (sd[j]^2 * information[j, j] + 1)
    slopes[j] <- if (positive[j]) max(0, slope) else slope
  }
  # From the Bayes factor against an effect that is the same for all rows, which has prior odds of 1 to 4.
  probability <- vapply(split(seq_along(block), block), function(own) {
    unexplained <- score[own] - drop(information[own, -own, drop = FALSE] %*% slopes[-own])
    left <- unexplained - drop(information[own, own] %*% mean[own])
    precision <- information[own, own] * tcrossprod(sd[own]) + diag(length(own))
    fit <- sum(mean[own] * (unexplained + left)) + sum(sd[own] * left * solve(precision, sd[own] * left, tol = 0))
    stats::plogis((fit - determinant(precision)$modulus[[1L]]) / 2 + log(4))
  }, 0)
  slopes * unname(probability)[block]
}
