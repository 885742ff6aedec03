# From a payoff as the user stated it to numbers for given rows.

#' What messages call each cell
#' @param payoff A payoff.
#' @noRd
cell_names <- function(payoff) {
  if (payoff$positional) {
    return(sprintf("The payoff `%s`", c("tn", "fp", "fn", "tp")))
  }
  cells <- payoff$cells
  if (ncol(cells) == 1L) {
    return(sprintf("The payoff of \"%s\"", rownames(cells)))
  }
  sprintf("The payoff of \"%s\" for \"%s\"", rownames(cells)[row(cells)], colnames(cells)[col(cells)])
}

#' @param cells List matrix.
#' @noRd
is_constant <- function(cells) {
  for (cell in cells) if (length(cell) != 1L || is.call(cell)) return(FALSE)
  TRUE
}

#' @param cells List matrix.
#' @noRd
has_formula <- function(cells) vapply(cells, rlang::is_formula, NA)

#' @param cells List matrix.
#' @noRd
has_vectors <- function(cells) any(lengths(cells) != 1L & !has_formula(cells))

#' Some rows of a payoff's cells
#' @param cells List matrix from `payoff_cells()`.
#' @param rows Integer vector.
#' @noRd
cells_of_rows <- function(cells, rows) {
  cells[] <- lapply(cells, function(cell) if (length(cell) == 1L) cell else cell[rows])
  cells
}

#' @param value Value that must be finite numbers.
#' @param subject String that starts the message.
#' @param allow_missing Flag.
#' @noRd
as_cell <- function(value, subject, allow_missing = FALSE) {
  if (inherits(value, "integer64")) value <- integer64_values(value)
  if (!(is.numeric(value) || is.logical(value)) || NCOL(value) != 1L) {
    fail("{subject} must be a number, one number for each row, or a one-sided formula, not {describe(value)}.")
  }
  value <- as.double(value)
  check_finite(if (allow_missing && anyNA(value)) replace(value, is.na(value), 0) else value, subject)
  value
}

#' The columns that some cells' formulas may read
#' @param cells List.
#' @noRd
cell_variables <- function(cells) unique(as.character(unlist(lapply(cells[has_formula(cells)], formula_variables))))

#' A cell as doubles: one, or one for each row
#' @param cell Numeric vector or one-sided formula.
#' @param subject String that names it.
#' @inheritParams payoff_cells
#' @noRd
evaluate_cell <- function(cell, subject, rows, data, arg, allow_missing = FALSE) {
  if (rlang::is_formula(cell)) {
    if (isTRUE(nrow(data) != rows)) fail("{.arg {arg}} has {nrow(data)} row{?s}, but there are {rows} to decide.")
    cell <- as_cell(evaluate_formula(cell, data, subject, arg), subject, allow_missing)
  }
  if (!is.null(rows) && !length(cell) %in% c(1L, rows)) {
    fail("{subject} has {length(cell)} values, but there {cli::qty(rows)}{?is/are} {rows} row{?s}.")
  }
  cell
}

#' A payoff's cells as numbers
#' @param payoff A payoff.
#' @param rows Whole number: the rows to be decided; `NULL` takes it from the cells.
#' @param data Data frame, matrix or list for the formulas, or `NULL`.
#' @param arg String: the argument that `data` came in.
#' @param allow_missing Flag: may a formula give `NA`?
#' @return List matrix of doubles, each of length one or `rows`.
#' @noRd
payoff_cells <- function(payoff, rows, data = NULL, arg = "data", allow_missing = FALSE) {
  cells <- check_payoff(payoff)$cells
  # Formulas of a fit were checked on its training rows; a row alone may well be an exception.
  unchecked <- any(vapply(cells, function(cell) rlang::is_formula(cell) && is.null(attr(cell, "inputs")), NA))
  # The names are only made for a message.
  delayedAssign("subjects", cell_names(payoff))
  for (i in seq_along(cells)) cells[[i]] <- evaluate_cell(cells[[i]], subjects[i], rows, data, arg, allow_missing)
  if (is.null(rows)) for (i in seq_along(cells)) evaluate_cell(cells[[i]], subjects[i], max(lengths(cells)))
  if (unchecked) check_not_inverted(payoff, cells)
  cells
}

#' A payoff or limit's cell as a fit stores it
#' @inheritParams evaluate_cell
#' @noRd
freeze_cell <- function(cell, subject, data) if (rlang::is_formula(cell)) freeze_formula(cell, data, subject) else cell

#' A payoff that a stored model can use on new rows
#' @inheritParams payoff_cells
#' @noRd
freeze_payoff <- function(payoff, data) {
  payoff$cells[] <- Map(freeze_cell, payoff$cells, cell_names(payoff), list(data))
  payoff
}

#' Refuse a table of predictions in which being right is never better than being wrong, as when costs are typed as
#' positive numbers
#' @param payoff A payoff.
#' @param cells Its list matrix of numbers.
#' @noRd
check_not_inverted <- function(payoff, cells) {
  edges <- right_over_wrong(cells)
  if (isTRUE(all(edges <= 0) && any(edges < 0))) {
    fail(c(
      "With these payoffs, wrong predictions earn more than right ones.",
      i = "Payoffs are profits, so costs are negative. For a matrix of costs, use `as_payoff(type = \"cost\")`.",
      i = if (payoff$positional) "For actions that are not predictions, use {.fn payoff_table}."
    ))
  }
}

#' How much more predicting each outcome earns than predicting each other, on average; empty unless the actions are
#' named after the outcomes
#' @inheritParams check_not_inverted
#' @noRd
right_over_wrong <- function(cells) {
  right <- match(outcome_key(colnames(cells)), outcome_key(rownames(cells)))
  if (anyNA(right)) {
    return(numeric())
  }
  means <- matrix(vapply(cells[right, ], mean, 0, na.rm = TRUE), length(right))
  diag(means)[col(means)] - means
}
