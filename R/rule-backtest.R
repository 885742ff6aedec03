#' Check a fit on later rows
#'
#' Applies a fit's rule to rows that it has not seen. It tells what the rule earned against what the fit promised,
#' who got which action, whether the probabilities still hold, and which features have drifted. The shares and the
#' drift need no outcomes, so they can be watched from the first day.
#'
#' @section Which rows count:
#' Rows whose outcome is missing count for the shares and the drift only. If outcomes are missing far more often
#' under one action, as for declined loans, the rest would mislead, and there is no estimate. A fit from an
#' experiment is measured on a later experiment, so its rows need the `treatment` column too.
#'
#' Rows that the fit was trained on are recognised by a hash of their features and by their outcomes. They are left
#' out, with a warning. In a table of a few flags, where new rows equal old ones by chance, only the whole training
#' table can be recognised. The hashes are in the fit and its file, so someone who has a row's exact features can
#' tell whether it was trained on, and its outcome. Set `fit$training <- NULL` before sharing a fit that must not.
#'
#' The interval is for rows like these, in the periods that they cover. It treats each `group`, and copies of a row,
#' as one observation.
#'
#' @section Drift:
#' The population stability index (PSI) compares a feature's histogram with the one that the fit stored: tenths for
#' numbers, and each common level. Missing values and new levels have a bin of their own. By custom, 0.1 is a
#' moderate shift and 0.25 a large one.
#'
#' @param fit A fit from [costboost()].
#' @param newdata Data frame with the features and the columns that the payoff uses; and the outcome, if it is known.
#' @param by Segments: names of columns, a one-sided formula or a vector; or `NULL`. Numbers with more than 12 values
#'   are cut into fifths.
#' @param time A column's name, a one-sided formula or a vector of dates, times or numbers; or `NULL`. More than 12
#'   different dates are grouped into days, weeks, months or years, as their span suggests. For other periods, give
#'   their first days or an ordered factor.
#' @param group,weights,baseline As in [costboost()]. `NULL` takes the fit's, if `newdata` has their columns.
#' @param y Each row's outcome, for a fit without a formula; or `NULL`.
#' @param data Data frame for the columns that `newdata` lacks, as when it is a matrix; or `NULL`.
#' @param propensity For a fit from an experiment: as in [costboost()], for these rows. `NULL` takes the fit's.
#' @return A list of class `costboost_backtest`, with `print()` and `autoplot()` methods:
#'   * `estimate`: as in a fit, or `NULL` without outcomes. `baseline` says in words what the gain is over.
#'   * `promised`: the fit's own estimate over that kind of baseline; and `change`, the `difference` of the gain from
#'     it, with `lower` and `upper`.
#'   * `expected`: the profit per row that the model expects of these rows.
#'   * `actions`: each `action`'s `share` with `lower` and `upper`, and its share in `training`.
#'   * `by`: with `by` or `time`, a data frame with a row for each segment and `period`: its `rows`, a column for each
#'     action's share, and its `profit` and `gain` per row with `lower` and `upper`. All have the same baseline.
#'   * `shares`: those shares with their intervals, a row for each segment and `action`.
#'   * `limits`: what each of the fit's limits has `allowed` per row, and what these rows `used`.
#'   * `calibration`: each `outcome`'s `predicted` and `observed` share; `reliability` has the same by tenths.
#'   * `drift`: each `feature`'s `psi`, largest first; `drifted` names those above 0.1 by more than chance.
#'   * `rows`: how many there were in `all`, how many were `training` rows, and how many were `scored` for profit.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' fit <- costboost(returned ~ recency + order_days, retail[c(TRUE, FALSE), ], coupon, eta = 0.1, seed = 1)
#' later <- backtest(fit, retail[c(FALSE, TRUE), ], by = "recency")
#' later
#' autoplot(later)
#' @export
backtest <- function(fit, newdata, by = NULL, time = NULL, group = NULL, weights = NULL, baseline = NULL, y = NULL,
                     data = NULL, propensity = NULL) {
  fit <- as_fit(fit)
  if (!is.null(propensity)) {
    if (!inherits(fit, "costboost_experiment")) fail("{.arg propensity} is for a fit from an experiment.")
    fit$roles$propensity <- propensity
  }
  check_new_rows(newdata)
  if (nrow(newdata) == 0L) fail("{.arg newdata} has no rows.")
  rows <- backtest_rows(fit, newdata, data, y, list(group = group, weights = weights, baseline = baseline))
  segments <- as_segments(by, time, newdata, data)
  scored <- which(rows$counted & rows$known)
  if (!can_estimate(rows, scored)) scored <- integer()
  judged <- if (length(scored) > 0L) judge_rows(fit, rows, scored)

  counted <- which(rows$counted)
  sample <- lapply(rows$sample, `[`, counted)
  action <- as_actions(rows$action[counted], rows$scores$cells)
  drift <- if (!is.null(fit[["training"]])) {
    feature_drift(fit[["training"]], rows$features, rows$sample$weight * rows$counted, rows$sample$cluster)
  }
  in_training <- rowSums(fit$confusion$rows) / sum(fit$confusion$rows)
  result <- c(
    judged[c("estimate", "baseline", "promised", "change", "calibration", "reliability")],
    list(
      expected = stats::weighted.mean(earned(values_of(rows$scores), rows$action)[counted], sample$weight),
      actions = cbind(action_shares(action, sample, rep(1L, length(counted)))[-1L], training = unname(in_training)),
      limits = limits_used(limits_of_rows(rows$scores$limits, counted), action, sample$weight),
      drift = drift[c("feature", "psi")], drifted = drift$feature[drift$clear & drift$psi > 0.1],
      rows = c(all = nrow(newdata), training = rows$seen, scored = length(scored))
    ),
    if (!is.null(segments)) {
      segment_tables(lapply(segments, `[`, counted), action, sample, judged, cumsum(rows$counted)[scored])
    }
  )
  # With every field there, `$by` cannot match another by its prefix.
  structure(stats::setNames(result[backtest_fields], backtest_fields), class = "costboost_backtest")
}

