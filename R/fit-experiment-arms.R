# Which action each row of an experiment got, and with what chance.

#' @param treatment,propensity As in `costboost()`.
#' @param actions Character vector: the payoff's actions.
#' @param side Data frame with the columns that they use.
#' @param weight Numeric vector with a value for each row.
#' @param cluster Integer vector from `as_clusters()`.
#' @return List of the arms' `names`, sorted so that the order of typing changes nothing; the same as `levels`, in
#'   the column's order; each row's `arm`, `weight` and `cluster`; and unless it is to be estimated, the `chance` that
#'   the row had of its arm.
#' @noRd
read_arms <- function(treatment, propensity, actions, side, weight, cluster) {
  actions <- sort(actions, method = "radix")
  values <- row_values(treatment, side, length(weight), "treatment")
  arms <- list(names = actions, arm = match_arms(values, actions), weight = weight, cluster = cluster)
  arms$levels <- unique(arms$names[arms$arm[order(values, method = "radix")]])
  if (identical(propensity, "estimate")) {
    if ("estimate" %in% names(side)) {
      fail("`propensity = \"estimate\"` fits the chances. For the column of that name, write `~ estimate`.")
    }
    return(arms)
  }
  arms$chance <- if (is.null(propensity)) {
    arm_shares(arms$arm, weight)[arms$arm]
  } else if (is.numeric(propensity) && !is.null(names(propensity)) && length(propensity) < length(weight)) {
    named_shares(propensity, actions)[arms$arm]
  } else {
    logged_chances(propensity, side, length(weight))
  }
  arms
}

#' Each row's arm, as a position in `actions`
#' @param values Vector.
#' @inheritParams read_arms
#' @noRd
match_arms <- function(values, actions) {
  found <- unique(values)
  index <- match(outcome_key(as.character(found)), outcome_key(actions))
  hint <- c(i = "The payoff's actions are {some_of(actions)}; they are matched to the arms by name.")
  if (anyNA(index)) {
    unknown <- as.character(found[is.na(index)])
    fail(c("{.arg treatment} has arms that are not actions of the payoff: {some_of(unknown)}.", hint))
  }
  untried <- actions[setdiff(seq_along(actions), index)]
  if (length(untried) > 0L) {
    fail(c("No row of {.arg treatment} got the action {some_of(untried)}, so its effect cannot be measured.", hint))
  }
  index[match(values, found)]
}

#' @param arm Integer vector, with every value from 1 up.
#' @inheritParams read_arms
#' @noRd
arm_shares <- function(arm, weight) as.vector(rowsum(weight, arm)) / sum(weight)

#' @param shares Named numeric vector.
#' @inheritParams read_arms
#' @noRd
named_shares <- function(shares, actions) {
  found <- match(outcome_key(actions), outcome_key(names(shares)))
  if (length(shares) != length(actions) || anyNA(found) || !isTRUE(all(shares > 0 & shares < 1))) {
    fail("{.arg propensity} must have a share above 0 and below 1 for each arm, by name: {some_of(actions)}.")
  }
  if (abs(sum(shares) - 1) > 0.02) fail("The shares in {.arg propensity} must add up to 1, not {sum(shares)}.")
  as.vector(shares[found] / sum(shares))
}

#' @inheritParams read_arms
#' @param rows Whole number.
#' @noRd
logged_chances <- function(propensity, side, rows) {
  if (is.numeric(propensity) && length(propensity) == 1L) propensity <- rep(propensity, rows)
  chance <- row_values(propensity, side, rows, "propensity")
  if (!is.numeric(chance)) fail("{.arg propensity} must be chances above 0 and at most 1, not {describe(chance)}.")
  hint <- "It is each row's chance of the action that it got."
  check_rows(chance <= 0 | chance > 1, chance, "`propensity`", "outside (0, 1]", hint)
  as.double(chance)
}

#' Refuse an arm that cannot be spread over the folds
#' @param arms List from `read_arms()`.
#' @param nfold Whole number.
#' @param counted Logical vector: the rows that count.
#' @param which String that says which rows those are.
#' @noRd
check_arm_sizes <- function(arms, nfold, counted = arms$weight > 0, which = "") {
  arm <- arms$arm[counted]
  rows <- tabulate(arm, length(arms$names))
  small <- which.min(rows)
  if (rows[small] < 4L * nfold) {
    fail(c(
      "The arm {.val {arms$names[small]}} has {rows[small]} row{?s}{which}, too few for {nfold} folds.",
      i = "Each arm needs {4L * nfold}.",
      i = if (nzchar(which)) "Where a rule settled which rows got an action, its effect cannot be measured."
    ))
  }
  groups <- tabulate(arm[!duplicated(arms$cluster[counted] * as.double(length(rows)) + arm)], length(rows))
  small <- which.min(groups)
  if (groups[small] < nfold) {
    fail("The arm {.val {arms$names[small]}} has {groups[small]} group{?s}{which}, too few for {nfold} folds.")
  }
}

