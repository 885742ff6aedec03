#' Draw a tree
#'
#' Each split shows its question, gain and cover, and each leaf its value and cover.
#'
#' @param model A booster, or a [costboost()] fit.
#' @param tree_idx Integer vector: the trees, counted from 1, each in a panel.
#' @param with_stats,show_node_id Flags: show each node's gain and cover, and its number?
#' @param plot_width,plot_height,render Accepted for xgboost's sake and not used.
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
  nodes$label <- ifelse(
    nodes$leaf, paste("value", signif(nodes$value, 3L)), tree_questions(nodes, check_booster(model)$schema)
  )
  if (check_flag(show_node_id, "show_node_id")) nodes$label <- paste0(nodes$node, ": ", nodes$label)
  if (check_flag(with_stats, "with_stats")) {
    gain <- ifelse(nodes$leaf, "", paste("\ngain", money(nodes$gain, 3L)))
    nodes$label <- paste0(nodes$label, gain, "\ncover ", money(nodes$cover, 3L))
  }
  tree_plot(nodes) + ggplot2::facet_wrap("tree", ncol = 1L, scales = "free_y", labeller = tree_titles)
}

#' Draw all trees as one
#'
#' Lays the trees over each other. Each position lists the features that are split on there, by their summed gain.
#'
#' @inheritParams xgb.plot.tree
#' @param features_keep Whole number: the most features to list at a position.
#' @return A ggplot.
#' @examples
#' xgb.plot.multi.trees(xgboost(mtcars[-1], mtcars$mpg, nrounds = 20, max_depth = 3), features_keep = 3)
#' @export
xgb.plot.multi.trees <- function(model, features_keep = 5, plot_width = NULL, plot_height = NULL, render = TRUE, ...,
                                 feature_names = NULL) {
  take_only_old_arguments(...)
  keep <- check_count(features_keep, "features_keep")
  nodes <- check_has_trees(node_table(model, NULL, feature_names))
  # A position is the answers that lead to it. Level by level, its two children are neighbours.
  nodes$path <- paste0("_", unlist(lapply(split(nodes, nodes$tree), function(tree) {
    path <- character(nrow(tree))
    for (i in which(!tree$leaf)) path[c(tree$yes[i], tree$no[i]) + 1L] <- paste0(path[i], 0:1)
    path
  })))
  paths <- unique(nodes$path)
  paths <- paths[order(nchar(paths), paths, method = "radix")]
  left <- match(paste0(paths, 0L), paths) - 1L
  label <- vapply(split(nodes, factor(nodes$path, paths)), function(at) {
    gain <- utils::head(sort(vapply(split(at$gain, at$name), sum, 0), decreasing = TRUE), keep)
    leaves <- if (any(at$leaf)) cli::pluralize("a leaf in {sum(at$leaf)} tree{?s}")
    paste(c(sprintf("%s (%s)", names(gain), money(gain, 3L)), leaves), collapse = "\n")
  }, "")
  merged <- data.frame(
    tree = 0L, node = seq_along(paths) - 1L, leaf = is.na(left), left = left, yes = left, no = left + 1L, missing = -1L,
    label = label
  )
  tree_plot(merged) + ggplot2::labs(title = "The features at each position, with their gain over all trees")
}

#' @param nodes Data frame from `node_table()`.
#' @noRd
check_has_trees <- function(nodes) if (nrow(nodes) > 0L) nodes else fail("{.arg model} has no trees.")

#' @param nodes Data frame like those from `node_table()`, with each node's `label`.
#' @noRd
tree_plot <- function(nodes) {
  layouts <- lapply(split(nodes, nodes$tree), lay_out_tree)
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
    ggplot2::theme_void() +
    ggplot2::theme(strip.text = ggplot2::element_text(size = 12, hjust = 0))
}

#' @param labels Data frame with the panels' `tree`, counted from 0.
#' @noRd
tree_titles <- function(labels) list(tree = paste("Tree", labels$tree + 1L))

#' A tree's `nodes` and `edges`, with their places
#' @inheritParams depth_first
#' @noRd
lay_out_tree <- function(tree) {
  tree <- depth_first(tree)
  # Leaves are spaced evenly, and a split stands midway between its children.
  tree$x <- cumsum(tree$leaf)
  tree <- tree[order(tree$node), ]
  for (i in rev(which(!tree$leaf))) tree$x[i] <- mean(tree$x[tree$left[i] + 1:2])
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
