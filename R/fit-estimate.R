# What the rules earned on rows that had no part in choosing them.

#' @param rules List of values from `choose_rule()`: one for each scored fold, then the final one.
#' @param held_out List from `nested_cv()`.
#' @param cases List from `new_cases()`.
#' @param design List from `nested_design()`.
#' @param refitted Vector or matrix: the refitted booster's predictions for the training rows.
#' @return The fields of a fit that describe its merit.
#' @noRd
assess_rules <- function(rules, held_out, cases, design, refitted) {
  scored <- score_folds(rules, held_out, cases, design)
  final <- rules[[length(rules)]]
  final_action <- apply_rule(final$rule, corrected_prob(final, take_rows(refitted, scored$rows)), scored$cells)
  estimate <- allow_for_refit(estimate_gain(scored, scored$action), scored, final_action)
  two_by_two <- !is.null(scored$tuned)
  baseline <- stats::setNames(estimate$baseline, estimate$baseline_action)
  list(
    estimate = estimate,
    rule_gains = if (two_by_two) lapply(scored[c("bayes", "tuned")], estimate_gain, scored = scored),
    curves = if (two_by_two) gain_curves(scored, final$rule, curve_facts(cases$payoff, cases$cells, baseline)),
    constants = colSums(scored$realised * scored$weight) / sum(scored$weight),
    confusion = confusion_tables(scored, cases$names),
    reliability = reliability_bins(scored$prob, scored$outcome, cases$names, scored$weight),
    held_out = c(list(row = scored$rows, action = as_actions(scored$action, cases$cells)), scored[c("fold", "prob")]),
    folds = list(
      count = length(design$folds), rows = length(scored$rows), in_time_order = design$in_time_order,
      groups = if (max(cases$cluster) < length(cases$cluster)) max(cases$cluster)
    )
  )
}

#' The scored rows in their order, with what their folds' rules made of them
#' @inheritParams assess_rules
#' @noRd
score_folds <- function(rules, held_out, cases, design) {
  parts <- Map(function(chosen, own, fold) {
    prob <- corrected_prob(chosen, own$prob)
    cells <- cells_of_rows(cases$cells, own$rows)
    by_type <- function(type) {
      if (!is.null(chosen$rule$sides)) apply_rule(replace(chosen$rule, "type", type), prob, cells)
    }
    list(
      rows = own$rows, fold = rep(fold, length(own$rows)), prob = prob,
      action = apply_rule(chosen$rule, prob, cells), bayes = by_type("bayes"), tuned = by_type("tuned")
    )
  }, rules[seq_along(design$scored)], held_out$scored, design$scored)
  in_order <- order(unlist(lapply(parts, `[[`, "rows")))
  scored <- lapply(stats::setNames(nm = names(parts[[1L]])), function(field) {
    values <- lapply(parts, `[[`, field)
    take_rows(do.call(if (is.matrix(values[[1L]])) rbind else c, values), in_order)
  })
  if (is.matrix(scored$prob)) colnames(scored$prob) <- cases$names
  scored <- c(scored, lapply(cases[c("outcome", "realised", "weight", "cluster")], take_rows, scored$rows))
  constant <- which.max(colSums(scored$realised * scored$weight))
  c(scored, list(
    cells = cells_of_rows(cases$cells, scored$rows), in_time_order = design$in_time_order, constant = constant,
    stake = outcome_stakes(scored, unique(c(constant, scored$action)))
  ))
}

#' The gain per row over the best constant action, with its 95% interval
#' @param scored List from `score_folds()`.
#' @param action Integer vector: each scored row's action.
#' @noRd
estimate_gain <- function(scored, action) {
  profit <- earned(scored$realised, action)
  over <- vapply(seq_len(ncol(scored$realised)), function(constant) {
    gain_interval(profit - scored$realised[, constant], scored)
  }, c(gain = 0, lower = 0, upper = 0))
  best <- scored$constant
  mean_profit <- stats::weighted.mean(profit, scored$weight)
  baseline <- stats::weighted.mean(scored$realised[, best], scored$weight)
  list(
    # A gain is claimed only if there is one over every constant action.
    gain = over[["gain", best]], lower = min(over["lower", ]), upper = over[["upper", best]],
    profit = mean_profit, baseline = baseline, baseline_action = colnames(scored$realised)[best],
    lift = lift_over(mean_profit, baseline)
  )
}

