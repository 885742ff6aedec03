skip_if_not_installed("dbplyr")
skip_if_not_installed("RSQLite")
sqlite <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))

test_that("SQLite decides as predict() does", {
  expect_every_fit_in_sql(sqlite)
  expect_formulas_in_sql(sqlite)
  expect_large_models_in_sql(sqlite)
  expect_times_as_text_in_sql(sqlite)
})

test_that("PostgreSQL decides as predict() does", {
  postgres <- local_postgres()
  expect_every_fit_in_sql(postgres)
  expect_formulas_in_sql(postgres)
  expect_large_models_in_sql(postgres)
  DBI::dbExecute(postgres, "SET TIME ZONE 'Asia/Tokyo'")
  expect_times_as_text_in_sql(postgres)
})

test_that("a table may be an Id or a query, and may have the new columns' names", {
  fit <- handover_fits()$plain
  rows <- cbind(awkward_rows(), Action = "old", cb_input_1 = 0)
  DBI::dbWriteTable(sqlite, "a.b", rows, overwrite = TRUE)
  expect_refusal(decision_sql(fit, sqlite, "a.b"), "already has the column \"Action\"")
  result <- DBI::dbGetQuery(sqlite, decision_sql(fit, sqlite, DBI::Id(schema = "main", table = "a.b"), prefix = "new_"))
  expect_identical(result$new_action, as.character(quietly_predict(fit, rows)))
  some <- dplyr::filter(dplyr::tbl(sqlite, dbplyr::sql("SELECT * FROM `a.b`")), id > 290)
  of_some <- DBI::dbGetQuery(sqlite, decision_sql(fit, sqlite, some, "new_"))
  expect_identical(of_some$new_action, result$new_action[291:300])
})

test_that("what SQL cannot hold is an error", {
  fit <- handover_fits()$plain
  rows <- awkward_rows()
  with_cell <- function(cell) {
    fit$payoff <- freeze_payoff(payoff_table(a = list(no = cell, yes = 0), b = c(no = 0, yes = 1)), rows[-(13:21), ])
    in_database(fit, sqlite, rows)
  }
  expect_refusal(with_cell(~ 2 * pnorm(amount)), "of \"a\" for \"no\" cannot be translated to SQL, because of `pnorm")
  expect_refusal(with_cell(~ tier < "h"), "cannot be translated")
  expect_refusal(with_cell(~ nchar(tier)), "cannot be translated")
  expect_refusal(with_cell(1:3), "vectors for its training rows")
  abs <- function(x) x + 1
  expect_refusal(with_cell(~ abs(amount)), "because of `abs")
  expect_refusal(in_database(fit, sqlite, rows[names(rows) != "visits"]), "`table` has no column \"visits\"")
  expect_refusal(in_database(fit, sqlite, replace(rows, "score", "1")), "\"score\" of `table` holds text")
  expect_refusal(decision_sql(fit, sqlite, "absent"), "cannot be read")
  expect_refusal(decision_sql(fit, sqlite, rows), "must be the name of a table")
  expect_refusal(decision_sql(fit, "db", "rows"), "must be a DBI connection")
})
