# Users' formulas. A frozen one gives a row the same value in any batch and any process:
#   * its environment holds the constants and functions that it uses, and nothing else;
#   * what it computes from a whole column, such as `mean(size)`, has become a constant;
#   * its attribute `inputs` has a prototype of each column that it reads.

#' The variables that code reads; unlike all.vars(), not the `b` of `a$b` or `a::b`, nor a function's arguments
#' @param code Formula or expression.
#' @noRd
free_variables <- function(code) {
  if (inherits(code, "formula")) code <- code[[length(code)]]
  if (!is.call(code)) {
    return(all.vars(code))
  }
  if (rlang::is_call(code, "function")) {
    return(setdiff(free_variables(code[[3L]]), names(code[[2L]])))
  }
  parts <- if (rlang::is_call(code, c("$", "@"))) code[2L] else if (!rlang::is_call(code, c("::", ":::"))) code
  if (is.name(code[[1L]]) && identical(parts, code)) parts <- code[-1L]
  unique(as.character(unlist(lapply(as.list(parts), free_variables))))
}

#' The columns that a formula may read
#' @param formula One-sided formula, frozen or not.
#' @noRd
formula_variables <- function(formula) {
  inputs <- attr(formula, "inputs")
  if (is.null(inputs)) free_variables(formula) else as.character(names(inputs))
}

#' A formula's value for the rows of a table
#' @inheritParams formula_variables
#' @param data Data frame, matrix, list or `NULL`.
#' @param subject String that names the formula.
#' @param arg String: the argument that `data` came in.
#' @param lenient Flag: pass warnings on, rather than stop at them?
#' @noRd
evaluate_formula <- function(formula, data, subject, arg, lenient = FALSE) {
  inputs <- attr(formula, "inputs")
  if (is.null(inputs)) {
    scope <- new_scope(formula, data, subject, arg, factors = FALSE, frozen = FALSE)
    code <- settle(formula[[2L]], scope)
    return(run_code(code, scope$columns, scope$kept, subject, lenient))
  }
  columns <- pick_columns(data, names(inputs), arg)
  check_columns(columns, names(inputs), arg)
  columns <- conform_columns(columns, inputs, arg)
  run_code(formula[[2L]], columns, environment(formula), subject, lenient)
}

#' Evaluate code, and say what its errors are about
#' @param code Expression.
#' @param columns Named list of the columns that it uses.
#' @param env Environment for the rest.
#' @inheritParams evaluate_formula
#' @noRd
run_code <- function(code, columns, env, subject, lenient) {
  explain <- function(condition) {
    text <- Filter(function(column) is.character(column) || is.factor(column), columns)
    examples <- if (length(text) > 0L) unreadable(levels(text_as_factor(as.character(text[[1L]]))))
    fail(c(
      "{subject} cannot be computed: {conditionMessage(condition)}",
      i = if (length(text) > 0L) "Column {.val {names(text)[1L]}} holds text, such as {some_of(examples)}."
    ))
  }
  withCallingHandlers(eval(code, columns, env), error = explain, warning = if (lenient) identity else explain)
}

#' A formula as a fit stores it
#' @inheritParams evaluate_formula
#' @param factors Flag: do factors stay factors, as in a model's formula? In a payoff they are text.
#' @noRd
freeze_formula <- function(formula, data, subject, factors = FALSE) {
  if (!is.null(attr(formula, "inputs"))) {
    return(formula)
  }
  scope <- new_scope(formula, data, subject, "data", factors, frozen = TRUE)
  code <- settle(formula[[2L]], scope)
  columns <- scope$columns[intersect(names(scope$columns), free_variables(code))]
  check_row_by_row(code, columns, scope)
  inputs <- lapply(columns, function(column) unname(take_rows(column, 0L)))
  structure(rlang::new_formula(NULL, code, scope$kept), inputs = inputs)
}

#' Where a formula's names lead
#' @inheritParams freeze_formula
#' @param frozen Flag: cut all ties to the formula's surroundings?
#' @return List of the `columns` that it uses and their number of `rows`, its `home` environment, and the environment
#'   in which its constants are `kept`.
#' @noRd
new_scope <- function(formula, data, subject, arg, factors, frozen) {
  if (!is.null(data) && !is.list(data) && is.null(colnames(data))) {
    fail("{.arg {arg}} must be a data frame with the payoff's columns, not {describe(data)}.")
  }
  home <- environment(formula) %||% baseenv()
  columns <- lapply(pick_columns(data, free_variables(formula), arg), plain_column, factors)
  list(
    columns = columns, rows = if (length(columns) > 0L) NROW(columns[[1L]]), has_data = !is.null(data),
    home = home, kept = new.env(parent = if (frozen) baseenv() else home), frozen = frozen, subject = subject, arg = arg
  )
}

