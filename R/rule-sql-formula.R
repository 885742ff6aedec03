# Frozen formulas in SQL.
#
# dbplyr passes unknown functions through, and keeps each database's own meaning for integer division, rounding, and
# missing values in `pmin()` or `%in%`. A decision must be R's, so formulas are translated here, one known call at a
# time. A scope is a list of the `query`, the formula's `inputs` and `env`, and the `subject` that names it.

#' A formula as a term; see rule-sql-columns.R
#' @param query Environment from `new_sql_query()`.
#' @param formula Frozen formula.
#' @param subject String that names it.
#' @param as_levels Flag: will its values be matched to levels?
#' @noRd
sql_formula <- function(query, formula, subject, as_levels = FALSE) {
  scope <- list(query = query, inputs = attr(formula, "inputs"), env = environment(formula), subject = subject)
  code <- formula[[2L]]
  wrappers <- if (as_levels) c("I", "factor", "as.factor", "as.character")
  while (own_function(code, scope) %in% wrappers && length(code) == 2L) code <- code[[2L]]
  sql_code(code, scope)
}

#' @param code Expression.
#' @param scope List, as described above.
#' @noRd
fail_untranslated <- function(code, scope) {
  fail(c(
    "{scope$subject} cannot be translated to SQL, because of {.code {strtrim(deparse1(code), 80L)}}.",
    i = "Compute it as a column of the table, and fit on that column. {.fn decision_sql} lists what it translates."
  ))
}

#' The name of the base function that code calls; `""` for any other code
#' @inheritParams fail_untranslated
#' @noRd
own_function <- function(code, scope) {
  name <- if (is.call(code) && is.name(code[[1L]])) as.character(code[[1L]]) else ""
  if (nzchar(name) && identical(get0(name, scope$env, mode = "function"), get0(name, baseenv()))) name else ""
}

#' @inheritParams fail_untranslated
#' @noRd
columns_read <- function(code, scope) intersect(free_variables(code), names(scope$inputs))

#' The value of code that must read no column
#' @inheritParams fail_untranslated
#' @noRd
constant_value <- function(code, scope) {
  if (length(columns_read(code, scope)) > 0L) fail_untranslated(code, scope)
  eval(code, scope$env)
}

#' @inheritParams fail_untranslated
#' @noRd
sql_code <- function(code, scope) {
  read <- columns_read(code, scope)
  if (length(read) == 0L) {
    term <- sql_values(constant_value(code, scope), code, scope)
    return(if (length(term$sql) == 1L) term else fail_untranslated(code, scope))
  }
  if (length(read) == 1L && is.ordered(scope$inputs[[read]])) {
    return(sql_by_level(code, read, scope))
  }
  if (is.name(code)) {
    return(sql_input(read, scope))
  }
  name <- own_function(code, scope)
  translate <- if (name %in% names(sql_calls)) sql_calls[[name]] else sql_arithmetic
  translate(name, code, scope) %||% fail_untranslated(code, scope)
}

#' Values of R as a term with a literal for each
#' @param values Any object.
#' @inheritParams fail_untranslated
#' @noRd
sql_values <- function(values, code, scope) {
  if (!is.atomic(values) || is.null(values)) fail_untranslated(code, scope)
  kind <- column_kind(values)
  if (is_categorical(kind)) {
    return(sql_term(sql_text(scope$query, as.character(values)), "text"))
  }
  sql <- sql_number(scope$query, as.double(unclass(values)))
  if (inherits(values, "difftime")) sql_term(sql, "span", unit_seconds(units(values))) else sql_term(sql, kind)
}

#' @param units String, as for `difftime()`.
#' @noRd
unit_seconds <- function(units) as.double(as.difftime(1, units = units), units = "secs")

