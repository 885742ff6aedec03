# The part of UBJSON that xgboost reads and writes: big-endian, with counts ahead of arrays.
#
# A document is what jsonlite would parse: named lists, plain lists, strings and numbers. Besides, a vector
# from typed() is an array of one numeric type.

ubjson_sizes <- c(i = 1L, U = 1L, I = 2L, l = 4L, L = 8L, d = 4L, D = 8L)

# xgboost's documents nest eight deep. Ours inside them, with a payoff in a fit, some 30.
most_nesting <- 64L

#' @param values Numeric or logical vector.
#' @param type String: "d" for floats, "l" or "L" for 32- or 64-bit integers, "U" for bytes.
#' @noRd
typed <- function(values, type) structure(if (type == "d") as.double(values) else as.integer(values), type = type)

#' @param value A document.
#' @noRd
write_ubjson <- function(value) {
  long <- function(counts) writeBin(as.vector(rbind(integer(length(counts)), counts)), raw(), endian = "big")
  text <- function(string) c(charToRaw("L"), long(nchar(string, "bytes")), charToRaw(string))
  type <- attr(value, "type")
  if (!is.null(type)) {
    items <- if (type == "L") long(value) else writeBin(as.vector(value), raw(), ubjson_sizes[[type]], "big")
    c(charToRaw(paste0("[$", type, "#L")), long(length(value)), items)
  } else if (is.character(value)) {
    c(charToRaw("S"), text(enc2utf8(value)))
  } else if (!is.list(value)) {
    c(charToRaw("l"), writeBin(as.integer(value), raw(), endian = "big"))
  } else if (is.null(names(value))) {
    c(charToRaw("[#L"), long(length(value)), unlist(lapply(value, write_ubjson)))
  } else {
    members <- Map(function(key, member) c(text(key), write_ubjson(member)), enc2utf8(names(value)), value)
    c(charToRaw("{"), unlist(members, use.names = FALSE), charToRaw("}"))
  }
}

#' Reads bytes in order, and stops rather than read past their end
#' @param bytes Raw vector.
#' @noRd
byte_reader <- function(bytes) {
  at <- 0
  broken <- function(fault) stop(fault, " at byte ", format(at, scientific = FALSE), call. = FALSE)
  take <- function(count) {
    if (!isTRUE(count >= 0 && count <= length(bytes) - at)) broken("it ends early or has an impossible length")
    at <<- at + count
    bytes[at - count + seq_len(count)]
  }
  numbers <- function(type, count) {
    size <- ubjson_sizes[type]
    if (is.na(size)) broken("it has a value of unknown type")
    data <- take(count * size)
    if (type == "L") {
      return(colSums(matrix(as.integer(data), 8L) * 256^(7:0)))
    }
    readBin(data, if (type %in% c("d", "D")) "double" else "integer", count, size, type != "U", "big")
  }
  list(
    take = take, numbers = numbers, broken = broken, marker = function() rawToChar(take(1L)),
    skip = function(marker) at < length(bytes) && bytes[at + 1] == charToRaw(marker) && length(take(1L)) > 0L
  )
}

#' @param bytes Raw vector.
#' @noRd
read_ubjson <- function(bytes) {
  input <- byte_reader(bytes)
  count <- function() input$numbers(input$marker(), 1L)
  text <- function() `Encoding<-`(rawToChar(input$take(count())), "UTF-8")
  # Items are read before there is room for them, so a false count cannot claim memory.
  items <- function(closer, depth) {
    wanted <- if (input$skip("#")) count() else Inf
    values <- list()
    keys <- character()
    while (length(values) < wanted && !(wanted == Inf && input$skip(closer))) {
      if (closer == "}") keys[length(keys) + 1L] <- text()
      values[length(values) + 1L] <- list(value(depth + 1L))
    }
    if (closer == "}") stats::setNames(values, keys) else values
  }
  typed_items <- function() {
    type <- input$marker()
    if (!input$skip("#")) input$broken("an array has no count")
    input$numbers(type, count())
  }
  value <- function(depth) {
    if (depth > most_nesting) input$broken("it is nested too deeply")
    marker <- input$marker()
    switch(marker,
      "{" = items("}", depth),
      "[" = if (input$skip("$")) typed_items() else items("]", depth),
      "S" = text(),
      "T" = TRUE,
      "F" = FALSE,
      "Z" = NULL,
      input$numbers(marker, 1L)
    )
  }
  value(1L)
}