#' Stretch the interval towards zero when the refit departs from the constant action less than the
#' folds' rules did. On weak evidence it may not depart at all, and then it gains exactly nothing.
#' @param estimate List from `estimate_gain()`.
#' @inheritParams estimate_gain
#' @param final_action Integer vector: the refit's action for each scored row.
#' @noRd
allow_for_refit <- function(estimate, scored, final_action) {
  kept <- min(1, sum(final_action != scored$constant) / max(1, sum(scored$action != scored$constant)))
  estimate$lower <- min(estimate$lower, kept * estimate$lower)
  estimate$upper <- max(estimate$upper, kept * estimate$upper)
  estimate
}

# The refit is another draw of the model than the folds' are, and the folds share training rows. The
# variance is raised by this factor for both; bench/honesty.R measures the coverage that results.
refit_inflation <- 1.4

#' @param gains Numeric vector: each scored row's gain.
#' @inheritParams estimate_gain
#' @noRd
gain_interval <- function(gains, scored) {
  rows <- cluster_mean(gains, scored$cluster, scored$weight)
  # Where a rule seldom departs from the constant action, its costly cases may not have turned up yet.
  # Two unseen rows of each outcome stand in for them, as in Agresti and Coull's interval.
  unseen <- 2 * scored$stake / length(gains)^2
  reach <- stats::qt(0.975, rows$df) * sqrt(refit_inflation * rows$se^2 + unseen)
  if (scored$in_time_order) {
    periods <- cluster_mean(gains, scored$fold, scored$weight)
    reach <- max(reach, stats::qt(0.975, periods$df) * periods$se)
  }
  rows$mean + c(gain = 0, lower = -reach, upper = reach)
}

#' The mean square of what hangs on a row's action, summed over the outcomes
#' @inheritParams estimate_gain
#' @param actions Integer vector: the actions that the rule takes, and the best constant one.
#' @noRd
outcome_stakes <- function(scored, actions) {
  weighted <- scored$realised * scored$weight / mean(scored$weight)
  # A rule that never departs from the constant action is measured against the next best one.
  if (length(actions) == 1L) actions <- order(colSums(weighted), decreasing = TRUE)[1:2]
  columns <- asplit(weighted[, actions], 2L)
  sum(tapply((do.call(pmax, columns) - do.call(pmin, columns))^2, scored$outcome, mean))
}

#' The gain at many thresholds, and when treating the most promising share of rows
#' @inheritParams estimate_gain
#' @param rule The final `rule`.
#' @param about List from `curve_facts()`.
#' @noRd
gain_curves <- function(scored, rule, about) {
  constant <- scored$realised[, scored$constant]
  along <- function(x, action_at) {
    limits <- lapply(x, function(at) gain_interval(earned(scored$realised, action_at(at)) - constant, scored))
    data.frame(x = x, do.call(rbind, limits))
  }
  # Quantiles follow the probabilities wherever they crowd, as they do near zero for rare events.
  thresholds <- c(0:25 / 25, stats::quantile(scored$prob, 1:39 / 40, names = FALSE), about$bayes, rule$tuned_threshold)
  treatment <- rule$sides[c(about$treated, 3L - about$treated)]
  expected <- with_engine(expected_profits(scored$prob, scored$cells))
  queue <- order(expected[, treatment[2L]] - expected[, treatment[1L]])
  reached <- (cumsum(scored$weight[queue]) / sum(scored$weight))[order(queue)]
  list(
    threshold = along(sort(unique(pmin(thresholds, 1))), function(at) rule$sides[1L + (scored$prob >= at)]),
    share = along(0:40 / 40, function(at) treatment[1L + (reached > at + 1e-9)]),
    treated_share = stats::weighted.mean(scored$action == treatment[1L], scored$weight), about = about
  )
}

#' Tables of actions by outcomes: the `rows` and their total `profit`
#' @inheritParams estimate_gain
#' @param names Character vector of the outcomes.
#' @noRd
confusion_tables <- function(scored, names) {
  by <- list(
    action = as_actions(scored$action, scored$cells),
    outcome = structure(scored$outcome, levels = names, class = "factor")
  )
  total <- function(values) tapply(values * scored$weight, by, sum, default = 0)
  list(rows = total(1), profit = total(earned(scored$realised, scored$action)))
}
