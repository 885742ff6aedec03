#' Profit as a yardstick metric
#'
#' Makes a metric set for tune's `tune_grid()` and its like. The first metric, `"profit"`, is the mean profit per
#' row of the decisions that [profit()] takes on the predicted probabilities. With case weights it is their
#' weighted mean.
#'
#' Columns of probabilities that are named `.pred_<level>` are matched to the outcome by name. Others count by
#' position, and a single one is that of yardstick's `event_level`.
#'
#' @param payoff A payoff of numbers or formulas. One from [payoff()] must name its `positive` outcome, because
#'   costboost's default is the second level and yardstick's the first.
#' @param ... More yardstick metrics of classes or probabilities, such as `roc_auc`.
#' @param threshold Number as in [profit()], or `NULL` for the action of highest expected profit.
#' @param columns Character vector: the columns that the payoff's formulas use, which tune then takes from the
#'   resampled data. `NULL` takes every name in the formulas for a column; give it if some are constants.
#' @return A metric set, as from yardstick's `metric_set()`. It serves any model, not only costboost's.
#' @seealso [fit_boost_tree()], `vignette("frameworks")`
#' @examplesIf rlang::is_installed("yardstick")
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' metrics <- profit_metric_set(coupon, yardstick::roc_auc)
#' scored <- data.frame(returned = factor(c("no", "no", "yes")), .pred_no = c(0.9, 0.6, 0.7))
#' metrics(scored, returned, .pred_no)
#' @export
profit_metric_set <- function(payoff, ..., threshold = NULL, columns = NULL) {
  rlang::check_installed("yardstick")
  check_named_outcomes(payoff)
  if (has_vectors(payoff$cells)) {
    fail(c("Payoffs that are vectors cannot follow rows into resamples.", i = "Use formulas, such as `~ -amount`."))
  }
  if (!is.null(threshold)) check_number(threshold, "threshold", 0, 1)
  used <- as.character(unlist(lapply(payoff$cells[has_formula(payoff$cells)], free_variables)))
  columns <- unique(columns %||% used)
  if (!all(columns %in% used)) {
    fail("{.arg columns} has names that the payoff does not use: {some_of(setdiff(columns, used))}.")
  }
  # A set names each metric by the code that it was given as, and tune looks for the results under that name.
  profit <- yardstick_profit(with_own_constants(payoff, columns), columns, threshold)
  yardstick::metric_set(profit, ...)
}

#' A payoff whose formulas carry what they read besides some columns, and so mean the same on tune's workers
#' @inheritParams profit_metric_set
#' @noRd
with_own_constants <- function(payoff, columns) {
  for (i in which(has_formula(payoff$cells))) {
    formula <- payoff$cells[[i]]
    kept <- new.env(parent = baseenv())
    reader <- rlang::new_function(NULL, formula[[2L]], environment(formula))
    keep_globals(reader, kept, list(subject = cell_names(payoff)[i]), columns)
    environment(payoff$cells[[i]]) <- kept
  }
  payoff
}

#' @inheritParams profit_metric_set
#' @noRd
yardstick_profit <- function(payoff, columns, threshold) {
  force(payoff)
  force(threshold)
  metric <- function(data, truth, ..., estimator = NULL, na_rm = TRUE, event_level = "first", case_weights = NULL) {
    table <- dplyr::ungroup(data)
    check_columns(table, columns, "data")
    label <- dplyr::pull(table, {{ truth }})
    if (!is.factor(label)) fail("{.arg truth} must be a factor, not {describe(label)}.")
    prob <- name_by_level(dplyr::select(table, ...), levels(label), event_level)
    weights <- as.double(unlist(lapply(dplyr::select(table, {{ case_weights }}), unclass)))
    if (length(weights) == 0L) weights <- rep(1, length(label))
    complete <- stats::complete.cases(label, prob, weights)
    estimates <- vapply(dplyr::group_rows(data), function(rows) {
      if (!any(complete[rows]) || !(na_rm || all(complete[rows]))) {
        return(NA_real_)
      }
      rows <- rows[complete[rows]]
      side <- if (length(columns) > 0L) table[rows, columns, drop = FALSE]
      scored <- scored_rows(prob[rows, , drop = FALSE], label[rows], payoff, side, weights[rows])
      total_profit(scored, threshold) / sum(weights[rows])
    }, 0)
    tibble::tibble(
      dplyr::group_keys(data),
      .metric = "profit", .estimator = if (nlevels(label) > 2L) "multiclass" else "binary", .estimate = estimates
    )
  }
  # tune joins the columns in `by` to the predictions.
  structure(yardstick::new_prob_metric(metric, "maximize"), by = if (length(columns) > 0L) columns)
}

#' Columns of probabilities as a matrix with a named column for each level
#' @param columns Data frame.
#' @param levels Character vector.
#' @param event_level String: "first" or "second".
#' @noRd
name_by_level <- function(columns, levels, event_level) {
  prob <- as.matrix(columns)
  single <- ncol(prob) == 1L && length(levels) == 2L
  if (!is.numeric(prob) || !(single || ncol(prob) == length(levels))) {
    fail("Give a column of probabilities for each of the {length(levels)} levels, or one column for two levels.")
  }
  found <- match(names(columns), paste0(".pred_", levels))
  if (anyNA(found)) {
    sides <- c("first", "second")
    found <- if (single) match(check_choice(event_level, "event_level", sides), sides) else seq_along(levels)
  }
  if (single) prob <- cbind(prob, 1 - prob)
  colnames(prob) <- levels[union(found, seq_along(levels))]
  prob
}
