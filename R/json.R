# JSON as xgboost reads and writes it, for the documents of ubjson.R.

#' Strings as JSON literals
#' @param strings Character vector.
#' @noRd
json_strings <- function(strings) {
  distinct <- unique(strings)
  quoted <- vapply(distinct, function(string) jsonlite::toJSON(string, auto_unbox = TRUE), "", USE.NAMES = FALSE)
  quoted[match(strings, distinct)]
}

#' @param value A document.
#' @noRd
write_json <- function(value) {
  type <- attr(value, "type")
  if (!is.null(type)) {
    # xgboost takes a number without a point or exponent for an integer, and refuses it among floats.
    paste0("[", paste(sprintf(if (type == "d") "%.8E" else "%d", value), collapse = ","), "]")
  } else if (is.character(value)) {
    quote_json(value)
  } else if (!is.list(value)) {
    sprintf("%d", as.integer(value))
  } else if (is.null(names(value))) {
    paste0("[", paste(vapply(value, write_json, ""), collapse = ","), "]")
  } else {
    paste0("{", paste(sprintf("%s:%s", quote_json(names(value)), vapply(value, write_json, "")), collapse = ","), "}")
  }
}

#' Like `json_strings()`, but quick for the plain words that fill a model file
#' @inheritParams json_strings
#' @noRd
quote_json <- function(strings) {
  if (any(grepl("[^A-Za-z0-9_]", strings, perl = TRUE))) json_strings(strings) else sprintf("\"%s\"", strings)
}

#' @param text String.
#' @noRd
read_json <- function(text) {
  string <- "\"[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+\""
  # The parser recurses without a limit.
  brackets <- utf8ToInt(gsub(paste0(string, "|[^][{}\"]++|\""), "", text, perl = TRUE, useBytes = TRUE))
  if (max(0L, cumsum(2L * (brackets %in% utf8ToInt("[{")) - 1L)) > most_nesting) {
    stop("it is nested too deeply", call. = FALSE)
  }
  # xgboost writes NaN and Infinity, which are not JSON.
  for (word in list(c("NaN", "0.0"), c("Infinity", "3.4028235e38"))) {
    text <- gsub(paste0(string, "(*SKIP)(*FAIL)|", word[1L]), word[2L], text, perl = TRUE, useBytes = TRUE)
  }
  jsonlite::parse_json(`Encoding<-`(text, "UTF-8"))
}
