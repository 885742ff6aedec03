#' Plot a fit of an experiment
#'
#' All plots show held-out rows, in money. Bands and bars are 95% intervals at each point.
#'
#' @param object A fit from [costboost()] with a `treatment`.
#' @param type String:
#'   * `"share"`: profit against the share of rows treated, most promising first (the Qini curve). With several
#'     treatments, each row gets its most promising one.
#'   * `"effects"`: each treatment's measured effect against the predicted one, for fifths of the rows.
#'   * `"actions"`: the profit of the model's decisions beside that of each constant action.
#' @param ... Must be empty.
#' @return A ggplot.
#' @seealso [costboost-experiments]
#' @examples
#' course <- payoff_table(course = ~ 10 * score - 30, nothing = ~ 10 * score)
#' fit <- costboost(score ~ ., schools, course, treatment = "arm", group = "school", seed = 1)
#' autoplot(fit)
#' autoplot(fit, "effects")
#' @export
autoplot.costboost_experiment <- function(object, type = c("share", "effects", "actions"), ...) {
  check_no_dots(...)
  fit <- as_fit(object)
  switch(check_choice(type[1L], "type", c("share", "effects", "actions")),
    share = qini_plot(fit),
    effects = effects_plot(fit),
    actions = actions_plot(fit)
  )
}

#' @param fit A fit of an experiment.
#' @noRd
qini_plot <- function(fit) {
  facts <- fit$experiment
  rows <- rowSums(fit$confusion$rows)
  treated <- 1 - rows[[facts$reference]] / sum(rows)
  profits <- facts$effects[facts$effects$measure == "profit", ]
  best <- which.max(profits$effect)
  curve <- data.frame(x = facts$curve$share, y = facts$curve$gain, facts$curve[c("lower", "upper")])
  treatment <- if (nrow(profits) == 1L) dQuote(profits$action, FALSE) else "a treatment"
  curve_plot(curve, 0, stats::setNames(treated, paste("The rule in use:", percent(treated)))) +
    ggplot2::annotate("segment", x = 0, y = 0, xend = 1, yend = profits$effect[best], linetype = "dashed") +
    ggplot2::scale_x_continuous(labels = percent) +
    ggplot2::labs(
      title = "Profit by how many are treated", subtitle = "Held-out rows, with a 95% band",
      x = sprintf("Share of rows that get %s, most promising first", treatment),
      y = sprintf("Gain per row over \"%s\"", facts$reference),
      caption = sprintf("Dashed line: \"%s\" for rows drawn at random", profits$action[best])
    )
}

#' @inheritParams qini_plot
#' @noRd
effects_plot <- function(fit) {
  facts <- fit$experiment
  ggplot2::ggplot(facts$groups, ggplot2::aes(.data$predicted, .data$measured)) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey55") +
    ggplot2::geom_abline(linetype = "dashed") +
    ggplot2::geom_pointrange(ggplot2::aes(ymin = .data$lower, ymax = .data$upper), colour = plot_colours[["main"]]) +
    ggplot2::facet_wrap(ggplot2::vars(.data$action), scales = "free_x") +
    ggplot2::labs(
      title = sprintf("Effect on profit per row, against \"%s\"", facts$reference),
      subtitle = "Fifths of the held-out rows by predicted effect, with 95% intervals",
      x = "Predicted effect", y = "Measured effect", caption = "Dashed line: as predicted"
    ) +
    plot_theme()
}
