#' Plot the scores of a grid
#'
#' Draws the test score, and more faintly the training score, against one parameter. A second parameter gets a panel
#' for each value, and any others a colour; those that do not vary are in the subtitle. Profit is shown per row.
#'
#' @param object The result of [cv_grid()].
#' @param x,facet Strings that name parameters of the grid. By default the first two that vary.
#' @param metric String: the metric to show. By default the last.
#' @param ... Must be empty.
#' @return A ggplot.
#' @examples
#' people <- xgb.DMatrix(passengers[1:6], label = passengers$survived)
#' grid <- expand.grid(eta = c(0.03, 0.1, 0.3, 1), max_depth = c(2, 6))
#' autoplot(cv_grid(grid, list(objective = "binary:logistic", seed = 1), people, nrounds = 30))
#' @export
autoplot.costboost_grid <- function(object, x = NULL, facet = NULL, metric = NULL, ...) {
  check_no_dots(...)
  parameters <- setdiff(names(object), c("iter", grep("^(train|test)_", names(object), value = TRUE)))
  varying <- parameters[lengths(lapply(as.list(object)[parameters], unique)) > 1L]
  x <- check_choice(x %||% c(varying, parameters)[1L], "x", parameters)
  facet <- facet %||% utils::head(setdiff(varying, x), 1L)
  if (length(facet) > 0L) check_choice(facet, "facet", setdiff(parameters, x))
  coloured <- setdiff(varying, c(x, facet))
  fixed <- setdiff(parameters, c(x, facet, varying))
  metrics <- sub("^test_(.*)_mean$", "\\1", grep("^test_.*_mean$", names(object), value = TRUE))
  metric <- check_choice(log_names(metric %||% metrics[length(metrics)]), "metric", metrics)

  sets <- c("train", "test")
  cases <- if (metric == "profit") attr(object, "cases")[sets]
  long <- data.frame(
    x = if (is.list(object[[x]])) setting_labels(object, x) else object[[x]],
    set = factor(rep(sets, each = nrow(object)), rev(sets)),
    score = unlist(Map(`/`, object[sprintf("%s_%s_mean", sets, metric)], cases %||% 1), use.names = FALSE),
    panel = setting_labels(object, facet), setting = setting_labels(object, coloured)
  )
  lines <- ggplot2::aes(
    .data$x, .data$score,
    colour = .data$setting, alpha = .data$set, linetype = .data$set, group = paste(.data$set, .data$setting)
  )
  ggplot2::ggplot(long, lines) +
    list(if (length(unique(long$x)) > 1L) ggplot2::geom_line(linewidth = 0.8)) +
    ggplot2::geom_point(size = 1.5) +
    ggplot2::scale_alpha_manual(NULL, values = c(test = 1, train = 0.4)) +
    ggplot2::scale_linetype_manual(NULL, values = c(test = "solid", train = "dashed")) +
    list(
      if (length(coloured) == 0L) ggplot2::scale_colour_manual(values = plot_colours[["main"]], guide = "none"),
      if (length(facet) > 0L) ggplot2::facet_wrap("panel")
    ) +
    ggplot2::labs(
      title = "Scores of the grid", subtitle = if (length(fixed) > 0L) levels(setting_labels(object, fixed)),
      x = x, y = if (is.null(cases)) metric else "Profit per row", colour = NULL
    ) +
    plot_theme() +
    ggplot2::theme(legend.position = "right", panel.spacing = ggplot2::unit(1, "lines"))
}

#' Each row's values of some parameters with their names, as a factor in the order of the values
#' @param grid Data frame.
#' @param parameters Character vector.
#' @noRd
setting_labels <- function(grid, parameters) {
  if (length(parameters) == 0L) {
    return(factor(character(nrow(grid))))
  }
  columns <- lapply(as.list(grid)[parameters], function(x) if (is.list(x)) vapply(x, toString, "") else x)
  text <- do.call(paste, c(unname(Map(paste, parameters, "=", columns)), sep = ", "))
  factor(text, unique(text[do.call(order, unname(columns))]))
}
