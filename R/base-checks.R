#' Stop with a `costboost_error`
#'
#' Users' text must enter `message` as a value (`{name}`), never by pasting, so that it stays text.
#' @param message Character vector of cli bullets.
#' @param env Environment in which the braces are evaluated.
#' @noRd
fail <- function(message, env = parent.frame()) {
  cli::cli_abort(message, class = "costboost_error", call = entry_call(), .envir = env)
}

#' Bullets for `fail()` that list its caller's `faults`, so that one run shows all that must be mended
#' @param faults Character vector of sentences without their full stops, under this name in the caller.
#' @noRd
each_fault <- function(faults) {
  shown <- sprintf("{faults[%d]}.", seq_len(min(length(faults), 50L)))
  if (length(faults) <= 1L) {
    return(shown)
  }
  c("{length(faults)} columns cannot be used as they are.", stats::setNames(shown, rep("x", length(shown))))
}

#' The call by which the user entered the package
#' @noRd
entry_call <- function() {
  package <- topenv()
  for (frame in seq_len(sys.nframe())) {
    if (identical(environment(sys.function(frame)), package)) {
      return(sys.frame(frame))
    }
  }
}

#' Give the engine's errors our class
#' @param code Expression that calls the engine.
#' @noRd
with_engine <- function(code) {
  withCallingHandlers(
    code,
    "std::bad_alloc" = function(error) fail("There is not enough memory for this job."),
    "C++Error" = function(error) fail("{conditionMessage(error)}")
  )
}

#' A short description of a value, for messages
#' @param x Any object.
#' @noRd
describe <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && length(x) == 1L && !is.object(x)) {
    if (is.character(x)) encodeString(x, quote = "\"") else format(x)
  } else {
    sprintf("an object of class <%s> and length %d", class(x)[1L], length(x))
  }
}

#' The first few of some values, for messages
#' @param x Atomic vector.
#' @noRd
some_of <- function(x) {
  shown <- utils::head(x, 6L)
  text <- if (is.character(x)) encodeString(shown, quote = "\"") else as.character(shown)
  paste(c(text, if (length(x) > length(shown)) "..."), collapse = ", ")
}

#' Check for one number in a range
#' @param x Value to check.
#' @param arg String: its name as the user typed it.
#' @param min,max Numbers: the range.
#' @param above Flag: is `min` itself excluded?
#' @param whole Flag: must it be a whole number?
#' @noRd
check_number <- function(x, arg, min = -Inf, max = Inf, above = FALSE, whole = FALSE) {
  fits <- is.numeric(x) && length(x) == 1L &&
    isTRUE(x >= min & x <= max & (x > min | !above) & (x == round(x) | !whole))
  if (!fits) {
    huge <- is.numeric(x) && isTRUE(abs(x) > .Machine$integer.max)
    range <- describe_range(min, max, above, whole, if (huge) Inf else .Machine$integer.max)
    fail("{.arg {arg}} must be {range}, not {describe(x)}.")
  }
  as.vector(x)
}

#' A range in words
#' @inheritParams check_number
#' @param obvious Number: bounds of this size go without saying.
#' @noRd
describe_range <- function(min, max, above, whole, obvious = .Machine$integer.max) {
  bounds <- c(
    if (min > -obvious) paste(if (above) "above" else "at least", min),
    if (max < obvious) paste("at most", max)
  )
  kind <- if (whole) "a whole number" else "a number"
  if (length(bounds) == 0L) kind else paste(kind, "that is", paste(bounds, collapse = " and "))
}

#' Check for a whole number
#' @inheritParams check_number
#' @noRd
check_count <- function(x, arg, min = 1, max = .Machine$integer.max) {
  as.integer(check_number(x, arg, min, max, whole = TRUE))
}

#' Check for `TRUE` or `FALSE`; 1 and 0 will do
#' @inheritParams check_number
#' @noRd
check_flag <- function(x, arg) {
  if (!(is.logical(x) || is.numeric(x)) || length(x) != 1L || !x %in% c(0, 1)) {
    fail("{.arg {arg}} must be TRUE or FALSE, not {describe(x)}.")
  }
  as.logical(x)
}

