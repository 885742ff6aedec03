# Delimited files. fread() would guess the delimiter, the header and the decimal mark, and be silently wrong, so it is
# given each of them: the user's option, or else the only reading that the file's first lines allow.

first_lines <- 100L

# What other programs write for a missing value.
missing_marks <- "(?i)^([-?.*]+|#.*[!?a]|n/?a|null|none|missing|unknown)$"

#' A delimited file's `data`, `label` and `weight`
#' @inheritParams read_saved_dmatrix
#' @param options Named list of strings.
#' @noRd
read_csv <- function(file, options) {
  skip <- check_count(utils::type.convert(options[["skip"]] %||% "0", as.is = TRUE), "skip", min = 0)
  lines <- read_strictly(scan(file, "", first_lines, sep = "\n", skip = skip, quiet = TRUE), file)
  sep <- options[["delimiter"]] %||% find_delimiter(lines, file)
  dec <- check_choice(options[["dec"]] %||% ".", "dec", c(".", ","))
  read <- function(...) {
    read_strictly(file = file, data.table::fread(
      file = file, sep = sep, dec = dec, skip = skip, na.strings = c("NA", options[["na"]]), blank.lines.skip = TRUE,
      integer64 = "double", logical01 = FALSE, keepLeadingZeros = FALSE, data.table = FALSE, ...
    ))
  }
  top <- read(header = FALSE, colClasses = "character", nrows = first_lines)
  roles <- list(label = options[["label_column"]] %||% "-1", weight = options[["weight_column"]] %||% "-1")
  first <- unlist(top[1L, ])
  names_role <- any(grep("^-?[0-9]+$", roles, value = TRUE, invert = TRUE) %in% first)
  has_names <- function() names_role || has_header(top, file)
  header <- options[["header"]]
  header <- if (is.null(header)) has_names() else check_choice(tolower(header), "header", c("true", "false")) == "true"
  # fread() passes over first lines with another number of fields. Only above a header are they surely a title.
  passed_over <- !identical(unlist(read(header = FALSE, colClasses = "character", nrows = 1L)), first)
  if (passed_over && !(header && has_names())) {
    fail_reading(file, "its first lines differ in their number of fields", "Pass over a title with the option `skip`.")
  }
  table <- read(header = header)
  check_numbers(table, header, file, if (sep == ";" && is.null(options[["dec"]])) top)
  roles <- Map(role_position, roles, paste0(names(roles), "_column"), list(table), header)
  roles <- roles[lengths(roles) > 0L]
  if (length(roles) > 0L) table <- without_empty_rows(table, roles[[1L]])
  data <- list2DF(unclass(table)[setdiff(seq_along(table), roles)], nrow(table))
  # Without a header, columns count by position.
  c(list(data = if (header) data else unname(data)), lapply(roles, function(column) table[[column]]))
}

#' @inheritParams read_saved_dmatrix
#' @param fault String: a sentence without its full stop.
#' @param hints Character vector.
#' @noRd
fail_reading <- function(file, fault, hints) {
  fail(c("Cannot read {.file {file}}: {fault}.", stats::setNames(hints, rep("i", length(hints)))))
}

#' The mark that most lines have outside quotes
#' @param lines Character vector.
#' @inheritParams read_saved_dmatrix
#' @noRd
find_delimiter <- function(lines, file) {
  bare <- strsplit(gsub("\"[^\"]*\"", "", paste(lines, collapse = "\n"), useBytes = TRUE), "\n", useBytes = TRUE)[[1L]]
  counts <- vapply(c("\t", ",", ";", "|"), function(mark) sum(grepl(mark, bare, fixed = TRUE, useBytes = TRUE)), 0L)
  if (counts[[1L]] > 0L && endsWith(tolower(file), ".tsv")) {
    return("\t")
  }
  found <- names(which(counts == max(counts) & counts > 0L))
  if (length(found) > 1L) {
    fail_reading(file, paste("its fields could be split at any of", some_of(found)), "Give the option `delimiter`.")
  }
  # One column, or columns between spaces.
  if (length(found) == 0L) "auto" else found
}