#' Check or estimate the chances, and weigh the rows so that every kind of row has the same mix of arms
#' @inheritParams check_arm_sizes
#' @param data The DMatrix of the features.
#' @param given List from `gather_params()`, of which only the threads and the seed count.
#' @return `arms` with its `chance`; how those are `known`; the rows with `overlap`, which had a fair chance of every
#'   arm; the `balanced` weights; and each arm's `share` of them.
#' @noRd
settle_chances <- function(arms, data, given, nfold) {
  check_arm_sizes(arms, nfold)
  share <- arm_shares(arms$arm, arms$weight)
  own <- cbind(seq_along(arms$arm), arms$arm)
  every <- NULL
  if (is.null(arms$chance)) {
    every <- sharpen(predict_arms(arms, data, given, nfold, 30L)$margins, arms)
    arms[c("known", "chance")] <- list("estimated", every[own])
    # Crump and others (2009) trim at chances of 0.1 for two equal arms.
    arms$overlap <- rowSums(every < rep(0.1 * share, each = nrow(every))) == 0
  } else {
    arms$overlap <- arms$chance < 1
    randomised <- all(arms$chance == arms$chance[match(seq_along(share), arms$arm)][arms$arm])
    arms$known <- if (randomised) "randomised" else "logged"
    if (!randomised && length(share) == 2L) every <- replace(matrix(1 - arms$chance, nrow(own), 2L), own, arms$chance)
  }
  check_arm_sizes(arms, nfold, arms$overlap & arms$weight > 0, " that could have got another arm")
  if (arms$known != "estimated") check_chances(arms)
  if (arms$known == "randomised") check_randomised(arms, predict_arms(arms, data, given, nfold, 10L))

  # Where all of a row's chances are known, rows count by their overlap (Li and Li, 2019), which bounds the weights.
  tilt <- if (is.null(every)) arms$overlap else 1 / drop((1 / every) %*% share^2)
  arms$balanced <- arms$weight * tilt * share[arms$arm] / pmax(arms$chance, 1e-12)
  arms$share <- arm_shares(arms$arm, arms$balanced)
  arms
}

#' Each row's margin for each arm, from the features of other rows
#' @inheritParams settle_chances
#' @param patience Whole number.
#' @return List of `margins`, rows by arms; each row's `fold`; and one of the folds' `booster`s.
#' @noRd
predict_arms <- function(arms, data, given, nfold, patience) {
  count <- length(arms$names)
  two <- count == 2L
  data <- relabel(data, arms$arm - 1, arms$weight)
  task <- problem_task(dmatrix = data, c(given[param_names(names(given)) %in% c("nthread", "seed")], list(
    objective = if (two) "binary:logistic" else "multi:softprob", num_class = if (two) 1L else count,
    max_depth = 3, learning_rate = learner_rate(0.1, nrow(data)), subsample = 0.5, reg_lambda = 5, min_child_weight = 5
  )))
  fold <- with_task_seed(task, grouped_folds(arms$cluster, arms$arm, nfold))
  folds <- split(seq_along(fold), fold)
  plans <- lapply(folds, function(rows) new_plan(seq_along(fold)[-rows], list(held_out = rows)))
  trained <- train_plans(task, data, plans, list(data.frame(plan = seq_len(nfold), set = 1L)), 1000L, patience)
  margins <- matrix(0, length(fold), count)
  for (k in seq_len(nfold)) {
    margins[folds[[k]], if (two) 2L else seq_len(count)] <- trained$margins(k, folds[[k]], max(trained$best, 10L))
  }
  list(margins = margins, fold = fold, booster = trained$booster(1L))
}

#' Chances from held-out margins, at the scale that fits best. Early stopping leaves them too close to the shares,
#' and what it leaves of the confounding would pass for an effect.
#' @param margins Matrix of rows by arms.
#' @inheritParams check_arm_sizes
#' @noRd
sharpen <- function(margins, arms) {
  centre <- rep(colMeans(margins), each = nrow(margins))
  chances <- function(scale) {
    odds <- exp(centre + scale * (margins - centre))
    odds / rowSums(odds)
  }
  own <- cbind(seq_along(arms$arm), arms$arm)
  chances(stats::optimize(function(scale) -sum(arms$weight * log(chances(scale)[own])), c(0, 2), tol = 0.01)$minimum)
}

# A sound experiment must not be refused, so its checks ask for far more evidence than is usual.
false_alarm <- 2e-6

#' Refuse chances that the arms' sizes contradict: with the right ones, 1 / chance adds up to all rows in each arm
#' @inheritParams check_arm_sizes
#' @noRd
check_chances <- function(arms) {
  weight <- arms$weight * arms$overlap
  for (arm in seq_along(arms$names)) {
    total <- cluster_mean((arms$arm == arm) / arms$chance, arms$cluster, weight)
    if (abs(total$mean - 1) > max(0.1, stats::qt(1 - false_alarm, total$df) * total$se)) {
      fail(c(
        "{.arg propensity} does not fit the data: the arm {.val {arms$names[arm]}} has {signif(total$mean, 2L)} times
         the rows that these chances would give it.",
        i = "It is each row's chance of the action that it got. For a control row, that is not the chance of treatment."
      ))
    }
  }
}

#' Refuse arms that held-out predictions follow
#' @inheritParams check_arm_sizes
#' @param predicted List from `predict_arms()`.
#' @noRd
check_randomised <- function(arms, predicted) {
  within <- function(x) centre_within(x, predicted$fold, arms$weight)
  agreement <- rowSums(within(predicted$margins) * within(diag(length(arms$names))[arms$arm, ]))
  test <- cluster_mean(agreement, arms$cluster, arms$weight)
  if (test$mean > stats::qt(1 - false_alarm, test$df) * test$se + 1e-9) {
    fail(c(
      "The features predict {.arg treatment}, above all {.val {xgb.importance(model = predicted$booster)$Feature[1L]}},
       so the arms were not drawn at fixed shares.",
      i = "Give each row's logged chance as {.arg propensity}, or else use `propensity = \"estimate\"`.",
      i = "If whole groups were randomised, give {.arg group}. Leave out features that were measured after treatment."
    ))
  }
}
