#' A fit's whole decision as SQL
#'
#' Writes one `SELECT` that scores a table inside its database. It holds the levels, the handling of missing values,
#' computed features, trees, calibration, corrections, payoffs, any tuned threshold and the prices of limits. It gives
#' the actions of [predict.costboost()], except at ties within rounding. No row of the table is read to write it.
#'
#' @section Columns:
#' Columns are matched by name. Text is trimmed; blank text, an unknown level and `NaN` are missing. A row whose payoff
#' or cost is missing or infinite gets `NULL` for its action. Dates and times may be ISO 8601 text, which is in UTC
#' unless it has an offset. In SQLite they may also be days or seconds since 1970, as RSQLite writes them.
#'
#' As with any `SELECT`, the rows come in no set order.
#'
#' @section Formulas:
#' These are translated with their meaning in R, also for missing values, division and rounding. Anything else is an
#' error, and so are payoffs given as vectors.
#'
#' | Kind | Functions |
#' | --- | --- |
#' | Arithmetic | `+`, `-`, `*`, `/`, `^`, `%%`, `%/%`, `pmin()`, `pmax()`, `abs()`, `sign()`, `scale()` |
#' | Mathematics | `sqrt()`, `exp()`, `log()`, `log1p()`, `log2()`, `log10()` |
#' | Rounding | `round()`, `floor()`, `ceiling()`, `trunc()`, `as.integer()`, `cut()`, `findInterval()` |
#' | Logic | Comparisons, the logical operators, `%in%`, `is.na()`, `is.finite()`, `ifelse()` |
#' | Levels | A look-up such as `rate[tier]`; a feature `factor(x)`; any function of one ordered factor |
#' | Dates | Differences, comparisons, `difftime()`, `as.numeric()`, `as.Date()` of a column |
#'
#' @section Databases:
#' The SQL is tested on SQLite, DuckDB and PostgreSQL. Any other database gets standard SQL, with dbplyr's quoting and
#' names of functions, and only spaces are trimmed there; compare it with `predict()` on a sample.
#'
#' In PostgreSQL, first run `SET jit = off`: compiling the trees can take longer than scoring by them. The query
#' adds up to two columns for each feature, which count towards the database's limit (1,664 in PostgreSQL).
#'
#' @param fit A fit from [costboost()], whose features have names.
#' @param con A DBI connection.
#' @param table The table or view to score: its name, a [DBI::Id()], or a lazy table from `dplyr::tbl()`.
#' @param prefix String to put before the names of the new columns, for a table that has such names already.
#' @return A string of class `SQL`. The query returns the table's columns and `action`; `prob_<outcome>` for each
#'   outcome; and `value_<action>`, the expected profit of each action. For an experiment the probabilities are
#'   `prob_<outcome>_if_<action>`, and a numeric outcome has none.
#' @seealso [costboost-file-layout], to decide in another language.
#' @examplesIf rlang::is_installed(c("dbplyr", "RSQLite"))
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' fit <- costboost(returned ~ recency + order_days, retail, coupon, eta = 0.1, seed = 1)
#' con <- DBI::dbConnect(RSQLite::SQLite())
#' DBI::dbWriteTable(con, "customers", head(retail[c("recency", "order_days")]))
#' DBI::dbGetQuery(con, decision_sql(fit, con, "customers"))
#' DBI::dbDisconnect(con)
#' @export
decision_sql <- function(fit, con, table, prefix = "") {
  rlang::check_installed(c("DBI", "dbplyr"))
  fit <- as_fit(fit)
  if (missing(con) || !inherits(con, c("DBIConnection", "spark_connection"))) {
    fail("{.arg con} must be a DBI connection.")
  }
  if (missing(table)) fail("{.arg table} must name the table to score.")
  if (!rlang::is_string(prefix)) fail("{.arg prefix} must be a string, not {describe(prefix)}.")
  cells <- c(fit$payoff$cells, limit_cells(fit$limits))
  if (has_vectors(cells)) {
    fail(c("The fit's payoffs or costs are vectors for its training rows.", i = "Use formulas such as `~ -amount`."))
  }
  recipe <- upgrade_recipe(fit$recipe) %||% list(columns = fit$booster$feature_names)
  if (is.null(fit$recipe) && !rlang::is_dictionaryish(stats::setNames(nm = recipe$columns))) {
    fail("The fit's features have no names, so they cannot be found in {.arg table}.")
  }
  table <- lazy_table(con, table)
  # A simulated table has no types to ask for.
  sample <- if (inherits(table, "tbl_sql")) as.list(dplyr::collect(utils::head(table, 0L)))
  source <- as.character(dbplyr::sql_render(table))
  query <- new_sql_query(con, colnames(table), sample, source)
  wanted <- union(recipe$columns, cell_variables(c(recipe$computed, cells)))
  query$spelt <- respell(query$columns, wanted)
  check_columns(stats::setNames(as.list(query$spelt), query$spelt), wanted, "table")

  results <- sql_decision(query, fit)
  names(results) <- paste0(prefix, names(results))
  taken <- query$columns[tolower(query$columns) %in% tolower(names(results))]
  if (length(taken) > 0L) {
    fail(c("{.arg table} already has the column{?s} {.val {taken}}.", i = "Give the new columns a {.arg prefix}."))
  }
  DBI::SQL(sql_statement(query, source, results))
}

