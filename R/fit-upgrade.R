# Fits of earlier formats, brought to the present one. Their decisions, values and estimate stay as they were.

costboost_format <- 2L

#' A fit in the present format
#' @param fit Value that must be a fit.
#' @param arg String: its name as the user typed it.
#' @noRd
as_fit <- function(fit, arg = "fit") {
  if (!inherits(fit, "costboost")) fail("{.arg {arg}} must come from {.fn costboost}, not be {describe(fit)}.")
  if (identical(fit$format, 1L)) fit <- upgrade_fit(fit)
  check_format(fit$format, costboost_format)
  fit
}

#' @param fit A fit of format 1.
#' @noRd
upgrade_fit <- function(fit) {
  formulas <- has_formula(fit$payoff$cells)
  fit$payoff$cells[formulas] <- lapply(fit$payoff$cells[formulas], with_any_inputs, fit$payoff$columns)
  fit$payoff$columns <- NULL
  if (!is.null(fit$recipe)) fit$recipe <- upgrade_recipe(fit$recipe)
  if (!is.null(fit$rule$sides)) {
    cells <- fit$payoff$cells[fit$rule$sides, ]
    fit$rule$slope <- if (any(formulas)) 1 else advantage_slope(cells)
  }
  fit$calibration$outcomes <- fit$outcomes
  words <- payoff_words(fit$payoff)$actions
  fit$baseline <- sprintf("always \"%s\"", words[match(fit$estimate$baseline_action, rownames(fit$payoff$cells))])
  # The first fold in time was never scored.
  fit$folds$count <- fit$folds$count - fit$folds$in_time_order
  fit$format <- costboost_format
  fit
}

#' A recipe in the present form; format 1 had one formula for a list of all computed features
#' @param recipe List.
#' @noRd
upgrade_recipe <- function(recipe) {
  if (!inherits(recipe$computed, "formula")) {
    return(recipe)
  }
  computed <- lapply(as.list(recipe$computed[[2L]])[-1L], function(code) {
    with_any_inputs(rlang::new_formula(NULL, code, environment(recipe$computed)), recipe$inputs)
  })
  list(columns = recipe$columns, computed = stats::setNames(computed, recipe$computed_names))
}

#' A frozen formula of format 1, which did not record its columns' kinds
#' @param formula Formula.
#' @param columns Character vector: the names that the data supplies.
#' @noRd
with_any_inputs <- function(formula, columns) {
  used <- intersect(columns, all.vars(formula))
  structure(formula, inputs = stats::setNames(vector("list", length(used)), used))
}