#' Whether the first row holds names, where it cannot be read the other way
#' @param top Data frame of the first rows, as text.
#' @inheritParams read_saved_dmatrix
#' @noRd
has_header <- function(top, file) {
  first <- enc2utf8(unlist(top[1L, ], use.names = FALSE))
  filled <- !first %in% c("", NA)
  numeric <- look_numeric(first)
  over_numbers <- vapply(top, function(column) any(look_numeric(column[-1L])), NA)
  recurs <- vapply(top, function(column) column[1L] %in% column[-1L], NA)
  # pandas names columns 0, 1, 2 and so on.
  counts_up <- length(first) > 2L && identical(first, as.character(seq_along(first) - 1L))
  name <- which(filled & (counts_up | (!numeric & over_numbers)))
  value <- which(filled & (numeric | recurs | grepl(missing_marks, first, perl = TRUE)))
  if (xor(length(name) > 0L, length(value) > 0L)) {
    return(length(name) > 0L)
  }
  doubt <- c(intersect(name, value), if (length(name) < length(value)) name else value, 1L)[1L]
  fail_reading(
    file, sprintf("column %d starts with %s, which could be a name or a value", doubt, describe(first[doubt])),
    c("Give the option `header=true` or `header=false`.", "Pass over the lines of a title with one such as `skip=2`.")
  )
}

#' Stop at a column of numbers that the settings leave as text, or may have misread
#' @param table Data frame.
#' @param header Flag.
#' @inheritParams has_header
#' @param top Data frame of the first rows as text, where a point may be a mark of thousands; or `NULL`.
#' @noRd
check_numbers <- function(table, header, file, top) {
  for (j in seq_along(table)) {
    odd <- if (is.character(table[[j]])) unread_numbers(table[[j]]) else points_for_thousands(top[[j]])
    if (length(odd) > 0L) {
      column <- some_of(if (header) names(table)[j] else j)
      fail_reading(file, sprintf("column %s has numbers that can be read two ways: %s", column, some_of(odd)), c(
        "Give the decimal mark as the option `dec=,` or `dec=.`, and remove any marks of thousands.",
        "Give a mark for missing values as an option such as `na=?`."
      ))
    }
  }
}

#' The cells that kept a column from being read as numbers, if it holds nothing else
#' @param cells Character vector.
#' @noRd
unread_numbers <- function(cells) {
  cells <- enc2utf8(setdiff(cells, c("", NA)))
  number <- look_numeric(cells)
  if (any(number) && all(number | grepl(missing_marks, cells, perl = TRUE))) {
    odd <- cells[is.na(suppressWarnings(as.numeric(cells)))]
    if (length(odd) > 0L) odd else grep("\\D", cells, value = TRUE)
  }
}

#' Which cells are numbers, with any marks of decimals and thousands
#' @inheritParams unread_numbers
#' @noRd
look_numeric <- function(cells) {
  number <- "(?i)^[-+]?(((\\d+|\\d{1,3}([.,' ]\\d{3})+)([.,]\\d*)?|[.,]\\d+)(e[-+]?\\d+)?|inf|nan)$"
  grepl(number, enc2utf8(cells), perl = TRUE)
}

#' A column's numbers with a point, if all could be thousands as in 1.200
#' @param cells Character vector, or `NULL`.
#' @noRd
points_for_thousands <- function(cells) {
  pointed <- grep("^[-+]?\\d*[.]\\d*$", enc2utf8(as.character(cells)), value = TRUE)
  if (all(grepl("^[-+]?[1-9]\\d{0,2}[.]\\d{3}$", pointed))) unique(pointed)
}

#' The position of the label's or the weight's column; empty for none
#' @param column String: its name, or its position counted from 0.
#' @param option String: the option that gave it.
#' @inheritParams check_numbers
#' @noRd
role_position <- function(column, option, table, header) {
  if (grepl("^-?[0-9]+$", column)) {
    return(setdiff(check_count(as.numeric(column), option, -1, ncol(table) - 1L) + 1L, 0L))
  }
  if (!header || !column %in% names(table)) {
    start <- if (header) paste("starts with", some_of(names(table))) else "does not start with a header"
    fail(c(
      "{.arg {option}} is {.val {column}}, but the file {start}.",
      i = "Give a position, or pass over the lines of a title with an option such as `skip=2`."
    ))
  }
  match(column, names(table))
}

#' A table without the rows of empty cells that spreadsheets leave
#' @param table Data frame.
#' @param filled Whole number: a column that every real row has a value in.
#' @noRd
without_empty_rows <- function(table, filled) {
  is_blank <- function(cells) if (is.character(cells)) cells %in% c("", NA) else is.na(cells)
  empty <- which(is_blank(table[[filled]]))
  for (column in table) empty <- empty[is_blank(column[empty])]
  if (length(empty) > 0L) list2DF(lapply(table, `[`, -empty)) else table
}
