# Which columns of the user's table are features, and which serve the payoff, the groups or the time.
#
# A recipe makes features from a data frame. It is a list of:
#   columns    the names of those that are taken as they are
#   computed   named list of frozen formulas for the others

#' A formula's `recipe`, the columns that it `named`, and those that it `left_out` of the dot
#' @param formula Two-sided formula.
#' @param data Data frame.
#' @param reserved Character vector: columns that the dot does not stand for.
#' @noRd
read_formula <- function(formula, data, reserved = character()) {
  if (length(formula) != 3L) fail("The formula needs the outcome on its left, as in `returned ~ .`.")
  check_feature_names(names(data), "data")
  outcome <- intersect(free_variables(formula[[2L]]), names(data))
  written <- formula_terms(formula)
  check_columns(data, setdiff(written$mentioned, "."), "data")
  named <- unique(unlist(lapply(written$used, free_variables)))
  leaking <- intersect(outcome, named)
  if (length(leaking) > 0L) fail("The outcome's column {.val {leaking}} cannot be a feature too.")

  # terms() takes time and memory in the square of the columns, so the dot itself stands for all that go unmentioned.
  in_dot <- setdiff(names(data), c(outcome, reserved))
  spelt_out <- Reduce(function(a, b) call("+", a, b), lapply(intersect(in_dot, written$mentioned), as.name), quote(.))
  formula[[3L]] <- do.call(substitute, list(formula[[3L]], list(. = call("(", spelt_out))))
  used <- formula_terms(formula)$used
  plain <- vapply(used, is.name, NA)
  columns <- vapply(used[plain], as.character, "")
  has_dot <- "." %in% columns
  if (has_dot) columns <- c(columns, setdiff(in_dot, written$mentioned))

  labels <- vapply(used[!plain], deparse1, "", backtick = TRUE)
  computed <- Map(function(label, code) {
    one <- freeze_formula(rlang::new_formula(NULL, code, environment(formula)), data, term_subject(label), TRUE)
    if (length(formula_variables(one)) == 0L) fail("{term_subject(label)} uses no column of {.arg data}.")
    one
  }, labels, used[!plain])
  list(
    recipe = list(columns = intersect(names(data), columns), computed = computed), named = c(named, labels),
    left_out = if (has_dot) setdiff(intersect(names(data), reserved), c(outcome, written$mentioned))
  )
}

#' The variables that a formula's terms have `used`, and the names that it has `mentioned` as variables at all
#'
#' Trees find interactions by themselves, so `a:b` is just `a` and `b`.
#' @inheritParams read_formula
#' @noRd
formula_terms <- function(formula) {
  terms <- stats::terms(formula, allowDotAsName = TRUE)
  if (!is.null(attr(terms, "offset"))) refuse("`offset()` in a formula")
  variables <- as.list(attr(terms, "variables"))[-(1:2)]
  used <- if (length(attr(terms, "factors")) > 0L) rowSums(attr(terms, "factors"))[-1L] > 0L else FALSE
  list(used = variables[used], mentioned = vapply(Filter(is.name, variables), as.character, ""))
}

#' @param label String: a computed feature's code.
#' @noRd
term_subject <- function(label) sprintf("The formula's `%s`", label)

#' @param recipe List, as described above.
#' @param data Data frame or matrix.
#' @param arg String: the argument that it came in.
#' @noRd
recipe_features <- function(recipe, data, arg) {
  recipe <- upgrade_recipe(recipe)
  if (!is.data.frame(data)) data <- as.data.frame(feature_matrix(as_features(data, arg)))
  wanted <- union(recipe$columns, cell_variables(recipe$computed))
  rows <- nrow(data)
  data <- stats::setNames(unclass(data), respell(names(data), wanted))
  check_feature_names(names(data)[names(data) %in% wanted], arg)
  check_columns(data, wanted, arg)
  features <- data[match(recipe$columns, names(data))]
  for (label in names(recipe$computed)) {
    value <- evaluate_formula(recipe$computed[[label]], data, term_subject(label), arg, lenient = TRUE)
    if (is.matrix(value)) {
      # Such as poly(): a feature for each column, named as model.matrix() names them.
      label <- paste0(label, if (ncol(value) > 1L) colnames(value) %||% seq_len(ncol(value)))
      features[label] <- lapply(seq_len(ncol(value)), function(j) as.vector(value[, j]))
    } else {
      features[[label]] <- value
    }
  }
  structure(features, class = "data.frame", row.names = .set_row_names(rows))
}

#' @inheritParams read_formula
#' @noRd
formula_outcome <- function(formula, data) {
  inputs <- pick_columns(data, all.vars(formula[[2L]]))
  if (length(inputs) == 0L) check_columns(data, all.vars(formula[[2L]]), "data")
  run_code(formula[[2L]], inputs, environment(formula), "The outcome", lenient = TRUE)
}

#' The `features` of `x`, and the names `left_out` of them
#' @param x,data As in `costboost()`.
#' @inheritParams read_formula
#' @noRd
split_columns <- function(x, data, reserved) {
  left_out <- setdiff(intersect(colnames(x), reserved), colnames(data))
  features <- as_features(x, "x", keep = if (length(left_out) > 0L) setdiff(colnames(x), left_out))
  if (!is.data.frame(x) && length(left_out) > 0L) features <- take_features(features, !features$names %in% left_out)
  list(features = features, left_out = left_out)
}

#' Some columns of the features, without a copy
#' @param features List from `as_features()`.
#' @param columns Integer or logical vector.
#' @noRd
take_features <- function(features, columns) {
  for (field in c("positions", "names", "kinds")) features[field] <- list(features[[field]][columns])
  features
}

#' The values of one feature
#' @inheritParams take_features
#' @param j Whole number.
#' @param rows Integer vector, or `TRUE` for all.
#' @noRd
feature_column <- function(features, j, rows = TRUE) {
  position <- features$positions[j]
  if (is.list(features$values)) features$values[[position]][rows] else unname(features$values[rows, position])
}

#' Some columns, from `data` where it has them and else from `x`
#' @inheritParams split_columns
#' @param names Character vector.
#' @param rows Whole number: the rows of `x`.
#' @noRd
side_columns <- function(x, data, names, rows) {
  if (!is.null(data) && !isTRUE(nrow(data) == rows)) {
    fail("{.arg data} must be a data frame with the {rows} row{?s} of the features.")
  }
  from_data <- pick_columns(data, names)
  columns <- c(from_data, pick_columns(x, setdiff(names, names(from_data))))
  structure(columns, class = "data.frame", row.names = .set_row_names(rows))
}
