# A query under construction, and what differs between databases.
#
# A query is a chain of steps. Each adds columns to the one before, and a column goes into the first step that has all
# that it reads. All numbers are doubles, a flag is 1 or 0, and a missing value is NULL.

#' @param con A DBI connection.
#' @param columns Character vector: the names of the table's columns.
#' @param sample Data frame without rows that has their types, or `NULL` where those are not known.
#' @param taken Character vector of other names that the query must not give to columns of its own.
#' @noRd
new_sql_query <- function(con, columns, sample, taken) {
  prefix <- "cb_"
  while (any(grepl(prefix, tolower(c(columns, taken)), fixed = TRUE))) prefix <- paste0("c", prefix)
  rlang::env(
    con = con, dialect = sql_dialect(con), columns = columns, sample = sample, prefix = prefix,
    definitions = character(), step = integer()
  )
}

# The code points that trim_text() removes.
space_codes <- c(9:13, 32L, 133L, 160L, 5760L, 6158L, 8192:8202, 8232:8233, 8239L, 8287L, 12288L)

#' Templates in which `{1}` and `{2}` stand for operands: dbplyr's where it has them, and else standard SQL
#' @inheritParams new_sql_query
#' @noRd
sql_dialect <- function(con) {
  x <- dbplyr::sql("{1}")
  calls <- rlang::exprs(
    exp = exp(!!x), log = log(!!x), log10 = log10(!!x), sqrt = sqrt(!!x), floor = floor(!!x),
    power = (!!x)^(!!dbplyr::sql("{2}")), text = as.character(!!x), flag = as.integer(!!x)
  )
  dialect <- lapply(calls, function(code) as.character(dbplyr::translate_sql(!!code, con = con)))
  double <- if (inherits(con, "TestConnection")) "DOUBLE PRECISION" else DBI::dbDataType(con, 0.5)
  is_one_of <- function(pattern) any(grepl(pattern, class(con), ignore.case = TRUE))
  if (is_one_of("spark")) double <- "DOUBLE"
  as_double <- function(sql) sprintf("CAST(%s AS %s)", sql, double)
  seconds <- function(sql) as_double(sprintf("EXTRACT(EPOCH FROM %s)", sql))
  # The offset of a time in text is read by hand, since a cast would bring in the zone of the session.
  clock <- "SUBSTR({1}, 1, 16) || SPLIT_PART(SPLIT_PART(SUBSTR({1}, 17), '+', 1), '-', 1)"
  offset <- function(sign) {
    digits <- sprintf("RPAD(REPLACE(SPLIT_PART(SUBSTR({1}, 17), '%s', 2), ':', ''), 4, '0')", sign)
    sprintf("(3600 * CAST(SUBSTR(%1$s, 1, 2) AS INTEGER) + 60 * CAST(SUBSTR(%1$s, 3, 2) AS INTEGER))", digits)
  }
  standard <- list(
    double = as_double("{1}"), flag = as_double(dialect$flag), infinity = as_double("'Infinity'"),
    number = sprintf("NULLIF(%s, %s)", as_double("{1}"), as_double("'NaN'")), trim = "TRIM({1})",
    date = paste(seconds("CAST({1} AS DATE)"), "/ 86400"), time = seconds("{1}"),
    text_time = paste(seconds(sprintf("CAST(%s AS TIMESTAMP)", clock)), "-", offset("+"), "+", offset("-")),
    # Without it, some planners copy a column's definition, trees and all, into every place that reads it.
    fence = "", typed = TRUE
  )
  trim <- sprintf("TRIM({1}, %s)", paste0("CHR(", space_codes, ")", collapse = " || "))
  own <- if (is_one_of("sqlite")) {
    sqlite_dialect(dialect$log)
  } else if (is_one_of("^Pq|postgres") && !is_one_of("redshift")) {
    list(trim = trim, fence = "\nOFFSET 0")
  } else if (is_one_of("duckdb")) {
    list(trim = trim)
  } else if (is_one_of("spark")) {
    list(date = as_double("UNIX_DATE(CAST({1} AS DATE))"), time = as_double("{1}"), text_time = NULL)
  }
  Reduce(utils::modifyList, list(standard, as.list(own)), dialect)
}

#' SQLite types each value and not its column, and has no type for dates
#' @param log String: dbplyr's template.
#' @noRd
sqlite_dialect <- function(log) {
  number <- "CASE WHEN TYPEOF({1}) IN ('integer', 'real') THEN CAST({1} AS REAL) END"
  since_1970 <- function(unit) {
    text <- "JULIANDAY(REPLACE(REPLACE(TRIM({1}), '/', '-'), ' UTC', ''))"
    parsed <- sprintf("ROUND((%s - 2440587.5) * %d, 3)", text, unit)
    sprintf("CASE WHEN TYPEOF({1}) = 'text' THEN %s ELSE CAST({1} AS REAL) END", parsed)
  }
  list(
    number = number, flag = number, infinity = "9e999", trim = sprintf("TRIM({1}, CHAR(%s))", toString(space_codes)),
    date = since_1970(1L), time = since_1970(86400L), text_time = since_1970(86400L), fence = "\nLIMIT -1 OFFSET 0",
    # The base of LOG() is 10 in SQLite itself, and e in RSQLite.
    log = sprintf("(%s / %s)", log, sub("{1}", "2.718281828459045", log, fixed = TRUE)), typed = FALSE
  )
}

