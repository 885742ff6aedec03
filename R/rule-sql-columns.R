# A table's columns in SQL, read as align_features() and conform_columns() read them in R.
#
# A term is a list of its `sql` and its `kind`: "number", "text", "date" (in days), "time" (in seconds), or "span" with
# the seconds in its `unit`, which is NA where R would pick one by the size of the values.

#' @param sql,kind Strings.
#' @param unit Number or `NULL`.
#' @noRd
sql_term <- function(sql, kind = "number", unit = NULL) list(sql = sql, kind = kind, unit = unit)

#' A column as a term of the kind that it had in training
#' @param query Environment from `new_sql_query()`.
#' @param name String.
#' @param kind String, as in a schema; or `NULL` for the kind that it has in the table.
#' @noRd
sql_column <- function(query, name, kind) {
  position <- match(name, query$spelt)
  stored <- query$sample[[position]]
  kind <- kind %||% column_kind(stored)
  if (is_categorical(kind)) kind <- "text"
  check_sql_column(query, name, stored, kind)
  dialect <- query$dialect
  sql <- sql_name(query, query$columns[position])
  # A date in text is trimmed too, and is missing if it is blank.
  if (kind == "text" || (is.character(stored) && dialect$typed)) {
    sql <- sql_fill(query, sprintf("NULLIF(%s, '')", dialect$trim), sql_fill(query, dialect$text, sql))
  }
  template <- switch(kind,
    text = "{1}",
    date = dialect$date,
    time = if (is.character(stored)) dialect$text_time else dialect$time,
    if (is.logical(stored)) dialect$flag else if (inherits(stored, "difftime")) dialect$time else dialect$number
  )
  if (is.null(template)) fail("{column_subject(name)} of {.arg table} holds text. Cast it to a timestamp.")
  sql_term(sql_define(query, sql_fill(query, template, sql), "input"), kind)
}

#' Refuse a column that predict() would refuse
#' @inheritParams sql_column
#' @param stored Vector without values, of the column's type; or `NULL`.
#' @noRd
check_sql_column <- function(query, name, stored, kind) {
  typed <- query$dialect$typed
  if (is.null(stored) || (!typed && is.logical(stored))) {
    return(invisible())
  }
  held <- column_kind(stored)
  readable <- switch(kind,
    number = "number",
    text = c("text", "factor"),
    c(kind, "time", "text", if (!typed) "number")
  )
  if (!held %in% readable) {
    subject <- sprintf("%s of `table`", column_subject(name))
    fail("{describe_change(stored, held, if (kind == 'text') 'factor' else kind, NULL, subject)[1L]}.")
  }
}

#' The name of a column for each feature that the trees split on, which holds a number or the code of a level
#' @inheritParams sql_column
#' @param fit A fit.
#' @param used Integer vector: the features, counted from 1.
#' @noRd
sql_features <- function(query, fit, used) {
  schema <- fit$booster$schema
  recipe <- upgrade_recipe(fit$recipe)
  columns <- rep(NA_character_, length(schema$kinds))
  columns[used] <- vapply(used, function(j) {
    name <- schema$names[j]
    label <- computed_label(recipe, name)
    term <- if (is.null(label)) {
      sql_column(query, name, schema$kinds[j])
    } else {
      sql_formula(query, recipe$computed[[label]], term_subject(label), is_categorical(schema$kinds[j]))
    }
    sql <- if (is_categorical(schema$kinds[j])) {
      sql_level_codes(query, term, schema$levels[[j]])
    } else if (term$kind == "text") {
      fail("{term_subject(name)} cannot be translated to SQL, since it gives text that was read as dates or times.")
    } else if (term$kind == "span") {
      sql_seconds(query, term)
    } else {
      term$sql
    }
    sql_define(query, sql, "feature")
  }, "")
  columns
}

#' Each value's level, counted from 0; NULL for a level that training did not see
#' @inheritParams sql_column
#' @param term A term.
#' @param levels Character vector.
#' @noRd
sql_level_codes <- function(query, term, levels) {
  codes <- which(!are_idle_levels(levels))
  text <- tidy_text(levels[codes])
  values <- switch(term$kind,
    text = sql_text(query, text),
    number = sql_number(query, as.numeric(ifelse(text %in% c("FALSE", "TRUE"), +(text == "TRUE"), text))),
    fail("Dates or times as levels, such as {some_of(text)}, cannot be translated to SQL.")
  )
  sql_case(paste(sql_define(query, term$sql), "=", values), codes - 1L, "NULL")
}

#' @inheritParams sql_level_codes
#' @noRd
sql_seconds <- function(query, term) {
  if (isTRUE(term$unit != 1)) sprintf("(%s * %s)", term$sql, sql_number(query, term$unit)) else term$sql
}
