#' Actions, probabilities or expected profits for new rows
#'
#' @param object A fit from [costboost()].
#' @param newdata Data frame or matrix with the features, and the columns that the payoff uses.
#' @param type String. `"action"` gives the decisions. `"prob"` gives the probabilities that they rest
#'   on, after calibration and any corrections. `"value"` gives the expected profits.
#' @param capacity Named vector of whole numbers, or `NULL`; see [decide()]. With a capacity, rows are
#'   ranked by expected profit even if the fit uses a tuned threshold.
#' @param payoff A payoff with the fit's outcomes, to decide by instead of the fit's; or `NULL`. It is
#'   needed when the fit's payoffs were vectors, which belong to the training rows.
#' @param base_rate As in [costboost()], instead of the fit's; or `NULL`. With another payoff or base
#'   rate, the Bayes rule decides.
#' @param data Data frame for the payoff's columns, if `newdata` lacks them; or `NULL`.
#' @param ... Must be empty.
#' @return For `"action"`, a factor. For `"prob"`, a numeric vector for the positive outcome, or a
#'   matrix with a column for each of three or more outcomes. For `"value"`, a matrix with a column for
#'   each action.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' fit <- costboost(returned ~ recency + order_days, retail, coupon, eta = 0.1, seed = 1)
#' customers <- head(retail)
#' predict(fit, customers)
#' predict(fit, customers, capacity = c(coupon = 2))
#' predict(fit, customers, type = "value")
#' @export
predict.costboost <- function(object, newdata, type = c("action", "prob", "value"), capacity = NULL,
                              payoff = NULL, base_rate = NULL, data = NULL, ...) {
  check_no_dots(...)
  check_format(object$format, costboost_format)
  type <- check_choice(type[1L], "type", c("action", "prob", "value"))
  if (missing(newdata) || is_dmatrix(newdata)) {
    fail(c(
      "{.arg newdata} must be a data frame or a matrix.",
      i = "The out-of-fold results for the training rows are in `$held_out`."
    ))
  }
  if (!is.null(base_rate)) object$rate_factors <- rate_factors(base_rate, object$training_rate, object$outcomes)
  features <- if (is.null(object$recipe)) newdata else recipe_features(object$recipe, newdata, "newdata")
  prob <- corrected_prob(object, unname(stats::predict(object$booster, features)))
  if (is.matrix(prob)) colnames(prob) <- object$outcomes
  if (type == "prob") {
    return(prob)
  }
  cells <- new_cells(object, payoff, newdata, data, NROW(prob))
  if (type == "value") {
    return(structure(with_engine(expected_profits(prob, cells)), dimnames = list(NULL, rownames(cells))))
  }
  as_fitted <- is.null(capacity) && is.null(payoff) && is.null(base_rate)
  as_actions(if (as_fitted) apply_rule(object$rule, prob, cells) else choose_actions(prob, cells, capacity), cells)
}

#' The payoffs of new rows, with the outcomes in the model's order
#' @inheritParams predict.costboost
#' @param rows Whole number: the rows of `newdata`.
#' @noRd
new_cells <- function(object, payoff, newdata, data, rows) {
  if (is.null(payoff)) {
    payoff <- object$payoff
    if (has_vectors(payoff$cells)) {
      fail(c(
        "The fit's payoffs are vectors for its training rows.",
        i = "Pass those of the new rows as {.arg payoff}, or fit with formulas such as `~ -amount`."
      ))
    }
  }
  if (is.vector(newdata)) newdata <- t(newdata)
  side <- side_columns(newdata, data, payoff_variables(check_payoff(payoff)), rows)
  check_columns(side, payoff$columns, "newdata")
  outcomes <- match_outcomes(payoff, factor(object$outcomes, object$outcomes), "The model")
  payoff_cells(payoff, rows, side, "newdata")[, outcomes]
}

