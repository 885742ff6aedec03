# A report's record for a validator. `facts` is the list that profit_report() makes.

#' @param facts List.
#' @noRd
validator_record <- function(facts) {
  fit <- facts$fit
  lines_of <- function(x) withr::with_options(list(width = 100L), utils::capture.output(x))
  printed <- function(x, lines = lines_of(x)) html("pre", paste(lines, collapse = "\n"))
  # A payoff's own rule knows no limits, so it may not be the fit's.
  payoffs <- lines_of(fit$payoff)
  payoffs <- payoffs[cumsum(startsWith(payoffs, "Rule: ")) == 0L]
  versions <- c(
    costboost = format(utils::packageVersion("costboost")), R = format(getRversion()), Platform = R.version$platform,
    `Format of the fit` = fit$format, Written = format(Sys.time(), "%Y-%m-%d %H:%M %Z")
  )
  html(
    "div",
    class = "record", html("h1", "The record for a validator"),
    html_section("Call", html("pre", fit$call %||% "Not recorded."), printed(fit)),
    html_section("Data", html_list(data_facts(fit))), html_section("Payoffs", printed(lines = payoffs)),
    html_section("Features", feature_table(facts)),
    html_section("Constraints and parameters", html_list(settings_facts(fit))),
    html_section("Folds and AUC", fold_table(fit)), html_section("Profit and calibration", record_plots(fit)),
    html_section("Sensitivity to the payoffs", sensitivity_part(facts$sensitivity)),
    if (!is.null(facts$later)) html_section("Later rows", printed(replace(facts$later, "by", list(NULL)))),
    html_section("Segments", segments_part(facts$later)), html_section("Versions of this report", html_list(versions))
  )
}

#' @param fit A fit.
#' @noRd
data_facts <- function(fit) {
  roles <- vapply(Filter(Negate(is.null), fit$roles), function(role) {
    if (rlang::is_formula(role)) deparse1(role[[2L]]) else toString(role)
  }, "")
  shares <- function(rates) toString(paste(fit$outcomes, percent(rates)))
  c(
    `Rows in training` = if (!is.null(fit[["training"]])) money(length(fit$training$hashes)),
    `Rows scored` = money(fit$folds$rows), stats::setNames(roles, capitalise(names(roles))),
    `Outcomes in training` = if (!is.null(fit$training_rate)) shares(fit$training_rate),
    `Outcomes in use` = if (any(fit$rate_factors != 1)) shares(fit$training_rate * fit$rate_factors)
  )
}

#' @inheritParams validator_record
#' @noRd
feature_table <- function(facts) {
  schema <- facts$fit$booster$schema
  names <- schema$names %||% paste0("f", seq_along(schema$kinds) - 1L)
  gain <- facts$importance$Gain[match(names, facts$importance$Feature)]
  drift <- facts$later$drift
  columns <- list(
    Feature = names,
    Kind = ifelse(is_categorical(schema$kinds), sprintf("%d levels", lengths(schema$levels)), schema$kinds),
    `Share of gain` = sprintf("%.1f%%", 100 * replace(gain, is.na(gain), 0)),
    `Drift (PSI)` = if (!is.null(drift)) sprintf("%.3f", drift$psi[match(feature_labels(schema), drift$feature)])
  )
  html_table(lapply(Filter(length, columns), `[`, order(-gain)), 3:4)
}

#' @inheritParams data_facts
#' @noRd
settings_facts <- function(fit) {
  params <- fit$booster$params
  directions <- params[["monotone_constraints"]]
  monotone <- paste(names(directions) %||% seq_along(directions), ifelse(directions > 0, "rising", "falling"))
  groups <- params[["interaction_constraints"]]
  others <- without_params(params, c("monotone_constraints", "interaction_constraints", "nthread"))
  or_none <- function(parts) if (length(parts) == 0L) "none" else paste(parts, collapse = "; ")
  c(
    Limits = or_none(describe_limits(fit$limits)),
    `Monotone constraints` = or_none(monotone[directions != 0]),
    `Interaction constraints` = or_none(vapply(groups, toString, "")),
    Trees = money(length(fit$booster$model$nodes$tree_size)),
    Parameters = if (length(others) > 0L) or_none(paste(names(others), "=", vapply(others, toString, "")))
  )
}

