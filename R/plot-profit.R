#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot

#' Plot a fit
#'
#' All plots show held-out rows. They show lift where the best constant action earns money, and
#' otherwise the gain over it. Bands are 95% intervals at each point.
#'
#' @param object A fit from [costboost()].
#' @param type String, or `NULL` for the first that suits the payoff:
#'   * `"threshold"`: lift or gain against the threshold, with the Bayes and tuned thresholds marked.
#'   * `"share"`: profit against the share of rows treated, most promising first.
#'   * `"actions"`: the profit of the model's decisions beside that of each constant action.
#'   * `"learning"`: the log loss by round.
#'   * `"reliability"`: as in [reliability_plot()].
#'
#'   The first two need two actions and two outcomes.
#' @param ... Must be empty.
#' @return A ggplot.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' fit <- costboost(returned ~ recency + order_days, retail, coupon, eta = 0.1, seed = 1)
#' autoplot(fit)
#' autoplot(fit, "share")
#' @export
autoplot.costboost <- function(object, type = NULL, ...) {
  check_no_dots(...)
  object <- as_fit(object)
  types <- c(if (!is.null(object$curves)) c("threshold", "share"), "actions", "learning", "reliability")
  about <- object$curves$about
  switch(check_choice(type %||% types[1L], "type", types),
    threshold = threshold_plot(
      on_scale(object$curves$threshold, about$baseline), about, c(Tuned = object$rule$tuned_threshold), "per row",
      "Held-out rows, with a 95% band",
      # With payoffs by row, the Bayes rule has no one threshold.
      level = if (is.null(about$bayes)) on_scale(object$rule_gains$bayes, about$baseline)$y
    ),
    share = share_plot(
      on_scale(object$curves$share, about$baseline, profit = TRUE), about, "Profit per row",
      "Held-out rows, with a 95% band for the gain", c(Model = object$curves$treated_share)
    ),
    actions = actions_plot(object),
    learning = learning_plot(
      stats::setNames(object$learning, c("iter", "train_log loss", "test_log loss")), c("train", "test"), object$nrounds
    ),
    reliability = plot_bins(object$reliability)
  )
}

#' @rdname autoplot.costboost
#' @param x A fit, which `plot()` draws at once.
#' @export
plot.costboost <- function(x, ...) print(autoplot(x, ...))

#' Plot profit against the threshold
#'
#' Both show lift where the best constant action earns money, and otherwise the gain over it.
#'
#' @param object The result of [profit_curve()] or of [cv_threshold()]. The latter is drawn with a 95%
#'   band from the spread over its folds.
#' @param type String: `"threshold"`, or `"share"` for profit against the share of rows treated.
#' @param ... Must be empty.
#' @return A ggplot.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' prob <- fitted(glm(returned ~ recency + order_days, binomial, retail))
#' autoplot(profit_curve(prob, retail$returned, coupon))
#' @export
autoplot.costboost_curve <- function(object, type = c("threshold", "share"), ...) {
  check_no_dots(...)
  about <- attr(object, "about") %||% fail("Plot the whole result of {.fn profit_curve}, not a part of it.")
  top <- which.max(object$profit)
  # More points than pixels only slow the drawing.
  shown <- object[unique(sort(c(top, round(seq(1, nrow(object), length.out = 2000L))))), ]
  if (check_choice(type[1L], "type", c("threshold", "share")) == "share") {
    treated <- function(share) if (about$treated == 2L) share else 1 - share
    curve <- data.frame(x = treated(shown$share), y = shown$profit)
    return(share_plot(curve, about, "Total profit", NULL, c(Best = treated(object$share[top]))))
  }
  curve <- on_scale(data.frame(x = pmin(shown$threshold, 1), gain = shown$gain), about$baseline)
  threshold_plot(curve, about, c(Best = object$threshold[top]), "in total", NULL)
}

#' @rdname autoplot.costboost_curve
#' @export
autoplot.costboost_cv_threshold <- function(object, ...) {
  check_no_dots(...)
  folds <- length(object$folds)
  about <- object$about
  by_lift <- object$criterion == "lift"
  y <- if (by_lift) object$curve$lift else object$curve$profit - about$baseline
  spread <- if (by_lift) object$curve$lift_sd else object$curve$profit_sd * folds
  reach <- stats::qt(0.975, max(1L, folds - 1L)) * spread / sqrt(folds)
  threshold_plot(
    data.frame(x = object$curve$threshold, y = y, lower = y - reach, upper = y + reach), about,
    c(Best = object$best_threshold), "in total", sprintf("Over %d folds, with a 95%% band", folds),
    lift = by_lift
  )
}

#' Gains as `y` on the scale to plot: profit, or lift where it is defined
#' @param curve Data frame or list with `gain`, and perhaps `lower` and `upper`.
#' @param baseline Number: the profit of the best constant action.
#' @param profit Flag.
#' @noRd
on_scale <- function(curve, baseline, profit = FALSE) {
  convert <- function(gain) if (profit) baseline + gain else if (baseline > 0) 1 + gain / baseline else gain
  curve$y <- convert(curve$gain)
  for (limit in intersect(c("lower", "upper"), names(curve))) curve[[limit]] <- convert(curve[[limit]])
  curve
}

