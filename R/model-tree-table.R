# Trees as a table.

#' A list of some trees' `nodes`, their numbers as `trees`, and the `names` of the features
#' @param model A booster or a fit.
#' @param trees Integer vector, counted from 1, or `NULL` for all.
#' @param names Character vector of feature names, or `NULL` for the model's.
#' @noRd
chosen_trees <- function(model, trees, names) {
  model <- check_booster(model)
  nodes <- model$model$nodes
  count <- length(nodes$tree_size)
  if (!is.null(trees) && !(is.numeric(trees) && all(trees %in% seq_len(count)))) {
    fail("Trees are numbered 1 to {count}, not {some_of(setdiff(trees, seq_len(count)))}.")
  }
  list(
    nodes = if (is.null(trees)) nodes else take_trees(nodes, as.integer(trees)),
    trees = as.integer(trees %||% seq_len(count)),
    names = as_feature_names(names, model$nfeatures) %||% model$feature_names %||%
      paste0("f", seq_len(model$nfeatures) - 1L)
  )
}

#' A data frame with a row for each node; trees and nodes count from 0
#' @inheritParams chosen_trees
#' @noRd
node_table <- function(model, trees = NULL, names = NULL) {
  chosen <- chosen_trees(model, trees, names)
  nodes <- chosen$nodes
  leaf <- nodes$left < 0L
  left <- replace(nodes$left, leaf, NA)
  categorical <- nodes$category_count > 0L
  table <- list2DF(list(
    tree = rep(chosen$trees - 1L, nodes$tree_size), node = sequence(nodes$tree_size) - 1L, leaf = leaf,
    left = left, feature = nodes$feature, name = chosen$names[replace(nodes$feature + 1L, leaf, NA)],
    categorical = categorical, split = replace(shown_thresholds(nodes$threshold), leaf | categorical, NA),
    # The listed levels answer "yes" and go right.
    yes = left + categorical, no = left + !categorical, missing = left + !nodes$default_left,
    value = nodes$value, gain = nodes$gain, cover = nodes$cover
  ))
  table$categories <- vector("list", nrow(table))
  table$categories[categorical] <- unname(split(nodes$categories, rep(seq_along(leaf), nodes$category_count)))
  table
}

#' Thresholds as their floats, where that is what they stand for
#' @param thresholds Numeric vector.
#' @noRd
shown_thresholds <- function(thresholds) {
  ifelse(float_thresholds(thresholds) == thresholds, single_precision(thresholds) + 0, thresholds)
}

#' A model's trees as a table
#'
#' @inheritParams xgb.importance
#' @param use_int_id Flag: refer to nodes by number alone, and leave out `ID`?
#' @param ... Must be empty.
#' @return A data.table with a row for each node: its `Tree`, `Node` and `ID`, counted from 0; the `Feature` or
#'   `"Leaf"`; the `Split`; the nodes that a value below it (`Yes`), another value (`No`) and a `Missing` one go
#'   to; the split's `Gain`, or the leaf's value; and the `Cover`. A model with factors also has `Category`: the
#'   codes, from 0, that go to `Yes`. For a booster in xgboost 1.7's shapes, `Gain` is called `Quality`.
#' @examples
#' xgb.model.dt.tree(xgboost(mtcars[-1], mtcars$mpg, nrounds = 2, max_depth = 1))
#' @export
xgb.model.dt.tree <- function(model, trees = NULL, use_int_id = FALSE, ..., feature_names = NULL) {
  list2env(names_or_model_first(model, feature_names, trees), environment())
  take_only_old_arguments(...)
  nodes <- node_table(model, if (is.numeric(trees)) sort(unique(trees), na.last = TRUE) else trees, feature_names)
  by_number <- check_flag(use_int_id, "use_int_id")
  id <- function(node) if (by_number) node else ifelse(is.na(node), NA_character_, paste0(nodes$tree, "-", node))
  unnamed <- is.null(feature_names %||% check_booster(model)$feature_names)
  table <- data.table::setDT(Filter(Negate(is.null), list(
    Tree = nodes$tree, Node = nodes$node, ID = if (!by_number) id(nodes$node),
    Feature = ifelse(nodes$leaf, "Leaf", if (unnamed) as.character(nodes$feature) else nodes$name), Split = nodes$split,
    Yes = id(nodes$yes), No = id(nodes$no), Missing = id(nodes$missing),
    Gain = ifelse(nodes$leaf, nodes$value, nodes$gain), Cover = nodes$cover,
    Category = if (any(nodes$categorical)) nodes$categories
  )))
  with_old_names(table, model)[]
}

#' @param x Numeric vector.
#' @noRd
finite_floats <- function(x) pmin(pmax(x, -0x1.fffffep127), 0x1.fffffep127)

#' Each tree's rows in depth-first order, with their `depth`
#' @param tree Data frame from `node_table()`, for whole trees.
#' @noRd
depth_first <- function(tree) {
  left <- seq_along(tree$node) - tree$node + tree$left
  depth <- integer(length(left))
  splits_by_level <- list()
  rows <- which(tree$node == 0L)
  while (length(rows <- rows[!tree$leaf[rows]]) > 0L) {
    splits_by_level <- c(splits_by_level, list(rows))
    rows <- c(left[rows], left[rows] + 1L)
    depth[rows] <- length(splits_by_level)
  }
  size <- rep(1L, length(left))
  for (rows in rev(splits_by_level)) size[rows] <- 1L + size[left[rows]] + size[left[rows] + 1L]
  # A root keeps its place, and a right child follows its sibling's subtree.
  place <- seq_along(left)
  for (rows in splits_by_level) {
    place[left[rows]] <- place[rows] + 1L
    place[left[rows] + 1L] <- place[rows] + 1L + size[left[rows]]
  }
  list2DF(lapply(c(tree, list(depth = depth)), `[`, order(place)))
}

#' Each edge's nodes `from` and `to`, and its `label`
#' @inheritParams depth_first
#' @noRd
tree_edges <- function(tree) {
  splits <- tree[!tree$leaf, ]
  to <- c(splits$yes, splits$no)
  answer <- rep(c("yes", "no"), each = nrow(splits))
  data.frame(
    from = rep(splits$node, 2L), to = to, label = paste0(answer, ifelse(to == splits$missing, ", missing", ""))
  )
}