#' @inheritParams data_facts
#' @noRd
fold_table <- function(fit) {
  held_out <- fit$held_out
  if (is.null(held_out$rewards)) {
    return(html("p", "This fit does not hold its held-out rows."))
  }
  parts <- c(split(seq_along(held_out$fold), held_out$fold), list(All = seq_along(held_out$fold)))
  weight <- held_out$sample$weight
  profit <- earned(held_out$rewards, as.integer(held_out$action))
  prob <- held_out$prob
  if (!is.null(prob) && !is.matrix(prob)) prob <- cbind(1 - as.double(prob), as.double(prob))
  by_fold <- function(measure) vapply(parts, measure, 0)
  mean_of <- function(values) by_fold(function(rows) stats::weighted.mean(values[rows], weight[rows]))
  columns <- list(Fold = names(parts), Rows = lengths(parts), `Profit per row` = mean_of(profit))
  if (is.null(prob)) {
    return(list(html_table(columns), html_note("An experiment's fit predicts effects, so it has no AUC.")))
  }
  columns$AUC <- by_fold(function(rows) {
    outcomes <- if (ncol(prob) == 2L) 2L else seq_len(ncol(prob))
    mean(vapply(outcomes, function(k) weighted_auc(prob[rows, k], held_out$outcome[rows] == k, weight[rows]), 0))
  })
  columns$`Log loss` <- mean_of(-log(pmax(earned(prob, held_out$outcome), 1e-16)))
  list(html_table(columns), if (ncol(prob) > 2L) html_note("The AUC is the mean of each outcome's against the rest."))
}

#' The chance that a hit scores higher than a miss, with ties as halves
#' @param score,weight Numeric vectors.
#' @param hit Logical vector.
#' @noRd
weighted_auc <- function(score, hit, weight) {
  sorted <- order(score)
  last_of_tie <- c(diff(score[sorted]) > 0, TRUE)
  hits <- c(0, cumsum((weight * hit)[sorted])[last_of_tie])
  misses <- c(0, cumsum((weight * !hit)[sorted])[last_of_tie])
  sum(diff(hits) * (misses[-1L] - diff(misses) / 2)) / (max(hits) * max(misses))
}

#' @inheritParams data_facts
#' @noRd
record_plots <- function(fit) {
  types <- c(if (!is.null(fit$curves)) "share", "reliability")
  if (inherits(fit, "costboost_experiment")) types <- c("share", "effects")
  plots <- lapply(types, function(type) autoplot(fit, type))
  if (!is.null(fit$limits) && !is.null(fit$held_out$rewards)) plots <- c(plots, list(autoplot(budget_curve(fit, 9L))))
  do.call(html_pair, lapply(plots, html_plot))
}

#' @param sensitivity From `profit_sensitivity()`, or `NULL`.
#' @noRd
sensitivity_part <- function(sensitivity) {
  if (is.null(sensitivity)) {
    return(html("p", "This fit does not hold its held-out rows."))
  }
  cells <- sensitivity$break_even[c("cell", "value", "below", "above")]
  names(cells) <- c("Payoff", "Mean value", "No gain below", "No gain above")
  html_pair(html_plot(autoplot(sensitivity)), html_table(cells))
}

#' @param later A backtest, or `NULL`.
#' @noRd
segments_part <- function(later) {
  if (is.null(later$by)) {
    return(html("p", "None were asked for. Give the report newdata, with by or time."))
  }
  types <- c("shares", if (!is.null(later$estimate)) "gain")
  list(html_table(later$by), do.call(html_pair, lapply(types, function(type) html_plot(autoplot(later, type)))))
}
