# A fit in a model file: what is written, and the checks on the parts that its predictions depend on.

#' @param x Any object.
#' @param count Whole number.
#' @noRd
are_numbers <- function(x, count = length(x)) is.numeric(x) && length(x) == count && !anyNA(x)

#' @param fit Value that must be a `costboost()` fit without its booster.
#' @param booster Its booster.
#' @noRd
check_fit <- function(fit, booster) UseMethod("check_fit")

#' @export
check_fit.costboost <- function(fit, booster) {
  outputs <- length(booster$model$base_score)
  outcomes <- max(2L, outputs)
  check_part(are_strings(fit[["outcomes"]], outcomes) && anyDuplicated(fit$outcomes) == 0L, "outcomes")
  for (part in c("class_weights", "rate_factors", "training_rate")) {
    check_part(are_numbers(fit[[part]], outcomes) && all(fit[[part]] > 0 & is.finite(fit[[part]])), part)
  }
  check_part(is_stored_payoff(fit[["payoff"]], outcomes), "payoff")
  check_part(is_calibration(fit[["calibration"]], outputs), "calibration")
  check_policy(fit)
}

#' @inheritParams check_fit
#' @noRd
check_policy <- function(fit) {
  check_part(is_rule(fit[["rule"]], nrow(fit$payoff$cells)), "rule")
  limits <- fit[["limits"]]
  is_limit <- function(limit) {
    cost <- if (is_record(limit) && are_numbers(limit[["per_row"]], 1L)) limit[["cost"]]
    length(cost) > 0L && is_record(cost) && all(names(cost) %in% rownames(fit$payoff$cells), vapply(cost, is_cell, NA))
  }
  check_part(is.null(limits) || (is_record(limits) && all(vapply(limits, is_limit, NA))), "limits")
  prices <- fit$rule[["prices"]] %||% numeric()
  check_part(are_numbers(prices, length(limits)) && all(prices >= 0), "rule$prices")
  recipe <- fit[["recipe"]]
  is_recipe <- is_record(recipe) && are_strings(recipe[["columns"]]) && is_record(recipe[["computed"]] %||% list())
  check_part(is.null(recipe) || (is_recipe && all(has_formula(recipe$computed))), "recipe")
}

#' @param x Any object.
#' @noRd
is_cell <- function(x) rlang::is_formula(x) || (is.double(x) && length(x) > 0L && all(is.finite(x)))

#' @param x Any object.
#' @param outcomes Whole number.
#' @noRd
is_stored_payoff <- function(x, outcomes) {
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
      are_numbers(curve[["x"]]) && are_numbers(curve[["y"]], length(curve$x)) && length(curve$x) > 0L &&
        !is.unsorted(c(0, curve$x, 1)) && !is.unsorted(c(0, curve$y, 1))
    }
  }
  x$method == "none" || (length(x[["curves"]]) == outputs && all(vapply(x$curves, is_curve, NA)))
}

#' @param x Any object.
#' @param actions Whole number.
#' @noRd
is_rule <- function(x, actions) {
  is_record(x) && rlang::is_string(x[["type"]]) && switch(x$type,
    bayes = TRUE,
    tuned = are_numbers(c(x[["tuned_threshold"]], x[["slope"]]), 2L) && identical(sort(unlist(x[["sides"]])), 1:2),
    untargeted = are_numbers(x[["means"]], actions),
    FALSE
  )
}

#' @export
file_extras.costboost <- function(model) {
  fit <- as_fit(model)
  stored <- c(fit[setdiff(names(fit), c("booster", "held_out"))], list(class = class(fit)))
  served <- served_margins(fit)
  list(fit = stored, served = served, attributes = list(costboost_decision = decision_json(fit, !is.null(served))))
}

#' How a fit's margins follow from its booster's; see `file_extras()`
#' @param fit A fit.
#' @noRd
served_margins <- function(fit) UseMethod("served_margins")

#' @export
served_margins.costboost <- function(fit) {
  method <- fit$calibration$method
  if (length(fit$outcomes) > 2L) {
    return(if (method == "none") list(slope = 1, offset = log(fit$rate_factors / fit$class_weights)))
  }
  line <- switch(method, none = c(0, 1), logistic = fit$calibration$curves[[1L]]$line)
  if (!is.null(line)) {
    list(slope = line[2L], offset = line[1L] - line[2L] * diff(log(fit$class_weights)) + diff(log(fit$rate_factors)))
  }
}

#' @export
restore_fit.costboost_stored <- function(stored, booster) {
  parts <- stored[[1L]]
  check_part(is_record(parts), "fit")
  class <- parts[["class"]] %||% "costboost"
  check_part(are_strings(class) && all(startsWith(class, "costboost")) && "costboost" %in% class, "class")
  fit <- as_fit(structure(c(parts[names(parts) != "class"], list(booster = booster)), class = class))
  check_fit(fit, booster)
  fit
}

#' An argument such as `group` in a form that finds its values in later rows, and that a file can hold; or `NULL`
#' @param spec A column's name, a one-sided formula, or anything else.
#' @param data Data frame.
#' @noRd
storable_role <- function(spec, data) {
  if (!rlang::is_formula(spec)) {
    return(if (rlang::is_string(spec)) spec)
  }
  tryCatch(
    {
      frozen <- freeze_formula(spec, data, "The formula")
      to_plain(frozen)
      frozen
    },
    costboost_error = function(error) NULL
  )
}
