#' Plot observed against predicted probability
#'
#' Rows are sorted into ten bins of equal size by their probability. Where probabilities deserve the
#' Bayes rule, each bin's observed share lies on the diagonal, within its 95% interval. The intervals
#' treat rows as independent.
#'
#' @inheritParams calibrate
#' @return A ggplot, with a panel for each of three or more outcomes.
#' @examples
#' reliability_plot(fitted(glm(returned ~ recency, binomial, retail)), retail$returned)
#' @export
reliability_plot <- function(prob, label, weights = NULL, positive = NULL) {
  rows <- labelled_prob(prob, label, weights, positive)
  plot_bins(reliability_bins(rows$prob, rows$outcome, rows$names, rows$weight))
}

#' @param bins Data frame from `reliability_bins()`.
#' @noRd
plot_bins <- function(bins) {
  outcomes <- unique(bins$outcome)
  bins$outcome <- factor(bins$outcome, outcomes)
  one <- length(outcomes) == 1L
  ggplot2::ggplot(bins, ggplot2::aes(.data$predicted, .data$observed)) +
    ggplot2::geom_abline(colour = "grey55") +
    ggplot2::geom_linerange(ggplot2::aes(ymin = .data$lower, ymax = .data$upper), colour = plot_colours[["main"]]) +
    ggplot2::geom_point(colour = plot_colours[["main"]]) +
    list(if (!one) ggplot2::facet_wrap("outcome")) +
    ggplot2::expand_limits(x = 0, y = 0) +
    ggplot2::labs(
      title = "Reliability", subtitle = "On the diagonal means well calibrated; bars are 95% intervals",
      x = if (one) sprintf("Predicted P(%s)", outcomes) else "Predicted probability", y = "Observed share"
    ) +
    plot_theme() +
    ggplot2::theme(panel.spacing = ggplot2::unit(1.5, "lines"))
}