# Functions that pair off their arguments' values, so that a vector among them would be matched to rows by position.
elementwise <- c(
  "+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|", "ifelse", "pmin", "pmax"
)

#' Code in which all that does not vary by row is a constant of the scope
#' @param code Expression.
#' @param scope List from `new_scope()`.
#' @param by_row Flag: will its values be matched to rows by position?
#' @noRd
settle <- function(code, scope, by_row = TRUE) {
  if (!is.language(code) || identical(code, rlang::missing_arg()) || is_literal(code)) {
    return(code)
  }
  variables <- free_variables(code)
  if (!any(variables %in% names(scope$columns))) {
    return(keep_constant(code, outside_value(code, scope), scope, by_row))
  }
  if (is.name(code)) {
    return(code)
  }
  if (rlang::is_call(code, c("function", "{", "~", "quote"))) {
    # These have variables of their own, so their parts cannot be evaluated one by one.
    if (scope$frozen) keep_globals(rlang::new_function(NULL, code, scope$home), scope$kept, scope, names(scope$columns))
    return(code)
  }
  settled <- settle_parts(code, scope, by_row)
  value <- try_code(settled, scope)
  if (!is.null(value) && NROW(value) != scope$rows) {
    return(keep_constant(code, value, scope, by_row))
  }
  # scale(), poly() and splines say how to repeat what they have learnt.
  stats::makepredictcall(value, settled)
}

#' @inheritParams settle
#' @noRd
is_literal <- function(code) {
  is.call(code) && length(code) == 2L && rlang::is_call(code, "-") && is.numeric(code[[2L]])
}

#' A value, or `NULL` at an error, which the whole formula will then raise if it matters
#' @inheritParams settle
#' @noRd
try_code <- function(code, scope) {
  tryCatch(suppressWarnings(eval(code, scope$columns, scope$kept)), error = function(error) NULL)
}

#' A call with its function and arguments settled
#' @inheritParams settle
#' @noRd
settle_parts <- function(code, scope, by_row) {
  name <- if (is.name(code[[1L]])) as.character(code[[1L]]) else ""
  if (!nzchar(name) && !rlang::is_call(code[[1L]], c("::", ":::"))) {
    code[[1L]] <- settle(code[[1L]], scope, FALSE)
  } else if (nzchar(name) && scope$frozen) {
    fn <- get0(name, scope$home, mode = "function")
    if (!identical(fn, get0(name, baseenv()))) scope$kept[[name]] <- frozen_value(fn, scope)
  }
  for (i in if (name %in% c("$", "@")) 2L else seq_along(code)[-1L]) {
    code[i] <- list(settle(code[[i]], scope, name %in% elementwise || (by_row && name %in% c("(", "I"))))
  }
  if (name %in% c("<", "<=", ">", ">=", "pmin", "pmax")) check_comparison(code, scope)
  if (name %in% c("[", "[[")) look_up_by_name(code, scope) else code
}

#' Refuse to compare text with a number, which R would do by the alphabet
#' @inheritParams settle
#' @noRd
check_comparison <- function(code, scope) {
  sides <- lapply(as.list(code)[-1L], try_code, scope)
  text <- Position(is.character, sides)
  if (!is.na(text) && any(vapply(sides, is.numeric, NA))) {
    examples <- unreadable(unique(stats::na.omit(sides[[text]])))
    name <- deparse1(code[[1L + text]])
    fail("{scope$subject} compares a number with {.val {name}}, which holds text: {some_of(examples)}.")
  }
}

#' An index by a factor into a table with names, made to go by its levels and not by its codes
#' @inheritParams settle
#' @noRd
look_up_by_name <- function(code, scope) {
  table <- try_code(code[[2L]], scope)
  for (i in seq_along(code)[-(1:2)]) {
    named <- !is.null(if (length(code) > 3L) dimnames(table) else names(table))
    if (named && !identical(code[[i]], rlang::missing_arg()) && is.factor(try_code(code[[i]], scope))) {
      code[[i]] <- call("as.character", code[[i]])
    }
  }
  code
}

#' The value of code that uses no column
#' @inheritParams settle
#' @noRd
outside_value <- function(code, scope) {
  unknown <- function(name) {
    fail(c(
      "{scope$subject} uses {.val {name}}, which is not a column of {.arg {scope$arg}}.",
      i = if (!scope$has_data) "Pass the data frame as {.arg {scope$arg}}."
    ))
  }
  withCallingHandlers(
    run_code(code, list(), scope$home, scope$subject, lenient = TRUE),
    costboost_error = function(error) {
      for (name in free_variables(code)) if (is.function(get0(name, scope$home, ifnotfound = c))) unknown(name)
    }
  )
}