#' @param name String: a column that the formula reads.
#' @inheritParams fail_untranslated
#' @noRd
sql_input <- function(name, scope) {
  prototype <- scope$inputs[[name]]
  if (NCOL(prototype) > 1L || is.list(prototype)) fail_untranslated(as.name(name), scope)
  term <- sql_column(scope$query, name, if (!is.null(prototype)) column_kind(prototype))
  if (!inherits(prototype, "difftime")) {
    return(term)
  }
  # Plain numbers are in the units of training, as in conform_column().
  unit <- unit_seconds(units(prototype))
  in_seconds <- inherits(scope$query$sample[[match(name, scope$query$spelt)]], "difftime")
  sql_term(if (in_seconds) sprintf("(%s / %s)", term$sql, sql_number(scope$query, unit)) else term$sql, "span", unit)
}

#' Any code of one ordered factor, whose levels are all known, as a table of its values in R
#' @inheritParams sql_input
#' @inheritParams fail_untranslated
#' @noRd
sql_by_level <- function(code, name, scope) {
  levels <- levels(scope$inputs[[name]])
  column <- stats::setNames(list(factor(c(levels, NA), levels, ordered = TRUE)), name)
  term <- sql_values(run_code(code, column, scope$env, scope$subject, lenient = TRUE), code, scope)
  if (length(term$sql) != length(levels) + 1L) fail_untranslated(code, scope)
  when <- paste(sql_column(scope$query, name, "text")$sql, "=", sql_text(scope$query, levels))
  replace(term, "sql", sql_case(when, utils::head(term$sql, -1L), term$sql[length(term$sql)]))
}

#' The SQL of code that must give plain numbers
#' @inheritParams fail_untranslated
#' @noRd
sql_numeric <- function(code, scope) {
  term <- sql_code(code, scope)
  if (term$kind == "number") term$sql else fail_untranslated(code, scope)
}

#' Terms of one kind and unit, as R makes them to compare them; or `NULL`
#' @param codes List of expressions.
#' @inheritParams fail_untranslated
#' @noRd
sql_alike <- function(codes, scope) {
  terms <- lapply(codes, sql_code, scope)
  constant <- lengths(lapply(codes, columns_read, scope)) == 0L
  first <- terms[[which.min(constant)]]
  terms <- Map(function(term, code, constant) {
    if (constant && term$kind == "text" && first$kind == "date") {
      return(sql_values(as.Date(constant_value(code, scope)), code, scope))
    }
    if (term$kind == "number" && first$kind != "text" && !anyNA(first$unit)) term <- replace(first, "sql", term$sql)
    term
  }, terms, codes, constant)
  if (length(unique(lapply(terms, `[`, c("kind", "unit")))) == 1L) {
    return(terms)
  }
  if (all(vapply(terms, `[[`, "", "kind") == "span")) {
    lapply(terms, function(term) sql_term(sql_seconds(scope$query, term), "span", 1))
  }
}

#' A call of arithmetic, logic or mathematics; `NULL` for any other
#' @param name String: its function.
#' @inheritParams fail_untranslated
#' @noRd
sql_arithmetic <- function(name, code, scope) {
  template <- sql_templates(scope$query$dialect)[[paste0(name, length(code) - 1L)]]
  # Operands go by position, so only names that agree with that will do.
  given <- rlang::names2(code)[-1L]
  if (is.null(template) || any(nzchar(given) & given != c("x", "base")[seq_along(given)])) {
    return(NULL)
  }
  terms <- lapply(as.list(code)[-1L], sql_code, scope)
  kinds <- vapply(terms, `[[`, "", "kind")
  result <- if (all(kinds == "number")) sql_term("") else time_arithmetic(name, terms, paste(kinds, collapse = " "))
  if (!is.null(result)) replace(result, "sql", sql_fill(scope$query, template, vapply(terms, `[[`, "", "sql")))
}

