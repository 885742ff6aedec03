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

# The spellings of dates and times that cannot be misread, for strptime().
time_formats <- local({
  days <- c("%Y-%m-%d", "%Y/%m/%d")
  clocks <- c("%H:%M:%OS", "%H:%M")
  parts <- expand.grid(c(" ", "T"), clocks, c("", "Z", " UTC", " %z"), days)
  list(date = days, time = c(do.call(paste0, parts[c(4L, 1:3)]), days), number = clocks)
})

#' Text as days or seconds since 1970, or as seconds since midnight; `NA` where it is not spelt as that kind is
#' @param text Character vector from `tidy_text()`.
#' @param kind String: "date", "time", or "number" for a time of day.
#' @noRd
parse_times <- function(text, kind) {
  seconds <- rep(NA_real_, length(text))
  # %Y would take the 01 of 01/02/24 for a year.
  open <- grep(if (kind == "number") "^\\d\\d?:\\d\\d[ -~]{0,20}$" else "^\\d{4}[ -~]{6,40}$", text, perl = TRUE)
  if (kind == "time") {
    # %z takes +0100, but not +01:00 or +01.
    text[open] <- sub("(:[0-9.]+ ?[-+][0-9]{2})$", "\\100", sub("([-+][0-9]{2}):([0-9]{2})$", "\\1\\2", text[open]))
  }
  for (format in time_formats[[kind]]) {
    # strptime() ignores whatever follows its format, so both end in a mark.
    seconds[open] <- as.POSIXct(strptime(sprintf("%s|", text[open]), paste0(format, "|"), "UTC"))
    open <- open[is.na(seconds[open])]
  }
  switch(kind, date = seconds / 86400, time = seconds, number = seconds %% 86400)
}

#' What some text holds: the kind of `parse_times()` that all of it is spelt as, or "text"
#'
#' Some readers parse such a column and others leave it as text.
#' @inheritParams parse_times
#' @noRd
text_kind <- function(text) {
  reads_as <- function(kind) !is.na(parse_times(text[1L], kind)) && !anyNA(parse_times(text, kind))
  Find(reads_as, names(time_formats), nomatch = "text")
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

#' Why some categories are unlikely to be meant as such; `NULL` if they are likely, or are marked by `I()`
#' @param column Factor.
#' @param codes Flag: may a few numbers, or any whole numbers, stand for categories?
#' @noRd
category_fault <- function(column, codes) {
  if (inherits(column, "AsIs")) {
    return(NULL)
  }
  counts <- tabulate(column, nlevels(column))
  levels <- setdiff(tidy_text(levels(column)[counts > 0L]), NA)
  probe <- levels[seq(1, length(levels), length.out = min(length(levels), 1000L))]
  share <- function(pattern) sum(grepl(paste0("(*UTF)", pattern), probe, perl = TRUE)) / max(1L, length(probe))
  resembles <- names(which(vapply(text_patterns, share, 0) > 0.5))
  if (codes && (length(levels) < many_levels || all(grepl("^-?[0-9]+$", levels)))) {
    resembles <- setdiff(resembles, "numbers")
  }
  if (length(resembles) > 0L) {
    return(sprintf("holds %s as text, such as %s", resembles[1L], some_of(unreadable(levels))))
  }
  if (length(levels) >= many_levels && length(levels) > 0.95 * sum(counts) && 2 * sum(counts) > length(column)) {
    return("has a different string in nearly every row, like an id")
  }
  folded <- fold_text(levels)
  twin <- anyDuplicated(folded)
  if (twin > 0L) sprintf("has values that differ only in case or spaces: %s", some_of(levels[folded == folded[twin]]))
}

many_levels <- 20L

#' Object to doubtful categories, all at once
#'
#' Text is refused. A factor draws a warning, since a reader may have made it but so may the user.
#' @param faults Character vector of sentences without their full stops.
#' @param was_text Logical vector: did each column come as strings?
#' @noRd
report_categories <- function(faults, was_text) {
  advice <- "Convert or drop {if (length(faults) > 1L) 'each' else 'it'}, or wrap it in {.fn I} to keep it as it is."
  message <- c(each_fault(faults), i = advice)
  if (any(was_text)) fail(message)
  if (length(faults) > 0L) cli::cli_warn(message, class = "costboost_doubtful_levels")
}

#' Strings without their case and spaces
#' @inheritParams tidy_text
#' @noRd
fold_text <- function(text) tolower(gsub("(*UTF)[\\h\\v]", "", enc2utf8(text), perl = TRUE))

#' The strings that are neither numbers nor dates or times, or all if there are none
#' @inheritParams tidy_text
#' @noRd
unreadable <- function(text) {
  odd <- text[is.na(suppressWarnings(as.numeric(text)))]
  odd <- odd[is.na(parse_times(odd, "time")) & is.na(parse_times(odd, "number"))]
  if (length(odd) > 0L) odd else text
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
