# Columns of text, which may hold categories, dates, or numbers that a reader could not parse.

#' Strings as a factor whose level order is the same in every locale
#'
#' Readers disagree on whether a blank cell is `""` or `NA`, and on trimming spaces.
#' @param text Character vector.
#' @noRd
text_as_factor <- function(text) {
  distinct <- unique(as.vector(text))
  trimmed <- trimws(enc2utf8(distinct), whitespace = "[\\h\\v]")
  levels <- sort(setdiff(trimmed, ""), method = "radix")
  structure(match(trimmed, levels)[match(text, distinct)], levels = levels, class = "factor")
}

#' Whether text is all dates in the one spelling that cannot be misread
#'
#' Some readers turn such a column into dates and others leave it as text.
#' @param text Character vector.
#' @noRd
is_iso_date <- function(text) {
  pattern <- "^\\s*([0-9]{4}[-/][0-9]{2}[-/][0-9]{2})?\\s*$"
  if (!all(grepl(pattern, stats::na.omit(utils::head(text, 100L)), useBytes = TRUE))) {
    return(FALSE)
  }
  levels <- levels(text_as_factor(text))
  length(levels) > 0L && all(grepl(pattern, levels)) && !anyNA(iso_dates(levels))
}

#' @inheritParams is_iso_date
#' @noRd
iso_dates <- function(text) {
  text <- text_as_factor(text)
  as.Date(chartr("/", "-", levels(text)), "%Y-%m-%d")[text]
}

# What text looks like when it is not meant as a category.
text_patterns <- c(
  dates = "^(\\d{1,4}[-/. ](\\d{1,2}|\\p{L}{3,9})[-/. ]\\d{2,4}|\\p{L}{3,9}\\.? \\d{1,2},? \\d{4})([ T]\\d.*)?$",
  numbers = "^[-+(\\x{2212}]?\\p{Sc}?\\h*-?\\p{Nd}[\\p{Nd}.,'\\h]*([eE][-+]?\\d+)?[-\\p{Sc}%)]?$"
)

#' Refuse a text column that is unlikely to be meant as categories
#' @param column Factor made from the text.
#' @param name String: the column's name.
#' @noRd
check_text <- function(column, name) {
  levels <- levels(column)
  resembles <- vapply(text_patterns, function(pattern) {
    sum(grepl(paste0("(*UTF)", pattern), levels, perl = TRUE)) > length(levels) / 2
  }, NA)
  folded <- tolower(levels)
  fault <- if (any(resembles)) {
    unreadable <- levels[is.na(suppressWarnings(as.numeric(levels)))]
    examples <- some_of(if (length(unreadable) > 0L) unreadable else levels)
    sprintf("holds %s as text, such as %s", names(which(resembles))[1L], examples)
  } else if (length(levels) >= 50L && length(levels) > 0.95 * length(column)) {
    "has a different string in nearly every row, like an id"
  } else if (anyDuplicated(folded) > 0L) {
    sprintf("has values that differ only in case: %s", some_of(levels[folded == folded[anyDuplicated(folded)]]))
  }
  if (!is.null(fault)) {
    fail(c(
      "Column {.val {name}} {fault}.",
      i = "Convert or drop it, or make it a {.fn factor} to use its values as categories as they are."
    ))
  }
}
