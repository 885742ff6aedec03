# Which columns of the user's table are features, and which serve the payoff, the groups or the time.

#' The names that must not become features by accident
#' @param payoff,group,time As in `costboost()`.
#' @noRd
reserved_columns <- function(payoff, group, time) {
  named <- function(x) if (rlang::is_string(x)) x else if (rlang::is_formula(x)) all.vars(x)
  unique(c(payoff_variables(check_payoff(payoff)), named(group), named(time)))
}

#' How to make features from a data frame: plain `columns`, and a formula for `computed` ones
#'
#' The dot is expanded here, since terms() takes time and memory in the square of the columns.
#' @param formula Two-sided formula.
#' @param data Data frame.
#' @param reserved Character vector from `reserved_columns()`.
#' @noRd
formula_recipe <- function(formula, data, reserved) {
  if (length(formula) != 3L) fail("The formula needs the outcome on its left, as in `returned ~ .`.")
  check_feature_names(names(data), "data")
  terms <- stats::terms(formula, allowDotAsName = TRUE)
  if (!is.null(attr(terms, "offset"))) refuse("`offset()` in a formula")
  variables <- as.list(attr(terms, "variables"))[-(1:2)]
  # Trees find interactions by themselves, so `a:b` is just `a` and `b`.
  used <- if (length(attr(terms, "factors")) > 0L) rowSums(attr(terms, "factors"))[-1L] > 0L else FALSE
  plain <- vapply(variables, is.name, NA)
  named <- vapply(variables[plain], as.character, "")
  check_columns(data, setdiff(named, "."), "data")

  outcome <- all.vars(formula[[2L]])
  leaking <- intersect(outcome, unlist(lapply(variables[used], all.vars)))
  if (length(leaking) > 0L) fail("The outcome's column {.val {leaking}} cannot be a feature too.")
  in_dot <- if ("." %in% named[used[plain]]) setdiff(names(data), c(outcome, named)) else character()
  columns <- c(setdiff(in_dot, reserved), setdiff(named[used[plain]], "."))
  recipe <- list(columns = intersect(names(data), columns), left_out = intersect(in_dot, reserved))
  if (any(used & !plain)) {
    computed <- rlang::new_formula(NULL, Reduce(function(a, b) call("+", a, b), variables[used & !plain]))
    environment(computed) <- environment(formula)
    inputs <- formula_columns(computed, data, "The formula", "data")
    recipe$inputs <- names(inputs)
    # The frame's terms remember what scale() and the like have learnt from this data.
    frame <- compute(stats::model.frame(computed, inputs, na.action = NULL), "The formula", inputs)
    computed[[2L]] <- attr(stats::terms(frame), "predvars")
    recipe[c("computed", "computed_names")] <- list(freeze_formula(computed, recipe$inputs), names(frame))
  }
  recipe
}

#' @param recipe List from `formula_recipe()`.
#' @param data Data frame.
#' @param arg String: the argument that it came in.
#' @noRd
recipe_features <- function(recipe, data, arg) {
  if (!is.data.frame(data)) data <- as.data.frame(feature_matrix(as_features(data, arg)))
  wanted <- union(recipe$columns, recipe$inputs)
  data <- structure(unclass(data), names = respell(names(data), wanted), class = "data.frame")
  check_feature_names(names(data)[names(data) %in% wanted], arg)
  check_columns(data, wanted, arg)
  computed <- if (!is.null(recipe$computed)) {
    inputs <- pick_columns(data, recipe$inputs)
    values <- compute(eval(recipe$computed[[2L]], inputs, environment(recipe$computed)), "The formula", inputs)
    stats::setNames(values, recipe$computed_names)
  }
  features <- c(unclass(data)[match(recipe$columns, names(data))], computed)
  structure(features, class = "data.frame", row.names = .set_row_names(nrow(data)))
}

#' @inheritParams recipe_features
#' @param names Character vector of the columns that it must have.
#' @noRd
check_columns <- function(data, names, arg) {
  absent <- setdiff(names, colnames(data))
  if (length(absent) > 0L) fail("{.arg {arg}} has no column {some_of(absent)}.")
}