#' Add a column to a query, unless it has one like it, and return its name
#' @param query Environment from `new_sql_query()`.
#' @param sql String.
#' @param name String of letters: what the column holds.
#' @noRd
sql_define <- function(query, sql, name = "term") {
  force(sql)
  if (sql %in% names(query$definitions)) {
    return(sql)
  }
  if (!sql %in% query$definitions) {
    read <- regmatches(sql, gregexpr(paste0(query$prefix, "[a-z]+_[0-9]+"), sql, perl = TRUE, useBytes = TRUE))[[1L]]
    name <- paste0(query$prefix, name, "_", length(query$step) + 1L)
    query$step[name] <- 1L + max(0L, query$step[unique(read)], na.rm = TRUE)
    query$definitions[name] <- sql
  }
  names(query$definitions)[match(sql, query$definitions)]
}

#' Fill a template
#'
#' An operand that is long, or is needed twice, becomes a column. So the query grows in step with the formulas.
#' @inheritParams sql_define
#' @param template String.
#' @param ... Strings of SQL: the operands.
#' @noRd
sql_fill <- function(query, template, ...) {
  operands <- c(...)
  places <- gregexpr("\\{[0-9]+\\}", template)
  used <- as.integer(gsub("[{}]", "", regmatches(template, places)[[1L]]))
  simple <- grepl("^([-+.\\w]+|\"[^\"]+\"|`[^`]+`)$", operands, perl = TRUE)
  named <- !simple & (tabulate(used, length(operands)) > 1L | nchar(operands) > 150L)
  operands[named] <- vapply(operands[named], sql_define, "", query = query)
  regmatches(template, places) <- list(operands[used])
  template
}

#' Numbers as literals that read back the same. Without an exponent they would be decimals or integers.
#' @inheritParams sql_define
#' @param x Numeric or logical vector.
#' @param text Character vector: their digits.
#' @noRd
sql_number <- function(query, x, text = exact_digits(x)) {
  text <- ifelse(grepl("e", text, fixed = TRUE), text, paste0(text, "e0"))
  text[is.infinite(x)] <- sprintf("(%s%s)", ifelse(x[is.infinite(x)] < 0, "-", ""), query$dialect$infinity)
  replace(text, is.na(x), sub("{1}", "NULL", query$dialect$double, fixed = TRUE))
}

#' @inheritParams sql_define
#' @param text Character vector.
#' @noRd
sql_text <- function(query, text) {
  as.character(dbplyr::escape(enc2utf8(unname(text)), parens = FALSE, collapse = NULL, con = query$con))
}

#' @inheritParams sql_text
#' @noRd
sql_name <- function(query, text) {
  as.character(dbplyr::escape(dbplyr::ident(enc2utf8(text)), parens = FALSE, collapse = NULL, con = query$con))
}

#' A sum or the like, in nested groups since databases limit the depth of an expression
#' @param terms Character vector of SQL.
#' @param between String that joins them.
#' @noRd
sql_sum <- function(terms, between = " + ") {
  while (length(terms) > 1L) {
    terms <- sprintf("(%s)", vapply(split(terms, (seq_along(terms) - 1L) %/% 20L), paste, "", collapse = between))
  }
  unname(terms)
}

#' The first result whose condition holds
#' @param when,then Character vectors of SQL.
#' @param otherwise String of SQL.
#' @noRd
sql_case <- function(when, then, otherwise) {
  if (length(when) == 0L) {
    return(otherwise)
  }
  sprintf("CASE %s ELSE %s END", paste("WHEN", when, "THEN", then, collapse = " "), otherwise)
}

#' The whole statement
#' @inheritParams sql_define
#' @param source String: a SELECT of the table.
#' @param results Named character vector of SQL: the columns to add to the table's.
#' @noRd
sql_statement <- function(query, source, results) {
  force(results)
  columns <- split(paste(query$definitions, "AS", names(query$definitions)), query$step)
  steps <- paste0(query$prefix, "step_", c(0L, seq_along(columns)))
  before <- utils::head(steps, -1L)
  selects <- sprintf(
    "SELECT %s.*,\n  %s\nFROM %s%s", before, vapply(columns, paste, "", collapse = ",\n  "), before, query$dialect$fence
  )
  sprintf(
    "WITH %s\nSELECT %s,\n  %s\nFROM %s", paste0(steps, " AS (\n", c(source, selects), "\n)", collapse = ",\n"),
    toString(sql_name(query, query$columns)), paste(results, "AS", sql_name(query, names(results)), collapse = ",\n  "),
    steps[length(steps)]
  )
}
