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
  threshold_plot(curve, about, with_bayes(about, object$threshold[top]), "in total", NULL)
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
    with_bayes(about, object$best_threshold), "in total", sprintf("Over %d folds, with a 95%% band", folds),
    lift = by_lift
  )
}

#' The marks of a curve that has no fit. The Bayes threshold leads, since decide() goes by it.
#' @param about List from `curve_facts()`.
#' @param best Number: the threshold that did best.
#' @noRd
with_bayes <- function(about, best) c(`Bayes threshold` = about$bayes, `Best threshold on these rows` = best)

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

#' A line with its band, a reference level and labelled marks
#' @param curve Data frame of `x`, `y`, and perhaps `lower` and `upper`.
#' @param reference Number: the level of having no model.
#' @param marks Numeric vector of up to three positions, named by their labels.
#' @param leading Flag: is the first mark the rule in use? Else the curve is subdued, and so are all the marks.
#' @noRd
curve_plot <- function(curve, reference, marks, leading = TRUE) {
  marks <- data.frame(x = unname(marks), label = factor(names(marks), names(marks)))
  band <- ggplot2::aes(ymin = .data$lower, ymax = .data$upper)
  lines <- ggplot2::aes(xintercept = .data$x, colour = .data$label, linetype = .data$label, linewidth = .data$label)
  styles <- function(first, ...) c(if (leading) first, ...)
  colour <- if (leading) plot_colours[["main"]] else "grey45"
  ggplot2::ggplot(curve, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_hline(yintercept = reference, colour = "grey55") +
    list(if (!is.null(curve$lower)) ggplot2::geom_ribbon(band, fill = colour, alpha = 0.18)) +
    ggplot2::geom_line(colour = colour, linewidth = if (leading) 0.8 else 0.5) +
    ggplot2::geom_vline(lines, marks) +
    ggplot2::scale_colour_manual(NULL, values = styles(plot_colours[["second"]], rep(plot_colours[["mark"]], 2L))) +
    ggplot2::scale_linetype_manual(NULL, values = styles("solid", "dashed", "dotted")) +
    ggplot2::scale_discrete_manual("linewidth", name = NULL, values = styles(1.2, 0.4, 0.4)) +
    plot_theme()
}

#' @inheritParams curve_plot
#' @param about List from `curve_facts()`.
#' @param unit String: what a gain is measured over.
#' @param subtitle String or `NULL`.
#' @param level Number: where the rule in use stands when it has no one threshold; or `NULL`.
#' @param lift Flag: is `y` a lift?
#' @noRd
threshold_plot <- function(curve, about, marks, unit, subtitle, level = NULL, lift = about$baseline > 0) {
  marks <- stats::setNames(pmin(marks, 1), paste(names(marks), signif(pmin(marks, 1), 3L)))
  actions <- dQuote(about$actions, FALSE)
  reference <- as.numeric(lift)
  # The poor end of a curve can dwarf the part that matters.
  top <- max(curve$upper, curve$y, level, reference, na.rm = TRUE)
  bottom <- min(curve$lower, curve$y, reference, na.rm = TRUE)
  if (max(curve$y) > reference) bottom <- max(bottom, reference - (top - reference) / 2)
  # The rule in use stays in view, however poor a limit makes it.
  if (is.null(level)) bottom <- min(bottom, curve$y[findInterval(marks[1L], curve$x)], na.rm = TRUE)
  curve_plot(curve, reference, marks, leading = is.null(level)) +
    list(if (!is.null(level)) {
      orange <- plot_colours[["second"]]
      label <- "In use: each row has its own threshold"
      list(
        ggplot2::geom_hline(yintercept = level, colour = orange, linewidth = 1.2),
        ggplot2::annotate("text", x = 1, y = level, label = label, colour = orange, hjust = 1, vjust = 1.6)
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
      caption = paste("Grey line:", about$baseline_phrase %||% sprintf("always \"%s\"", about$baseline_action))
    )
}
