#' Draw a tree
#'
#' Each split shows its question, gain and cover, and each leaf its value and cover.
#'
#' @param model A booster, or a [costboost()] fit.
#' @param tree_idx Integer vector: the trees, counted from 1, each in a panel.
#' @param plot_width,plot_height,with_stats,render,show_node_id Accepted for xgboost's sake and not used.
#' @param ... Must be empty.
#' @param trees Integer vector: the trees counted from 0, as in xgboost 1.7; or `NULL`.
#' @param feature_names Character vector of names to use instead of the model's, or `NULL`.
#' @return A ggplot.
#' @examples
#' xgb.plot.tree(xgboost(passengers[1:6], passengers$survived == 1, nrounds = 1, max_depth = 2))
#' @export
xgb.plot.tree <- function(model, tree_idx = 1, plot_width = NULL, plot_height = NULL, with_stats = TRUE, ...,
                          trees = NULL, feature_names = NULL, render = TRUE, show_node_id = FALSE) {
  take_only_old_arguments(...)
  nodes <- node_table(model, if (is.numeric(trees)) trees + 1L else trees %||% tree_idx, feature_names)
  layouts <- lapply(split(nodes, nodes$tree), lay_out_tree, check_booster(model)$schema)
  tree <- do.call(rbind, lapply(layouts, `[[`, "nodes"))
  edges <- do.call(rbind, lapply(layouts, `[[`, "edges"))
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
    ggplot2::facet_wrap("tree", ncol = 1L, scales = "free_y", labeller = tree_titles) +
    ggplot2::theme_void() +
    ggplot2::theme(strip.text = ggplot2::element_text(size = 12, hjust = 0))
}

#' @param labels Data frame with the panels' `tree`, counted from 0.
#' @noRd
tree_titles <- function(labels) list(tree = paste("Tree", labels$tree + 1L))

#' A tree's `nodes` and `edges`, with their places and labels
#' @inheritParams tree_questions
#' @noRd
lay_out_tree <- function(tree, schema) {
  tree <- depth_first(tree)
  # Leaves are spaced evenly, and a split stands midway between its children.
  tree$x <- cumsum(tree$leaf)
  tree <- tree[order(tree$node), ]
  for (i in rev(which(!tree$leaf))) tree$x[i] <- mean(tree$x[tree$left[i] + 1:2])
  cover <- paste("cover", money(tree$cover, 3L))
  tree$label <- ifelse(
    tree$leaf, sprintf("value %s\n%s", signif(tree$value, 3L), cover),
    sprintf("%s\ngain %s\n%s", tree_questions(tree, schema), money(tree$gain, 3L), cover)
  )
  edges <- tree_edges(tree)
  list(nodes = tree, edges = cbind(edges, tree[edges$from + 1L, c("tree", "x", "depth")], end = tree$x[edges$to + 1L]))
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
    paste(tree$name, ifelse(
      is.infinite(tree$split), ifelse(tree$split > 0, "is present", "is missing"), paste("<", signif(tree$split, 6L))
    ))
  )
}
