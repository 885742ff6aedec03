# The levels of categorical columns as xgboost 3.1 and later hold them, in the object `cats`. Its `enc` has an entry
# for each column: the bytes of the levels' text with their `offsets`, or whole numbers with the code of their `type`.

text_type <- 0L
int64_type <- 15L
# UBJSON has no unsigned types of these widths, so large values come back negative.
unsigned_spans <- c("12" = 2^16, "14" = 2^32)

#' Levels as whole numbers, or `NULL` unless that is all they are
#' @param levels Character vector.
#' @noRd
whole_levels <- function(levels) {
  numbers <- suppressWarnings(as.numeric(levels))
  plain <- levels == sprintf("%.0f", numbers) | levels == as.character(numbers)
  if (length(levels) > 0L && isTRUE(all(plain & abs(numbers) < 2^53 & numbers == round(numbers)))) numbers
}

#' The levels that `recode_levels()` scores as missing or as an earlier level
#' @inheritParams whole_levels
#' @noRd
are_idle_levels <- function(levels) {
  tidy <- tidy_text(levels)
  is.na(tidy) | duplicated(tidy)
}

#' One column's `entry`, and the `order` of its levels counted from 0
#' @param levels Character vector, or `NULL` for a numeric column.
#' @param type Whole number: the type that a file gave them; or `NULL` to go by their look, as pandas reads them.
#' @noRd
encode_levels <- function(levels, type) {
  if (length(levels) == 0L) {
    return(list(entry = list(offsets = list(), values = list()), order = integer()))
  }
  numbers <- if (!identical(type, text_type)) whole_levels(levels)
  if (!is.null(numbers)) {
    return(list(entry = list(type = type %||% int64_type, values = as.list(numbers)), order = order(numbers) - 1L))
  }
  # Under their own names xgboost would score these as categories. Under others it refuses them.
  idle <- which(are_idle_levels(levels))
  bytes <- lapply(enc2utf8(replace(levels, idle, sprintf("(not a level: %d)", idle))), charToRaw)
  signed <- lapply(bytes, function(level) (as.integer(level) + 128L) %% 256L - 128L)
  # xgboost searches the levels in the order of their signed bytes.
  keys <- vapply(signed, function(level) paste(as.raw(level + 128L), collapse = ""), "")
  list(
    entry = list(offsets = as.list(c(0L, cumsum(lengths(bytes)))), values = as.list(unlist(signed))),
    order = order(keys, method = "radix") - 1L
  )
}

#' The object `cats`; `NULL` unless every categorical column has levels
#' @param schema List from `feature_schema()` or `foreign_schema()`.
#' @noRd
document_cats <- function(schema) {
  categorical <- is_categorical(schema$kinds)
  if (!any(categorical) || any(schema$kinds == "code")) {
    return(NULL)
  }
  columns <- lapply(seq_along(categorical), function(j) {
    encode_levels(if (categorical[j]) schema$levels[[j]], schema$level_types[j])
  })
  orders <- lapply(columns, `[[`, "order")
  list(
    enc = lapply(columns, `[[`, "entry"), feature_segments = as.list(c(0L, cumsum(lengths(orders)))),
    sorted_idx = as.list(unlist(orders))
  )
}

#' One column's levels; `NULL` if it has none
#' @param entry Part of a document.
#' @param subject String: what messages call the column.
#' @param version Number from `writer_version()`.
#' @noRd
decode_levels <- function(entry, subject, version) {
  check_fields(entry, field_set("offsets", "type", "values"), "cats/enc")
  values <- as.double(field(entry, "values"))
  levels <- if (is.null(entry[["type"]])) {
    decode_text(values, as.double(field(entry, "offsets")), subject, version)
  } else {
    decode_numbers(values, entry[["type"]], subject)
  }
  idle <- are_idle_levels(levels)
  if (any(idle)) {
    refuse(sprintf("levels that are blank, or differ only in outer spaces: %s has %s", subject, some_of(levels[idle])))
  }
  if (length(levels) > 0L) levels
}

#' @param values,offsets Numeric vectors: signed bytes, and where each level starts among them.
#' @inheritParams decode_levels
#' @noRd
decode_text <- function(values, offsets, subject, version) {
  if (version < 3.04 && any(values < 0)) {
    refuse(sprintf("the levels of %s: xgboost garbled text that is not ASCII before version 3.4", subject))
  }
  sizes <- diff(offsets)
  stopifnot("a column's levels do not add up" = all(sizes >= 0) && sum(sizes) == length(values))
  by_level <- split(as.raw(values %% 256), factor(rep(seq_along(sizes), sizes), seq_along(sizes)))
  levels <- `Encoding<-`(vapply(by_level, rawToChar, "", USE.NAMES = FALSE), "UTF-8")
  stopifnot("a level is not text" = validUTF8(levels))
  levels
}

#' @param values Numeric vector.
#' @param type Number: xgboost's code for their type.
#' @inheritParams decode_levels
#' @noRd
decode_numbers <- function(values, type, subject) {
  if (!is_count(type, 9, 16) || !all(abs(values) < 1e15)) {
    refuse(sprintf("the levels of %s, which are neither text nor whole numbers of at most 15 digits", subject))
  }
  span <- unsigned_spans[as.character(type)]
  # As factor() spells them.
  as.character(if (is.na(span)) values else values %% span)
}

#' What a file of xgboost's says about its features
#' @param learner Part of a document.
#' @param cats Part of a document, or `NULL`.
#' @param features Whole number.
#' @inheritParams decode_levels
#' @noRd
foreign_schema <- function(learner, cats, features, version) {
  types <- as.character(unlist(learner[["feature_types"]]))
  schema <- list(
    names = as_feature_names(unlist(learner[["feature_names"]]), features),
    kinds = replace(rep("number", features), which(types == "c"), "code"), foreign = TRUE
  )
  if (length(types) == features && features > 0L) schema$types <- types
  entries <- cats[["enc"]]
  if (length(entries) > 0L) {
    stopifnot("its levels do not fit its columns" = length(entries) == features)
    schema$levels <- lapply(seq_len(features), function(j) {
      decode_levels(entries[[j]], paste("column", some_of(schema$names[j] %||% j)), version)
    })
    schema$kinds[lengths(schema$levels) > 0L] <- "factor"
    schema$level_types <- vapply(entries, function(entry) as.integer(entry[["type"]] %||% text_type), 0L)
  }
  schema
}
