# The data stage. A problem is the user's table and arguments, checked and frozen, as a list of:
#   features   aligned with their schema, and in the order of their names, so that the order of columns changes
#              nothing; `columns` has the names in the user's order
#   believed   the features that the user has named, which are never taken for ids
#   rows       how many there are; `side` holds the columns that formulas and other arguments read
#   weight     how many cases each row stands for, or 1
#   group      each row's group, or NULL; `times` likewise
#   cluster    rows that share a number stay in one fold, and count once in the interval
#   period     rows that share a number drift together, or NULL
#   nfold      how many folds; `folds` are the user's, or NULL
#   limits     with their costs as numbers; `frozen_limits` are for new rows
#   today      each row's action under the user's baseline, or NULL
#   given      the parameters, with a seed; `settings` are the other arguments for training

#' @param features List from `as_features()`.
#' @param side Data frame from `side_columns()`.
#' @param payoff A payoff.
#' @param roles Named list of `costboost()`'s `group`, `time`, `weights` and `baseline`.
#' @param limits List from `new_limits()`, or `NULL`.
#' @param given List from `gather_params()`.
#' @param settings Named list of `costboost()`'s arguments for training and resampling.
#' @param named Character vector: the features that a formula names.
#' @noRd
new_problem <- function(features, side, payoff, roles, limits, given, settings, named) {
  rows <- features$rows
  if (rows == 0L) fail("The data has no rows.")
  if (length(features$kinds) == 0L) fail("The data has no columns to learn from.")
  if (!is.null(settings$folds) && !is.null(roles$time)) fail("Give only one of {.arg folds} and {.arg time}.")
  for (limit in limits) {
    if (!is.null(limit$total)) {
      fail(c("A fit takes a budget {.arg per_row}.", i = "A {.arg total} is for one batch: give it to {.fn predict}."))
    }
  }
  schema <- feature_schema(features)
  marked <- if (is.list(features$values)) vapply(features$values[features$positions], inherits, NA, "AsIs")
  features <- align_features(features, schema, "data")
  by_name <- rlang::is_dictionaryish(stats::setNames(nm = features$names))
  if (by_name) given <- with_named_constraints(given, schema)
  limits <- map_costs(limits, function(cell, subject) freeze_cell(cell, subject, side))
  group <- if (!is.null(roles$group)) as_clusters(roles$group, side, rows)
  list(
    features = if (by_name) take_features(features, order(features$names, method = "radix")) else features,
    columns = features$names,
    believed = c(
      named, features$names[marked], names(given$monotone_constraints), unlist(given$interaction_constraints)
    ),
    rows = rows, side = side, weight = row_weights(roles$weights, side, rows), group = group,
    times = as_times(roles$time, side, rows), cluster = group %||% seq_len(rows), period = NULL,
    nfold = settings$nfold %||% default_nfold(max(group %||% rows), roles), folds = settings$folds,
    limits = evaluate_limits(limits, rows, side), frozen_limits = limits,
    today = if (!is.null(roles$baseline)) {
      action_codes(row_values(roles$baseline, side, rows, "baseline"), payoff, "baseline")
    },
    given = override_params(given, list(seed = resolve_params(given[names(given) == "seed"])$seed %||% draw_seed())),
    settings = settings
  )
}

#' Parameters whose constraints go by name, and so hold for any order of the columns
#' @inheritParams new_problem
#' @param schema List from `feature_schema()`.
#' @noRd
with_named_constraints <- function(given, schema) {
  if (any(lengths(given[param_names(rlang::names2(given)) == "cat_penalty"]) > 1L)) {
    fail("{.fn costboost} takes one {.arg cat_penalty} for all columns.")
  }
  constraints <- c("monotone_constraints", "interaction_constraints")
  params <- resolve_params(given[param_names(rlang::names2(given)) %in% constraints])
  directions <- as_monotone(params$monotone_constraints, schema)
  groups <- as_interactions(params$interaction_constraints, schema, first = 0L)
  named <- list(
    monotone_constraints = stats::setNames(directions, schema$names[seq_along(directions)])[directions != 0L],
    interaction_constraints = lapply(groups, function(group) schema$names[group + 1L])
  )
  c(without_params(given, constraints), named[lengths(named) > 0L])
}

#' A task for the problem's features, whose doubtful levels have been reported already
#' @param given List from `gather_params()`.
#' @param dmatrix A DMatrix.
#' @noRd
problem_task <- function(given, dmatrix) {
  suppressWarnings(new_task(given, dmatrix), classes = "costboost_doubtful_levels")
}

#' A booster whose features are in the order in which the user gave them
#' @param booster A booster of a problem's features.
#' @param columns Character vector, or `NULL`: the problem's.
#' @noRd
in_user_order <- function(booster, columns) {
  if (is.null(columns) || identical(columns, booster$schema$names)) {
    return(booster)
  }
  from <- order(match(booster$schema$names, columns))
  by_column <- lengths(booster$schema) == length(from)
  booster$schema[by_column] <- lapply(booster$schema[by_column], `[`, from)
  booster$feature_names <- booster$schema$names
  splits <- booster$model$nodes$left >= 0L
  booster$model$nodes$feature[splits] <- order(from)[booster$model$nodes$feature[splits] + 1L] - 1L
  booster
}

#' Refuse a feature that gives the outcome away, as the outcome's own column would
#' @param features List from `as_features()`.
#' @param outcome Integer vector of classes, or double vector of amounts.
#' @noRd
check_not_outcome <- function(features, outcome) {
  if (isS4(features$values)) {
    return(invisible())
  }
  first <- match(outcome, outcome)
  probe <- seq_len(min(200L, length(outcome)))
  for (j in seq_along(features$positions)) {
    same_pattern <- function(rows) {
      values <- feature_column(features, j, rows)
      if (is.double(outcome)) {
        identical(as.double(values), outcome[rows])
      } else {
        identical(match(values, values), first[rows])
      }
    }
    if (same_pattern(probe) && same_pattern(seq_along(outcome))) {
      fail("The feature {.val {features$names[j] %||% j}} is the outcome under another name. Leave it out.")
    }
  }
}
