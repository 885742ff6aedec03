#' Plot how deep the trees grow
#'
#' Leaves that pile up at the greatest depth suggest a higher `max_depth`; few and light ones there, a lower one.
#' `xgb.ggplot.deepness()` returns the plot. `xgb.plot.deepness()` draws it, as in xgboost.
#'
#' @param model A booster, a [costboost()] fit, or a table from [xgb.model.dt.tree()].
#' @param which String: `"2x1"` for the leaves' number and mean cover by depth; or, tree by tree, the leaves'
#'   `"max.depth"`, `"med.depth"` or median absolute value, `"med.weight"`.
#' @param plot Flag: draw the plot?
#' @param ... xgboost's settings of base graphics, which are not used.
#' @return `xgb.ggplot.deepness()` returns a ggplot. `xgb.plot.deepness()` returns invisibly a data.table with each
#'   leaf's `ID`, `Tree`, `Depth`, `Cover` and `Weight`. As in xgboost, the root has depth 1.
#' @examples
#' booster <- xgboost(passengers[1:6], passengers$survived == 1, nrounds = 30, max_depth = 10)
#' xgb.ggplot.deepness(booster)
#' xgb.plot.deepness(booster, which = "med.weight")
#' @export
xgb.ggplot.deepness <- function(model = NULL, which = c("2x1", "max.depth", "med.depth", "med.weight")) {
  which <- check_choice(which[1L], "which", eval(formals()$which))
  leaves <- leaf_depths(model)
  if (which == "2x1") {
    return(depth_bars(leaves))
  }
  values <- if (which == "med.weight") abs(leaves$Weight) else as.double(leaves$Depth)
  by_tree <- tapply(values, leaves$Tree + 1L, if (which == "max.depth") max else stats::median)
  axes <- c(
    max.depth = "Greatest leaf depth", med.depth = "Median leaf depth", med.weight = "Median absolute leaf value"
  )
  points <- data.frame(tree = as.integer(names(by_tree)), value = as.vector(by_tree))
  ggplot2::ggplot(points, ggplot2::aes(.data$tree, .data$value)) +
    ggplot2::geom_point(colour = plot_colours[["main"]]) +
    ggplot2::labs(title = paste(axes[[which]], "of each tree"), x = "Tree", y = axes[[which]]) +
    plot_theme()
}

#' @rdname xgb.ggplot.deepness
#' @export
xgb.plot.deepness <- function(model = NULL, which = c("2x1", "max.depth", "med.depth", "med.weight"), plot = TRUE,
                              ...) {
  if (check_flag(plot, "plot")) print(xgb.ggplot.deepness(model, which))
  invisible(leaf_depths(model))
}

#' @param leaves A data.table from `leaf_depths()`.
#' @noRd
depth_bars <- function(leaves) {
  depth <- factor(leaves$Depth, min(leaves$Depth):max(leaves$Depth))
  measures <- c("Number of leaves", "Mean cover")
  bars <- data.frame(
    depth = factor(levels(depth), levels(depth)), measure = factor(rep(measures, each = nlevels(depth)), measures),
    value = c(table(depth), tapply(leaves$Cover, depth, mean, default = 0))
  )
  ggplot2::ggplot(bars, ggplot2::aes(.data$depth, .data$value)) +
    ggplot2::geom_col(fill = plot_colours[["main"]], width = 0.7) +
    ggplot2::facet_wrap("measure", ncol = 1L, scales = "free_y", strip.position = "left") +
    ggplot2::labs(title = "Leaves by depth", x = "Depth; the root is 1", y = NULL) +
    plot_theme() +
    ggplot2::theme(strip.placement = "outside")
}

#' @inheritParams xgb.ggplot.deepness
#' @noRd
leaf_depths <- function(model) {
  nodes <- if (is.data.frame(model)) model else xgb.model.dt.tree(check_booster(model))
  if (!all(c("Tree", "ID", "Yes", "No", "Cover") %in% names(nodes))) {
    fail("{.arg model} must be a booster, or its table from {.fn xgb.model.dt.tree} with the column {.field ID}.")
  }
  check_has_trees(nodes)
  depth <- integer(nrow(nodes))
  children <- cbind(match(nodes$Yes, nodes$ID), match(nodes$No, nodes$ID))
  level <- setdiff(seq_along(depth), children)
  while (length(level) > 0L) {
    depth[level] <- max(depth) + 1L
    level <- intersect(children[level, ], which(depth == 0L))
  }
  leaves <- data.table::data.table(
    ID = nodes$ID, Tree = nodes$Tree, Depth = depth, Cover = nodes$Cover, Weight = nodes$Gain %||% nodes$Quality
  )
  data.table::setkeyv(leaves[is.na(nodes$Yes), ], c("Tree", "ID"))[]
}
