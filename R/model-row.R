# Scoring row by row must not pay for checks that the model settles, nor for what only a batch or an odd row needs.

#' A booster's predictions for one row that needs no conversion; `NULL` for any other data
#' @param booster A booster.
#' @param newdata Any object.
#' @noRd
predict_row <- function(booster, newdata) {
  entry <- model_entry(booster)
  query <- entry$row_query
  values <- if (!is.null(query)) plain_row(newdata, entry$parts$schema)
  if (!is.null(values)) {
    query$features$values <- values
    booster_scores(entry$parts$model, entry$pointer %||% compiled_model(booster), query, FALSE)
  }
}

#' The values of one row as the engine reads them, or `NULL`
#' @inheritParams predict_row
#' @param schema List from `feature_schema()`.
#' @noRd
plain_row <- function(newdata, schema) {
  if (inherits(newdata, "data.frame")) {
    # A number that stands for a missing value must not be mistaken for a level's code.
    if (anyNA(schema$missing %||% NA) || !any(is_categorical(schema$kinds))) {
      frame_row(newdata, schema$names, schema$kinds, schema$levels)
    }
  } else if (!is.object(newdata) && is.numeric(newdata) && identical(dim(newdata), c(1L, length(schema$kinds)))) {
    if (identical(dimnames(newdata)[[2L]], schema$names) && all(schema$kinds == "number")) newdata
  }
}

#' The query for one row, but for its values; `NULL` if the model needs more
#' @param booster The parts of a booster, checked.
#' @noRd
row_query <- function(booster) {
  schema <- booster$schema
  if (is.null(schema$needs_margin)) {
    features <- list(
      values = NULL, rows = 1L, positions = seq_along(schema$kinds), missing = schema$missing %||% NA_real_
    )
    list(
      features = features, base_margin = NULL, rounds = rounds_to_use(booster, NULL, NULL), resources = row_resources
    )
  }
}

# One row is no work for threads or vectors.
row_resources <- list(threads = 1L, isa = 0L)