#' Check for one of some strings
#' @inheritParams check_number
#' @param choices Character vector of the values that work.
#' @param lacking Character vector of xgboost's values that costboost does not have.
#' @noRd
check_choice <- function(x, arg, choices, lacking = character()) {
  if (rlang::is_string(x, choices)) {
    return(x)
  }
  if (rlang::is_string(x, lacking)) {
    refuse(sprintf("`%s = \"%s\"`", arg, x))
  }
  fail(c(
    "{.arg {arg}} must be one of {toString(dQuote(choices, FALSE))}, not {describe(x)}.",
    i = if (rlang::is_string(x) && !is.null(nearest(x, choices))) "Did you mean {.val {nearest(x, choices)}}?"
  ))
}

#' Check for a function or `NULL`
#' @inheritParams check_number
#' @noRd
check_function <- function(x, arg) {
  if (!is.null(x) && !is.function(x)) {
    fail("{.arg {arg}} must be a function of `(preds, dtrain)`, not {describe(x)}.")
  }
  x
}

#' Stop at the first row that breaks a rule
#' @param bad Logical vector: the values that break it.
#' @param values Vector or matrix that was checked.
#' @param subject String that starts the message.
#' @param fault String: what such values are.
#' @param hint String of advice, or `NULL`.
#' @noRd
check_rows <- function(bad, values, subject, fault, hint = NULL) {
  if (!any(bad)) {
    return(invisible())
  }
  first <- which(bad)[1L]
  fail(c(
    "{subject} has {sum(bad)} {fault} {cli::qty(sum(bad))}value{?s}.",
    x = "The first is {values[first]}, in row {(first - 1L) %% NROW(values) + 1L}.",
    i = if (!is.null(hint)) "{hint}"
  ))
}

#' Check for numbers that the engine's single precision can hold
#' @inheritParams check_rows
#' @noRd
check_finite <- function(values, subject) {
  if (length(values) > 0L && !isTRUE(max(-min(values), max(values)) <= largest_float)) {
    check_rows(is.na(values), values, subject, "missing")
    check_rows(abs(values) > largest_float, values, subject, "infinite or oversized")
  }
  values
}

largest_float <- 3.4e38
smallest_float <- 1.2e-38

#' Refuse one of xgboost's features that costboost does not have
#' @param feature String that names it.
#' @noRd
refuse <- function(feature) {
  fail(c("costboost does not support {feature}.", i = "See `help(\"xgboost-differences\")`."))
}

#' Refuse anything in the dots of the calling function
#' @param ... Its dots.
#' @noRd
check_no_dots <- function(...) {
  if (...length() > 0L) {
    fail_unknown(rlang::names2(list(...))[1L], names(formals(sys.function(sys.parent()))), "argument")
  }
}

#' Stop at a name that means nothing
#' @param name String that the user typed.
#' @param known Character vector of valid names.
#' @param what String: the kind of name.
#' @noRd
fail_unknown <- function(name, known, what) {
  if (!nzchar(name)) {
    fail("Every extra {what} needs a name.")
  }
  meant <- nearest(name, known)
  fail(c("Unknown {what} {.arg {name}}.", i = if (!is.null(meant)) "Did you mean {.arg {meant}}?"))
}

#' The name that was meant, if `name` is a slip of spelling; else `NULL`, since a like name may mean something else
#' @inheritParams fail_unknown
#' @noRd
nearest <- function(name, known) {
  known <- setdiff(known, "...")
  distance <- utils::adist(name, known, ignore.case = TRUE)[1L, ]
  # Swapping two letters is one slip, but counts as two edits.
  letters_of <- function(text) sort(strsplit(tolower(text), "")[[1L]])
  swapped <- distance == 2L & vapply(known, function(one) identical(letters_of(one), letters_of(name)), NA)
  shortened <- distance == nchar(known) - nchar(name) & substr(known, 1L, 5L) == substr(name, 1L, 5L)
  slips <- which(distance <= 1L + (nchar(name) >= 8L) | swapped | shortened)
  if (length(slips) > 0L) known[slips[which.min(distance[slips])]]
}
