# Columns of text, which may hold categories, dates, or numbers that a reader could not parse.

#' Strings without outer spaces, and `NA` for blank ones
#'
#' Readers disagree on whether a blank cell is `""` or `NA`, and on trimming spaces.
#' @param text Character vector.
#' @noRd
tidy_text <- function(text) {
  text <- trim_text(text)
  replace(text, !nzchar(text), NA)
}

#' @inheritParams tidy_text
#' @noRd
trim_text <- function(text) gsub("(*UTF)^[\\h\\v]+|[\\h\\v]+$", "", enc2utf8(text), perl = TRUE)

#' Tidy strings as a factor whose level order is the same in every locale
#' @inheritParams tidy_text
#' @noRd
text_as_factor <- function(text) {
  distinct <- unique(as.vector(text))
  tidy <- tidy_text(distinct)
  levels <- unique(tidy[!is.na(tidy)])
  if (length(levels) > 1L) levels <- sort(levels, method = "radix")
  structure(match(tidy, levels)[match(text, distinct)], levels = levels, class = "factor")
}

#' Text as dates or times if it is all in the spelling that cannot be misread, and else as a factor
#'
#' Some readers parse such a column and others leave it as text.
#' @inheritParams tidy_text
#' @noRd
read_text <- function(text) {
  column <- text_as_factor(text)
  if (inherits(text, "AsIs")) {
    return(I(column))
  }
  parsed <- if (grepl("^[0-9]", levels(column)[1L])) iso_values(levels(column))
  if (is.null(parsed) || anyNA(parsed)) column else parsed[column]
}

#' Dates, times in UTC unless they have an offset, or seconds since midnight; `NULL` for other text
#' @inheritParams tidy_text
#' @noRd
iso_values <- function(text) {
  day <- "\\d{4}[-/]\\d\\d[-/]\\d\\d"
  clock <- "\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)?"
  all_are <- function(...) all(grepl(paste0("^", ..., "$"), text, perl = TRUE))
  if (all_are(day)) {
    as.Date(chartr("/", "-", text), "%Y-%m-%d")
  } else if (all_are(clock)) {
    as.double(iso_values(paste("1970-01-01", text)))
  } else if (all_are(day, "([ T]", clock, " ?(Z|UTC|[-+]\\d\\d(:?\\d\\d)?)?)?")) {
    part <- function(pattern) sub(paste0("^.{10}.*?(", pattern, ").*|.*"), "\\1", text, perl = TRUE)
    # strptime() stops at the end of its format, so surplus zeros stand in for absent parts.
    time <- sub("^:", "0:", paste0(part(clock), ":00:00"))
    offset <- substr(paste0(sub("^$", "+", sub(":", "", part("[-+][\\d:]+"))), "0000"), 1L, 5L)
    stamp <- paste(chartr("/", "-", substr(text, 1L, 10L)), offset, time)
    as.POSIXct(stamp, "UTC", format = "%Y-%m-%d %z %H:%M:%OS")
  }
}

# What text looks like when it is not meant as a category.
text_patterns <- local({
  currency <- "([A-Z]{0,2}\\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|[ACN][UAZ]D|[SND][EOK]K|PLN|BRL|kr\\.?|z\\x{142})?"
  c(
    dates = "^(\\d{1,4}[-/. ](\\d{1,2}|\\p{L}{3,9})[-/. ]\\d{2,4}|\\p{L}{3,9}\\.? \\d{1,2},? \\d{4})(,?[ T]\\d.*)?$",
    times = "^\\d{1,3}:\\d\\d(:[\\d.,]+)?\\h*([AaPp][Mm])?$",
    numbers = paste0(
      "^[-+(\\x{2212}]?", currency, "\\h*-?[.,]?\\p{Nd}[\\p{Nd}.,'\\x{2019}\\h]*([eE][-+]?\\d+)?", currency, "[-%)]?$"
    )
  )
})

