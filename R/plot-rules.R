#' Plot a comparison, a backtest, a sensitivity or a budget curve
#'
#' Bars and bands are 95% intervals. `plot()` draws the same plots.
#'
#' @param object The result of [compare_rules()], [backtest()], [profit_sensitivity()] or [budget_curve()].
#' @param type String, or `NULL` for the first that the object has. For a backtest:
#'   * `"gain"`: the gain in each period or segment, against the promised one.
#'   * `"shares"`: each action's share in them.
#'   * `"drift"`: the features that have shifted most.
#'   * `"reliability"`: as in [reliability_plot()].
#'
#'   For a sensitivity, `"together"` has all the cells wrong at once, and `"cells"` one at a time.
#' @param ... Must be empty.
#' @return A ggplot.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' fit <- costboost(returned ~ recency + order_days, retail, coupon, eta = 0.1, seed = 1)
#' autoplot(profit_sensitivity(fit), "cells")
#' @export
autoplot.costboost_backtest <- function(object, type = NULL, ...) {
  check_no_dots(...)
  has <- !vapply(object[c("estimate", "actions", "drift", "reliability")], is.null, NA)
  types <- c("gain", "shares", "drift", "reliability")[has]
  switch(check_choice(type %||% types[1L], "type", types),
    gain = backtest_gain_plot(object),
    shares = backtest_shares_plot(object),
    drift = drift_plot(object),
    reliability = plot_bins(object$reliability)
  )
}

#' @rdname autoplot.costboost_backtest
#' @export
autoplot.costboost_comparison <- function(object, ...) {
  check_no_dots(...)
  labels <- sprintf("%s (%s)", object$rule, money(object$profit, 3L))
  intervals_plot(data.frame(label = factor(labels, labels), y = object$difference, object[c("lower", "upper")]), TRUE) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey55") +
    ggplot2::labs(
      title = sprintf("Each rule against \"%s\"", object$rule[1L]), x = "Rule (profit per row)",
      subtitle = "On the same rows, with 95% intervals", y = "Difference in profit per row"
    )
}

#' @rdname autoplot.costboost_backtest
#' @export
autoplot.costboost_sensitivity <- function(object, type = NULL, ...) {
  check_no_dots(...)
  together <- check_choice(type %||% "together", "type", c("together", "cells")) == "together"
  if (together) {
    curve <- cbind(object$together, x = object$together$error)
    marks <- data.frame(x = object$margin)
  } else {
    cells <- object$break_even$cell
    curve <- cbind(object$by_cell, x = object$by_cell$value, panel = factor(object$by_cell$cell, cells))
    marks <- data.frame(x = object$break_even$value, panel = factor(cells, cells))
  }
  marks <- marks[!is.na(marks$x) & marks$x <= max(curve$x), , drop = FALSE]
  lines <- c("Rule kept", "Rule chosen anew")
  band_plot(cbind(curve, y = curve$gain), marks, lines[1L]) +
    ggplot2::geom_line(ggplot2::aes(y = .data$gain_anew, linetype = lines[2L]), colour = plot_colours[["mark"]]) +
    ggplot2::scale_linetype_manual(NULL, values = stats::setNames(c("solid", "dashed"), lines), breaks = lines) +
    list(if (together) ggplot2::scale_x_continuous(labels = percent)) +
    list(if (!together) ggplot2::facet_wrap("panel", scales = "free_x")) +
    ggplot2::labs(
      title = if (together) "If all the payoffs are worse than stated" else "If one payoff is wrong",
      subtitle = sprintf("Gain over %s, with a 95%% band", object$baseline), y = "Gain per row",
      x = if (together) "Earnings smaller and losses larger by" else "The payoff's true value",
      caption = if (nrow(marks) > 0L) {
        if (together) paste("Orange line: break-even, at", percent(object$margin)) else "Orange line: as stated"
      }
    )
}

#' @rdname autoplot.costboost_backtest
#' @export
autoplot.costboost_budget_curve <- function(object, ...) {
  check_no_dots(...)
  is_share <- startsWith(object$limit, "max_share ")
  titles <- ifelse(
    is_share, sprintf("Most that get \"%s\" (%%)", substring(object$limit, nchar("max_share ") + 1L)),
    paste(sub("^b", "B", object$limit), "per row")
  )
  curve <- data.frame(
    x = object$allowed * ifelse(is_share, 100, 1), y = object$extra, lower = object$lower, upper = object$upper,
    panel = factor(titles, unique(titles))
  )
  band_plot(curve, curve[object$current, ], "") +
    ggplot2::facet_wrap("panel", scales = "free_x", strip.position = "bottom") +
    ggplot2::guides(linetype = "none") +
    ggplot2::labs(
      title = "What a higher or lower limit would earn", subtitle = "Held-out rows, with a 95% band",
      x = NULL, y = "Change in profit per row", caption = "Orange line: the limit now"
    ) +
    ggplot2::theme(strip.placement = "outside", strip.text = ggplot2::element_text(size = ggplot2::rel(1)))
}

#' @export
plot.costboost_backtest <- plot.costboost

#' @export
plot.costboost_comparison <- plot.costboost

#' @export
plot.costboost_sensitivity <- plot.costboost

#' @export
plot.costboost_budget_curve <- plot.costboost

