# A DMatrix from a file, named as xgboost names it: "path?format=csv&label_column=0#cache".

file_options <- list(
  csv = c("label_column", "weight_column", "header", "delimiter", "dec", "na", "skip"), libsvm = "indexing_mode"
)

#' @param uri String: a path, perhaps with options.
#' @param missing Number that stands for a missing value.
#' @noRd
read_dmatrix <- function(uri, missing) {
  path <- if (file.exists(uri)) uri else sub("[?][^?]*(=[?][^?]*)*$|#[^#?/]*$", "", uri)
  if (!utils::file_test("-f", path)) fail("There is no file {.file {path}}.")
  pairs <- strsplit(gsub("^[?]|#.*", "", substring(uri, nchar(path) + 1L)), "&", fixed = TRUE)[[1L]]
  options <- stats::setNames(as.list(sub("^[^=]*=", "", pairs)), sub("=.*", "", pairs))
  by_ending <- c(csv = "csv", tsv = "csv", libsvm = "libsvm", svm = "libsvm")[tolower(sub(".*[.]", "", path))]
  format <- options[["format"]] %||% unname(by_ending)
  # An absolute path cannot be taken for a URL or for "stdin".
  file <- normalizePath(path)
  if (is.na(format)) {
    return(read_saved_dmatrix(file))
  }
  known <- c("format", file_options[[check_choice(format, "format", names(file_options))]])
  for (name in setdiff(names(options), known)) fail_unknown(name, known, "file option")
  fields <- if (format == "csv") read_csv(file, options) else read_libsvm(file, options)
  dmatrix <- new_dmatrix(list(features = as_features(fields$data, basename(path), missing)))
  # A LIBSVM file does not say how many columns of zeros follow its last entry.
  if (format == "libsvm") dmatrix$features$open_ended <- TRUE
  for (name in c("label", "weight")) setinfo(dmatrix, name, fields[[name]])
  if (!is.null(fields$qid)) setinfo(dmatrix, "qid", fields$qid)
  dmatrix
}

#' @param file String: a path.
#' @noRd
read_saved_dmatrix <- function(file) {
  dmatrix <- tryCatch(readRDS(file), error = function(error) NULL, warning = function(warning) NULL)
  if (!is_dmatrix(dmatrix)) {
    fail(c(
      "{.file {file}} is not a file from costboost's {.fn xgb.DMatrix.save}.",
      i = "For a text file, add \"?format=csv\" or \"?format=libsvm\" to its name."
    ))
  }
  dmatrix
}

#' Run a reader, whose warnings mean that it guessed or left something out
#' @param code Expression that reads.
#' @inheritParams read_saved_dmatrix
#' @noRd
read_strictly <- function(code, file) {
  faults <- character()
  note <- function(condition) faults <<- c(faults, conditionMessage(condition))
  # fread() must run to its end after a warning, to clean up.
  value <- tryCatch(withCallingHandlers(code, warning = function(warning) {
    note(warning)
    invokeRestart("muffleWarning")
  }), error = note)
  if (length(faults) > 0L) fail("Cannot read {.file {file}}: {enc2utf8(faults[1L])}")
  value
}

#' The `data`, `label`, `weight` and `qid` of lines like "label[:weight] [qid:query] index:value ..."
#' @inheritParams read_csv
#' @noRd
read_libsvm <- function(file, options) {
  rlang::check_installed("Matrix")
  mode <- check_choice(options[["indexing_mode"]] %||% "0", "indexing_mode", c("0", "1", "-1"))
  lines <- read_strictly(readLines(file, warn = FALSE), file)
  lines <- sub("^\\xEF\\xBB\\xBF|#.*", "", lines, perl = TRUE, useBytes = TRUE)
  has <- function(pattern) grepl(pattern, lines, perl = TRUE, useBytes = TRUE)
  line <- which(has("\\S"))
  lines <- lines[line]
  if (length(lines) == 0L) fail("{.file {file}} has no rows.")
  check_lines <- function(bad, fault) if (length(bad) > 0L) fail("Line {line[bad[1L]]} of {.file {file}} {fault}.")
  number <- "[-+]?+(?:[\\d.]++(?:e[-+]?\\d++)?|inf(?:inity)?|nan?)"
  shape <- sprintf("(?i)^\\s*+%1$s(?::%1$s)?+(?:\\s++qid:\\d++)?+(?:\\s++\\d++:%1$s)*+\\s*+$", number)
  check_lines(which(!has(shape)), "is not in LIBSVM's form, a label and then pairs such as 3:0.5")
  weighted <- has("^\\s*+[^\\s:]++:")
  check_lines(which(weighted != weighted[1L]), "differs from the first in whether its label has a weight")
  queried <- has("(?i)qid:")
  check_lines(which(queried != queried[1L]), "differs from the first in whether it has a `qid`")
  qid <- if (queried[1L]) as.numeric(sub("(?i).*qid:(\\d+).*", "\\1", lines, perl = TRUE))
  if (queried[1L]) lines <- sub("(?i)qid:\\d+", "", lines, perl = TRUE)

  numbers <- read_strictly(scan(text = chartr(":", " ", lines), na.strings = c("NA", "na"), quiet = TRUE), file)
  entries <- nchar(lines) - nchar(gsub(":", "", lines, fixed = TRUE)) - weighted
  first <- cumsum(c(1, utils::head(1 + weighted + 2 * entries, -1L)))
  pairs <- matrix(numbers[-c(first, first + weighted)], 2L)
  row <- rep(seq_along(lines), entries)
  column <- pairs[1L, ] + (mode == "0" || (mode == "-1" && any(pairs[1L, ] == 0)))
  check_lines(row[column == 0], "has the index 0, but `indexing_mode=1` counts from 1")
  check_limit(max(0, column), most_columns, basename(file), "columns")
  data <- Matrix::sparseMatrix(row, column, x = pairs[2L, ], dims = c(length(lines), max(0, column)))
  if (length(data@x) < length(row)) check_lines(row[duplicated(row * most_columns + column)], "has an index twice")
  list(data = data, label = numbers[first], weight = if (weighted[1L]) numbers[first + 1], qid = qid)
}
