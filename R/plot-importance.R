#' Plot feature importance
#'
#' `xgb.ggplot.importance()` returns the plot. `xgb.plot.importance()` draws it, as in xgboost.
#'
#' @param importance_matrix Data frame from [xgb.importance()].
#' @param top_n Whole number: how many features to show, or `NULL` for all.
#' @param measure String: the column to show. By default `"Gain"`.
#' @param rel_to_first Flag: show values relative to the largest?
#' @param plot Flag: draw the plot?
#' @param n_clusters,left_margin,cex Accepted for xgboost's sake and not used.
#' @param ... `main` and `xlab`, strings, label the plot. Other settings of base graphics are not used.
#' @return `xgb.ggplot.importance()` returns a ggplot. `xgb.plot.importance()` returns the rows that it shows,
#'   with their `Importance`, invisibly.
#' @examples
#' importance <- xgb.importance(xgboost(mtcars[-1], mtcars$mpg, nrounds = 10))
#' xgb.ggplot.importance(importance, top_n = 5)
#' xgb.plot.importance(importance, measure = "Cover")
#' @export
xgb.ggplot.importance <- function(importance_matrix = NULL, top_n = NULL, measure = NULL, rel_to_first = FALSE,
                                  n_clusters = NULL, ...) {
  bars <- as.data.frame(top_importance(importance_matrix, top_n, measure, rel_to_first))
  bars$Feature <- factor(bars$Feature, rev(unique(bars$Feature)))
  labels <- list(...)
  axis <- sprintf(if (rel_to_first) "%s, relative to the first" else "Share of %s", tolower(measure %||% "Gain"))
  # Flipped, as xgboost's is, so that a script's ylab() names the importance.
  ggplot2::ggplot(bars, ggplot2::aes(.data$Feature, .data$Importance)) +
    ggplot2::geom_col(fill = plot_colours[["main"]], width = 0.7) +
    ggplot2::coord_flip() +
    ggplot2::labs(title = labels[["main"]] %||% "Feature importance", x = NULL, y = labels[["xlab"]] %||% axis) +
    plot_theme()
}

#' @rdname xgb.ggplot.importance
#' @export
xgb.plot.importance <- function(importance_matrix = NULL, top_n = NULL, measure = NULL, rel_to_first = FALSE,
                                left_margin = 10, cex = NULL, plot = TRUE, ...) {
  if (check_flag(plot, "plot")) print(xgb.ggplot.importance(importance_matrix, top_n, measure, rel_to_first, ...))
  invisible(top_importance(importance_matrix, top_n, measure, rel_to_first))
}

#' @inheritParams xgb.ggplot.importance
#' @noRd
top_importance <- function(importance_matrix, top_n, measure, rel_to_first) {
  if (!is.data.frame(importance_matrix) || !"Feature" %in% names(importance_matrix)) {
    fail("{.arg importance_matrix} must come from {.fn xgb.importance}, not be {describe(importance_matrix)}.")
  }
  table <- as.data.frame(importance_matrix)
  values <- table[[check_choice(measure %||% "Gain", "measure", setdiff(names(table), "Feature"))]]
  table$Importance <- values / if (check_flag(rel_to_first, "rel_to_first")) max(0, values) else 1
  data.table::as.data.table(table[utils::head(order(-values), check_count(top_n %||% max(1L, nrow(table)), "top_n")), ])
}
