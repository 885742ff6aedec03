#' Plot the scores of a grid
#'
#' Draws the training and the test score against one parameter, with a panel for each value of a second. Further
#' parameters get a line each.
#'
#' @param object The result of [cv_grid()].
#' @param x,facet Strings that name parameters of the grid. By default its first and second.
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
  x <- check_choice(x %||% parameters[1L], "x", parameters)
  others <- setdiff(parameters, x)
  if (length(others) > 0L || !is.null(facet)) facet <- check_choice(facet %||% others[1L], "facet", others)
  metrics <- sub("^test_(.*)_mean$", "\\1", grep("^test_.*_mean$", names(object), value = TRUE))
  metric <- check_choice(log_names(metric %||% metrics[length(metrics)]), "metric", metrics)
  sets <- c("train", "test")
  long <- data.frame(
    x = object[[x]], set = factor(rep(sets, each = nrow(object)), sets),
    score = unlist(object[sprintf("%s_%s_mean", sets, metric)], use.names = FALSE)
  )
  long$line <- do.call(paste, c(list(long$set), unname(as.list(object)[setdiff(others, facet)])))
  if (!is.null(facet)) {
    long$panel <- stats::reorder(paste(facet, "=", object[[facet]]), xtfrm(as.factor(object[[facet]])))
  }
  ggplot2::ggplot(long, ggplot2::aes(.data$x, .data$score, colour = .data$set, group = .data$line)) +
    ggplot2::geom_line() +
    ggplot2::geom_point(size = 1.2) +
    list(if (!is.null(facet)) ggplot2::facet_wrap("panel")) +
    ggplot2::labs(x = x, y = metric, colour = NULL) +
    plot_theme()
}
