# The calls in a formula that take more than a template. Each function has the call's `name`, its `code` and a `scope`,
# and returns a term, or NULL if it cannot translate the call; see rule-sql-formula.R.

#' A call's arguments by name; `NULL` if it has others than these
#' @param code Call.
#' @param fn Function whose arguments they are.
#' @param known Character vector.
#' @noRd
known_arguments <- function(code, fn, known = names(formals(fn))) {
  arguments <- as.list(match.call(fn, code))[-1L]
  if (all(names(arguments) %in% known)) arguments
}

#' @param name String.
#' @inheritParams fail_untranslated
#' @noRd
sql_comparison <- function(name, code, scope) {
  terms <- sql_alike(as.list(code)[-1L], scope)
  # Each database and each locale has its own order for text.
  if (is.null(terms) || (terms[[1L]]$kind == "text" && !name %in% c("==", "!="))) {
    return(NULL)
  }
  test <- sprintf("{1} %s {2}", switch(name, "==" = "=", "!=" = "<>", name))
  template <- sprintf("CASE WHEN %s THEN 1e0 WHEN NOT (%s) THEN 0e0 END", test, test)
  sql_term(sql_fill(scope$query, template, terms[[1L]]$sql, terms[[2L]]$sql))
}

#' @inheritParams sql_comparison
#' @noRd
sql_membership <- function(name, code, scope) {
  term <- sql_code(code[[2L]], scope)
  set <- if (name == "is.na") NA else constant_value(code[[3L]], scope)
  members <- sql_values(set[!is.na(set)], code, scope)
  if (length(members$sql) > 0L && !identical(members[-1L], term[-1L])) {
    return(NULL)
  }
  x <- sql_define(scope$query, term$sql)
  when <- c(if (anyNA(set)) paste(x, "IS NULL"), if (!all(is.na(set))) sprintf("%s IN (%s)", x, toString(members$sql)))
  sql_term(sql_case(when, "1e0", "0e0"))
}

#' @inheritParams sql_comparison
#' @noRd
sql_ifelse <- function(name, code, scope) {
  arguments <- known_arguments(code, ifelse)
  branches <- lapply(arguments[c("yes", "no")], function(branch) if (!identical(branch, NA)) sql_code(branch, scope))
  is_text <- unique(unlist(lapply(branches, `[[`, "kind")) == "text")
  # ifelse() drops a date's class and a span's unit.
  if (length(is_text) != 1L || anyNA(unlist(lapply(branches, `[[`, "unit")))) {
    return(NULL)
  }
  sql <- sql_fill(
    scope$query, "CASE WHEN {1} <> 0 THEN {2} WHEN {1} = 0 THEN {3} END", sql_numeric(arguments$test, scope),
    branches$yes$sql %||% "NULL", branches$no$sql %||% "NULL"
  )
  sql_term(sql, if (is_text) "text" else "number")
}

#' @inheritParams sql_comparison
#' @noRd
sql_extreme <- function(name, code, scope) {
  arguments <- as.list(code)[-1L]
  skip_missing <- constant_value(arguments[["na.rm"]] %||% FALSE, scope)
  terms <- sql_alike(arguments[rlang::names2(arguments) != "na.rm"], scope)
  if (is.null(terms) || terms[[1L]]$kind == "text") {
    return(NULL)
  }
  replace(terms[[1L]], "sql", sql_extremum(scope$query, vapply(terms, `[[`, "", "sql"), name == "pmax", skip_missing))
}

#' The smallest or largest of some numbers; LEAST() differs between databases where one is missing
#' @param query Environment from `new_sql_query()`.
#' @param sql Character vector.
#' @param largest,skip_missing Flags.
#' @noRd
sql_extremum <- function(query, sql, largest, skip_missing = FALSE) {
  if (length(sql) == 1L) {
    return(sql)
  }
  template <- sprintf(
    "CASE WHEN {1} %1$s {2} THEN {1} WHEN {2} %1$s {1} THEN {2}%2$s END", if (largest) ">=" else "<=",
    if (skip_missing) " ELSE COALESCE({1}, {2})" else ""
  )
  halves <- split(sql, seq_along(sql) > length(sql) / 2)
  sql_fill(query, template, vapply(halves, sql_extremum, "", query = query, largest, skip_missing))
}

#' The nearer of the two candidates, and at a tie the even one
#' @inheritParams sql_comparison
#' @noRd
sql_round <- function(name, code, scope) {
  arguments <- known_arguments(code, function(x, digits) NULL)
  floor_of <- function(sql) sub("{1}", sql, scope$query$dialect$floor, fixed = TRUE)
  x <- sql_define(scope$query, sql_numeric(arguments$x, scope))
  scale <- sql_number(scope$query, 10^constant_value(arguments$digits %||% 0, scope))
  if (length(scale) != 1L) {
    return(NULL)
  }
  template <- paste(
    "CASE WHEN {1} - {2} / {3} < ({2} + 1) / {3} - {1} THEN {2}",
    "WHEN {1} - {2} / {3} > ({2} + 1) / {3} - {1} THEN {2} + 1 ELSE 2 *", floor_of("({2} + 1) / 2"), "END / {3}"
  )
  sql_term(sprintf("(%s)", sql_fill(scope$query, template, x, floor_of(paste(x, "*", scale)), scale)))
}

