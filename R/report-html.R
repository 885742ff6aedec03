# The parts of a report's page. All text goes through htmltools, which escapes it.

report_style <- "
body { font: 15px/1.45 system-ui, sans-serif; color: #222; max-width: 920px; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 1.7em; margin: 0 0 0.5em; }
h2 { font-size: 1.15em; color: #1f5a85; margin: 1.3em 0 0.3em; }
p, ul { margin: 0.4em 0; }
ul { padding-left: 1.2em; }
p, li, h1 { overflow-wrap: anywhere; }
img { max-width: 100%; height: auto; }
pre { background: #f5f6f7; padding: 0.7em; white-space: pre-wrap; overflow-wrap: anywhere; font-size: 0.85em; }
table { border-collapse: collapse; margin: 0.5em 0; font-size: 0.93em; }
th, td { padding: 0.2em 1.2em 0.2em 0; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.verdict { border-left: 6px solid #1f5a85; background: #eef4f8; padding: 0.6em 1em; }
.verdict.doubt { border-color: #c4501b; background: #fbf0e9; }
.verdict strong { font-size: 1.25em; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(320px, 1fr)); column-gap: 2em; }
.bar { display: block; height: 0.9em; margin-top: 0.25em; background: #1f5a85; print-color-adjust: exact; }
.note { color: #666; font-size: 0.88em; }
.record { margin-top: 3em; border-top: 2px solid #222; padding-top: 1em; break-before: page; }
@media print { body { font-size: 11px; margin: 0; } .record { border: 0; } img, tr { break-inside: avoid; } }
"

#' @param .tag String: an element's name.
#' @param ... Its attributes and children.
#' @noRd
html <- function(.tag, ...) htmltools::tag(.tag, list(...))

#' A whole document, as a string
#' @param title String.
#' @param ... The body.
#' @noRd
html_page <- function(title, ...) {
  # as.character() leaves out a head that is a tag.
  head <- htmltools::tagList(
    html("meta", charset = "utf-8"), html("meta", name = "viewport", content = "width=device-width, initial-scale=1"),
    html("title", title), html("style", htmltools::HTML(report_style))
  )
  body <- html("body", html("h1", title), ...)
  enc2utf8(paste0("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n", head, "\n</head>\n", body, "\n</html>\n"))
}

#' @param heading String.
#' @param ... Its content.
#' @noRd
html_section <- function(heading, ...) html("section", html("h2", heading), ...)

#' @param text String.
#' @noRd
html_note <- function(text) html("p", class = "note", text)

#' @param items Character vector; any names become labels.
#' @noRd
html_list <- function(items) {
  labels <- ifelse(nzchar(rlang::names2(items)), paste0(names(items), ": "), "")
  html("ul", lapply(paste0(labels, items), html, .tag = "li"))
}

#' @param columns Named list of vectors, or of lists of tags.
#' @param numbers Integer vector: the columns to align as numbers, besides those that are.
#' @param most Whole number of rows to show.
#' @noRd
html_table <- function(columns, numbers = integer(), most = 200L) {
  right <- vapply(columns, is.numeric, NA) | seq_along(columns) %in% numbers
  rows <- length(columns[[1L]])
  columns <- lapply(columns, function(column) {
    column <- utils::head(column, most)
    if (is.list(column)) {
      return(column)
    }
    replace(if (is.numeric(column)) money(column, 3L) else as.character(column), is.na(column), "")
  })
  line <- function(cell, values) {
    html("tr", unname(Map(function(value, right) html(cell, class = if (right) "number", value), values, right)))
  }
  body <- lapply(seq_len(min(rows, most)), function(i) line("td", lapply(columns, `[[`, i)))
  list(
    html("table", line("th", names(columns)), body),
    if (rows > most) html_note(sprintf("And %s more rows.", money(rows - most)))
  )
}

#' A picture, held in the page itself
#' @param plot A ggplot.
#' @param height Number of pixels.
#' @noRd
html_plot <- function(plot, height = 300) {
  htmltools::plotTag(print(plot), alt = plot$labels$title, width = 445, height = height, pixelratio = 2)
}

#' @param ... Parts to set side by side.
#' @noRd
html_pair <- function(...) html("div", class = "pair", lapply(Filter(length, list(...)), html, .tag = "div"))
