# R values as JSON, for what a model file holds beyond xgboost's fields.
#
# unserialize() would let a file run code. This form holds only vectors, lists, and formulas that are made of
# the functions below.

safe_functions <- c(
  "(", "+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|", "!", "%in%", "[", "[[", "$",
  "c", "list", "I", "ifelse", "is.na", "pmin", "pmax", "min", "max", "abs", "sign", "sqrt", "exp", "log", "log1p",
  "log2", "log10", "round", "floor", "ceiling", "as.numeric", "as.integer", "as.character", "factor", "as.factor",
  "scale"
)

safe_attributes <- c("names", "dim", "dimnames", "levels", "class", "row.names")
safe_classes <- c("data.frame", "factor", "ordered", "Date", "costboost_payoff", "costboost_calibration")

#' The functions in a formula that a file may not call, or that its surroundings have redefined
#' @param code Expression.
#' @param env Environment of the formula.
#' @noRd
unsafe_calls <- function(code, env) {
  if (!is.call(code)) {
    return(character())
  }
  name <- rlang::expr_text(code[[1L]])
  name <- if (is.name(code[[1L]])) as.character(code[[1L]]) else name
  safe <- name %in% safe_functions && identical(get0(name, env, mode = "function"), get(name, baseenv()))
  c(if (!safe) name, unlist(lapply(as.list(code)[-1L], unsafe_calls, env)))
}

#' @param x Vector, list or frozen formula.
#' @noRd
to_plain <- function(x) {
  if (rlang::is_formula(x)) {
    unsafe <- unsafe_calls(x[[2L]], environment(x))
    if (length(unsafe) > 0L) {
      fail(c(
        "A model file may not hold a formula that calls {some_of(unique(unsafe))}.",
        i = "Compute it as a column beforehand, or store the fit with {.fn saveRDS}."
      ))
    }
    code <- deparse1(x[[2L]], control = c("keepNA", "keepInteger", "niceNames", "digits17"))
    return(list(type = "formula", values = code, constants = to_plain(as.list(environment(x), sorted = TRUE))))
  }
  if (!all(oldClass(x) %in% safe_classes)) x <- unclass(x)
  values <- switch(typeof(x),
    "NULL" = NULL,
    list = lapply(unname(c(unclass(x))), to_plain),
    double = as.list(sprintf("%a", as.double(x))),
    character = ,
    integer = ,
    logical = as.list(as.vector(unclass(x))),
    fail("A model file cannot hold {describe(x)}; store the fit with {.fn saveRDS}.")
  )
  kept <- attributes(x)[intersect(safe_attributes, names(attributes(x)))]
  list(type = typeof(x), values = values, attributes = lapply(kept, to_plain))
}

#' @param plain List, as parsed from the JSON of `to_plain()`.
#' @noRd
from_plain <- function(plain) {
  type <- plain[["type"]]
  values <- plain[["values"]]
  if (identical(type, "formula")) {
    code <- str2lang(values)
    stopifnot("a formula calls a function that is not allowed" = length(unsafe_calls(code, baseenv())) == 0L)
    return(rlang::new_formula(NULL, code, list2env(as.list(from_plain(plain[["constants"]])), parent = baseenv())))
  }
  stopifnot("a value has an unknown type" = type %in% c("NULL", "list", "double", "character", "integer", "logical"))
  x <- if (type == "list") {
    lapply(values, from_plain)
  } else if (type != "NULL") {
    values[lengths(values) == 0L | values %in% list("NA")[type == "double"]] <- NA
    as.vector(unlist(values) %||% logical(), type)
  }
  for (name in intersect(safe_attributes, names(plain[["attributes"]]))) {
    attr(x, name) <- from_plain(plain[["attributes"]][[name]])
  }
  stopifnot("a value has a class that is not allowed" = all(oldClass(x) %in% safe_classes))
  x
}