#' @inheritParams sql_comparison
#' @noRd
sql_conversion <- function(name, code, scope) {
  arguments <- known_arguments(code, function(x, units, ...) NULL, c("x", "units"))
  if (is.null(arguments)) {
    return(NULL)
  }
  if (name == "as.Date" && is.name(arguments$x) && is.character(scope$inputs[[as.character(arguments$x)]])) {
    return(sql_column(scope$query, as.character(arguments$x), "date"))
  }
  term <- sql_code(arguments$x, scope)
  if (!name %in% c("as.numeric", "as.double", "as.integer")) {
    return(if (term$kind == switch(name, as.character = "text", as.Date = "date", term$kind)) term)
  }
  if (term$kind == "span" && !is.null(arguments$units) && name != "as.integer") {
    term <- span_in_units(term, arguments$units, scope)
  }
  if (term$kind != "text" && !anyNA(term$unit)) {
    template <- if (name == "as.integer") sql_templates(scope$query$dialect)$trunc1 else "{1}"
    sql_term(sql_fill(scope$query, template, term$sql))
  }
}

#' @param term A term of the kind "span".
#' @param units Expression for a string.
#' @inheritParams fail_untranslated
#' @noRd
span_in_units <- function(term, units, scope) {
  unit <- unit_seconds(match.arg(constant_value(units, scope), c("secs", "mins", "hours", "days", "weeks")))
  sql_term(sprintf("(%s / %s)", sql_seconds(scope$query, term), sql_number(scope$query, unit)), "span", unit)
}

#' @inheritParams sql_comparison
#' @noRd
sql_difftime <- function(name, code, scope) {
  arguments <- known_arguments(code, difftime, c("time1", "time2", "units"))
  ends <- lapply(arguments[c("time1", "time2")], sql_code, scope)
  units <- c(date = 86400, time = 1)[vapply(ends, `[[`, "", "kind")]
  if (length(units) == 2L && !anyNA(units)) {
    seconds <- sprintf("%s * %s", vapply(ends, `[[`, "", "sql"), sql_number(scope$query, units))
    term <- sql_term(sprintf("(%s - %s)", seconds[1L], seconds[2L]), "span", NA)
    if (is.null(arguments$units)) term else span_in_units(term, arguments$units, scope)
  }
}

#' A constant vector, indexed by names or by positions
#' @inheritParams sql_comparison
#' @noRd
sql_look_up <- function(name, code, scope) {
  table <- constant_value(code[[2L]], scope)
  if (length(code) != 3L || length(table) == 0L) {
    return(NULL)
  }
  index <- sql_code(code[[3L]], scope)
  # A flag, or a factor's codes, would pick by position in R.
  is_plain <- function(column) is.numeric(column) || is.character(column) || is.ordered(column)
  by_position <- index$kind == "number" && all(vapply(scope$inputs[columns_read(code[[3L]], scope)], is_plain, NA))
  if (!by_position && (index$kind != "text" || is.null(names(table)))) {
    return(NULL)
  }
  x <- sql_define(scope$query, index$sql)
  when <- if (by_position) {
    sprintf("%1$s >= %2$d AND %1$s < %2$d + 1", x, seq_along(table))
  } else {
    paste(x, "=", sql_text(scope$query, names(table)))
  }
  term <- sql_values(table, code, scope)
  replace(term, "sql", sql_case(when, term$sql, "NULL"))
}

#' A function that is constant between its breaks, as a table of its values in R
#' @inheritParams sql_comparison
#' @noRd
sql_intervals <- function(name, code, scope) {
  code <- match.call(if (name == "cut") cut.default else findInterval, code)
  x <- sql_define(scope$query, sql_numeric(code$x, scope))
  breaks <- sort(unique(constant_value(code$breaks %||% code$vec, scope)))
  between <- rowMeans(finite_floats(cbind(c(-Inf, breaks), c(breaks, Inf))))
  code$x <- c(rbind(between, c(breaks, NA)))[-2L * length(between)]
  term <- sql_values(constant_value(code, scope), code, scope)
  edges <- sql_number(scope$query, breaks)
  when <- paste(x, c(rbind(paste("<", edges), paste("=", edges)), "IS NOT NULL"))
  replace(term, "sql", sql_case(when, term$sql, "NULL"))
}

#' @inheritParams sql_comparison
#' @noRd
sql_scale <- function(name, code, scope) {
  arguments <- known_arguments(code, scale)
  learnt <- lapply(list(arguments$center %||% TRUE, arguments$scale %||% TRUE), constant_value, scope)
  if (all(lengths(learnt) == 1L) && !any(vapply(learnt, isTRUE, NA))) {
    divisor <- if (isFALSE(learnt[[2L]])) 1 else learnt[[2L]]
    sql_code(call("/", call("-", arguments$x, as.double(learnt[[1L]])), divisor), scope)
  }
}

sql_calls <- local({
  for_each <- function(names, translate) stats::setNames(rep(list(translate), length(names)), names)
  c(
    for_each(c("==", "!=", "<", "<=", ">", ">="), sql_comparison), for_each(c("%in%", "is.na"), sql_membership),
    for_each(c("pmin", "pmax"), sql_extreme), for_each(c("cut", "findInterval"), sql_intervals),
    for_each(c("(", "I", "unname", "as.numeric", "as.double", "as.integer", "as.character", "as.Date"), sql_conversion),
    list(ifelse = sql_ifelse, round = sql_round, difftime = sql_difftime, `[` = sql_look_up, scale = sql_scale)
  )
})
