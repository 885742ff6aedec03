# Printouts of backtests and sensitivities.

#' @export
print.costboost_backtest <- function(x, ...) {
  rows <- x$rows
  cat(sprintf("costboost backtest: %s row%s\n", money(rows[["all"]]), if (rows[["all"]] == 1L) "" else "s"))
  fields <- c(
    `Training rows` = if (rows[["training"]] > 0L) {
      if (rows[["training"]] < rows[["all"]]) paste(money(rows[["training"]]), "left out.") else "all, so no estimate."
    },
    describe_earnings(x),
    Actions = paste0(paste(collapse = "; ", sprintf(
      "\"%s\" %s (%s in training)", x$actions$action, percent(x$actions$share), percent(x$actions$training)
    )), "."),
    Limits = if (!is.null(x$limits)) {
      amounts <- function(amount) ifelse(startsWith(x$limits$limit, "max_share"), percent(amount), money(amount, 3L))
      used <- sprintf("%s is %s, and %s was used", x$limits$limit, amounts(x$limits$allowed), amounts(x$limits$used))
      paste0(paste(used, collapse = "; "), ".")
    },
    Calibration = if (!is.null(x$calibration)) describe_calibration_check(x$calibration),
    Drift = describe_drift(x)
  )
  for (label in names(fields)) print_field(label, fields[[label]])
  if (!is.null(x$by)) {
    cat("\n")
    print_figures(x$by, 24L)
  }
  invisible(x)
}

#' A table with three significant digits
#' @param table Data frame.
#' @param most Whole number of rows to show.
#' @noRd
print_figures <- function(table, most = Inf) {
  shown <- utils::head(table, most)
  shown[] <- lapply(shown, function(column) if (is.numeric(column)) money(column, 3L) else column)
  print.data.frame(shown, row.names = FALSE)
  if (nrow(table) > most) cat(sprintf("... and %s more rows\n", money(nrow(table) - most)))
}

#' @param estimate List with `lower` and `upper`.
#' @noRd
interval_text <- function(estimate) {
  sprintf("95%% interval %s to %s", money(estimate$lower, 3L), money(estimate$upper, 3L))
}

#' @param x A backtest.
#' @noRd
describe_earnings <- function(x) {
  expected <- money(x$expected, 3L)
  if (is.null(x$estimate)) {
    return(c(Profit = sprintf("not measured. The model expects %s per row.", expected)))
  }
  c(
    Gain = sprintf(
      "%s per row over %s (%s)%s%s.", money(x$estimate$gain, 3L), x$baseline, interval_text(x$estimate),
      if (x$rows[["scored"]] < x$rows[["all"]]) sprintf(", on %s rows", money(x$rows[["scored"]])) else "",
      if (x$estimate$lower > 0) "" else if (x$estimate$upper < 0) ", a clear loss" else ", so no clear gain"
    ),
    Promised = if (!is.null(x$promised)) {
      sprintf(
        "%s (%s). The gain is %s.", money(x$promised$gain, 3L), interval_text(x$promised),
        if (x$change$upper < 0) "clearly lower" else if (x$change$lower > 0) "clearly higher" else "in line with that"
      )
    },
    Profit = sprintf(
      "%s per row against %s. The model expected %s.", money(x$estimate$profit, 3L), money(x$estimate$baseline, 3L),
      expected
    )
  )
}

#' @param calibration A backtest's.
#' @noRd
describe_calibration_check <- function(calibration) {
  off <- calibration$predicted < calibration$lower | calibration$predicted > calibration$upper
  paste0(paste(collapse = "; ", sprintf(
    "\"%s\" was predicted for %s and seen in %s%s", calibration$outcome, percent(calibration$predicted),
    percent(calibration$observed), ifelse(off, ", a clear difference", "")
  )), ".")
}

#' @inheritParams describe_earnings
#' @noRd
describe_drift <- function(x) {
  if (is.null(x$drift)) {
    return("not known, since this fit holds no summaries of its training rows.")
  }
  if (length(x$drifted) == 0L) {
    return("no feature has clearly shifted.")
  }
  more <- length(x$drifted) - 6L
  shown <- x$drift[match(utils::head(x$drifted, 6L), x$drift$feature), ]
  listed <- toString(sprintf("%s (PSI %.2f)", shown$feature, shown$psi))
  paste0(listed, if (more > 0L) sprintf(" and %d more", more), ".")
}

#' @export
print.costboost_sensitivity <- function(x, ...) {
  cat("costboost sensitivity to the payoffs\n")
  stated <- x$together[1L, ]
  print_field("As stated", sprintf(
    "the rule gains %s per row over %s (%s).", money(stated$gain, 3L), x$baseline, interval_text(stated)
  ))
  if (!is.na(x$margin)) {
    print_field("Break-even", sprintf(
      "the gain is gone if all earnings are %s smaller and all losses %s larger.", percent(x$margin), percent(x$margin)
    ))
  }
  print_field("Expected maximum profit", sprintf(
    "%s per row over %d draws of the payoffs. The kept rule earns %s, and does worse than the baseline in %s of them.",
    money(x$emp$profit, 3L), x$emp$draws, money(x$emp$kept_profit, 3L), percent(x$emp$risk)
  ))
  figures <- c("profit", "gain", "lower", "upper", "gain_anew")
  cat("\nThe kept rule gains nothing if one payoff alone is below or above these values\n")
  print_figures(x$break_even[c("cell", "value", "below", "above")], 24L)
  cat("\nAll earnings smaller and all losses larger, with the rule kept\n")
  print_figures(cbind(by = percent(x$together$error), x$together[figures]))
  if (!is.null(x$payoffs)) {
    cat("\nOther payoffs, with the rule kept\n")
    print_figures(x$payoffs[c("name", figures)])
  }
  invisible(x)
}
