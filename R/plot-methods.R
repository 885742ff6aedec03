#' Draw any of costboost's results
#'
#' `plot()` draws what `autoplot()` returns as a ggplot, and takes the same arguments.
#'
#' | Object | Plots |
#' | --- | --- |
#' | A fit, or its summary | [autoplot.costboost()]; for an experiment, [autoplot.costboost_experiment()] |
#' | A payoff, [profit_metric()] or calibration | [autoplot.costboost_payoff()] |
#' | [profit_curve()], [cv_threshold()] | [autoplot.costboost_curve()] |
#' | [backtest()], [compare_rules()], [profit_sensitivity()], [budget_curve()] | [autoplot.costboost_backtest()] |
#' | A booster, [xgb.cv()] | [autoplot.costboost_cv()] |
#' | [cv_grid()] | [autoplot.costboost_grid()] |
#'
#' @param x One of those objects.
#' @param ... Arguments for its `autoplot()` method.
#' @return The ggplot, invisibly.
#' @examples
#' plot(payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0)))
#' @name costboost-plots
#' @export
plot.costboost <- function(x, ...) {
  picture <- autoplot(x, ...)
  print(picture)
  invisible(picture)
}

#' @export
plot.costboost_summary <- plot.costboost

#' @export
plot.costboost_payoff <- plot.costboost

#' @export
plot.costboost_metric <- plot.costboost

#' @export
plot.costboost_calibration <- plot.costboost

#' @export
plot.costboost_curve <- plot.costboost

#' @export
plot.costboost_cv_threshold <- plot.costboost

#' @export
plot.costboost_booster <- plot.costboost

#' @export
plot.costboost_cv <- plot.costboost

#' @export
plot.costboost_grid <- plot.costboost

#' @export
autoplot.costboost_summary <- function(object, ...) autoplot(object$fit, ...)

#' @export
autoplot.costboost_metric <- function(object, ...) autoplot(attr(object, "spec")$payoff, ...)

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot

plot_colours <- c(main = "#1f5a85", second = "#c4501b", mark = "grey25")

#' @noRd
plot_theme <- function() {
  ggplot2::theme_minimal() +
    ggplot2::theme(legend.position = "bottom", plot.title.position = "plot") +
    ggplot2::theme(panel.grid.minor = ggplot2::element_blank())
}

#' @param text Character vector.
#' @param width Whole number of characters.
#' @noRd
wrap_text <- function(text, width) vapply(strwrap(text, width, simplify = FALSE), paste, "", collapse = "\n")

#' @inheritParams wrap_text
#' @noRd
capitalise <- function(text) paste0(toupper(substr(text, 1L, 1L)), substring(text, 2L))
