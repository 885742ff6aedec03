# What the rules earned on rows that had no part in choosing them.

# The refit is another draw of the model than the folds' are, and the folds share training rows. The
# variance is raised by this factor for both; bench/honesty.R measures the coverage that results.
refit_inflation <- 1.4

#' Choose each fold's rule on the other folds, and apply it to the fold's own rows
#' @param learnt List from `learn_values()`.
#' @inheritParams learn_values
#' @param targeted Flag: may the rule tell rows apart?
#' @return List of the final `rule`, and `held_out`: the scored rows in their order, with their scores, `rewards`,
#'   `sample` and `action`, and where a threshold can be tuned their actions `by_type` of rule.
#' @noRd
cross_validate_rule <- function(learnt, cases, problem, resample, targeted = TRUE) {
  rows <- resample$rows
  sample <- new_sample(
    length(rows), cases$weight[rows], problem$cluster[rows],
    if (resample$in_time_order) resample$fold else problem$period[rows], cases$stratum[rows]
  )
  limits <- limits_of_rows(problem$limits, rows)
  parts <- lapply(seq_along(resample$choosing), function(k) {
    scores <- c(learnt$scores(k), list(limits = limits))
    two_by_two <- !is.null(scores$prob) && identical(dim(cases$cells), c(2L, 2L))
    choosing <- which(resample$fold %in% resample$choosing[[k]])
    rule <- if (targeted) {
      choose_rule(
        scores_of_rows(scores, choosing), take_rows(learnt$rewards, choosing), lapply(sample, `[`, choosing),
        if (two_by_two) threshold_actions(cases$payoff, cases$cells)
      )
    } else {
      # Unless it is to beat today's rule, this is the baseline itself, which is chosen on the scored rows.
      on <- if (is.null(problem$today)) which(resample$fold %in% resample$scored) else choosing
      rule <- untargeted_rule(take_rows(learnt$rewards, on), sample$weight[on])
      with_prices(rule, scores_of_rows(scores, choosing), sample$weight[choosing])
    }
    own <- which(resample$fold == resample$scored[k])
    scores <- scores_of_rows(scores, own)
    list(
      rule = rule, own = own, prob = scores$prob, values = values_of(scores),
      action = if (length(own) > 0L) apply_policy(rule, scores),
      by_type = if (two_by_two) {
        cbind(bayes = free_actions(bayes_rule, scores), tuned = free_actions(replace(rule, "type", "tuned"), scores))
      }
    )
  })
  own <- unlist(lapply(parts, `[[`, "own"))
  joined <- lapply(stats::setNames(nm = c("prob", "values", "action", "by_type")), function(field) {
    values <- lapply(parts, `[[`, field)
    take_rows(do.call(if (is.matrix(values[[1L]])) rbind else c, values), order(own))
  })
  own <- sort(own)
  held_out <- c(joined, list(
    row = rows[own], fold = resample$fold[own], rewards = take_rows(learnt$rewards, own),
    sample = lapply(sample, `[`, own), outcome = cases$outcome[rows[own]],
    cells = cells_of_rows(cases$cells, rows[own]),
    limits = limits_of_rows(limits, own), today = problem$today[rows[own]],
    source = if (!is.null(learnt$by_row)) lapply(learnt$by_row, take_rows, own)
  ))
  list(rule = parts[[length(parts)]]$rule, held_out = held_out)
}

#' The fields of a fit that describe its merit
#' @param fit A fit that can score rows already.
#' @param held_out List from `cross_validate_rule()`.
#' @param final_action Integer vector: the fit's own actions for those rows.
#' @inheritParams learn_values
#' @noRd
assess_fit <- function(fit, held_out, final_action, problem, resample) {
  rewards <- held_out$rewards
  sample <- held_out$sample
  words <- payoff_words(fit$payoff)$actions
  untargeted <- best_baseline(rewards, sample$weight, held_out$limits, words)
  baseline <- if (is.null(held_out$today)) untargeted else given_baseline(rewards, held_out$today)
  constant <- best_baseline(rewards, sample$weight)
  extra <- price_variance(fit$rule$prices, held_out)
  gain_over <- function(baseline) {
    estimate <- estimate_gain(rewards, held_out$action, sample, baseline, refit_inflation, held_out, extra)
    # A baseline that was picked on these rows looks better than it is, so they cannot show that a rule is worse.
    if (identical(baseline$reward, untargeted$reward)) estimate$upper <- max(estimate$upper, 0)
    allow_for_refit(estimate, held_out$action != baseline$action, final_action != baseline$action)
  }
  action <- as_actions(held_out$action, held_out$cells)
  list(
    estimate = gain_over(baseline), baseline = baseline$phrase,
    untargeted = if (!is.null(held_out$today)) c(gain_over(untargeted), list(phrase = untargeted$phrase)),
    rule_gains = if (!is.null(held_out$by_type)) {
      apply(held_out$by_type, 2L, estimate_gain, rewards = rewards, sample, constant, refit_inflation, simplify = FALSE)
    },
    curves = if (!is.null(held_out$by_type)) gain_curves(held_out, fit, constant),
    constants = colSums(rewards * sample$weight) / sum(sample$weight),
    confusion = confusion_tables(held_out, action, fit$outcomes),
    reliability = if (!is.null(held_out$prob)) {
      reliability_bins(held_out$prob, held_out$outcome, fit$outcomes, sample$weight)
    },
    held_out = replace(
      held_out[names(held_out) != "by_type"], c("action", "prob"), list(action, named_prob(held_out$prob, fit))
    ),
    folds = list(
      count = length(resample$scored), rows = length(held_out$row), in_time_order = resample$in_time_order,
      groups = if (anyDuplicated(sample$cluster) > 0L) length(unique(sample$cluster)),
      weighted = !identical(problem$weight, 1)
    )
  )
}

