#' Plot a payoff or a calibration
#'
#' A payoff with two outcomes is drawn as each action's expected profit against the probability, so that the highest
#' line shows the rule. Any other is drawn as bars. A calibration is drawn as its correction of each probability.
#'
#' @param object A payoff, or the result of [calibrate()].
#' @param data Data frame for the payoff's formulas, or `NULL`. Cells that differ by row are drawn at their means.
#' @param ... Must be empty.
#' @return A ggplot.
#' @examples
#' autoplot(payoff_table(call = c(no = 5, yes = -20), coupon = c(no = 3, yes = -6), nothing = c(no = 0, yes = 0)))
#' @export
autoplot.costboost_payoff <- function(object, data = NULL, ...) {
  check_no_dots(...)
  cells <- payoff_cells(object, nrow(data), data)
  words <- payoff_words(object)
  table <- data.frame(
    action = factor(words$actions, words$actions)[row(cells)],
    outcome = factor(words$outcomes, words$outcomes)[col(cells)], profit = vapply(cells, mean, 0)
  )
  labels <- ggplot2::labs(title = "What each action earns", subtitle = if (!is_constant(cells)) "Means over the rows")
  if (ncol(cells) > 2L) {
    bars <- ggplot2::ggplot(table, ggplot2::aes(.data$outcome, .data$profit, fill = .data$action)) +
      ggplot2::geom_col(position = "dodge")
    return(bars + labels + ggplot2::labs(x = "Outcome", y = "Profit", fill = NULL) + plot_theme())
  }
  cells[] <- as.list(table$profit)
  corners <- c(0, winning_actions(cells)$cuts, 1)
  best <- data.frame(prob = corners, profit = apply(values_of(list(prob = corners, cells = cells)), 1L, max))
  table$prob <- as.vector(col(cells)) - 1
  ggplot2::ggplot(table, ggplot2::aes(.data$prob, .data$profit)) +
    ggplot2::geom_line(data = best, linewidth = 4, alpha = 0.2, lineend = "round") +
    ggplot2::geom_line(ggplot2::aes(colour = .data$action), linewidth = 0.8) +
    labels +
    ggplot2::labs(
      x = sprintf("P(%s)", words$outcomes[2L]), y = "Expected profit", colour = NULL,
      caption = "Shaded: the best action"
    ) +
    plot_theme()
}

#' @rdname autoplot.costboost_payoff
#' @export
autoplot.costboost_calibration <- function(object, ...) {
  check_no_dots(...)
  outcomes <- sprintf("P(%s)", utils::tail(object$outcomes %||% seq_len(object$columns), object$columns))
  before <- 0:400 / 400
  after <- if (object$method == "none") before else unlist(lapply(object$curves, apply_curve, before))
  curves <- data.frame(outcome = factor(rep(outcomes, each = length(before)), outcomes), before, after)
  what <- if (length(outcomes) == 1L) outcomes else "Probability"
  ggplot2::ggplot(curves, ggplot2::aes(.data$before, .data$after)) +
    ggplot2::geom_abline(colour = "grey55") +
    ggplot2::geom_line(colour = plot_colours[["main"]], linewidth = 0.8) +
    list(if (length(outcomes) > 1L) ggplot2::facet_wrap("outcome")) +
    ggplot2::labs(title = paste("Calibration:", object$method), x = paste(what, "before"), y = paste(what, "after")) +
    plot_theme() +
    ggplot2::theme(panel.spacing = ggplot2::unit(1.5, "lines"))
}
