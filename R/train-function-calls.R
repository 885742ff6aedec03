# What each call tells the reader of train-function-use.R. The kinds of use that it notes:
#   link, scaled_link   an inverse link of `preds`, or of a multiple of them
#   sign                a test of their sign, or against a number that is no probability
#   probability         their logarithm, or a test against a probability
#   by_class            they are taken for a matrix
#   flat, unclear       they are read as xgboost 1.7's flat vector, or may be

same_numbers <- c("return", "c", "as.numeric", "as.double", "as.vector", "as.matrix", "unname", "drop", "unlist")
rearranging <- c("matrix", "array", "t", "[", "[[", "sort", "rev")
inverse_links <- c(
  "exp", "expm1", "plogis", "pnorm", "tanh", "sigmoid", "softmax", "expit", "invlogit", "inv.logit", "linkinv"
)
logarithms <- c("log", "log2", "log10", "log1p", "qlogis")
inequalities <- c("<", ">", "<=", ">=")
by_element <- c("+", "-", "*", "/", "^", "pmin", "pmax", "abs", "sqrt", inverse_links, logarithms)
mapping <- c("apply", "sapply", "vapply", "lapply")

# They have no side effects, so the reader may call them.
pure_functions <- c(
  setdiff(same_numbers, "return"), "matrix", "t", "[", "[[", inequalities, "==", "!=", "!", "&", "|", "&&", "||", "+",
  "-", "*", "/", "%/%", ":", "exp", "plogis", "log", "qlogis", "pmin", "pmax", "min", "max", "any", "all", "length",
  "dim", "nrow", "ncol", "NROW", "NCOL", "is.matrix", "is.null", "unique", "nlevels", "as.integer", "seq", "seq_len",
  "seq_along", "sum", "cbind", "getinfo"
)

#' What is known of a call's value
#' @inheritParams read_arguments
#' @param args List of what is known of the arguments.
#' @noRd
read_call <- function(name, code, args, scope, reader) {
  known <- list(
    value = pure_value(name, args), derived = any_is(args, "derived"), outer = any_is(args, "outer"),
    strided = name %in% c("*", "seq", "seq.int") || any_is(args, "strided"), logit = name == "qlogis"
  )
  first <- if (length(args) > 0L) args[[1L]]
  for (arg in args) {
    # A function that is passed on is called with the elements of the first argument, or with who knows what.
    if (!is.null(arg$code)) read_function(arg$code, list(if (name %in% mapping) first[c(scales, "derived")]), reader)
  }
  if (!known$derived) {
    return(known)
  }
  own <- if (!rlang::is_call(code[[1L]], c("::", ":::"))) read_code(code[[1L]], scope, reader)$code
  if (!is.null(own)) {
    return(read_function(own, args, reader))
  }
  read_scale(name, code, args, reader)
  read_layout(name, code, args, reader)
  c(known, carried_over(name, args))
}

scales <- c("same", "linear")

#' A call's value in a list, or `NULL` if it is not known
#' @inheritParams read_call
#' @noRd
pure_value <- function(name, args) {
  values <- lapply(args, `[[`, "value")
  if (name %in% pure_functions && all(lengths(values) == 1L)) {
    fn <- if (name %in% c("plogis", "qlogis")) getExportedValue("stats", name) else get(name, mode = "function")
    tryCatch(list(do.call(fn, lapply(values, `[[`, 1L), quote = TRUE)), condition = function(condition) NULL)
  }
}

#' Whether a call's value is still `same`, `linear` and `whole`
#' @inheritParams read_call
#' @noRd
carried_over <- function(name, args) {
  first <- args[[1L]]
  if (name %in% c("list", "data.frame", "data.table", "tibble")) {
    return(list(fields = args))
  }
  if (name == "[[" && !is.null(first$fields) && rlang::is_string(args[[2L]]$value[[1L]])) {
    first <- as.list(first$fields[[args[[2L]]$value[[1L]]]])
  }
  if (name %in% c(same_numbers, rearranging)) {
    return(first[intersect(c(scales, if (name %in% same_numbers) "whole"), names(first))])
  }
  by_preds <- any_is(args[-1L], "derived")
  linear <- switch(name,
    "+" = ,
    "*" = ,
    pmin = ,
    pmax = any_is(args, "linear"),
    # `preds - 0.23` is a distance from a threshold, which may well be smoothed.
    "-" = ,
    sweep = isTRUE(first$linear) && (length(args) == 1L || by_preds),
    "/" = isTRUE(first$linear) && !by_preds
  )
  list(linear = linear, whole = name %in% by_element && any_is(args, "whole"))
}

