# The parts of a costboost() fit that its predictions depend on, checked when it comes from a file.

#' @param x Any object.
#' @param count Whole number.
#' @noRd
are_numbers <- function(x, count = length(x)) is.numeric(x) && length(x) == count && !anyNA(x)

#' @param fit Value that must be a `costboost()` fit without its booster.
#' @param booster Its booster.
#' @noRd
check_fit <- function(fit, booster) {
  check_part(is_record(fit), "fit")
  check_format(fit[["format"]], costboost_format)
  outputs <- length(booster$model$base_score)
  outcomes <- max(2L, outputs)
  check_part(are_strings(fit[["outcomes"]], outcomes) && anyDuplicated(fit$outcomes) == 0L, "outcomes")
  for (part in c("class_weights", "rate_factors", "training_rate")) {
    check_part(are_numbers(fit[[part]], outcomes) && all(fit[[part]] >= 0), part)
  }
  check_part(is_stored_payoff(fit[["payoff"]], outcomes), "payoff")
  check_part(is_calibration(fit[["calibration"]], outputs), "calibration")
  check_part(is_rule(fit[["rule"]]), "rule")
  recipe <- fit[["recipe"]]
  check_part(is.null(recipe) || (is_record(recipe) && are_strings(recipe[["columns"]])), "recipe")
}

#' @param x Any object.
#' @param outcomes Whole number.
#' @noRd
is_stored_payoff <- function(x, outcomes) {
  is_cell <- function(cell) rlang::is_formula(cell) || (are_numbers(cell) && length(cell) > 0L)
  cells <- if (is.list(x) && inherits(x, "costboost_payoff") && rlang::is_bool(x[["positional"]])) x[["cells"]]
  is.list(cells) && is.matrix(cells) && ncol(cells) == outcomes && all(vapply(cells, is_cell, NA)) &&
    are_strings(unlist(dimnames(cells)), sum(dim(cells)))
}

#' @param x Any object.
#' @param outputs Whole number.
#' @noRd
is_calibration <- function(x, outputs) {
  if (!is.list(x) || !rlang::is_string(x[["method"]], c("none", "logistic", "isotonic"))) {
    return(FALSE)
  }
  is_curve <- function(curve) {
    is_record(curve) && if (x$method == "logistic") {
      are_numbers(curve[["line"]], 2L)
    } else {
      are_numbers(curve[["x"]]) && are_numbers(curve[["y"]], length(curve$x)) && length(curve$x) > 0L
    }
  }
  x$method == "none" || (length(x[["curves"]]) == outputs && all(vapply(x$curves, is_curve, NA)))
}

#' @param x Any object.
#' @noRd
is_rule <- function(x) {
  is_record(x) && rlang::is_string(x[["type"]], c("bayes", "tuned")) &&
    (x$type == "bayes" || (are_numbers(x[["tuned_threshold"]], 1L) && identical(sort(unlist(x[["sides"]])), 1:2)))
}

#' @export
file_extras.costboost <- function(model) {
  replace(file_extras.default(model), "fit", list(model[setdiff(names(model), c("booster", "held_out"))]))
}

#' @export
restore_fit.costboost_stored <- function(stored, booster) {
  check_fit(stored[[1L]], booster)
  structure(c(stored[[1L]], list(booster = booster)), class = "costboost")
}
