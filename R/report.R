#' A report on a fit, for a director and for a validator
#'
#' Writes one HTML file that needs no other file and no network. Its first page gives the rule, its totals in money,
#' how sure they are, what drives the rule and what would break it. The record that follows has the call, data,
#' payoffs, features, constraints, folds, AUC, calibration, segments and versions. It holds no row of the data.
#'
#' The totals are the fit's estimate per row times `cases`. A fit from [xgb.load()] has no held-out rows, so its
#' report lacks the break-even values, the folds and the AUC.
#'
#' @param fit A fit from [costboost()].
#' @param file String: the path to write to.
#' @param newdata Data frame of rows that the fit has not seen, or `NULL`. It adds their actions, what drives those in
#'   money, and the drift; and, if it has outcomes, what the rule earned there.
#' @param ... Further arguments for [backtest()] on `newdata`, such as `by` and `time` for the segments.
#' @param cases Number: the size of the campaign. By default the rows of `newdata`, or else the held-out cases.
#' @param currency String: the unit of the payoffs, such as `"$"` or `"EUR"`.
#' @param title String.
#' @return `file`, invisibly.
#' @examplesIf rlang::is_installed("htmltools")
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' fit <- costboost(returned ~ recency + order_days, retail, coupon, eta = 0.1, seed = 1)
#' profit_report(fit, tempfile(fileext = ".html"), cases = 50000, currency = "GBP")
#' @export
profit_report <- function(fit, file, newdata = NULL, ..., cases = NULL, currency = "", title = "Profit report") {
  rlang::check_installed("htmltools", version = "0.5.0")
  fit <- as_fit(fit)
  strings <- list(file = if (!missing(file)) file, currency = currency, title = title)
  for (arg in names(strings)) {
    if (!rlang::is_string(strings[[arg]])) fail("{.arg {arg}} must be a string, not {describe(strings[[arg]])}.")
  }
  if (is.null(newdata) && ...length() > 0L) {
    fail("Further arguments, such as {.arg by}, are for the rows of {.arg newdata}, but there is none.")
  }
  later <- if (!is.null(newdata)) backtest(fit, newdata, ...)
  cases <- check_number(cases %||% nrow(newdata) %||% round(sum(fit$confusion$rows)), "cases", 0, 1e15, above = TRUE)
  facts <- list(
    fit = fit, later = later, cases = cases, amount = function(x, digits = 3L) in_currency(x, currency, digits),
    importance = as.data.frame(xgb.importance(model = fit$booster)),
    drivers = if (!is.null(newdata)) money_drivers(fit, newdata, list(...)[["data"]]),
    # The page shows no expected maximum profit.
    sensitivity = if (!is.null(fit$held_out$rewards)) profit_sensitivity(fit, factors = 3:5 / 6, draws = 1L)
  )
  write_whole(charToRaw(html_page(title, director_page(facts), validator_record(facts))), file)
  invisible(file)
}

#' Amounts with their currency
#' @param x Numeric vector.
#' @param currency String.
#' @param digits Whole number of significant digits. More would be false precision.
#' @noRd
in_currency <- function(x, currency, digits) {
  gap <- if (grepl("[[:alpha:]]$", currency)) "\u00a0"
  text <- vapply(abs(signif(replace(x, is.na(x), 0), digits)), function(size) {
    format(size, digits = digits, nsmall = if (size == round(size)) 0L else 2L, big.mark = ",", scientific = FALSE)
  }, "")
  ifelse(is.na(x), "", paste0(ifelse(x < 0, "\u2212", ""), currency, gap, text))
}

#' Each feature's mean absolute contribution to the decisions, largest first
#' @inheritParams profit_report
#' @param data Data frame or `NULL`, as in `backtest()`.
#' @noRd
money_drivers <- function(fit, newdata, data) {
  rows <- unique(round(seq(1, nrow(newdata), length.out = 1000L)))
  # The backtest has warned of these rows already.
  reasons <- suppressWarnings(decision_reasons(fit, take_rows(newdata, rows), Inf, take_rows(data, rows)))
  sort(c(tapply(abs(reasons$contribution), reasons$feature, mean)), decreasing = TRUE)
}