#' Note what a call says about the scale of `preds`
#' @inheritParams read_call
#' @noRd
read_scale <- function(name, code, args, reader) {
  first <- args[[1L]]
  mapped <- if (name %in% mapping) vapply(Filter(is.symbol, as.list(code)[-(1:2)]), as.character, "")
  if (any(c(name, mapped) %in% inverse_links) && isTRUE(first$linear)) {
    note_use(reader, if (isTRUE(first$same)) "link" else "scaled_link", code)
  } else if (name %in% logarithms && any_is(args[1L], c("same", "linear", "whole"))) {
    note_use(reader, "probability", code)
  } else if (name == "sign" && isTRUE(first$same)) {
    note_use(reader, "sign", code)
  } else if (name %in% inequalities && any_is(args, "same")) {
    kind <- cutoff_kind(args[[1L + isTRUE(first$same)]])
    if (!is.null(kind)) note_use(reader, kind, code)
  }
}

#' The kind of use that a test of `preds` against a cutoff is, or `NULL`
#' @param cutoff List of what is known of it.
#' @noRd
cutoff_kind <- function(cutoff) {
  value <- cutoff$value[[1L]]
  if (isTRUE(cutoff$logit)) {
    "sign"
  } else if (!is_number(value) || !is.finite(value) || isTRUE(cutoff$derived)) {
    NULL
  } else if (value > 0 && value <= 1) {
    "probability"
  } else if (value < 0 || !isTRUE(cutoff$outer)) {
    # A loop over thresholds may start at 0, and end above 1.
    "sign"
  }
}

#' Note what a call says about the layout of `preds`
#' @inheritParams read_call
#' @noRd
read_layout <- function(name, code, args, reader) {
  first <- args[[1L]]
  as_matrix <- name %in% c("matrix", "array", "max.col", "apply", "rowSums") || (name == "[" && length(args) > 2L)
  if (as_matrix && isTRUE(first$same)) note_use(reader, "by_class", code)
  if (is.null(reader$size) || !isTRUE(first$whole)) {
    return()
  }
  flat <- switch(name,
    matrix = is_flat_shape(args, reader$size),
    array = is_flat_shape(list(first, list(value = lapply(args[2L][[1L]]$value, `[`, 1L))), reader$size),
    "[" = if (length(args) == 2L) is_flat_index(args[[2L]], reader$size),
    split = NA
  )
  if (!is.null(flat) && !isFALSE(flat)) note_use(reader, if (is.na(flat)) "unclear" else "flat", code)
}

#' Whether the arguments of matrix() fit a flat vector; `NA` if that is not known
#' @inheritParams read_call
#' @param size Integer vector: the rows and classes.
#' @noRd
is_flat_shape <- function(args, size) {
  given <- tryCatch(match.call(base::matrix, as.call(c(quote(matrix), args))), error = function(error) NULL)
  number <- function(name) Find(is_number, given[[name]]$value)
  rows <- number("nrow") %||% (prod(size) / (number("ncol") %||% NA))
  if (!is.null(given$byrow) && !isFALSE(given$byrow$value[[1L]])) !isTRUE(rows != size[1L]) else rows != size[1L]
}

#' Whether one index picks a value from each row of a flat vector; `NA` if that is not known
#' @param index List of what is known of it.
#' @inheritParams is_flat_shape
#' @noRd
is_flat_index <- function(index, size) {
  at <- index$value[[1L]]
  if (is.null(at)) {
    return(if (isTRUE(index$strided)) NA else FALSE)
  }
  is.numeric(at) && !is.matrix(at) && length(at) == size[1L] && isTRUE(all((at - 1) %/% size[2L] + 1 == seq_along(at)))
}
