# Trees as a table and as text.

#' A data frame with a row for each node; trees and nodes count from 0
#' @param model A booster or a fit.
#' @param trees Integer vector, counted from 1, or `NULL` for all.
#' @param names Character vector of feature names, or `NULL` for the model's.
#' @noRd
node_table <- function(model, trees = NULL, names = NULL) {
  model <- check_booster(model)
  count <- length(model$model$nodes$tree_size)
  if (!is.null(trees) && !(is.numeric(trees) && all(trees %in% seq_len(count)))) {
    fail("Trees are numbered 1 to {count}, not {some_of(setdiff(trees, seq_len(count)))}.")
  }
  trees <- as.integer(trees %||% seq_len(count))
  nodes <- take_trees(model$model$nodes, trees)
  names <- as_feature_names(names, model$nfeatures) %||% model$feature_names %||%
    paste0("f", seq_len(model$nfeatures) - 1L)
  leaf <- nodes$left < 0L
  left <- replace(nodes$left, leaf, NA)
  categorical <- nodes$category_count > 0L
  table <- data.frame(
    tree = rep(trees - 1L, nodes$tree_size), node = sequence(nodes$tree_size) - 1L, leaf = leaf, left = left,
    feature = nodes$feature, name = names[replace(nodes$feature + 1L, leaf, NA)], categorical = categorical,
    split = replace(shown_thresholds(nodes$threshold), leaf | categorical, NA),
    # The listed levels answer "yes" and go right.
    yes = left + categorical, no = left + !categorical, missing = left + !nodes$default_left,
    value = nodes$value, gain = nodes$gain, cover = nodes$cover
  )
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

#' A model's trees as text
#'
#' @inheritParams xgb.importance
#' @param fname String: a file to write, or `NULL` to return the text.
#' @param fmap String: the path of a feature map, whose second tab-separated column has the names; or `""`.
#' @param with_stats Flag: add each node's gain and cover?
#' @param dump_format String: `"text"`, `"json"`, or `"dot"` for Graphviz.
#' @param ... Must be empty.
#' @return A character vector: lines for `"text"`, one string for `"json"`, and one for each tree for `"dot"`.
#'   With `fname`, `TRUE` invisibly. Names that hold control characters are escaped.
#' @examples
#' xgb.dump(xgboost(mtcars[-1], mtcars$mpg, nrounds = 2, max_depth = 1), with_stats = TRUE)
#' @export
xgb.dump <- function(model, fname = NULL, fmap = "", with_stats = FALSE, dump_format = c("text", "json", "dot"), ...) {
  take_only_old_arguments(...)
  if (!identical(fmap, "") && !(rlang::is_string(fmap) && file.exists(fmap))) {
    fail("{.arg fmap} must be the path of a file, not {describe(fmap)}.")
  }
  names <- if (nzchar(fmap)) utils::read.delim(fmap, header = FALSE, quote = "", colClasses = "character")[[2L]]
  nodes <- node_table(model, NULL, names)
  dump <- switch(check_choice(dump_format[1L], "dump_format", c("text", "json", "dot")),
    text = dump_text,
    json = dump_json,
    dot = dump_dot
  )
  text <- as.character(unlist(lapply(split(nodes, nodes$tree), dump, check_flag(with_stats, "with_stats"))))
  if (identical(dump, dump_json)) text <- paste0("[\n", paste(text, collapse = ",\n"), "\n]")
  if (is.null(fname)) text else write_whole(charToRaw(enc2utf8(paste0(text, "\n", collapse = ""))), fname)
}

#' @param x Numeric vector.
#' @noRd
dump_number <- function(x) sprintf(ifelse(single_precision(x) == x | is.na(x), "%.9g", "%.17g"), x)

#' A tree's rows in depth-first order, with their `depth`
#' @param tree Data frame from `node_table()`, for one tree.
#' @noRd
depth_first <- function(tree) {
  path <- character(nrow(tree))
  for (i in which(!tree$leaf)) path[tree$left[i] + 1:2] <- paste0(path[i], c("l", "r"))
  tree$depth <- nchar(path)
  tree[order(path, method = "radix"), ]
}

#' @inheritParams depth_first
#' @noRd
conditions <- function(tree) {
  levels <- vapply(tree$categories, paste, "", collapse = ",")
  paste0(
    encodeString(tree$name), ifelse(tree$categorical, sprintf(":{%s}", levels), paste0("<", dump_number(tree$split)))
  )
}

#' @inheritParams depth_first
#' @param with_stats Flag.
#' @noRd
dump_text <- function(tree, with_stats) {
  tree <- depth_first(tree)
  split <- sprintf("[%s] yes=%d,no=%d,missing=%d", conditions(tree), tree$yes, tree$no, tree$missing)
  if (with_stats) split <- paste0(split, ",gain=", dump_number(tree$gain))
  lines <- paste0(tree$node, ":", ifelse(tree$leaf, paste0("leaf=", dump_number(tree$value)), split))
  c(sprintf("booster[%d]", tree$tree[1L]), if (with_stats) paste0(lines, ",cover=", dump_number(tree$cover)) else lines)
}

#' @param x Numeric vector.
#' @noRd
finite_floats <- function(x) pmin(pmax(x, -0x1.fffffep127), 0x1.fffffep127)

#' @inheritParams dump_text
#' @noRd
dump_json <- function(tree, with_stats) {
  tree <- depth_first(tree)
  condition <- ifelse(
    tree$categorical, sprintf("[%s]", vapply(tree$categories, toString, "")), dump_number(finite_floats(tree$split))
  )
  stats <- function(...) if (with_stats) paste0(..., ", \"cover\": ", dump_number(tree$cover)) else ""
  split <- sprintf(
    "\"depth\": %d, \"split\": %s, \"split_condition\": %s, \"yes\": %d, \"no\": %d, \"missing\": %d",
    tree$depth, vapply(tree$name, json_text, ""), condition, tree$yes, tree$no, tree$missing
  )
  split <- paste0(split, stats(", \"gain\": ", dump_number(tree$gain)), ", \"children\": [")
  # A leaf closes every split that it ends.
  closing <- strrep("]}", pmax(0L, tree$depth - c(tree$depth[-1L], 0L)))
  leaf <- sprintf("\"leaf\": %s%s }%s%s", dump_number(tree$value), stats(), closing, c(rep(",", nrow(tree) - 1L), ""))
  paste0(
    strrep("  ", tree$depth + 1L), "{ \"nodeid\": ", tree$node, ", ", ifelse(tree$leaf, leaf, split), collapse = "\n"
  )
}

#' @inheritParams dump_text
#' @noRd
dump_dot <- function(tree, with_stats) {
  label <- ifelse(tree$leaf, paste0("leaf=", dump_number(tree$value)), conditions(tree))
  if (with_stats) {
    label <- paste0(
      label, ifelse(tree$leaf, "", paste0("\ngain=", dump_number(tree$gain))), "\ncover=", dump_number(tree$cover)
    )
  }
  edges <- tree_edges(tree)
  paste(collapse = "\n", c(
    "digraph {", sprintf("  %d [ label=%s ]", tree$node, encodeString(label, quote = "\"")),
    sprintf("  %d -> %d [ label=\"%s\" ]", edges$from, edges$to, edges$label), "}"
  ))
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
