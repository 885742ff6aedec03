# Numbers and paragraphs as people read them.

#' Amounts as people write them
#' @param x Numeric vector.
#' @param digits Whole number of significant digits; whole units are never rounded away.
#' @noRd
money <- function(x, digits = 6L) {
  vapply(x, format, "", digits = digits, big.mark = ",", scientific = FALSE)
}

#' Print a labelled paragraph
#' @param label,text Strings.
#' @noRd
print_field <- function(label, text) {
  writeLines(strwrap(paste0(label, ": ", text), min(getOption("width"), 100L), exdent = 2L))
}

#' @param share Numeric vector.
#' @noRd
percent <- function(share) paste0(signif(100 * share, 3L), "%")
