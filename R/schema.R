# A model remembers the names, kinds and levels of its features, and lines all other data up with them.
# A `foreign` model is one of xgboost's: it knows no levels, and reads an absent sparse entry as missing.

# The engine numbers a level's bin in 16 bits.
most_levels <- 65535L

#' What a model must remember about its training features
#' @param features List from `as_features()`.
#' @noRd
feature_schema <- function(features) {
  levels <- vector("list", length(features$kinds))
  for (j in which(is_categorical(features$kinds))) {
    column <- features$values[[features$positions[j]]]
    if (features$kinds[j] == "text") check_text(column, features$names[j])
    if (nlevels(column) > most_levels) {
      fail("Column {.val {features$names[j]}} has {nlevels(column)} levels; the limit is {most_levels}.")
    }
    levels[[j]] <- levels(column)
  }
  list(names = features$names, kinds = features$kinds, levels = levels, missing = features$missing)
}

#' @param kinds Character vector of column kinds.
#' @noRd
is_categorical <- function(kinds) kinds %in% c("factor", "text", "code")

#' Line features up with a model's: columns by name, levels by text
#' @param features List from `as_features()`.
#' @param schema List from `feature_schema()`.
#' @param arg String: the argument that the features came in.
#' @noRd
align_features <- function(features, schema, arg) {
  if (is.null(schema$names) || is.null(features$names)) {
    if (length(features$kinds) != length(schema$kinds)) {
      fail("{.arg {arg}} has {length(features$kinds)} column{?s}, but the model has {length(schema$kinds)}.")
    }
  } else if (!identical(features$names, schema$names)) {
    # make.unique() pairs off blank names in their order.
    found <- match(make.unique(schema$names), make.unique(features$names))
    if (anyNA(found)) {
      fail("{.arg {arg}} lacks {sum(is.na(found))} column{?s} of the model: {some_of(schema$names[is.na(found)])}.")
    }
    features$positions <- features$positions[found]
    features$kinds <- features$kinds[found]
  }
  features["names"] <- list(schema$names)
  if (is.na(features$missing)) features$missing <- schema$missing %||% NA_real_
  if (isTRUE(schema$foreign)) features$absent_is_missing <- TRUE
  for (j in which(features$kinds != schema$kinds | is_categorical(schema$kinds))) {
    features <- align_column(features, schema, j, arg)
  }
  features
}

#' @inheritParams align_features
#' @param j Whole number: the model's column.
#' @noRd
align_column <- function(features, schema, j, arg) {
  name <- schema$names[j] %||% j
  position <- features$positions[j]
  column <- if (is.list(features$values)) features$values[[position]]
  if (schema$kinds[j] == "code" || (isTRUE(schema$foreign) && !is_categorical(features$kinds[j]))) {
    # No names of levels or kinds of numbers are known, so they count as they are.
    if (features$kinds[j] == "text") {
      fail("Column {.val {name}} of {.arg {arg}} holds text, but the model knows its categories by number only.")
    }
  } else if (is_categorical(schema$kinds[j]) && is_categorical(features$kinds[j])) {
    features$values[[position]] <- recode_levels(column, schema$levels[[j]], name, arg)
  } else if (is.null(column) || !all(is.na(column))) {
    # A column of nothing but NA is read as logical whatever it was meant to hold.
    held <- c(number = "numbers", date = "dates", time = "times", factor = "categories", text = "text")
    held[["code"]] <- held[["factor"]]
    fail(paste(
      "Column {.val {name}} of {.arg {arg}} holds {held[[features$kinds[j]]]},",
      "but held {held[[schema$kinds[j]]]} in training."
    ))
  }
  features
}

#' A factor in a model's levels; others become missing, with a warning
#' @param column Factor.
#' @param levels Character vector of the model's levels.
#' @param name String: the column's name.
#' @param arg String: the argument that it came in.
#' @noRd
recode_levels <- function(column, levels, name, arg) {
  if (identical(levels(column), levels)) {
    return(column)
  }
  codes <- match(levels(column), levels)
  # Text is trimmed on reading and a factor is not, and either may stand in for the other.
  codes[is.na(codes)] <- match(trimws(levels(column)[is.na(codes)]), trimws(levels))
  unseen <- levels(column)[is.na(codes) & tabulate(column, nlevels(column)) > 0L]
  if (length(unseen) > 0L) {
    cli::cli_warn(
      "Column {.val {name}} of {.arg {arg}} has levels not seen in training, scored as missing: {some_of(unseen)}.",
      class = "costboost_new_level"
    )
  }
  structure(codes[as.integer(column)], levels = levels, class = "factor")
}
