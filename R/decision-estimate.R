# The estimate: from rewards and actions to a gain with its interval.
#
# A sample says how the scored rows count, as a list with a value for each row in:
#   weight    how many cases it stands for
#   cluster   rows that share a number are not independent
#   period    rows that share a number drift together; or NULL
#   stratum   its outcome, counted from 1; or NULL
#
# A baseline is what a gain is measured against, as a list of:
#   earns     function of a matrix of rows by actions: what each row earns under it; `reward` is that of the rewards
#   action    its action: one for each row, or the one that most rows get
#   name      that action's name, or words for the rule
#   phrase    the rule as it stands in a sentence
#   rivals    the other constant actions that a gain must beat as well

#' @param rows Whole number.
#' @param weight Numeric vector, or one number for all rows.
#' @param cluster,period,stratum Integer vectors or `NULL`.
#' @noRd
new_sample <- function(rows, weight = 1, cluster = NULL, period = NULL, stratum = NULL) {
  list(weight = rep_len(weight, rows), cluster = cluster %||% seq_len(rows), period = period, stratum = stratum)
}

#' The total of the best constant action, under its name
#' @param rewards Matrix of rows by actions.
#' @param weight Numeric vector, or 1.
#' @noRd
best_constant <- function(rewards, weight = 1) {
  totals <- colSums(if (identical(weight, 1)) rewards else rewards * weight)
  totals[which.max(totals)]
}

#' The baseline that earns most without telling rows apart, within any limits
#' @inheritParams best_constant
#' @param limits List from `evaluate_limits()`, or `NULL`.
#' @param words Character vector: what to call the actions.
#' @noRd
best_baseline <- function(rewards, weight = 1, limits = NULL, words = colnames(rewards)) {
  shares <- baseline_shares(rewards, limits, rep_len(weight, nrow(rewards)))
  given <- order(-shares)[seq_len(sum(shares > 1e-9))]
  quoted <- dQuote(words[given], FALSE)
  phrase <- if (length(given) == 1L) {
    paste("always", quoted)
  } else {
    sprintf("%s at random, else %s", toString(paste(quoted, "for", percent(shares[given]))[-1L]), quoted[1L])
  }
  limited <- match(names(limit_cells(limits)), colnames(rewards))
  list(
    earns = function(amounts) drop(amounts %*% shares), reward = drop(rewards %*% shares), action = given[1L],
    name = if (length(given) == 1L) colnames(rewards)[given] else phrase, phrase = phrase,
    rivals = setdiff(seq_len(ncol(rewards)), c(limited, if (length(given) == 1L) given))
  )
}

#' The baseline of a rule that is in use
#' @inheritParams best_constant
#' @param action Integer vector: each row's action under it.
#' @param name String.
#' @noRd
given_baseline <- function(rewards, action, name = "today's rule") {
  earns <- function(amounts) earned(amounts, action)
  list(earns = earns, reward = earns(rewards), action = action, name = name, phrase = name, rivals = integer())
}

#' A profit over a baseline's; `NA` unless that is above zero by more than rounding
#' @param profit Numeric vector.
#' @param baseline Number.
#' @param size Number: the size of the amounts that the baseline is the sum of.
#' @noRd
lift_over <- function(profit, baseline, size) profit / if (baseline > 1e-9 * size) unname(baseline) else NA_real_

#' The gain per row over a baseline, with its 95% interval
#' @inheritParams best_constant
#' @param action Integer vector: each row's action.
#' @param sample,baseline Lists, as described above.
#' @param inflation Number: the factor on the variance, for a rule that will be fitted again.
#' @param scores List with a classifier's `prob` and `cells` for these rows, or `NULL`.
#' @param extra Number: variance that these rows cannot show.
#' @noRd
estimate_gain <- function(rewards, action, sample, baseline, inflation = 1, scores = NULL, extra = 0) {
  profit <- earned(rewards, action)
  unseen <- extra + unseen_variance(rewards, unique(c(baseline$action, action)), sample)
  over <- function(earns) {
    gain_interval(profit - earns(rewards), sample, unseen, inflation, expected_spread(scores, action, earns, sample))
  }
  interval <- over(baseline$earns)
  over_rivals <- vapply(baseline$rivals, function(rival) over(function(amounts) amounts[, rival])[["lower"]], 0)
  mean_of <- function(values) stats::weighted.mean(values, sample$weight)
  list(
    gain = interval[["gain"]],
    # A gain is claimed only if there is one over every constant action.
    lower = min(interval[["lower"]], over_rivals),
    upper = interval[["upper"]], profit = mean_of(profit), baseline = mean_of(baseline$reward),
    baseline_action = baseline$name,
    lift = lift_over(mean_of(profit), mean_of(baseline$reward), mean_of(abs(baseline$reward)))
  )
}

