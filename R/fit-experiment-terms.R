# With a numeric outcome, each action's payoff is one formula. Its expected value is not the formula at the
# expected outcome unless it is linear, so it is written as a sum of cells times terms:
#
#   0.3 * spend - cost * (spend > 0) - 1   is   -1 * [1] + 0.3 * [spend] + -cost * [spend > 0]
#
# The cells do not use the outcome, and each term gets a model. The result is an ordinary table of actions by terms.

#' @param payoff A payoff with one cell for each action.
#' @param outcome String: the name of the outcome in its formulas.
#' @param terms Named list of the terms of a fit, which are then the only ones allowed; or `NULL`.
#' @return A payoff whose columns are the constant 1 and then its `terms`, a named list of formulas.
#' @noRd
payoff_by_terms <- function(payoff, outcome, terms = NULL) {
  fitted <- names(terms)
  sums <- vector("list", nrow(payoff$cells))
  for (action in seq_along(sums)) {
    whole <- payoff$cells[[action]]
    parts <- if (rlang::is_formula(whole)) split_terms(whole[[2L]], outcome) else list(list(term = 1, cell = whole))
    for (part in parts) {
      name <- "1"
      if (is.language(part$term)) {
        term <- part_of(whole, part$term)
        name <- term_name(term, terms, outcome)
        terms[name] <- list(term)
      }
      so_far <- sums[[action]][[name]]
      sums[[action]][name] <- list(if (is.null(so_far)) part$cell else call("+", so_far, part$cell))
    }
  }
  if (length(terms) == 0L) {
    fail(c(
      "No action's payoff uses the outcome, so there is nothing to learn from the experiment.",
      i = "In the payoff's formulas, the outcome is called {.var {outcome}}."
    ))
  }
  if (!is.null(fitted) && length(terms) > length(fitted)) {
    fail("{.arg payoff} needs a model of {some_of(setdiff(names(terms), fitted))}, which the fit lacks. Fit again.")
  }
  payoff$terms <- terms[order(names(terms), method = "radix")]
  columns <- c("1", names(payoff$terms))
  cells <- lapply(
    columns, function(name) Map(function(whole, sum) part_of(whole, sum[[name]] %||% 0), payoff$cells, sums)
  )
  payoff$cells <- array(do.call(c, cells), c(length(sums), length(columns)), list(rownames(payoff$cells), columns))
  payoff
}

#' Some of a formula's code as a formula of its own, frozen if the whole is; or as a number, if it has no variables
#' @param whole One-sided formula.
#' @param code Expression.
#' @noRd
part_of <- function(whole, code) {
  if (!is.language(code)) {
    return(code)
  }
  inputs <- attr(whole, "inputs")
  variables <- free_variables(code)
  part <- structure(rlang::new_formula(NULL, code, environment(whole)), inputs = inputs[names(inputs) %in% variables])
  if (length(formula_variables(part)) > 0L) part else evaluate_cell(part, "The payoff", NULL, NULL, "data")
}

#' A term's code as text, made unique where the same code means another thing in another action's formula
#' @param term One-sided formula.
#' @param terms Named list of the formulas so far.
#' @inheritParams payoff_by_terms
#' @noRd
term_name <- function(term, terms, outcome) {
  meaning <- function(formula) {
    names <- setdiff(all.names(formula), outcome)
    list(formula[[2L]], lapply(names, get0, environment(formula)))
  }
  same <- vapply(terms, function(other) isTRUE(all.equal(meaning(other), meaning(term), tolerance = 0)), NA)
  if (any(same)) names(terms)[same] else rev(make.unique(c("1", names(terms), deparse1(term[[2L]]))))[1L]
}

#' Code as a sum of products
#' @param code Expression.
#' @inheritParams payoff_by_terms
#' @return List of lists of a `term`, which is 1 or uses the outcome, and its `cell`, which does not.
#' @noRd
split_terms <- function(code, outcome) {
  is_known <- function(part) !outcome %in% free_variables(part)
  with_cells <- function(part, change) {
    lapply(split_terms(part, outcome), function(found) list(term = found$term, cell = change(found$cell)))
  }
  negated <- function(part) with_cells(part, function(cell) call("-", cell))
  times <- function(part, factor) {
    with_cells(part, function(cell) if (identical(cell, 1)) factor else call("*", factor, cell))
  }
  if (is_known(code)) {
    return(list(list(term = 1, cell = code)))
  }
  operator <- if (is.call(code) && is.name(code[[1L]])) paste0(as.character(code[[1L]]), length(code) - 1L) else ""
  parts <- switch(operator,
    `(1` = ,
    `+1` = split_terms(code[[2L]], outcome),
    `-1` = negated(code[[2L]]),
    `+2` = c(split_terms(code[[2L]], outcome), split_terms(code[[3L]], outcome)),
    `-2` = c(split_terms(code[[2L]], outcome), negated(code[[3L]])),
    `*2` = if (is_known(code[[2L]])) {
      times(code[[3L]], code[[2L]])
    } else if (is_known(code[[3L]])) {
      times(code[[2L]], code[[3L]])
    },
    `/2` = if (is_known(code[[3L]])) with_cells(code[[2L]], function(cell) call("/", cell, code[[3L]]))
  )
  parts %||% list(list(term = code, cell = 1))
}