#' The kind of term that a call gives of dates, times or spans; or `NULL`
#' @inheritParams sql_arithmetic
#' @param terms List of its operands.
#' @param kinds String: theirs.
#' @noRd
time_arithmetic <- function(name, terms, kinds) {
  if (name == "-" && kinds %in% c("date date", "time time")) {
    return(sql_term("", "span", if (kinds == "date date") 86400 else NA))
  }
  shifts <- name %in% c("+", "-") && endsWith(kinds, " number") && !grepl("text", kinds) && !anyNA(terms[[1L]]$unit)
  scales <- (name %in% c("*", "/") && kinds == "span number") || (name %in% c("-", "abs") && kinds == "span")
  if (shifts || scales) terms[[1L]] else if (name == "*" && kinds == "number span") terms[[2L]]
}

#' Templates by function and number of operands. They give NULL for NaN, and infinity where R does, since some
#' databases would stop.
#' @param dialect List from `sql_dialect()`.
#' @noRd
sql_templates <- function(dialect) {
  of <- function(name, operand) sub("{1}", operand, dialect[[name]], fixed = TRUE)
  case <- function(...) paste("CASE", ..., "END")
  inf <- dialect$infinity
  logarithm <- function(x, value = of("log", x)) case("WHEN", x, "> 0 THEN", value, "WHEN", x, "= 0 THEN -", inf)
  by_zero <- paste("WHEN {2} = 0 AND {1} > 0 THEN", inf, "WHEN {2} = 0 AND {1} < 0 THEN -", inf)
  quotient <- of("floor", "{1} / {2}")
  truncated <- case("WHEN {1} < 0 THEN -", of("floor", "0 - {1}"), "ELSE", dialect$floor)
  list(
    `+1` = "{1}", `-1` = "(0 - {1})", `+2` = "({1} + {2})", `-2` = "({1} - {2})", `*2` = "({1} * {2})",
    `/2` = case("WHEN {2} <> 0 THEN {1} / {2}", by_zero), `%/%2` = case("WHEN {2} <> 0 THEN", quotient, by_zero),
    `%%2` = case("WHEN {2} <> 0 THEN {1} - {2} *", quotient),
    `^2` = case(
      "WHEN {1} = 1 OR {2} = 0 THEN 1e0 WHEN {1} = 0 AND {2} < 0 THEN", inf,
      "WHEN {1} >= 0 OR {2} =", of("floor", "{2}"), "THEN", dialect$power
    ),
    `!1` = case("WHEN {1} = 0 THEN 1e0 WHEN {1} <> 0 THEN 0e0"),
    `&2` = case("WHEN {1} = 0 OR {2} = 0 THEN 0e0 WHEN {1} <> 0 AND {2} <> 0 THEN 1e0"),
    `|2` = case("WHEN {1} <> 0 OR {2} <> 0 THEN 1e0 WHEN {1} = 0 AND {2} = 0 THEN 0e0"),
    abs1 = "ABS({1})", sign1 = case("WHEN {1} > 0 THEN 1e0 WHEN {1} < 0 THEN -1e0 WHEN {1} = 0 THEN 0e0"),
    sqrt1 = case("WHEN {1} >= 0 THEN", dialect$sqrt),
    exp1 = case("WHEN {1} < -700 THEN 0e0 WHEN {1} > 709 THEN", inf, "WHEN {1} <= 709 THEN", dialect$exp),
    log1 = logarithm("{1}"), log1p1 = logarithm("(1 + {1})"), log101 = logarithm("{1}", dialect$log10),
    log21 = sprintf("(%s / 0.6931471805599453e0)", logarithm("{1}")),
    log2 = case("WHEN {2} > 0 AND {2} <> 1 THEN", logarithm("{1}"), "/", of("log", "{2}")),
    floor1 = dialect$floor, ceiling1 = sprintf("(0 - %s)", of("floor", "0 - {1}")), trunc1 = truncated,
    is.finite1 = case("WHEN ABS({1}) <", inf, "THEN 1e0 ELSE 0e0")
  )
}