#' Object to categories that are unlikely to be meant as such, unless they are marked by `I()`
#'
#' Text is refused. A factor draws a warning, since a reader may have made it but so may the user.
#' @param column Factor.
#' @param subject String that starts the message.
#' @param was_text Flag: did it come as strings?
#' @param codes Flag: may a few numbers, or any whole numbers, stand for categories?
#' @noRd
check_categories <- function(column, subject, was_text, codes = !was_text) {
  fault <- if (!inherits(column, "AsIs")) category_fault(column, codes)
  if (!is.null(fault)) {
    message <- c("{subject} {fault}.", i = "Convert or drop it, or wrap it in {.fn I} to keep these categories.")
    if (was_text) fail(message) else cli::cli_warn(message, class = "costboost_doubtful_levels")
  }
}

#' What is wrong with some categories, or `NULL`
#' @inheritParams check_categories
#' @noRd
category_fault <- function(column, codes) {
  many <- 20L
  counts <- tabulate(column, nlevels(column))
  levels <- setdiff(tidy_text(levels(column)[counts > 0L]), NA)
  probe <- levels[seq(1, length(levels), length.out = min(length(levels), 1000L))]
  share <- function(pattern) sum(grepl(paste0("(*UTF)", pattern), probe, perl = TRUE)) / max(1L, length(probe))
  resembles <- names(which(vapply(text_patterns, share, 0) > 0.5))
  if (codes && (length(levels) < many || all(grepl("^-?[0-9]+$", levels)))) resembles <- setdiff(resembles, "numbers")
  if (length(resembles) > 0L) {
    return(sprintf("holds %s as text, such as %s", resembles[1L], some_of(least_numeric(levels))))
  }
  if (length(levels) >= many && length(levels) > 0.95 * sum(counts) && 2 * sum(counts) > length(column)) {
    return("has a different string in nearly every row, like an id")
  }
  folded <- fold_text(levels)
  twin <- anyDuplicated(folded)
  if (twin > 0L) sprintf("has values that differ only in case or spaces: %s", some_of(levels[folded == folded[twin]]))
}

#' Strings without their case and spaces
#' @inheritParams tidy_text
#' @noRd
fold_text <- function(text) tolower(gsub("(*UTF)[\\h\\v]", "", enc2utf8(text), perl = TRUE))

#' The strings that R cannot read as numbers, or all if there are none
#' @inheritParams tidy_text
#' @noRd
least_numeric <- function(text) {
  unreadable <- text[is.na(suppressWarnings(as.numeric(text)))]
  if (length(unreadable) > 0L) unreadable else text
}

#' A label's strings or levels as a factor of tidy classes
#' @param label Character vector or factor.
#' @param arg String: the argument that it came in.
#' @noRd
as_classes <- function(label, arg) {
  was_text <- is.character(label)
  classes <- if (was_text) text_as_factor(label) else label
  tidy <- tidy_text(levels(classes))
  levels <- setdiff(tidy, NA)
  if (was_text) {
    # The order says which class is positive, so "no" must come before "Yes", and "2" before "10".
    numbers <- suppressWarnings(as.numeric(levels))
    levels <- levels[order(if (anyNA(numbers)) tolower(levels) else numbers, method = "radix")]
  }
  classes <- structure(match(tidy, levels)[classes], levels = levels, class = "factor")
  if (inherits(label, "AsIs")) classes <- I(classes)
  check_categories(classes, sprintf("`%s`", arg), was_text, codes = TRUE)
  classes
}

#' Column names, with those that `read.csv()` would change, or has changed, spelt as they are wanted
#' @param names,wanted Character vectors: what a table has, and what is needed of it.
#' @noRd
respell <- function(names, wanted) {
  absent <- wanted[!wanted %in% names]
  if (length(absent) == 0L || length(names) == 0L) {
    return(names)
  }
  spare <- which(!names %in% wanted)
  # Names that share a spelling, as "<5" and ">5" do, cannot be told apart.
  syntactic <- function(all) {
    spelt <- make.names(enc2utf8(all))
    replace(spelt, spelt %in% spelt[duplicated(spelt)], NA)
  }
  found <- match(names[spare], syntactic(wanted)[!wanted %in% names], incomparables = NA)
  found[is.na(found)] <- match(syntactic(names)[spare], absent, incomparables = NA)[is.na(found)]
  replace(names, spare[!is.na(found)], absent[found[!is.na(found)]])
}
