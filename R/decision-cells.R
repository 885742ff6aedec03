# From a payoff as the user stated it to numbers for given rows, lined up with a label's values.

#' What messages call each cell
#' @param payoff A payoff.
#' @noRd
cell_names <- function(payoff) {
  if (payoff$positional) {
    return(sprintf("The payoff `%s`", c("tn", "fp", "fn", "tp")))
  }
  cells <- payoff$cells
  sprintf("The payoff of \"%s\" for \"%s\"", rownames(cells)[row(cells)], colnames(cells)[col(cells)])
}

#' @param value Value that must be finite numbers.
#' @param subject String that starts the message.
#' @noRd
as_cell <- function(value, subject) {
  if (inherits(value, "integer64")) value <- integer64_values(value)
  if (!(is.numeric(value) || is.logical(value)) || NCOL(value) != 1L) {
    fail("{subject} must be a number, one number for each row, or a one-sided formula, not {describe(value)}.")
  }
  check_finite(as.double(value), subject)
}

#' @param cells List matrix.
#' @noRd
is_constant <- function(cells) all(lengths(cells) == 1L & !has_formula(cells))

#' @param cells List matrix.
#' @noRd
has_formula <- function(cells) vapply(cells, rlang::is_formula, NA)

#' @param cells List matrix.
#' @noRd
has_vectors <- function(cells) any(lengths(cells) != 1L & !has_formula(cells))

#' The names that a payoff's formulas use
#' @param payoff A payoff.
#' @noRd
payoff_variables <- function(payoff) {
  unique(as.character(unlist(lapply(payoff$cells[has_formula(payoff$cells)], all.vars))))
}

#' A payoff's cells as numbers
#' @param payoff A payoff.
#' @param rows Whole number: the rows to be decided; `NULL` takes it from `data` or the cells.
#' @param data Data frame, matrix or list for the formulas, or `NULL`.
#' @param arg String: the argument that `data` came in.
#' @return List matrix of doubles, each of length one or `rows`.
#' @noRd
payoff_cells <- function(payoff, rows, data = NULL, arg = "data") {
  cells <- check_payoff(payoff)$cells
  subjects <- cell_names(payoff)
  for (i in which(has_formula(cells))) {
    cells[[i]] <- as_cell(evaluate_formula(cells[[i]], data, subjects[i], arg), subjects[i])
  }
  if (any(has_formula(payoff$cells)) && !is.null(rows) && isTRUE(nrow(data) != rows)) {
    fail("{.arg {arg}} has {nrow(data)} row{?s}, but there are {rows} to decide.")
  }
  wrong <- which(!lengths(cells) %in% c(1L, rows <- rows %||% max(lengths(cells))))[1L]
  if (!is.na(wrong)) {
    fail("{subjects[wrong]} has {length(cells[[wrong]])} values, but there {cli::qty(rows)}{?is/are} {rows} row{?s}.")
  }
  cells
}

#' @inheritParams payoff_cells
#' @param formula One-sided formula.
#' @param subject String that names it.
#' @noRd
evaluate_formula <- function(formula, data, subject, arg) {
  if (!is.null(data) && !is.list(data) && is.null(colnames(data))) {
    fail("{.arg {arg}} must be a data frame with the payoff's columns, not {describe(data)}.")
  }
  columns <- lapply(formula_columns(formula, data, subject, arg), function(column) {
    # As text, `rate[region]` looks up by name; a factor would go by its codes.
    if (is.character(column) || (is.factor(column) && !is.ordered(column))) {
      column <- as.character(text_as_factor(as.character(column)))
    }
    column
  })
  withCallingHandlers(
    compute(eval(formula[[2L]], columns, environment(formula)), subject, columns),
    warning = function(warning) fail("{subject} cannot be computed: {conditionMessage(warning)}")
  )
}

#' Run a user's formula, and say what its errors are about
#' @param code Expression that evaluates it.
#' @inheritParams evaluate_formula
#' @param columns Named list of the columns that it uses.
#' @noRd
compute <- function(code, subject, columns) {
  withCallingHandlers(code, error = function(error) {
    text <- Filter(function(column) is.character(column) || is.factor(column), columns)
    examples <- if (length(text) > 0L) unreadable(levels(text_as_factor(as.character(text[[1L]]))))
    fail(c(
      "{subject} cannot be computed: {conditionMessage(error)}",
      i = if (length(text) > 0L) "Column {.val {names(text)[1L]}} holds text, such as {some_of(examples)}."
    ))
  })
}

#' The columns of `data` that a formula uses
#'
#' Other names may be constants or named look-up tables where the formula was written. A plain vector from
#' there with a value for each row would be taken, unnoticed, for a column that the data lacks.
#' @inheritParams evaluate_formula
#' @noRd
formula_columns <- function(formula, data, subject, arg) {
  columns <- pick_columns(data, all.vars(formula), arg)
  poses_as_column <- function(value) {
    is.null(names(value)) && NROW(value) > 1L && identical(NROW(value), nrow(data))
  }
  for (name in setdiff(free_variables(formula), names(columns))) {
    value <- get0(name, environment(formula))
    if (is.null(value) || is.function(value) || poses_as_column(value)) {
      fail(c(
        "{subject} uses {.val {name}}, which is not a column of {.arg {arg}}.",
        i = if (is.null(data)) "Pass the data frame as {.arg {arg}}."
      ))
    }
  }
  columns
}