#' The mean of some gains, with its 95% interval
#' @param gains Numeric vector.
#' @inheritParams estimate_gain
#' @param unseen Number from `unseen_variance()`.
#' @param expected List from `expected_spread()`.
#' @noRd
gain_interval <- function(gains, sample, unseen = 0, inflation = 1, expected = expected_spread()) {
  rows <- cluster_mean(gains, sample$cluster, sample$weight)
  reach <- stats::qt(0.975, rows$df) * sqrt(inflation * max(rows$se^2, expected$variance) + unseen)
  if (!is.null(sample$period)) {
    periods <- cluster_mean(gains, sample$period, sample$weight)
    reach <- max(reach, stats::qt(0.975, periods$df) * periods$se)
  }
  rows$mean + c(gain = 0, lower = -reach, upper = reach + 2 * expected$largest)
}

#' What a classifier expects of the gains, where the stakes differ by row
#'
#' Skewed stakes make a sample look steadier and poorer than it is: the large rows whose rare outcome did not happen
#' show no spread, and the largest rows of all are not in it. The model knows each row's stakes under every outcome.
#' @inheritParams estimate_gain
#' @param earns Function, as in a baseline.
#' @return List of the `variance` of the mean gain, and the `largest` part of it that one row is expected to give.
#' @noRd
expected_spread <- function(scores = NULL, action, earns, sample) {
  if (is.null(scores$prob) || is_constant(scores$cells)) {
    return(list(variance = 0, largest = 0))
  }
  prob <- bare_prob(scores$prob)
  if (!is.matrix(prob)) prob <- cbind(1 - prob, prob)
  share <- sample$weight / sum(sample$weight)
  gains <- vapply(seq_len(ncol(prob)), function(outcome) {
    amounts <- realise(rep(outcome, length(action)), scores$cells)
    earned(amounts, action) - earns(amounts)
  }, share)
  means <- share * rowSums(prob * gains)
  list(variance = sum(prob * (share * (gains - sum(means)))^2), largest = max(0, means))
}

#' The variance that stands in for costly rows that have not turned up yet
#'
#' Where a rule seldom departs from the baseline, its sample may show no loss at all. Two more rows of each outcome
#' are allowed for, as in Agresti and Coull's interval.
#' @inheritParams estimate_gain
#' @param actions Integer vector: those that the rule or the baseline takes.
#' @noRd
unseen_variance <- function(rewards, actions, sample) {
  weighted <- rewards * (sample$weight / sum(sample$weight))
  # A rule that never departs from the constant action is measured against the next best one.
  if (length(actions) == 1L) actions <- union(actions, order(colSums(weighted), decreasing = TRUE))[1:2]
  columns <- lapply(actions, function(action) weighted[, action])
  squares <- (do.call(pmax, columns) - do.call(pmin, columns))^2
  sums <- rowsum(cbind(squares, 1), sample$stratum %||% rep(1L, length(squares)))
  2 * sum(sums[, 1L] / sums[, 2L])
}

#' The mean gain and its band as more and more rows, taken in order, switch to another action
#' @param gains Numeric vector: each row's gain before it switches.
#' @param change Numeric vector: what switching adds to it.
#' @param step Integer vector: the point at which it has switched; past the last, it never does.
#' @param points Whole number.
#' @inheritParams gain_interval
#' @return Data frame of `gain`, `lower` and `upper`.
#' @noRd
gain_curve <- function(gains, change, step, points, sample, unseen = 0, inflation = 1) {
  share <- sample$weight / sum(sample$weight)
  running <- function(values) {
    sums <- rowsum(values, step)
    cumsum(replace(numeric(points + 1L), as.integer(rownames(sums)), sums))[seq_len(points)]
  }
  mean <- sum(share * gains) + running(share * change)
  # The clusters' sums of squares are updated row by row, so that all points cost one pass.
  reach_by <- function(cluster, extra, factor) {
    cluster <- first_seen(cluster)
    totals <- cluster_sums(cbind(share * gains, share), cluster)
    before <- totals[cluster, 1L] + earlier_in_cluster(share * change, cluster, step)
    squares <- sum(totals[, 1L]^2) + running(share * change * (2 * before + share * change))
    cross <- sum(totals[, 1L] * totals[, 2L]) + running(share * change * totals[cluster, 2L])
    df <- max(1, nrow(totals) - 1)
    variance <- pmax(0, squares - 2 * mean * cross + mean^2 * sum(totals[, 2L]^2)) * (df + 1) / df
    stats::qt(0.975, df) * sqrt(factor * variance + extra)
  }
  reach <- reach_by(sample$cluster, unseen, inflation)
  if (!is.null(sample$period)) reach <- pmax(reach, reach_by(sample$period, 0, 1))
  data.frame(gain = mean, lower = mean - reach, upper = mean + reach)
}

#' For each row, the sum of the values that come before it in its cluster
#' @param values Numeric vector.
#' @param cluster Integer vector from `first_seen()`.
#' @param step Integer vector that orders the rows.
#' @noRd
earlier_in_cluster <- function(values, cluster, step) {
  if (max(cluster) == length(cluster)) {
    return(0)
  }
  sorted <- order(cluster, step)
  before <- cumsum(values[sorted]) - values[sorted]
  replace(values, sorted, before - before[match(cluster[sorted], cluster[sorted])])
}