#' @inheritParams decision_sql
#' @noRd
lazy_table <- function(con, table) {
  if (inherits(table, "tbl_lazy")) {
    return(table)
  }
  if (!rlang::is_string(table) && !inherits(table, c("Id", "dbplyr_schema", "dbplyr_catalog"))) {
    fail("{.arg table} must be the name of a table in the database, or a lazy table, not {describe(table)}.")
  }
  # As a query, so that a dot in the name is not taken for that after a schema.
  if (inherits(table, "Id") || (is.character(table) && !inherits(table, c("sql", "AsIs", "ident")))) {
    table <- dbplyr::sql(paste("SELECT * FROM", DBI::dbQuoteIdentifier(con, table)))
  }
  withCallingHandlers(dplyr::tbl(con, table), error = function(error) {
    fail("{.arg table} cannot be read: {conditionMessage(error)}")
  })
}

#' The new columns, as a named character vector of SQL
#' @param query Environment from `new_sql_query()`.
#' @param fit A fit.
#' @noRd
sql_decision <- function(query, fit) {
  model <- sql_cell_weights(query, fit)
  actions <- rownames(fit$payoff$cells)
  cells <- mapply(sql_cell, fit$payoff$cells, cell_names(fit$payoff), MoreArgs = list(query = query))
  dim(cells) <- dim(model$weights)
  products <- array(paste(cells, "*", model$weights), dim(cells))
  values <- vapply(seq_along(actions), function(action) sql_define(query, sql_sum(products[action, ]), "value"), "")
  charges <- sql_charges(query, fit)

  # The order of preference: the rule's value net of charges, the lower charge, and then as in decide().
  rule <- rule_layout(fit)
  scores <- values
  ties <- NULL
  if (rule$type == "threshold") {
    ties <- sql_number(query, actions == rule$at_or_above)
    line <- sql_number(query, c(rule$slope, rule$threshold))
    advantage <- sprintf("%s * (%s - %s)", line[1L], model$weights[1L, 2L], line[2L])
    scores <- ifelse(actions == rule$at_or_above, advantage, "0e0")
  } else if (rule$type == "untargeted") {
    scores <- sprintf("(%s * %s + %s)", sql_number(query, rule$tie_break), values, sql_number(query, rule$means))
  } else if (value_layout(fit)$link == "logistic") {
    ties <- paste(cells[, 2L], "-", cells[, 1L])
  }
  keys <- if (is.null(charges)) cbind(scores, ties) else cbind(paste(scores, "-", charges), paste("0 -", charges), ties)
  best <- sql_best(query, cbind(keys, seq_along(actions)))
  when <- c(paste(sql_sum(c(values, charges)), "IS NULL"), paste(best[length(best)], "=", seq_along(actions)))
  c(
    action = sql_case(when, c("NULL", sql_text(query, actions)), "NULL"),
    stats::setNames(model$probabilities, sprintf("prob_%s", names(model$probabilities))),
    stats::setNames(values, paste0("value_", actions))
  )
}

#' A payoff or a cost; NULL where predict() would find it missing or would refuse it
#' @inheritParams sql_decision
#' @param cell Number or frozen formula.
#' @param subject String that names it.
#' @param is_cost Flag.
#' @noRd
sql_cell <- function(query, cell, subject, is_cost = FALSE) {
  if (!rlang::is_formula(cell)) {
    return(sql_number(query, cell))
  }
  usable <- paste("ABS({1}) <", query$dialect$infinity, if (is_cost) "AND {1} >= 0")
  template <- sprintf("CASE WHEN %s THEN {1} END", usable)
  sql_define(query, sql_fill(query, template, sql_formula(query, cell, subject)$sql), if (is_cost) "cost" else "payoff")
}

#' What each action is charged for its use of the limits; `NULL` without limits
#' @inheritParams sql_decision
#' @noRd
sql_charges <- function(query, fit) {
  if (is.null(fit$limits)) {
    return(NULL)
  }
  limits <- map_costs(fit$limits, function(cell, subject) sql_cell(query, cell, subject, is_cost = TRUE))
  costs <- unlist(limit_cells(limits), use.names = FALSE)
  prices <- rep(fit$rule$prices %||% numeric(length(limits)), lengths(lapply(limits, `[[`, "cost")))
  action <- factor(names(limit_cells(limits)), rownames(fit$payoff$cells))
  terms <- split(paste(sql_number(query, prices), "*", costs), action)
  vapply(terms, function(own) if (length(own) == 0L) "0e0" else sql_define(query, sql_sum(own), "charge"), "")
}

#' The best of some candidates, found by halves so that the query grows in step with their number
#' @inheritParams sql_decision
#' @param keys Character matrix of SQL, with a row for each candidate. The highest first column wins, and at a tie the
#'   next; the last column is only carried along. At a full tie the first row wins.
#' @noRd
sql_best <- function(query, keys) {
  if (nrow(keys) == 1L) {
    return(keys[1L, ])
  }
  first <- seq_len(nrow(keys)) <= nrow(keys) / 2
  left <- sql_best(query, take_rows(keys, first))
  right <- sql_best(query, take_rows(keys, !first))
  key <- rep(seq_len(ncol(keys) - 1L), each = 2L)
  pairs <- sprintf("{%d} %s {%d}", key, c(">", "<"), ncol(keys) + key)
  wins <- sql_define(query, sql_fill(query, sql_case(pairs, 0:1, "0"), left, right), "wins")
  mapply(function(left, right) {
    if (left == right) left else sql_fill(query, "CASE WHEN {1} = 1 THEN {3} ELSE {2} END", wins, left, right)
  }, left, right, USE.NAMES = FALSE)
}