#' @inheritParams formula_recipe
#' @param payoff A payoff.
#' @noRd
formula_outcome <- function(formula, data, payoff) {
  columns <- intersect(all.vars(formula[[2L]]), names(data))
  if (length(columns) == 0L) check_columns(data, all.vars(formula[[2L]]), "data")
  if (any(columns %in% payoff_variables(payoff))) {
    fail("The payoff uses the outcome's column {some_of(columns)}, which is not known when deciding.")
  }
  inputs <- pick_columns(data, columns)
  outcome <- compute(eval(formula[[2L]], inputs, environment(formula)), "The outcome", inputs)
  as_outcomes(outcome, nrow(data), rlang::expr_text(formula[[2L]]))
}

#' The `features` of `x`, the reserved columns at the `side`, and the names `left_out` of the features
#' @param x,data As in `costboost()`.
#' @inheritParams formula_recipe
#' @noRd
split_columns <- function(x, data, reserved) {
  left_out <- setdiff(intersect(colnames(x), reserved), colnames(data))
  features <- as_features(x, "x", keep = if (length(left_out) > 0L) setdiff(colnames(x), left_out))
  if (!is.data.frame(x) && length(left_out) > 0L) {
    features <- subset_features(features, seq_len(features$rows), which(!features$names %in% left_out))
  }
  list(features = features, side = side_columns(x, data, reserved, features$rows), left_out = left_out)
}

#' Some columns, from `data` where it has them and else from `x`
#' @inheritParams split_columns
#' @param rows Whole number: the rows of `x`.
#' @noRd
side_columns <- function(x, data, reserved, rows) {
  if (!is.null(data) && !isTRUE(nrow(data) == rows)) {
    fail("{.arg data} must be a data frame with the {rows} row{?s} of the features.")
  }
  from_data <- pick_columns(data, reserved)
  list2DF(c(from_data, pick_columns(x, setdiff(reserved, names(from_data)))), rows)
}

#' Refuse a feature that gives the outcome away, as the outcome's own column would
#' @param features List from `as_features()`.
#' @param outcome Integer vector.
#' @noRd
check_not_outcome <- function(features, outcome) {
  if (isS4(features$values)) {
    return(invisible())
  }
  first <- match(outcome, outcome)
  probe <- seq_len(min(200L, length(outcome)))
  for (j in seq_along(features$positions)) {
    position <- features$positions[j]
    read <- function(rows) {
      if (is.list(features$values)) features$values[[position]][rows] else features$values[rows, position]
    }
    same_pattern <- function(rows) identical(match(read(rows), read(rows)), first[rows])
    if (same_pattern(probe) && same_pattern(seq_along(outcome))) {
      fail("The feature {.val {features$names[j] %||% j}} is the outcome under another name. Leave it out.")
    }
  }
}

#' The values of `group` or `time`
#' @param spec A column's name, a one-sided formula, or the values.
#' @param side Data frame from `side_columns()`.
#' @param rows Whole number.
#' @param arg String: the argument that `spec` came in.
#' @noRd
side_values <- function(spec, side, rows, arg) {
  if (rlang::is_string(spec)) {
    check_columns(side, spec, "data")
    spec <- side[[spec]]
  } else if (rlang::is_formula(spec, lhs = FALSE)) {
    spec <- evaluate_formula(spec, side, sprintf("`%s`", arg), "data")
  }
  values <- per_row(spec, rows, arg)
  if (is.character(values) || (is.factor(values) && !is.ordered(values))) values <- text_as_factor(as.character(values))
  check_rows(is.na(values), values, sprintf("`%s`", arg), "missing")
  values
}

#' A number for each group; without groups, each row is its own
#' @inheritParams side_values
#' @noRd
as_clusters <- function(spec, side, rows) {
  if (is.null(spec)) {
    return(seq_len(rows))
  }
  values <- side_values(spec, side, rows, "group")
  match(values, unique(values))
}

#' Numbers in the order of time, or `NULL`
#' @inheritParams side_values
#' @noRd
as_times <- function(spec, side, rows) {
  if (is.null(spec)) {
    return(NULL)
  }
  values <- side_values(spec, side, rows, "time")
  if (!is.factor(values) || is.ordered(values)) {
    return(xtfrm(values))
  }
  if (text_kind(levels(values)) != "text") {
    return(parse_times(levels(values), text_kind(levels(values)))[values])
  }
  # Months sort by time when they start with the year.
  if (!all(grepl("^[0-9]{4}-[0-9]{2}$", levels(values)))) {
    fail(c(
      "{.arg time} holds text whose order is unclear, such as {some_of(levels(values))}.",
      i = "Convert it with {.fn as.Date}, or make it an ordered factor."
    ))
  }
  as.integer(values)
}
