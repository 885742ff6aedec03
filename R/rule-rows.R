# New rows for judging a fit: their actions and rewards, and which of them count.

#' @param newdata Value that must be a table of rows.
#' @param arg String: the argument that it came in.
#' @noRd
check_new_rows <- function(newdata, arg = "newdata") {
  if (missing(newdata) || is_dmatrix(newdata) || length(dim(newdata)) != 2L) {
    fail("{.arg {arg}} must be a data frame or a matrix.")
  }
}

#' A role that a fit has stored, if some rows have its columns
#' @param role A column's name, a one-sided formula or `NULL`.
#' @param ... Data frames or matrices.
#' @noRd
usable_role <- function(role, ...) {
  columns <- role_columns(role)
  if (all(columns %in% unlist(lapply(list(...), function(table) names(pick_columns(table, columns)))))) role
}

#' @inheritParams usable_role
#' @noRd
role_columns <- function(role) if (rlang::is_formula(role)) formula_variables(role) else spec_columns(role)

#' All that a backtest knows of each row
#' @inheritParams backtest
#' @param roles Named list of its `group`, `weights` and `baseline`.
#' @return List of the `features`, `scores`, `action`, `sample` and the action `today`; which rows' outcomes are
#'   `known`, and what was `observed` of those; which rows are `counted`; and how many were `seen` in training.
#' @noRd
backtest_rows <- function(fit, newdata, data, y, roles) {
  rows <- nrow(newdata)
  scores <- score_rows(fit, newdata, data)
  features <- summarised_features(fit, newdata)
  roles <- Map(function(given, name) given %||% usable_role(fit$roles[[name]], newdata, data), roles, names(roles))
  side <- side_columns(newdata, data, as.character(unlist(lapply(roles, role_columns))), rows)
  weight <- row_weights(roles$weights, side, rows)
  group <- if (!is.null(roles$group)) as_clusters(roles$group, side, rows)
  table <- if (is.null(data)) newdata else side_columns(newdata, data, union(names(data), colnames(newdata)), rows)
  known <- known_outcomes(fit, table, y)
  observed <- if (any(known)) {
    of_known <- function(values) if (NROW(values) == rows && !all(known)) take_rows(values, known) else values
    fit$roles[c("group", "weights")] <- list(of_known(group), if (!identical(weight, 1)) of_known(weight))
    if (is.numeric(fit$roles$propensity)) fit$roles$propensity <- of_known(fit$roles$propensity)
    fit_rewards(fit, of_known(table), scores_of_rows(scores, which(known)), of_known(y))
  }
  for_all <- function(values) if (!is.null(values)) replace(rep(NA_integer_, rows), known, values)
  stratum <- for_all(observed$stratum)
  cluster <- group %||% find_copies(features, c(list(replace(stratum %||% integer(rows), !known, 0L)), scores$cells))
  sample <- new_sample(rows, weight, cluster, NULL, stratum)
  action <- apply_policy(fit$rule, scores)
  seen <- !is.na(training_rows(fit[["training"]], features, for_all(observed$outcome)))
  if (any(seen)) warn_of_training_rows(seen)
  counted <- !is.na(action) & sample$weight > 0 & (all(seen) | !seen)
  if (!any(counted)) fail("No row of {.arg newdata} has an action and a weight.")
  list(
    features = features, scores = scores, action = action, sample = sample, known = known, observed = observed,
    today = if (!is.null(roles$baseline)) {
      action_codes(row_values(roles$baseline, side, rows, "baseline"), fit$payoff, "baseline")
    },
    own_baseline = identical(roles$baseline, fit$roles$baseline), counted = counted, seen = sum(seen)
  )
}

#' Which rows have an outcome and, for a fit from an experiment, an arm
#' @param table Data frame or matrix.
#' @inheritParams backtest
#' @noRd
known_outcomes <- function(fit, table, y) {
  is_known <- function(column) !is.na(if (is.character(column)) text_as_factor(column) else column)
  has_role <- function(role) {
    usable <- !is.null(usable_role(role, table))
    Reduce(`&`, lapply(pick_columns(table, role_columns(role)), is_known), rep(usable, nrow(table)))
  }
  known <- if (is.null(y)) has_role(fit$roles$outcome) else is_known(per_row(y, nrow(table), "y"))
  if (is.null(fit$roles$treatment)) known else known & has_role(fit$roles$treatment)
}

#' @param seen Logical vector.
#' @noRd
warn_of_training_rows <- function(seen) {
  cli::cli_warn(class = "costboost_training_rows", if (all(seen)) {
    c(
      "The fit was trained on these rows, so what it earns on them says nothing about new ones.",
      i = "There is no estimate. The fit's own `$estimate` is from held-out rows."
    )
  } else {
    "The fit was trained on {sum(seen)} of the {length(seen)} rows, which {?is/are} left out: {some_of(which(seen))}."
  })
}

#' Whether the rows with outcomes can stand for all
#' @param rows List from `backtest_rows()`.
#' @param scored Integer vector of those rows.
#' @noRd
can_estimate <- function(rows, scored) {
  if (length(scored) < 2L || rows$seen == length(rows$action)) {
    return(FALSE)
  }
  actions <- rownames(rows$scores$cells)
  given <- tabulate(rows$action[rows$counted], length(actions))
  known <- tabulate(rows$action[scored], length(actions))
  others <- (sum(known) - known) / pmax(1, sum(given) - given)
  rare <- which(known < given * others / 2 & stats::pbinom(known, given, others) < 1e-4)[1L]
  if (!is.na(rare)) {
    cli::cli_warn(class = "costboost_selected_outcomes", c(
      "The outcome is known for only {known[rare]} of the {given[rare]} rows that get {.val {actions[rare]}}.",
      i = "The rows with outcomes do not stand for the rest, so there is no estimate."
    ))
  }
  is.na(rare)
}
