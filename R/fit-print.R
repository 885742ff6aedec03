#' @export
print.costboost <- function(x, ...) {
  fit <- as_fit(x)
  cat(cli::pluralize("costboost model: {fit$booster$nfeatures} feature{?s}, {fit$nrounds} round{?s}"), "\n", sep = "")
  print_lines(fit_lines(fit))
  invisible(x)
}

#' @param lines Character vector, named by their labels.
#' @noRd
print_lines <- function(lines) for (i in seq_along(lines)) print_field(names(lines)[i], lines[[i]])

#' The paragraphs of a fit's printout
#' @param fit A fit.
#' @noRd
fit_lines <- function(fit) {
  c(
    Rule = describe_fitted_rule(fit), Limits = describe_fitted_limits(fit),
    Gain = paste0(describe_gain(fit$estimate, fit$baseline), "."), Profit = describe_profit(fit$estimate),
    `Without a rule` = if (!is.null(fit$untargeted)) {
      sprintf("the gain is %s.", describe_gain(fit$untargeted, fit$untargeted$phrase))
    },
    Caution = describe_identifiers(fit), Threshold = describe_tuning(fit), describe_model(fit),
    Measured = describe_folds(fit),
    `Not features` = if (length(fit$left_out) > 0L) sprintf("%s, used by other arguments.", toString(fit$left_out))
  )
}

#' @param estimate List from `estimate_gain()`.
#' @param baseline String: the rule that it is measured against.
#' @noRd
describe_gain <- function(estimate, baseline) {
  sprintf(
    "%s per row over %s (95%% interval %s to %s)%s", money(estimate$gain, 3L), baseline, money(estimate$lower, 3L),
    money(estimate$upper, 3L), if (estimate$lower > 0) "" else ", so no clear gain"
  )
}

#' @inheritParams describe_gain
#' @noRd
describe_profit <- function(estimate) {
  # A baseline that breaks even is zero but for rounding.
  amounts <- zapsmall(c(estimate$baseline, estimate$profit, estimate$upper), 9L)[1:2]
  moves <- function(from, to) {
    if (from == to) {
      return(paste("stays at", money(to, 3L)))
    }
    sprintf("%s from %s to %s", if (to > from) "rises" else "falls", money(from, 3L), money(to, 3L))
  }
  if (all(amounts < 0)) {
    saved <- if (amounts[2L] > amounts[1L]) sprintf(" (%.0f%% saved)", 100 * (1 - amounts[2L] / amounts[1L])) else ""
    return(sprintf("the loss per row %s%s.", moves(-amounts[1L], -amounts[2L]), saved))
  }
  lift <- if (is.na(estimate$lift) || amounts[1L] == 0) "" else sprintf(" (a lift of %.2f)", estimate$lift)
  sprintf("%s per row%s.", moves(amounts[1L], amounts[2L]), lift)
}

#' @param fit A fit.
#' @noRd
describe_fitted_rule <- function(fit) UseMethod("describe_fitted_rule")

#' @export
describe_fitted_rule.costboost <- function(fit) {
  words <- payoff_words(fit$payoff)
  if (fit$rule$type == "tuned" && !any(fit$rule$prices > 0)) {
    return(describe_cuts(words$actions[fit$rule$sides], fit$rule$tuned_threshold, words$outcomes[2L]))
  }
  if (!any(fit$rule$prices > 0)) {
    return(describe_rule(fit$payoff))
  }
  if (fit$rule$type == "tuned" || !is_constant(c(fit$payoff$cells, limit_cells(fit$limits)))) {
    return("each row gets the action that earns most after the price of the limits.")
  }
  priced <- fit$payoff
  by_outcome <- t(array(unlist(priced$cells), dim(priced$cells), dimnames(priced$cells)))
  priced$cells[] <- as.list(t(priced_values(by_outcome, fit$limits, fit$rule$prices)))
  describe_rule(priced)
}

#' @inheritParams describe_fitted_rule
#' @noRd
describe_fitted_limits <- function(fit) {
  if (is.null(fit$limits)) {
    return(NULL)
  }
  prices <- fit$rule$prices
  unit <- ifelse(vapply(fit$limits, `[[`, "", "kind") == "budget", "one more unit of money", "one more such row")
  effect <- ifelse(prices > 0, sprintf(" (%s would earn %s)", unit, money(pmin(prices, 1e15), 3L)), " (not reached)")
  paste0(paste0(describe_limits(fit$limits), ifelse(prices > largest_float, "", effect), collapse = "; "), ".")
}