#' @export
print.costboost <- function(x, ...) {
  estimate <- x$estimate
  action <- payoff_words(x$payoff)$actions[match(estimate$baseline_action, rownames(x$payoff$cells))]
  cat(sprintf("costboost model: %d features, %d rounds\n", x$booster$nfeatures, x$nrounds))
  print_field("Rule", describe_fitted_rule(x))
  print_field("Gain", sprintf(
    "%s per row over always \"%s\" (95%% interval %s to %s)%s.", money(estimate$gain, 3L), action,
    money(estimate$lower, 3L), money(estimate$upper, 3L),
    if (estimate$lower > 0) "" else ", so no clear gain"
  ))
  print_field("Profit", sprintf(
    "%s per row against %s%s.", money(estimate$profit, 3L), money(estimate$baseline, 3L),
    if (is.na(estimate$lift)) ", which is not positive, so no lift" else sprintf(", a lift of %.2f", estimate$lift)
  ))
  if (!is.null(x$rule_gains)) print_field("Tuned threshold", describe_tuning(x))
  print_field("Probabilities", describe_corrections(x))
  print_field("Measured", sprintf(
    "on %s held-out rows%s, in %d nested folds%s.", money(x$folds$rows),
    if (is.null(x$folds$groups)) "" else sprintf(" of %s groups", money(x$folds$groups)), x$folds$count,
    if (x$folds$in_time_order) " in time order" else ""
  ))
  if (length(x$left_out) > 0L) {
    print_field("Not features", sprintf("%s, used for payoffs, groups or time.", toString(x$left_out)))
  }
  if (x$nrounds == x$most_rounds) print_field("Note", "the log loss was still falling; raise `nrounds`.")
  invisible(x)
}

#' @param fit A fit.
#' @noRd
describe_fitted_rule <- function(fit) {
  if (fit$rule$type == "bayes") {
    return(describe_rule(fit$payoff))
  }
  describe_cuts(fit$curves$about$actions, fit$rule$tuned_threshold, fit$curves$about$outcome)
}

#' @param fit A fit with two actions and two outcomes.
#' @noRd
describe_tuning <- function(fit) {
  sprintf(
    "%s, %s. Tuning gained %s per row, and the Bayes rule %s.", signif(fit$rule$tuned_threshold, 3L),
    if (fit$rule$type == "tuned") "used because it is clearly better" else "not used",
    money(fit$rule_gains$tuned$gain, 3L), money(fit$rule_gains$bayes$gain, 3L)
  )
}

#' @param fit A fit.
#' @noRd
describe_corrections <- function(fit) {
  rates <- sprintf("%s %s%%", fit$outcomes, signif(100 * fit$training_rate * fit$rate_factors, 3L))
  paste0(paste(collapse = "; ", c(
    if (any(fit$class_weights != 1)) "class weights undone",
    if (fit$calibration$method == "none") "not recalibrated" else paste(fit$calibration$method, "calibration"),
    if (any(fit$rate_factors != 1)) paste("corrected to", toString(rates))
  )), ".")
}

#' Where a fit's profit comes from
#'
#' All figures are from held-out rows. With a `base_rate`, rows are weighted to it.
#'
#' @param object A fit from [costboost()].
#' @param ... Not used.
#' @return A list of class `costboost_summary`: the tables `rows` and `profit` of actions by outcomes,
#'   the `share` of rows that get each action, and the `fit`.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' summary(costboost(returned ~ recency + order_days, retail, coupon, eta = 0.1, seed = 1))
#' @export
summary.costboost <- function(object, ...) {
  tables <- object$confusion
  structure(c(tables, list(share = rowSums(tables$rows) / sum(tables$rows), fit = object)), class = "costboost_summary")
}

#' @export
print.costboost_summary <- function(x, ...) {
  show <- function(title, table, last) {
    cat("\n", title, "\n", sep = "")
    text <- cbind(array(money(table, 4L), dim(table), dimnames(table)), last)
    names(dimnames(text)) <- names(dimnames(table))
    print(text, quote = FALSE, right = TRUE)
  }
  print(x$fit)
  show("Held-out rows", round(x$rows), cbind(share = sprintf("%.1f%%", 100 * x$share)))
  show(sprintf("Their profit, %s in all", money(sum(x$profit))), x$profit, cbind(total = money(rowSums(x$profit), 4L)))
  invisible(x)
}
