# A model remembers the names, kinds and levels of its features, and lines all other data up with them.
# A `foreign` model is one of xgboost's: it may know no levels, and reads an absent sparse entry as missing.

#' What a model must remember about its training features
#'
#' This is the one place where a kind is inferred from the look of the values.
#' @param features List from `as_features()`.
#' @noRd
feature_schema <- function(features) {
  kinds <- features$kinds
  levels <- vector("list", length(kinds))
  faults <- rep(NA_character_, length(kinds))
  for (j in which(is_categorical(kinds))) {
    column <- features$values[[features$positions[j]]]
    if (kinds[j] == "text" && !inherits(column, "AsIs")) kinds[j] <- text_kind(levels(column))
    if (!is_categorical(kinds[j])) next
    subject <- column_subject(features$names[j] %||% j)
    fault <- if (kinds[j] != "code") category_fault(column, codes = kinds[j] == "factor")
    if (!is.null(fault)) faults[j] <- paste(subject, fault)
    if (is.null(fault) || kinds[j] != "text") check_limit(nlevels(column), most_levels, subject, "levels")
    levels[[j]] <- levels(column)
  }
  report_categories(faults[!is.na(faults)], kinds[!is.na(faults)] == "text")
  list(names = features$names, kinds = kinds, levels = levels, missing = features$missing)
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
  faults <- hints <- character()
  for (j in which(features$kinds != schema$kinds | is_categorical(schema$kinds))) {
    column <- if (is.list(features$values)) features$values[[features$positions[j]]]
    aligned <- align_column(column, features$kinds[j], schema, j, arg)
    if (is.character(aligned)) {
      faults <- c(faults, aligned[1L])
      hints <- union(hints, aligned[-1L])
    } else if (!is.null(aligned)) {
      features$values[[features$positions[j]]] <- aligned
      if (!is.factor(aligned)) features$kinds[j] <- schema$kinds[j]
    }
  }
  if (length(faults) > 0L) fail(c(each_fault(faults), stats::setNames(hints, rep("i", length(hints)))))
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

#' A column as the model's kind; or, as strings, why it cannot be that and perhaps a hint
#' @param column Vector, or `NULL` in a matrix.
#' @param kind String: what it holds.
#' @inheritParams align_features
#' @param j Whole number: the model's column.
#' @noRd
align_column <- function(column, kind, schema, j, arg) {
  name <- schema$names[j] %||% j
  wanted <- schema$kinds[j]
  as_they_are <- isTRUE(schema$foreign) && !is_categorical(kind) && (is.null(column) || wanted == "number")
  if (wanted == "code" || as_they_are) {
    # No names of levels or kinds of numbers are known, or a matrix holds the levels' codes.
    if (kind != "text") {
      return(column)
    }
    sprintf("%s of `%s` holds text, but the model knows its categories by number only", column_subject(name), arg)
  } else if (is_categorical(wanted) && is_categorical(kind)) {
    recode_levels(column, schema$levels[[j]], name, arg)
  } else {
    convert_column(column, kind, wanted, name, arg)
  }
}

#' A column as another kind, where each value says by itself what it is; else strings as from `align_column()`
#' @inheritParams align_column
#' @param wanted String: the kind in training.
#' @param name String: the column's name.
#' @noRd
convert_column <- function(column, kind, wanted, name, arg) {
  odd <- if (is.factor(column)) enc2utf8(levels(column)[tabulate(column, nlevels(column)) > 0L])
  if (kind == "text" && !is_categorical(wanted)) {
    parsed <- parse_times(levels(column), wanted)
    odd <- intersect(odd, levels(column)[is.na(parsed)])
    if (length(odd) == 0L) {
      return(parsed[column])
    }
  }
  if (wanted == "date" && kind == "time" && is_whole_days(column)) {
    # A spreadsheet's dates are read as times.
    as.Date(as.POSIXlt(column))
  } else if (!is.null(column) && all(is.na(column))) {
    # A column of nothing but NA is read as logical whatever it was meant to hold.
    rep(NA_real_, length(column))
  } else {
    describe_change(column, kind, wanted, odd, sprintf("%s of `%s`", column_subject(name), arg))
  }
}

#' Whether times are all midnights in their own zone
#' @param times POSIXct vector.
#' @noRd
is_whole_days <- function(times) {
  parts <- as.POSIXlt(times)
  !any(parts$hour + parts$min + parts$sec > 0, na.rm = TRUE)
}

#' How a column's kind has changed, and perhaps a hint
#' @inheritParams convert_column
#' @param odd Character vector of the values at fault.
#' @param subject String that starts the sentence.
#' @noRd
describe_change <- function(column, kind, wanted, odd, subject) {
  held <- c(
    number = "numbers", date = "dates", time = "times", factor = "categories", code = "categories", text = "text"
  )
  now <- if (is.logical(column)) "logical values" else held[[kind]]
  examples <- if (length(odd) > 0L) paste(". It has values such as", some_of(unreadable(odd))) else ""
  c(
    sprintf("%s holds %s, but held %s in training%s", subject, now, held[[wanted]], examples),
    if (is.null(column)) {
      "Pass a data frame, since a matrix holds only numbers."
    } else if (!is_categorical(kind) && is_categorical(wanted)) {
      "Read it as text: readers take codes such as 01 for numbers, and F and T for logical values."
    }
  )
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