#' The variance from prices that were set on a sample
#'
#' On these rows the limits are met almost exactly. New rows will use a little more or less of them, each unit being
#' worth its price, and the refit's scores differ from the folds' about as much again.
#' @param prices Numeric vector, or `NULL`.
#' @inheritParams assess_fit
#' @noRd
price_variance <- function(prices, held_out) {
  if (!any(prices > 0)) {
    return(0)
  }
  charged <- earned(priced_values(held_out$values * 0, held_out$limits, prices), held_out$action)
  2 * cluster_mean(charged, held_out$sample$cluster, held_out$sample$weight)$se^2
}

#' Stretch the interval towards zero when the refit departs from the baseline less than the folds' rules did. On weak
#' evidence it may not depart at all, and then it gains exactly nothing.
#' @param estimate List from `estimate_gain()`.
#' @param by_folds,by_refit Logical vectors: the rows on which each departs.
#' @noRd
allow_for_refit <- function(estimate, by_folds, by_refit) {
  kept <- min(1, sum(by_refit) / max(1, sum(by_folds)))
  estimate$lower <- min(estimate$lower, kept * estimate$lower)
  estimate$upper <- max(estimate$upper, kept * estimate$upper)
  estimate
}

#' The gain at many thresholds, and when treating the most promising share of rows; both without limits
#' @inheritParams assess_fit
#' @param constant List from `best_baseline()`.
#' @noRd
gain_curves <- function(held_out, fit, constant) {
  sample <- held_out$sample
  rewards <- held_out$rewards
  sides <- fit$rule$sides
  baseline <- stats::setNames(stats::weighted.mean(constant$reward, sample$weight), constant$name)
  about <- curve_facts(fit$payoff, held_out$cells, baseline)
  unseen <- unseen_variance(rewards, 1:2, sample)
  along <- function(x, step, from, to) {
    change <- rewards[, to] - rewards[, from]
    cbind(
      x = x, gain_curve(rewards[, from] - constant$reward, change, step, length(x), sample, unseen, refit_inflation)
    )
  }
  # Quantiles follow the probabilities wherever they crowd, as they do near zero for rare events.
  crowded <- stats::quantile(held_out$prob, 1:39 / 40, names = FALSE)
  thresholds <- sort(unique(pmin(c(0:25 / 25, crowded, about$bayes, fit$rule$tuned_threshold), 1)))
  treatment <- sides[c(about$treated, 3L - about$treated)]
  queue <- order(held_out$values[, treatment[2L]] - held_out$values[, treatment[1L]])
  reached <- replace(sample$weight, queue, cumsum(sample$weight[queue]) / sum(sample$weight))
  list(
    threshold = along(thresholds, 1L + findInterval(held_out$prob, thresholds), sides[2L], sides[1L]),
    share = along(0:40 / 40, 1L + findInterval(reached - 1e-9, 0:40 / 40), treatment[2L], treatment[1L]),
    treated_share = stats::weighted.mean(held_out$action == treatment[1L], sample$weight), about = about
  )
}

#' Tables of actions by outcomes: the weighted `rows` and their total `profit`
#' @inheritParams assess_fit
#' @param action Factor.
#' @param names Character vector of the outcomes.
#' @noRd
confusion_tables <- function(held_out, action, names) {
  outcome <- if (is.null(held_out$outcome)) {
    factor(rep("all", length(action)))
  } else {
    structure(held_out$outcome, levels = names, class = "factor")
  }
  total <- function(values) {
    tapply(values * held_out$sample$weight, list(action = action, outcome = outcome), sum, default = 0)
  }
  list(rows = total(1), profit = total(earned(held_out$rewards, held_out$action)))
}
