# R values as JSON, for what a model file holds beyond xgboost's fields.
#
# unserialize() would let a file run code. This form holds only vectors, lists, and formulas that are made of
# the functions below.

safe_functions <- c(
  "(", "+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|", "!", "%in%", "[", "[[", "$",
  "c", "list", "I", "ifelse", "is.na", "pmin", "pmax", "min", "max", "abs", "sign", "sqrt", "exp", "log", "log1p",
  "log2", "log10", "round", "floor", "ceiling", "as.numeric", "as.integer", "as.character", "factor", "as.factor",
  "scale", "as.double", "as.Date", "difftime", "trunc", "cut", "findInterval", "match", "is.finite"
)

# In the order in which they can be set.
first_attributes <- c("names", "dim", "dimnames", "levels")
safe_classes <- c(
  "data.frame", "factor", "ordered", "Date", "POSIXct", "POSIXt", "difftime", "table", "xtabs", "AsIs", "noquote", "ts",
  "tbl_df", "tbl", "hms", "IDate", "costboost_payoff", "costboost_calibration", "costboost_prob", "numeric"
)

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

plain_null <- list(type = "NULL")

#' @param x Vector, list or frozen formula.
#' @noRd
to_plain <- function(x) {
  if (is.null(x)) {
    return(plain_null)
  }
  if (is.call(x) && rlang::is_formula(x)) {
    unsafe <- unsafe_calls(x[[2L]], environment(x))
    if (length(unsafe) > 0L) {
      fail(c(
        "A model file may not hold a formula that calls {some_of(unique(unsafe))}.",
        i = "Compute it as a column beforehand, or store the fit with {.fn saveRDS}."
      ))
    }
    code <- deparse1(x[[2L]], backtick = TRUE, control = c("keepNA", "keepInteger", "niceNames", "digits17"))
    constants <- as.list(environment(x), all.names = TRUE, sorted = TRUE)
    return(list(type = "formula", values = code, constants = to_plain(constants), inputs = to_plain(attr(x, "inputs"))))
  }
  kept <- attributes(x)
  if (is.object(x) && !all(class(x) %in% safe_classes)) {
    fail("A model file cannot hold {describe(x)}; store the fit with {.fn saveRDS}.")
  }
  # xtabs() records its call, which changes no value.
  kept$call <- NULL
  values <- x
  if (!is.null(kept) && (is.list(x) || is.atomic(x))) attributes(values) <- NULL
  type <- typeof(x)
  values <- switch(type,
    list = lapply(values, to_plain),
    double = as.vector(sprintf("%a", values), "list"),
    character = ,
    integer = ,
    logical = as.vector(values, "list"),
    fail("A model file cannot hold {describe(x)}; store the fit with {.fn saveRDS}.")
  )
  if (is.null(kept)) {
    return(list(type = type, values = values))
  }
  list(type = type, values = values, attributes = lapply(kept, to_plain))
}

#' @param plain List, as parsed from the JSON of `to_plain()`.
#' @noRd
from_plain <- function(plain) {
  type <- plain[["type"]]
  values <- plain[["values"]]
  if (!is.character(type)) stop("a value has no type", call. = FALSE)
  x <- switch(type,
    "NULL" = return(NULL),
    formula = return(
      plain_formula(values, from_plain(plain[["constants"]]), from_plain(plain[["inputs"]] %||% plain_null))
    ),
    list = lapply(values, from_plain),
    double = ,
    character = ,
    integer = ,
    logical = {
      values[lengths(values) == 0L | (if (type == "double") values %in% "NA" else FALSE)] <- NA
      as.vector(unlist(values), type)
    },
    stop("a value has an unknown type", call. = FALSE)
  )
  kept <- plain[["attributes"]]
  if (length(kept) > 0L) {
    for (name in union(intersect(first_attributes, names(kept)), names(kept))) {
      value <- from_plain(kept[[name]])
      # R reads c(NA, n) as n row names, however large n is.
      if (name == "row.names" && anyNA(value)) stop("a row has no name", call. = FALSE)
      attr(x, name) <- value
    }
    if (is.object(x) && !all(class(x) %in% safe_classes)) stop("a value has a class that is not allowed", call. = FALSE)
  }
  x
}

#' @param text String: a formula's right side.
#' @param constants,inputs Named lists, as in a frozen formula.
#' @noRd
plain_formula <- function(text, constants, inputs) {
  code <- str2lang(text)
  stopifnot("a formula calls a function that is not allowed" = length(unsafe_calls(code, baseenv())) == 0L)
  structure(rlang::new_formula(NULL, code, list2env(as.list(constants), parent = baseenv())), inputs = inputs)
}