#' Store a value under the text of the code that gave it, and return that name
#' @inheritParams settle
#' @param value Any object.
#' @noRd
keep_constant <- function(code, value, scope, by_row) {
  name <- if (is.name(code)) as.character(code) else strtrim(deparse1(code), 1000L)
  if (by_row && (is.function(value) || (scope$has_data && NROW(value) > 1L))) {
    fail(c(
      "{scope$subject} uses {.val {sub('^-', '', name)}}, which is not a column of {.arg {scope$arg}}.",
      i = if (!is.function(value)) "Values from outside the data cannot follow its rows. Make them a column of it."
    ))
  }
  if (is.call(code) && length(all.vars(code)) == 0L && is.numeric(value) && identical(name, deparse1(value))) {
    return(code)
  }
  # An instant is the same in any zone, but R warns when two zones meet.
  if (by_row && inherits(value, "POSIXct")) attr(value, "tzone") <- NULL
  scope$kept[[name]] <- if (scope$frozen) frozen_value(value, scope) else value
  as.name(name)
}

# What lets a function's result depend on the process that it runs in.
process_state <- c(
  "<<-", ".GlobalEnv", "globalenv", "parent.frame", "get", "get0", "mget", "eval", "getOption", "Sys.getenv",
  "Sys.Date", "Sys.time"
)

#' A value as it is now; for a user's function, a copy that carries the variables that it reads
#' @inheritParams keep_constant
#' @param copies List of pairs: the functions that are being frozen, and their copies.
#' @noRd
frozen_value <- function(value, scope, copies = list()) {
  if (is.environment(value)) fail_unfrozen(scope, "an environment")
  if (is.list(value) && !is.object(value)) {
    return(`attributes<-`(lapply(value, frozen_value, scope, copies), attributes(value)))
  }
  if (typeof(value) != "closure" || isNamespace(environment(value))) {
    return(value)
  }
  for (pair in copies) if (identical(pair[[1L]], value)) return(pair[[2L]])
  top <- topenv(environment(value))
  copy <- utils::removeSource(value)
  environment(copy) <- new.env(parent = if (isNamespace(top)) top else baseenv())
  keep_globals(value, environment(copy), scope, copies = c(copies, list(list(value, copy))))
  copy
}

#' Copy what a function reads from its surroundings into an environment
#' @param fn Function.
#' @param kept Environment.
#' @param except Character vector of names to leave out.
#' @inheritParams frozen_value
#' @noRd
keep_globals <- function(fn, kept, scope, except = character(), copies = list()) {
  globals <- suppressWarnings(codetools::findGlobals(fn, merge = FALSE))
  globals$variables <- setdiff(globals$variables, except)
  for (name in intersect(unlist(globals), process_state)) fail_unfrozen(scope, sprintf("`%s`", name))
  for (mode in c("function", "any")) {
    for (name in globals[[if (mode == "any") "variables" else "functions"]]) {
      value <- get0(name, environment(fn), mode)
      if (!identical(value, get0(name, parent.env(kept), mode)) ||
        exists(name, globalenv(), mode = mode, inherits = FALSE)) {
        kept[[name]] <- frozen_value(value, scope, copies)
      }
    }
  }
}

#' @inheritParams settle
#' @param what String.
#' @noRd
fail_unfrozen <- function(scope, what) {
  fail(c(
    "{scope$subject} depends on {what}, which may change after the fit.",
    i = "Compute it as a column of the data, or write its values into the formula."
  ))
}

#' Refuse code whose value for a row changes with the other rows, as that of `rank(x)` does
#' @inheritParams settle
#' @param columns Named list.
#' @noRd
check_row_by_row <- function(code, columns, scope) {
  whole <- run_code(code, columns, scope$kept, scope$subject, lenient = TRUE)
  if (length(columns) == 0L) {
    return(invisible())
  }
  spread <- unique(round(seq(scope$rows, 1, length.out = min(1000, ceiling(scope$rows / 2)))))
  for (rows in c(list(spread), as.list(spread[unique(ceiling(length(spread) * 1:4 / 4))]), 1L)) {
    part <- try_code(code, replace(scope, "columns", list(lapply(columns, take_rows, rows))))
    expected <- as.vector(take_rows(whole, rows))
    # ifelse() gives a logical NA where no row takes its other branch.
    both_missing <- length(part) > 0L && all(is.na(part), is.na(expected))
    if (!both_missing && !isTRUE(all.equal(as.vector(part), expected, check.attributes = FALSE))) {
      fail(c(
        "{scope$subject} gives a row another value in another batch, so it cannot score new rows.",
        i = "Compute it as a column of the data."
      ))
    }
  }
}
