# A fit's trees and its values in SQL.

#' The name of a column for each of a fit's margins
#' @param query Environment from `new_sql_query()`.
#' @param fit A fit.
#' @noRd
sql_margins <- function(query, fit) {
  model <- fit$booster$model
  nodes <- model$nodes
  features <- sql_features(query, fit, sort(unique(nodes$feature[nodes$left >= 0L])) + 1L)
  trees <- sql_trees(query, nodes, features)
  start <- sql_number(query, start_margins(model))
  output <- (seq_along(trees) - 1L) %/% model$parallel %% length(start) + 1L
  vapply(seq_along(start), function(k) {
    total <- sql_sum(c(start[k], trees[output == k]), " +\n    ")
    sql_define(query, sub("{1}", total, query$dialect$double, fixed = TRUE), "margin")
  }, "")
}

#' A CASE for each tree
#'
#' SQLite's parser allows only a dozen nested CASEs. So at each split the side that needs less nesting goes into a
#' THEN, and the other side continues the same CASE; the nesting is then at most the log of the number of leaves.
#' @inheritParams sql_margins
#' @param nodes List: a booster's.
#' @param features Character vector from `sql_features()`.
#' @noRd
sql_trees <- function(query, nodes, features) {
  leaf <- nodes$left < 0L
  first <- cumsum(nodes$tree_size) - nodes$tree_size + 1L
  left <- rep(first, nodes$tree_size) + nodes$left
  tests <- sql_split_tests(query, nodes, features)
  nesting <- ifelse(leaf, 0L, NA)
  # What follows "CASE" in a node's SQL, and the whole of it.
  whole <- rest <- character(length(leaf))
  whole[leaf] <- sql_number(query, nodes$value[leaf], sprintf("%.9g", nodes$value[leaf]))
  rest[leaf] <- paste("ELSE", whole[leaf], "END")
  open <- which(!leaf)
  while (length(open) > 0L) {
    ready <- !is.na(nesting[left[open]] + nesting[left[open] + 1L])
    at <- open[ready]
    open <- open[!ready]
    lead <- nesting[left[at]] - nesting[left[at] + 1L]
    # Between equals, the test that needs no word on missing values.
    nest_right <- lead > 0L | (lead == 0L & nodes$default_left[at])
    inner <- left[at] + nest_right
    outer <- left[at] + !nest_right
    rest[at] <- paste("WHEN", tests[cbind(at, 1L + nest_right)], "THEN", whole[inner], rest[outer])
    whole[at] <- paste("CASE", rest[at])
    nesting[at] <- pmax(nesting[inner] + 1L, nesting[outer])
  }
  whole[first]
}

#' Matrix of nodes by sides: the condition for going left, and that for going right
#' @inheritParams sql_trees
#' @noRd
sql_split_tests <- function(query, nodes, features) {
  column <- features[pmax(nodes$feature, 0L) + 1L]
  categorical <- nodes$category_count > 0L
  threshold <- sql_number(query, nodes$threshold)
  tests <- cbind(paste(column, "<", threshold), paste(column, ">=", threshold))
  levels <- split(nodes$categories, rep(seq_along(categorical), nodes$category_count))
  listed <- as.character(Map(sql_among, column[categorical], levels))
  tests[categorical, ] <- c(sprintf("NOT %s", listed), listed)
  takes_missing <- cbind(nodes$default_left, !nodes$default_left) > 0
  tests[takes_missing] <- paste(tests[takes_missing], "OR", column[row(tests)[takes_missing]], "IS NULL")
  tests
}

#' Whether a column has one of some codes
#'
#' DuckDB makes a join of each longer list, and then takes time in the square of the trees.
#' @param column String.
#' @param codes Integer vector.
#' @noRd
sql_among <- function(column, codes) {
  lists <- vapply(split(codes, (seq_along(codes) - 1L) %/% 4L), toString, "")
  sql_sum(sprintf("%s IN (%s)", column, lists), " OR ")
}

#' What each cell of the payoff is multiplied by, and any `probabilities` among that
#' @inheritParams sql_margins
#' @return List of `weights`, a character matrix like the payoff's cells, and `probabilities`, a named character vector.
#' @noRd
sql_cell_weights <- function(query, fit) {
  layout <- value_layout(fit)
  margins <- sql_margins(query, fit)
  cells <- fit$payoff$cells
  if (layout$link == "linear") {
    weights <- vapply(seq_along(cells), function(cell) {
      used <- layout$loading[, cell] != 0
      terms <- sprintf("%s * %s", sql_number(query, layout$loading[used, cell]), margins[used])
      sql_define(query, sql_sum(c(sql_number(query, layout$intercept[cell]), terms)), "expected")
    }, "")
    return(list(weights = array(weights, dim(cells)), probabilities = sql_arm_probabilities(query, fit, weights)))
  }
  prob <- sql_probabilities(query, margins, layout)
  list(weights = array(prob[col(cells)], dim(cells)), probabilities = stats::setNames(prob, fit$outcomes))
}

