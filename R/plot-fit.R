#' Plot a fit
#'
#' All plots show held-out rows, and bands are 95% intervals at each point. The rule in use, with any limits and any
#' tuned threshold, is drawn in orange.
#'
#' @param object A fit from [costboost()].
#' @param type String, or `NULL` for the first of these that shows the fit's rule and its gain:
#'   * `"threshold"`: lift against the threshold, or the gain where the best constant action earns nothing.
#'   * `"share"`: profit against the share of rows treated, most promising first.
#'   * `"actions"`: the profit of the rule beside that of its baseline and of each constant action.
#'   * `"budget"`: what a higher or lower limit would earn; see [budget_curve()].
#'   * `"learning"`: the log loss by round.
#'   * `"reliability"`: as in [reliability_plot()].
#'
#'   The first two need two actions and two outcomes.
#' @param ... Must be empty.
#' @return A ggplot.
#' @seealso [costboost-plots]
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' fit <- costboost(returned ~ recency + order_days, retail, coupon, eta = 0.1, seed = 1)
#' autoplot(fit)
#' autoplot(fit, "share")
#' @export
autoplot.costboost <- function(object, type = NULL, ...) {
  check_no_dots(...)
  fit <- as_fit(object)
  types <- c(if (!is.null(fit$curves)) c("threshold", "share"), "actions", "budget", "learning", "reliability")
  # The threshold's curve is measured against a constant action, and knows no limits.
  if (is.null(type) && (is.null(threshold_in_use(fit)) || !is.null(fit$limits) || !is.null(fit$untargeted))) {
    type <- setdiff(types, "threshold")[1L]
  }
  switch(check_choice(type %||% types[1L], "type", types),
    threshold = fit_threshold_plot(fit),
    share = fit_share_plot(fit),
    actions = actions_plot(fit),
    budget = autoplot(budget_curve(fit)),
    learning = learning_plot(
      stats::setNames(fit$learning, c("iter", "train_log loss", "test_log loss")), c("train", "test"),
      fit$learning$iter[which.min(fit$learning$test)]
    ),
    reliability = plot_bins(transform(fit$reliability, outcome = outcome_label(fit, fit$reliability$outcome)))
  )
}

#' Outcomes with the name of their column, where the fit knows it
#' @param fit A fit.
#' @param outcomes Character vector.
#' @noRd
outcome_label <- function(fit, outcomes) {
  code <- fit$roles$outcome[[2L]]
  if (is.null(code)) outcomes else sprintf(if (is.name(code)) "%s = %s" else "(%s) = %s", deparse1(code), outcomes)
}

#' The one threshold at which a fit's rule changes its action, limits included; `NULL` if rows have their own
#' @inheritParams outcome_label
#' @noRd
threshold_in_use <- function(fit) {
  rule <- fit$rule
  if (is.null(fit$curves) || !any(rule$prices > 0)) {
    return(if (rule$type == "tuned") rule$tuned_threshold else fit$curves$about$bayes)
  }
  cells <- fit$payoff$cells[rule$sides, ]
  if (!is_constant(c(if (rule$type != "tuned") cells, limit_cells(fit$limits[rule$prices > 0])))) {
    return(NULL)
  }
  charges <- -priced_values(matrix(0, 1L, 2L, dimnames = list(NULL, rownames(cells))), fit$limits, rule$prices)
  if (rule$type == "tuned") {
    return(max(0, min(rule$tuned_threshold, 1) + (charges[2L] - charges[1L]) / rule$slope))
  }
  cells[] <- as.list(unlist(cells) - as.vector(charges))
  crossing(cells)
}

#' @inheritParams outcome_label
#' @noRd
fit_threshold_plot <- function(fit) {
  about <- fit$curves$about
  about$outcome <- outcome_label(fit, fit$outcomes[2L])
  in_use <- threshold_in_use(fit)
  limited <- any(fit$rule$prices > 0)
  marks <- c(`Bayes threshold` = about$bayes, `Tuned threshold` = fit$rule$tuned_threshold)
  used <- if (fit$rule$type == "tuned") "Tuned threshold" else "Bayes threshold"
  if (!is.null(in_use)) {
    name <- paste("In use:", if (limited) "threshold within the limits" else sub("^T", "t", used))
    marks <- c(stats::setNames(in_use, name), marks[limited | names(marks) != used])
  }
  level <- on_scale(list(gain = fit$estimate$profit - about$baseline), about$baseline)$y
  threshold_plot(
    on_scale(fit$curves$threshold, about$baseline), about, marks, "per row",
    paste0("Held-out rows, with a 95% band", if (limited) "; the curve ignores the limits"),
    level = if (is.null(in_use)) level
  )
}

#' @inheritParams outcome_label
#' @noRd
fit_share_plot <- function(fit) {
  about <- fit$curves$about
  curve <- on_scale(fit$curves$share, about$baseline, profit = TRUE)
  share <- fit$curves$treated_share
  about[c("baseline", "baseline_phrase")] <- list(fit$estimate$baseline, fit$baseline)
  share_plot(curve, about, "Profit per row", "Held-out rows, with a 95% band", c(`The rule in use` = share)) +
    ggplot2::annotate("point", x = share, y = fit$estimate$profit, colour = plot_colours[["second"]], size = 3)
}

#' @inheritParams outcome_label
#' @noRd
actions_plot <- function(fit) {
  estimate <- fit$estimate
  always <- sprintf("always \"%s\"", payoff_words(fit$payoff)$actions)
  constant <- paste0(always, ifelse(breaks_limits(fit), "\n(over the limit)", ""))
  others <- stats::setNames(fit$constants, constant)
  if (!fit$baseline %in% always) others <- c(stats::setNames(estimate$baseline, wrap_text(fit$baseline, 32L)), others)
  labels <- capitalise(c("the rule in use", names(others)))
  bars <- data.frame(rule = factor(labels, rev(labels)), profit = c(estimate$profit, unname(others)))
  interval <- data.frame(bars[1L, ], on_scale(estimate, estimate$baseline, profit = TRUE)[c("lower", "upper")])
  ggplot2::ggplot(bars, ggplot2::aes(.data$profit, .data$rule)) +
    ggplot2::geom_col(fill = c(plot_colours[["second"]], rep("grey70", length(others))), width = 0.6) +
    ggplot2::geom_errorbar(ggplot2::aes(xmin = .data$lower, xmax = .data$upper), interval, width = 0.2) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey55") +
    ggplot2::labs(
      title = "The rule against the alternatives", subtitle = "Held-out rows, with the 95% interval of the gain",
      x = "Profit per row", y = NULL
    ) +
    plot_theme()
}

#' Whether giving each action to all rows would break a limit, as far as the fit knows the costs
#' @inheritParams outcome_label
#' @noRd
breaks_limits <- function(fit) {
  over <- lapply(fit$held_out$limits %||% fit$limits, function(limit) {
    names(Filter(function(cost) is.numeric(cost) && mean(cost) > limit$per_row, limit$cost))
  })
  rownames(fit$payoff$cells) %in% unlist(over)
}