#' A line with its band around zero, and upright marks
#' @param curve Data frame of `x`, `y`, `lower` and `upper`.
#' @param marks Data frame of `x`.
#' @param name String: the line's, in the legend.
#' @noRd
band_plot <- function(curve, marks, name) {
  main <- plot_colours[["main"]]
  ggplot2::ggplot(curve, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey55") +
    ggplot2::geom_ribbon(ggplot2::aes(ymin = .data$lower, ymax = .data$upper), fill = main, alpha = 0.18) +
    ggplot2::geom_line(ggplot2::aes(linetype = name), colour = main, linewidth = 1) +
    ggplot2::geom_vline(ggplot2::aes(xintercept = .data$x), marks, colour = plot_colours[["second"]]) +
    plot_theme() +
    ggplot2::theme(panel.spacing = ggplot2::unit(1.5, "lines"), legend.key.width = ggplot2::unit(2.5, "lines"))
}

#' A point and an interval for each label
#' @param points Data frame of a factor `label`, `y`, `lower` and `upper`.
#' @param sideways Flag: list the labels from the top down?
#' @noRd
intervals_plot <- function(points, sideways) {
  main <- plot_colours[["main"]]
  ggplot2::ggplot(points, ggplot2::aes(.data$label, .data$y)) +
    ggplot2::geom_linerange(ggplot2::aes(ymin = .data$lower, ymax = .data$upper), colour = main, na.rm = TRUE) +
    ggplot2::geom_point(colour = main, size = 2.5, na.rm = TRUE) +
    if (sideways) {
      list(ggplot2::scale_x_discrete(limits = rev), ggplot2::coord_flip(), plot_theme())
    } else {
      list(ggplot2::guides(x = ggplot2::guide_axis(check.overlap = TRUE)), plot_theme())
    }
}

#' Intervals by a backtest's segments. Periods run along the axis, with a panel for each segment.
#' @param segments Data frame of factors, or `NULL`.
#' @param points Data frame of `y`, `lower`, `upper`, and perhaps a factor `panel`.
#' @noRd
segments_plot <- function(segments, points) {
  joined <- function(columns) {
    text <- do.call(paste, c(unname(columns), sep = ", "))
    factor(text, unique(text))
  }
  in_time <- identical(names(segments)[1L], "period")
  points$label <- if (is.null(segments)) "All rows" else if (in_time) segments[[1L]] else joined(segments)
  panels <- c(points[names(points) == "panel"], if (in_time) segments[-1L])
  if (length(panels) > 0L) points$panel <- joined(panels)
  intervals_plot(points, !in_time) +
    list(if (length(panels) > 0L) ggplot2::facet_wrap("panel")) +
    ggplot2::labs(x = if (!in_time && !is.null(segments)) toString(names(segments))) +
    ggplot2::theme(panel.spacing = ggplot2::unit(1.5, "lines"))
}

#' @param backtest A backtest.
#' @noRd
backtest_gain_plot <- function(backtest) {
  by <- backtest$by
  figures <- by %||% backtest$estimate
  promised <- backtest$promised
  segments <- by[seq_len(match("rows", names(by), 1L) - 1L)]
  segments_plot(segments, data.frame(y = figures$gain, figures[c("lower", "upper")])) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey55") +
    list(if (!is.null(promised)) ggplot2::geom_hline(yintercept = promised$gain, colour = plot_colours[["second"]])) +
    ggplot2::labs(
      title = "What the rule has gained", y = "Gain per row",
      subtitle = paste(strwrap(sprintf("Over %s, with 95%% intervals", backtest$baseline), 65L), collapse = "\n"),
      caption = if (!is.null(promised)) sprintf("Orange line: promised for all rows, %s", money(promised$gain, 3L))
    )
}

#' @inheritParams backtest_gain_plot
#' @noRd
backtest_shares_plot <- function(backtest) {
  shares <- backtest$shares %||% backtest$actions
  segments <- if (!is.null(backtest$shares)) shares[seq_len(ncol(shares) - 4L)]
  segments_plot(segments, data.frame(panel = shares$action, y = shares$share, shares[c("lower", "upper")])) +
    ggplot2::scale_y_continuous(labels = percent) +
    ggplot2::expand_limits(y = 0) +
    ggplot2::labs(title = "Who gets each action", subtitle = "With 95% intervals", y = "Share of rows")
}

#' @inheritParams backtest_gain_plot
#' @noRd
drift_plot <- function(backtest) {
  drift <- utils::head(backtest$drift, 20L)
  fill <- ifelse(drift$feature %in% backtest$drifted, plot_colours[["second"]], plot_colours[["main"]])
  drift$feature <- factor(make.unique(drift$feature), rev(make.unique(drift$feature)))
  ggplot2::ggplot(drift, ggplot2::aes(.data$psi, .data$feature)) +
    ggplot2::geom_col(fill = fill, width = 0.6) +
    ggplot2::geom_vline(xintercept = c(0.1, 0.25), colour = "grey55", linetype = "dashed") +
    ggplot2::labs(
      title = "How far the features have shifted since training", x = "Population stability index", y = NULL,
      caption = "Dashed lines: a moderate and a large shift. Orange: a clear one."
    ) +
    plot_theme()
}