#' The probabilities of an experiment's outcomes under each action, as `predict()` gives them
#' @inheritParams sql_margins
#' @param weights Character vector: the column of the prediction for each cell.
#' @noRd
sql_arm_probabilities <- function(query, fit, weights) {
  cells <- fit$payoff$cells
  if (!is.null(fit$payoff$terms)) {
    return(character())
  }
  prob <- array(vapply(weights, sql_clamp, "", query = query, 0, 1), dim(cells))
  prob <- t(apply(prob, 1L, sql_rescale, query = query))
  stats::setNames(as.vector(prob), paste(fit$outcomes[col(cells)], "if", rownames(cells)[row(cells)], sep = "_"))
}

#' The name of a column for each outcome's probability, as from `corrected_prob()`
#' @inheritParams sql_margins
#' @param margins Character vector from `sql_margins()`.
#' @param layout List from `value_layout()`.
#' @noRd
sql_probabilities <- function(query, margins, layout) {
  two <- layout$link == "logistic"
  if (two) margins <- c("0e0", margins)
  top <- sql_define(query, sql_extremum(query, margins, largest = TRUE))
  odds <- vapply(paste(margins, "-", top), sql_exp, "", query = query)
  prob <- sql_rescale(query, odds, 1 / layout$class_weights)
  curves <- layout$calibration$curves
  if (length(curves) > 0L) {
    prob <- mapply(sql_curve, utils::tail(prob, length(curves)), curves, MoreArgs = list(query = query))
    if (two) prob <- c(sprintf("(1 - %s)", prob), prob)
  } else if (all(layout$rate_factors == 1)) {
    return(prob)
  }
  sql_rescale(query, prob, layout$rate_factors)
}

#' Numbers times factors, as columns that add up to 1
#' @inheritParams sql_margins
#' @param sql Character vector.
#' @param factors Numeric vector.
#' @noRd
sql_rescale <- function(query, sql, factors = 1) {
  if (any(factors != 1)) sql <- paste(sql_number(query, factors), "*", sql)
  parts <- vapply(sql, sql_define, "", query = query)
  total <- sql_sum(parts)
  if (length(parts) > 3L) total <- sql_define(query, total)
  vapply(paste(parts, "/", total), sql_define, "", query = query, name = "prob", USE.NAMES = FALSE)
}

#' @inheritParams sql_rescale
#' @param low,high Numbers.
#' @noRd
sql_clamp <- function(query, sql, low, high) {
  template <- "CASE WHEN {1} < {2} THEN {2} WHEN {1} > {3} THEN {3} ELSE {1} END"
  sql_fill(query, template, sql, sql_number(query, c(low, high)))
}

#' PostgreSQL stops at an overflow or underflow, here or in a later product
#' @inheritParams sql_rescale
#' @noRd
sql_exp <- function(query, sql) sql_fill(query, query$dialect$exp, sql_clamp(query, sql, -200, 200))

#' The name of a column for `apply_curve()` of a probability
#' @inheritParams sql_margins
#' @param prob String: a column's name.
#' @param curve List from `fit_curve()`.
#' @noRd
sql_curve <- function(query, prob, curve) {
  number <- function(x) sql_number(query, x)
  sql <- if (is.null(curve$line)) {
    last <- length(curve$x)
    inner <- which(diff(curve$x) > 0)
    slopes <- (diff(curve$y) / diff(curve$x))[inner]
    lines <- sprintf("%s + %s * (%s - %s)", number(curve$y[inner]), number(slopes), prob, number(curve$x[inner]))
    sql_case(paste(prob, "<", number(curve$x[c(1L, inner + 1L)])), c(number(curve$y[1L]), lines), number(curve$y[last]))
  } else {
    safe <- sql_define(query, sql_clamp(query, prob, 1e-7, 1 - 1e-7))
    logit <- sql_fill(query, query$dialect$log, sprintf("%1$s / (1 - %1$s)", safe))
    against <- sprintf("%s - %s * %s", number(-curve$line[1L]), number(curve$line[2L]), logit)
    sprintf("1 / (1 + %s)", sql_exp(query, against))
  }
  sql_define(query, sql, "calibrated")
}