backtest_fields <- c(
  "estimate", "baseline", "promised", "change", "expected", "actions", "by", "shares", "limits", "calibration",
  "reliability", "drift", "drifted", "rows"
)

#' What the rule earned on some rows, against the fit's promise
#' @inheritParams can_estimate
#' @inheritParams backtest
#' @noRd
judge_rows <- function(fit, rows, scored) {
  observed <- lapply(rows$observed, take_rows, cumsum(rows$known)[scored])
  sample <- lapply(rows$sample, `[`, scored)
  scores <- scores_of_rows(rows$scores, scored)
  baseline <- if (is.null(rows$today)) {
    best_baseline(observed$rewards, sample$weight, scores$limits, payoff_words(fit$payoff)$actions)
  } else {
    given_baseline(observed$rewards, rows$today[scored])
  }
  estimate <- estimate_gain(observed$rewards, rows$action[scored], sample, baseline, scores = scores)
  promised <- if (is.null(rows$today)) {
    (fit$untargeted %||% fit$estimate)[names(estimate)]
  } else if (!is.null(fit$untargeted) && (rows$own_baseline || is.null(fit$roles$baseline))) {
    fit$estimate
  }
  c(
    list(
      estimate = estimate, baseline = baseline$phrase, promised = promised,
      change = if (!is.null(promised)) gain_change(estimate, promised), rewards = observed$rewards, sample = sample,
      scores = scores, today = rows$today[scored], reference = baseline
    ),
    if (!is.null(scores$prob)) calibration_tables(scores$prob, observed$outcome, fit$outcomes, sample)
  )
}

#' The difference of two independent estimates, from the reach of their intervals on each side
#' @param now,before Lists from `estimate_gain()`.
#' @noRd
gain_change <- function(now, before) {
  difference <- now$gain - before$gain
  list(
    difference = difference,
    lower = difference - sqrt((now$gain - now$lower)^2 + (before$upper - before$gain)^2),
    upper = difference + sqrt((now$upper - now$gain)^2 + (before$gain - before$lower)^2)
  )
}

#' Predicted against observed shares, in all and by tenths
#' @param prob Vector or matrix of probabilities.
#' @param outcome Integer vector.
#' @param names Character vector of the outcomes.
#' @param sample List from `new_sample()`.
#' @noRd
calibration_tables <- function(prob, outcome, names, sample) {
  observed <- action_shares(structure(outcome, levels = names, class = "factor"), sample, rep(1L, length(outcome)))
  predicted <- crossprod(sample$weight, if (is.matrix(prob)) prob else cbind(1 - prob, prob)) / sum(sample$weight)
  calibration <- data.frame(
    outcome = names, predicted = as.vector(predicted), observed = observed$share, observed[c("lower", "upper")]
  )
  list(
    calibration = if (is.matrix(prob)) calibration else `rownames<-`(calibration[2L, ], NULL),
    reliability = reliability_bins(prob, outcome, names, sample$weight)
  )
}

#' @param limits List from `evaluate_limits()`, or `NULL`.
#' @param action Factor.
#' @param weight Numeric vector.
#' @noRd
limits_used <- function(limits, action, weight) {
  if (!is.null(limits)) {
    data.frame(
      limit = names(limits), allowed = vapply(limits, `[[`, 0, "per_row"),
      used = limit_use(limits, as.integer(action), levels(action), weight), row.names = NULL
    )
  }
}
