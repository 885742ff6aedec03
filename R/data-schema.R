# A model remembers the names, kinds and levels of its features, and lines all other data up with them.
# A `foreign` model is one of xgboost's: it knows no levels, and reads an absent sparse entry as missing.

#' What a model must remember about its training features
#' @param features List from `as_features()`.
#' @noRd
feature_schema <- function(features) {
  levels <- vector("list", length(features$kinds))
  for (j in which(is_categorical(features$kinds))) {
    column <- features$values[[features$positions[j]]]
    subject <- column_subject(features$names[j] %||% j)
    if (features$kinds[j] == "text") check_categories(column, subject, TRUE)
    check_limit(nlevels(column), most_levels, subject, "levels")
    if (features$kinds[j] == "factor") check_categories(column, subject, FALSE)
    levels[[j]] <- levels(column)
  }
  list(names = features$names, kinds = features$kinds, levels = levels, missing = features$missing)
}

#' What messages call a column
#' @param name String, or its position.
#' @noRd
column_subject <- function(name) paste("Column", some_of(name))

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
    if (isTRUE(features$open_ended)) features <- with_zero_columns(features, length(schema$kinds))
    if (length(features$kinds) != length(schema$kinds)) {
      fail("{.arg {arg}} has {length(features$kinds)} column{?s}, but the model has {length(schema$kinds)}.")
    }
  } else if (!identical(features$names, schema$names)) {
    # make.unique() pairs off blank names in their order.
    found <- match(make.unique(schema$names), make.unique(respell(features$names, schema$names)))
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

#' Sparse features with at least some number of columns
#' @inheritParams align_features
#' @param columns Whole number.
#' @noRd
with_zero_columns <- function(features, columns) {
  values <- features$values
  added <- columns - length(features$kinds)
  if (added <= 0L || !isS4(values)) {
    return(features)
  }
  values@p <- c(values@p, rep(length(values@x), added))
  values@Dim[2L] <- columns
  replace(features, c("values", "positions", "kinds"), list(values, seq_len(columns), rep("number", columns)))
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
  } else if (schema$kinds[j] == "date" && features$kinds[j] == "time" && is_whole_days(column)) {
    # A spreadsheet's dates are read as times.
    features$values[[position]] <- as.Date(as.POSIXlt(column))
  } else if (is.null(column) || !all(is.na(column))) {
    # A column of nothing but NA is read as logical whatever it was meant to hold.
    fail_changed(column, name, arg, features$kinds[j], schema$kinds[j])
  }
  features
}

#' Whether times are all midnights in their own zone
#' @param times POSIXct vector.
#' @noRd
is_whole_days <- function(times) {
  parts <- as.POSIXlt(times)
  !any(parts$hour + parts$min + parts$sec > 0, na.rm = TRUE)
}

#' Stop at a column whose kind has changed
#' @param column Vector, or `NULL` in a matrix.
#' @inheritParams recode_levels
#' @param now,before Strings: the kinds.
#' @noRd
fail_changed <- function(column, name, arg, now, before) {
  held <- c(
    number = "numbers", date = "dates", time = "times", factor = "categories", code = "categories", text = "text"
  )
  if (is.logical(column)) held[["number"]] <- "logical values"
  fail(c(
    "Column {.val {name}} of {.arg {arg}} holds {held[[now]]}, but held {held[[before]]} in training.",
    x = if (is.factor(column)) "It has values such as {some_of(least_numeric(enc2utf8(levels(column))))}.",
    i = if (is.null(column)) {
      "Pass a data frame, since a matrix holds only numbers."
    } else if (now == "number" && is_categorical(before)) {
      "Read it as text: readers take codes such as 01 for numbers, and F and T for logical values."
    }
  ))
}

#' A factor in a model's levels; others become missing, with a warning
#'
#' Levels count as `tidy_text()` reads them, so that a factor and its text may stand in for each other. The model's
#' levels stay as they came, since xgboost knows them by their position.
#' @param column Factor.
#' @param levels Character vector of the model's levels.
#' @param name String: the column's name.
#' @param arg String: the argument that it came in.
#' @noRd
recode_levels <- function(column, levels, name, arg) {
  tidy <- tidy_text(levels(column))
  same <- identical(levels(column), levels)
  codes <- match(tidy, if (same) tidy else tidy_text(levels), incomparables = NA)
  if (same && identical(codes, seq_along(levels))) {
    return(column)
  }
  unseen <- if (anyNA(codes)) tidy[is.na(codes) & !is.na(tidy) & tabulate(column, length(tidy)) > 0L]
  if (length(unseen) > 0L) {
    near <- unseen[fold_text(unseen) %in% fold_text(levels)]
    cli::cli_warn(class = "costboost_new_level", c(
      "Column {.val {name}} of {.arg {arg}} has levels not seen in training, scored as missing: {some_of(unseen)}.",
      i = if (length(near) > 0L) "These differ from known ones only in case or spaces: {some_of(near)}."
    ))
  }
  structure(codes[column], levels = levels, class = "factor")
}

#' A number for each column, from a full vector or from values named for some columns
#' @param values Numeric vector or list, or text such as "(1,0,-1)".
#' @param schema List with the columns' `names` and `kinds`.
#' @param default Number for the columns that are not named.
#' @param arg String: the argument that the values came in.
#' @noRd
per_column <- function(values, schema, default, arg) {
  if (rlang::is_string(values)) {
    values <- utils::type.convert(strsplit(gsub("[][() ]", "", values), ",")[[1L]], as.is = TRUE)
  }
  values <- unlist(values)
  full <- rep(default, length(schema$kinds))
  by_name <- rlang::is_named(values) && !is.null(schema$names)
  if (!is.numeric(values) || anyNA(values) || (!by_name && length(values) != length(full))) {
    fail("{.arg {arg}} must have a number for each of the {length(full)} columns, or be named by column.")
  }
  replace(full, if (by_name) column_positions(names(values), schema, arg) else seq_along(full), values)
}

#' @param names Character vector.
#' @inheritParams per_column
#' @noRd
column_positions <- function(names, schema, arg) {
  positions <- match(names, schema$names)
  if (anyNA(positions)) fail("{.arg {arg}} names columns that the data lacks: {some_of(names[is.na(positions)])}.")
  positions
}