#' @inheritParams describe_fitted_rule
#' @noRd
describe_identifiers <- function(fit) {
  found <- fit$identifiers
  if (is.null(found)) {
    return(NULL)
  }
  names <- some_of(found$names)
  kept <- all(found$names %in% (fit$booster$feature_names %||% found$names))
  remedy <- paste(c("`group`"[any(found$kinds != "date")], "`time`"[any(found$kinds == "date")]), collapse = " or ")
  sprintf(
    paste(
      "the gain above is %s. By recognising %s it would be %s (%s to %s), but only for rows with values that were seen",
      "in training. To settle it, give the column as %s; or name it in the formula, if new rows will have those values."
    ),
    if (kept) {
      paste("for new values of", names)
    } else {
      paste("without", some_of(setdiff(found$names, fit$booster$feature_names)))
    },
    if (length(found$names) == 1L) "it" else names,
    money(found$estimate$gain, 3L), money(found$estimate$lower, 3L), money(found$estimate$upper, 3L), remedy
  )
}

#' @inheritParams describe_fitted_rule
#' @noRd
describe_tuning <- function(fit) {
  if (is.null(fit$rule_gains)) {
    return(NULL)
  }
  if (fit$rule$type == "tuned") {
    return(sprintf(
      "tuned, because that is clearly better than going by expected profit (a gain of %s against %s).",
      money(fit$rule_gains$tuned$gain, 3L), money(fit$rule_gains$bayes$gain, 3L)
    ))
  }
  threshold <- fit$rule$tuned_threshold
  sprintf(
    "a tuned one%s %s, so it is not used.",
    if (threshold > 0 && threshold <= 1) sprintf(" (%s)", signif(threshold, 3L)) else "",
    if (fit$rule_gains$tuned$gain > fit$rule_gains$bayes$gain) "is not clearly better" else "earns no more"
  )
}

#' @inheritParams describe_fitted_rule
#' @noRd
describe_folds <- function(fit) {
  folds <- fit$folds
  paste0(
    sprintf("on %s rows that the rule had not seen", money(folds$rows)),
    if (!is.null(folds$groups)) sprintf(", as %s groups", money(folds$groups)),
    sprintf(", in %d %s.", folds$count, if (folds$in_time_order) "later periods" else "folds"),
    if (isTRUE(fit$copies > 0L)) {
      cli::pluralize(" {money(fit$copies)} {cli::qty(fit$copies)}cop{?y counts/ies count} once.")
    }
  )
}

#' Where a fit's profit comes from
#'
#' All figures are from held-out rows. With `weights` or a `base_rate`, rows are weighted by them.
#'
#' @param object A fit from [costboost()].
#' @param ... Must be empty. For the figures on other rows, use [backtest()].
#' @return A list of class `costboost_summary`: the tables `rows` and `profit` of actions by outcomes,
#'   the `share` of rows that get each action, and the `fit`.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' summary(costboost(returned ~ recency + order_days, retail, coupon, eta = 0.1, seed = 1))
#' @export
summary.costboost <- function(object, ...) {
  check_no_new_rows(...)
  tables <- as_fit(object)$confusion
  structure(c(tables, list(share = rowSums(tables$rows) / sum(tables$rows), fit = object)), class = "costboost_summary")
}

#' Refuse anything in the dots of a function that describes a fit's training
#' @param ... Its dots.
#' @noRd
check_no_new_rows <- function(...) {
  if (...length() > 0L) {
    name <- rlang::names2(list(...))[1L]
    fail(c(
      if (nzchar(name)) "Unknown argument {.arg {name}}." else "There is an extra argument.",
      i = "These figures are those of the training data. For other rows, use {.fn backtest}."
    ))
  }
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
  weighted_by <- c(if (isTRUE(x$fit$folds$weighted)) "by `weights`", if (any(x$fit$rate_factors != 1)) "to `base_rate`")
  title <- if (is.null(weighted_by)) {
    "Held-out rows"
  } else {
    paste("Cases, weighted", paste(weighted_by, collapse = " and "))
  }
  show(title, round(x$rows), cbind(share = sprintf("%.1f%%", 100 * x$share)))
  show(sprintf("Their profit, %s in all", money(sum(x$profit))), x$profit, cbind(total = money(rowSums(x$profit), 4L)))
  invisible(x)
}
