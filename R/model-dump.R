# Trees as text. Each format is written for all trees at once, since R's cost is in the calls.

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
  text <- dump(nodes, check_flag(with_stats, "with_stats"))
  if (is.null(fname)) text else write_whole(charToRaw(enc2utf8(paste0(text, "\n", collapse = ""))), fname)
}

#' @param x Numeric vector.
#' @noRd
dump_number <- function(x) sprintf(c("%.9g", "%.17g")[1L + (single_precision(x) != x & !is.na(x))], x)

#' Some nodes' statistics as text, or nothing
#' @param nodes Data frame from `node_table()`.
#' @param with_stats Flag.
#' @param gain,cover Strings that go before each number. Leaves have no gain.
#' @noRd
dump_stats <- function(nodes, with_stats, gain, cover) {
  if (!with_stats) {
    return("")
  }
  if (is.null(gain)) {
    paste0(cover, dump_number(nodes$cover))
  } else {
    paste0(gain, dump_number(nodes$gain), cover, dump_number(nodes$cover))
  }
}

#' A string for each node
#' @inheritParams dump_stats
#' @param for_splits,for_leaves Functions that give them from a list of the columns of those nodes.
#' @noRd
node_strings <- function(nodes, for_splits, for_leaves) {
  text <- character(nrow(nodes))
  text[!nodes$leaf] <- for_splits(lapply(nodes, `[`, !nodes$leaf))
  text[nodes$leaf] <- for_leaves(lapply(nodes, `[`, nodes$leaf))
  text
}

#' Each split's feature as text
#' @param splits List of the columns of `node_table()`, for splits.
#' @param escape Function of one name.
#' @noRd
escaped_names <- function(splits, escape) {
  names <- unique(splits$name)
  vapply(names, escape, "", USE.NAMES = FALSE)[match(splits$name, names)]
}

#' Each split's threshold, or its levels
#' @inheritParams escaped_names
#' @param separator String between levels.
#' @param format String for `sprintf()` that encloses them.
#' @noRd
split_values <- function(splits, separator, format) {
  levels <- vapply(splits$categories[splits$categorical], paste, "", collapse = separator)
  replace(dump_number(splits$split), splits$categorical, sprintf(format, levels))
}

#' @inheritParams dump_stats
#' @noRd
dump_text <- function(nodes, with_stats) {
  nodes <- depth_first(nodes)
  lines <- node_strings(
    nodes,
    function(splits) {
      sprintf(
        "%d:[%s%s%s] yes=%d,no=%d,missing=%d%s", splits$node, escaped_names(splits, encodeString),
        c("<", ":")[splits$categorical + 1L], split_values(splits, ",", "{%s}"), splits$yes, splits$no, splits$missing,
        dump_stats(splits, with_stats, ",gain=", ",cover=")
      )
    },
    function(leaves) {
      sprintf("%d:leaf=%s%s", leaves$node, dump_number(leaves$value), dump_stats(leaves, with_stats, NULL, ",cover="))
    }
  )
  roots <- which(nodes$node == 0L)
  c(sprintf("booster[%d]", nodes$tree[roots]), lines)[order(c(roots, seq_along(lines)))]
}

#' @inheritParams dump_stats
#' @noRd
dump_json <- function(nodes, with_stats) {
  nodes <- depth_first(nodes)
  nodes$split <- finite_floats(nodes$split)
  nodes$indent <- strrep("  ", seq_len(max(0L, nodes$depth) + 1L))[nodes$depth + 1L]
  # A leaf closes every split that it ends.
  nodes$closed <- nodes$depth - c(nodes$depth, 0L)[-1L]
  lines <- node_strings(
    nodes,
    function(splits) {
      sprintf(
        paste0(
          "%s{ \"nodeid\": %d, \"depth\": %d, \"split\": %s, \"split_condition\": %s, ",
          "\"yes\": %d, \"no\": %d, \"missing\": %d%s, \"children\": ["
        ),
        splits$indent, splits$node, splits$depth, escaped_names(splits, json_text), split_values(splits, ", ", "[%s]"),
        splits$yes, splits$no, splits$missing, dump_stats(splits, with_stats, ", \"gain\": ", ", \"cover\": ")
      )
    },
    function(leaves) {
      sprintf(
        "%s{ \"nodeid\": %d, \"leaf\": %s%s }%s,", leaves$indent, leaves$node, dump_number(leaves$value),
        dump_stats(leaves, with_stats, NULL, ", \"cover\": "), strrep("]}", leaves$closed)
      )
    }
  )
  lines[length(lines)] <- sub(",$", "", lines[length(lines)])
  paste(c("[", lines, "]"), collapse = "\n")
}

#' @inheritParams dump_stats
#' @noRd
dump_dot <- function(nodes, with_stats) {
  labels <- node_strings(
    nodes,
    function(splits) {
      sprintf(
        "%s%s%s%s", escaped_names(splits, encodeString), c("<", ":")[splits$categorical + 1L],
        split_values(splits, ",", "{%s}"), dump_stats(splits, with_stats, "\ngain=", "\ncover=")
      )
    },
    function(leaves) sprintf("leaf=%s%s", dump_number(leaves$value), dump_stats(leaves, with_stats, NULL, "\ncover="))
  )
  edges <- tree_edges(nodes)
  lines <- c(
    sprintf("  %d [ label=%s ]", nodes$node, encodeString(labels, quote = "\"")),
    sprintf("  %d -> %d [ label=\"%s\" ]", edges$from, edges$to, edges$label)
  )
  by_tree <- split(lines, c(nodes$tree, rep(nodes$tree[!nodes$leaf], 2L)))
  vapply(by_tree, function(lines) paste(c("digraph {", lines, "}"), collapse = "\n"), "", USE.NAMES = FALSE)
}
