# Settings that have a value for each feature, turned into the engine's form.

#' @param params List from `resolve_params()`.
#' @param schema List from `feature_schema()`.
#' @param data The training DMatrix.
#' @noRd
with_constraints <- function(params, schema, data) {
  params$monotone_constraints <- as_monotone(params$monotone_constraints, schema)
  params$interaction_constraints <- as_interactions(params$interaction_constraints, schema, first = 0L)
  params$feature_weights <- as.double(if (!is.null(data$feature_weights)) {
    data$feature_weights[align_features(data$features, schema, "data")$positions]
  })
  if (length(params$monotone_constraints) > 0L && params$objective %in% c("reg:absoluteerror", "reg:quantileerror")) {
    fail("{params$objective} resets its leaves to quantiles, which would break {.arg monotone_constraints}.")
  }
  check_room_to_split(data$weight, params)
  params
}

#' Warn of weights, such as those scaled to add up to 1, that are too light for two leaves
#' @param weight Numeric vector or `NULL`.
#' @inheritParams with_constraints
#' @noRd
check_room_to_split <- function(weight, params) {
  # These objectives' hessians are at most 1.
  bounded <- isTRUE(objectives[[params$objective]]$label %in% c("number", "probability", "class"))
  total <- sum(weight) * max(1, params$scale_pos_weight)
  least <- 2 * params$min_child_weight
  if (bounded && total >= smallest_float && total < least && length(weight) >= least) {
    cli::cli_warn(c(
      "The weights add up to {signif(sum(weight), 3L)}, so {.arg min_child_weight} lets no tree split.",
      i = "Scale them to a mean of 1."
    ))
  }
}

#' @inheritParams per_column
#' @noRd
as_monotone <- function(values, schema) {
  directions <- if (!is.null(values)) per_column(values, schema, 0, "monotone_constraints")
  if (!all(directions %in% -1:1)) fail("{.arg monotone_constraints} must be -1, 0 or 1, not {some_of(directions)}.")
  unordered <- which(directions != 0 & is_categorical(schema$kinds))
  if (length(unordered) > 0L) {
    fail("The categorical column {some_of(schema$names[unordered] %||% unordered)} has no order to be monotone in.")
  }
  as.integer(if (any(directions != 0)) directions)
}

#' Groups of positions counted from 0
#' @param groups List of vectors of names or positions, or text such as "[[0,1],[2]]".
#' @inheritParams per_column
#' @param first Whole number that the user's positions count from.
#' @noRd
as_interactions <- function(groups, schema, first) {
  if (rlang::is_string(groups) && startsWith(trimws(groups), "[")) {
    groups <- lapply(with_engine(document_read(charToRaw(enc2utf8(groups)))), unlist)
  }
  if (!is.null(groups) && !is.list(groups)) fail("{.arg interaction_constraints} must be a list of groups of columns.")
  positions <- seq_along(schema$kinds) - 1L
  lapply(unname(groups), function(group) {
    if (is.character(group)) {
      return(column_positions(group, schema, "interaction_constraints") - 1L)
    }
    if (!is.numeric(group) || !all((group - first) %in% positions)) {
      fail("{.arg interaction_constraints} must hold names, or positions from {first} to {max(positions) + first}.")
    }
    as.integer(group - first)
  })
}