#' The variables that code reads; unlike all.vars(), not the `b` of `a$b` or `a::b`
#' @param code Formula or expression.
#' @noRd
free_variables <- function(code) {
  if (rlang::is_formula(code)) code <- rlang::f_rhs(code)
  if (!is.call(code)) {
    return(all.vars(code))
  }
  parts <- if (rlang::is_call(code, c("$", "@"))) code[2L] else if (!rlang::is_call(code, "::")) code[-1L]
  unique(as.character(unlist(lapply(as.list(parts), free_variables))))
}

#' Those of some columns that a table has, as a list
#' @param data Data frame, matrix, list or `NULL`.
#' @param names Character vector.
#' @inheritParams payoff_cells
#' @noRd
pick_columns <- function(data, names, arg = "data") {
  held <- respell(if (is.list(data)) names(data) else colnames(data), names)
  check_feature_names(held[held %in% names], arg)
  lapply(stats::setNames(nm = intersect(names, held)), function(name) {
    column <- if (is.list(data)) data[[match(name, held)]] else data[, match(name, held)]
    if (inherits(column, "integer64")) integer64_values(column) else column
  })
}

#' A formula that carries what it needs besides some columns, and nothing else of its surroundings
#'
#' A stored model must not change with a global variable, nor drag a whole workspace along.
#' @param formula Formula.
#' @param columns Character vector: the names that the data supplies.
#' @noRd
freeze_formula <- function(formula, columns) {
  home <- environment(formula)
  kept <- new.env(parent = baseenv())
  for (name in setdiff(all.names(formula), all.vars(formula))) {
    value <- get0(name, home, mode = "function")
    if (!identical(value, get0(name, baseenv()))) kept[[name]] <- value
  }
  for (name in setdiff(free_variables(formula), columns)) kept[[name]] <- get0(name, home)
  environment(formula) <- kept
  formula
}

#' A label as a factor; numbers and logicals get the levels that they print as
#' @param label Vector.
#' @param rows Whole number: how many values there must be.
#' @param arg String: the argument that it came in.
#' @noRd
as_outcomes <- function(label, rows, arg = "label") {
  label <- per_row(label, rows, arg)
  if (is.character(label) || is.factor(label)) label <- as_classes(label, rows, arg)
  if (!is.atomic(label)) fail("{.arg {arg}} must be a vector of outcomes, not {describe(label)}.")
  check_rows(is.na(label), label, sprintf("`%s`", arg), "missing")
  if (is.factor(label)) {
    return(label)
  }
  values <- sort(unique(label))
  if (all(values %in% 0:1)) values <- if (is.logical(label)) c(FALSE, TRUE) else 0:1
  structure(match(label, values), levels = as.character(values), class = "factor", numeric = is.numeric(label))
}

#' The payoff's outcome for each level of a label
#' @param payoff A payoff.
#' @param outcomes Factor from `as_outcomes()`.
#' @param subject String that names the label.
#' @return Integer vector; `NA` only for levels that no row has.
#' @noRd
match_outcomes <- function(payoff, outcomes, subject = "The label") {
  levels <- levels(outcomes)
  used <- tabulate(outcomes, length(levels)) > 0L
  if (payoff$positional) {
    return(match_positions(payoff, outcomes, if (length(levels) > 2L) levels[used] else levels, subject))
  }
  index <- match(outcome_key(levels), outcome_key(colnames(payoff$cells)))
  if (anyNA(index[used])) {
    fail(c(
      "{subject} has values that are not outcomes of the payoff: {some_of(levels[used & is.na(index)])}.",
      i = "The payoff's outcomes are {some_of(colnames(payoff$cells))}; they are matched by name."
    ))
  }
  index
}

#' @inheritParams match_outcomes
#' @param values Character vector: the levels that count.
#' @noRd
match_positions <- function(payoff, outcomes, values, subject) {
  other_numbers <- isTRUE(attr(outcomes, "numeric")) && !identical(values, c("0", "1"))
  if (length(values) != 2L || (other_numbers && is.null(payoff$positive))) {
    fail(c(
      "{subject} has the values {some_of(values)}, but {.fn payoff} needs 0 and 1, or two levels.",
      i = "{.fn payoff_table} takes any outcomes by name."
    ))
  }
  positive <- outcome_key(payoff$positive %||% values[2L])
  if (!positive %in% outcome_key(values)) {
    fail("The positive outcome {.val {payoff$positive}} is not among the values {some_of(values)}.")
  }
  ifelse(levels(outcomes) %in% values, 1L + (outcome_key(levels(outcomes)) == positive), NA_integer_)
}

#' Some rows of a payoff's cells
#' @param cells List matrix from `payoff_cells()`.
#' @param rows Integer vector.
#' @noRd
cells_of_rows <- function(cells, rows) {
  cells[] <- lapply(cells, function(cell) if (length(cell) == 1L) cell else cell[rows])
  cells
}
