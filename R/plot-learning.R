#' Plot the scores by round
#'
#' @param object The result of [xgb.cv()], which is drawn with a band of one standard deviation over the folds; or a
#'   booster. One that was trained without `evals` has no scores, and shows the importance of its features instead.
#' @param ... Must be empty.
#' @return A ggplot, with a panel for each metric.
#' @examples
#' customers <- xgb.DMatrix(retail[names(retail) != "returned"], label = retail$returned)
#' params <- list(objective = "binary:logistic", eta = 0.1, max_depth = 3, seed = 1)
#' autoplot(xgb.cv(params, customers, nrounds = 80, nfold = 5, verbose = FALSE))
#' @export
autoplot.costboost_cv <- function(object, ...) {
  check_no_dots(...)
  learning_plot(object$evaluation_log, c("train", "test"), object$best_iteration, with_std = TRUE)
}

#' @rdname autoplot.costboost_cv
#' @export
autoplot.costboost_booster <- function(object, ...) {
  check_no_dots(...)
  if (is.null(object$evaluation_log)) {
    return(xgb.ggplot.importance(xgb.importance(model = object), top_n = 20L))
  }
  learning_plot(object$evaluation_log, object$eval_names, object$best_iteration)
}

#' @param log Data frame of `iter` and then each set's scores, as in an evaluation log.
#' @param sets Character vector: the sets' names, in order.
#' @param best Whole number: the round to mark, or `NULL`.
#' @param with_std Flag: is each score followed by its standard deviation?
#' @noRd
learning_plot <- function(log, sets, best, with_std = FALSE) {
  if (is.null(log)) fail("There are no scores to plot. Train with {.arg evals} and a metric.")
  scores <- as.list(log)[-1L]
  spreads <- if (with_std) scores[c(FALSE, TRUE)]
  if (with_std) scores <- scores[c(TRUE, FALSE)]
  set <- rep(sets, each = length(scores) / length(sets))
  metric <- substring(sub(if (with_std) "_mean$" else "$", "", names(scores)), nchar(set) + 2L)
  long <- data.frame(
    iter = log$iter, set = factor(rep(set, each = nrow(log)), sets), metric = rep(metric, each = nrow(log)),
    score = unlist(scores, use.names = FALSE), spread = unlist(spreads, use.names = FALSE) %||% 0
  )
  band <- ggplot2::aes(ymin = .data$score - .data$spread, ymax = .data$score + .data$spread, fill = .data$set)
  ggplot2::ggplot(long, ggplot2::aes(.data$iter, .data$score)) +
    list(if (with_std) ggplot2::geom_ribbon(band, alpha = 0.15, show.legend = FALSE)) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$set), linewidth = 0.8) +
    list(if (!is.null(best)) ggplot2::geom_vline(xintercept = best, linetype = "dashed")) +
    ggplot2::facet_wrap("metric", scales = "free_y", strip.position = "left") +
    ggplot2::labs(
      title = "Learning curve", subtitle = if (!is.null(best)) sprintf("Dashed: the best round, %d", best),
      x = "Round", y = NULL, colour = NULL
    ) +
    plot_theme() +
    ggplot2::theme(strip.placement = "outside")
}
