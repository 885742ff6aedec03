#' Draw a tree
#'
#' Each split shows its question, gain and cover, and each leaf its value and cover.
#'
#' @param model A booster, or a [costboost()] fit.
#' @param tree_idx Whole number: the tree, counted from 1.
#' @param plot_width,plot_height,with_stats Accepted for xgboost's sake and not used.
#' @param ... Must be empty.
#' @param trees Whole number: the tree counted from 0, as in xgboost 1.7; or `NULL`.
#' @param feature_names Character vector of names to use instead of the model's, or `NULL`.
#' @return A ggplot.
#' @examples
#' xgb.plot.tree(xgboost(passengers[1:6], passengers$survived == 1, nrounds = 1, max_depth = 2))
#' @export
xgb.plot.tree <- function(model, tree_idx = 1, plot_width = NULL, plot_height = NULL, with_stats = TRUE, ...,
                          trees = NULL, feature_names = NULL) {
  check_no_dots(...)
  index <- if (is.null(trees)) check_count(tree_idx, "tree_idx") else check_count(trees, "trees", min = 0) + 1L
  tree <- depth_first(node_table(model, index, feature_names))
  # Leaves are spaced evenly, and a split stands midway between its children.
  tree$x <- cumsum(tree$leaf)
  tree <- tree[order(tree$node), ]
  for (i in rev(which(!tree$leaf))) tree$x[i] <- mean(tree$x[tree$left[i] + 1:2])
  cover <- paste("cover", money(tree$cover, 3L))
  tree$label <- ifelse(
    tree$leaf, sprintf("value %s\n%s", signif(tree$value, 3L), cover),
    sprintf("%s\ngain %s\n%s", tree_questions(tree, check_booster(model)$schema), money(tree$gain, 3L), cover)
  )
  edges <- tree_edges(tree)
  edges <- cbind(edges, tree[edges$from + 1L, c("x", "depth")], end = tree$x[edges$to + 1L])
  size <- max(1.6, min(3.3, 24 / sum(tree$leaf)))
  # The root is at the left, since leaves stack better than they line up.
  ggplot2::ggplot(tree, ggplot2::aes(.data$depth, -.data$x)) +
    ggplot2::geom_segment(ggplot2::aes(xend = .data$depth + 1, yend = -.data$end), edges, colour = "grey60") +
    ggplot2::geom_text(
      ggplot2::aes(.data$depth + 0.5, -(.data$x + .data$end) / 2, label = .data$label), edges,
      size = 0.9 * size, colour = "grey25", vjust = -0.4
    ) +
    ggplot2::geom_label(ggplot2::aes(label = .data$label, fill = .data$leaf), size = size, lineheight = 0.9) +
    ggplot2::scale_fill_manual(values = c("FALSE" = "#dce8f2", "TRUE" = "#fbe6d6"), guide = "none") +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(add = 0.4)) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(add = 0.6)) +
    ggplot2::labs(title = sprintf("Tree %d", index)) +
    ggplot2::theme_void()
}

#' Each split as a question, with levels by name where the model knows them
#' @param tree Data frame from `node_table()`.
#' @param schema List from `feature_schema()`.
#' @noRd
tree_questions <- function(tree, schema) {
  levels <- unlist(Map(function(codes, feature) {
    toString(schema$levels[[feature + 1L]][codes + 1L] %||% codes, width = 30L)
  }, tree$categories, tree$feature))
  ifelse(
    tree$categorical, sprintf("%s in {%s}", tree$name, levels),
    ifelse(tree$split %in% Inf, paste(tree$name, "is present"), paste(tree$name, "<", signif(tree$split, 6L)))
  )
}