plot_colours <- c(main = "#1f5a85", second = "#c4501b", mark = "grey25")

#' A line with its band, a reference level and labelled marks
#' @param curve Data frame of `x`, `y`, and perhaps `lower` and `upper`.
#' @param reference Number: the level of having no model.
#' @param marks Numeric vector of positions, named by their labels.
#' @noRd
curve_plot <- function(curve, reference, marks) {
  marks <- data.frame(x = unname(marks), label = factor(names(marks), names(marks)))
  band <- ggplot2::aes(ymin = .data$lower, ymax = .data$upper)
  ggplot2::ggplot(curve, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_hline(yintercept = reference, colour = "grey55") +
    list(if (!is.null(curve$lower)) ggplot2::geom_ribbon(band, fill = plot_colours[["main"]], alpha = 0.18)) +
    ggplot2::geom_line(colour = plot_colours[["main"]], linewidth = 0.8) +
    ggplot2::geom_vline(ggplot2::aes(xintercept = .data$x, colour = .data$label, linetype = .data$label), marks) +
    ggplot2::scale_colour_manual(NULL, values = unname(plot_colours[c("second", "mark")])) +
    ggplot2::scale_linetype_manual(NULL, values = c("solid", "dashed")) +
    plot_theme()
}

#' @noRd
plot_theme <- function() {
  ggplot2::theme_minimal() +
    ggplot2::theme(legend.position = "bottom", plot.title.position = "plot") +
    ggplot2::theme(panel.grid.minor = ggplot2::element_blank())
}

#' @inheritParams curve_plot
#' @param about List from `curve_facts()`.
#' @param tuned Named number: the threshold that did best.
#' @param unit String: what a gain is measured over.
#' @param subtitle String or `NULL`.
#' @param level Number: where the Bayes rule stands when it has no one threshold; or `NULL`.
#' @param lift Flag: is `y` a lift?
#' @noRd
threshold_plot <- function(curve, about, tuned, unit, subtitle, level = NULL, lift = about$baseline > 0) {
  marks <- pmin(c(Bayes = about$bayes, tuned), 1)
  names(marks) <- sprintf("%s threshold: %s", names(marks), signif(marks, 3L))
  actions <- dQuote(about$actions, FALSE)
  reference <- as.numeric(lift)
  # The poor end of a curve can dwarf the part that matters.
  top <- max(curve$upper, curve$y, level, reference, na.rm = TRUE)
  bottom <- min(curve$lower, curve$y, reference, na.rm = TRUE)
  if (max(curve$y) > reference) bottom <- max(bottom, reference - (top - reference) / 2)
  curve_plot(curve, reference, marks) +
    list(if (!is.null(level)) {
      list(
        ggplot2::geom_hline(yintercept = level, linetype = "dotted"),
        ggplot2::annotate("text", x = 1, y = level, label = "Bayes rule, row by row", hjust = 1, vjust = 1.5)
      )
    }) +
    ggplot2::coord_cartesian(ylim = c(bottom, top)) +
    ggplot2::labs(
      title = sprintf("%s over always \"%s\"", if (lift) "Lift" else "Gain", about$baseline_action),
      x = sprintf("Threshold on P(%s): %s below it, %s from it up", about$outcome, actions[1L], actions[2L]),
      y = if (lift) "Lift" else paste("Gain", unit), subtitle = subtitle
    )
}

#' @inheritParams threshold_plot
#' @param y_label String.
#' @param mark Named number: a share to mark.
#' @noRd
share_plot <- function(curve, about, y_label, subtitle, mark) {
  names(mark) <- sprintf("%s: %s", names(mark), percent(mark))
  curve_plot(curve, about$baseline, mark) +
    ggplot2::scale_x_continuous(labels = percent) +
    ggplot2::labs(
      title = "Profit by how many are treated", subtitle = subtitle, y = y_label,
      x = sprintf("Share of rows that get \"%s\", most promising first", about$actions[about$treated]),
      caption = sprintf("Grey line: always \"%s\"", about$baseline_action)
    )
}

#' @param fit A fit.
#' @noRd
actions_plot <- function(fit) {
  estimate <- fit$estimate
  labels <- c("The model's decisions", sprintf("Always \"%s\"", payoff_words(fit$payoff)$actions))
  bars <- data.frame(rule = factor(labels, rev(labels)), profit = c(estimate$profit, fit$constants))
  interval <- data.frame(bars[1L, ], on_scale(estimate, estimate$baseline, profit = TRUE)[c("lower", "upper")])
  ggplot2::ggplot(bars, ggplot2::aes(.data$profit, .data$rule)) +
    ggplot2::geom_col(fill = c(plot_colours[["main"]], rep("grey70", length(fit$constants))), width = 0.6) +
    ggplot2::geom_errorbar(ggplot2::aes(xmin = .data$lower, xmax = .data$upper), interval, width = 0.2) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey55") +
    ggplot2::labs(
      title = "The model against each constant action", subtitle = "Held-out rows, with the 95% interval of the gain",
      x = "Profit per row", y = NULL
    ) +
    plot_theme()
}
