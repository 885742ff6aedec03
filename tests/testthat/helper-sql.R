# The checks that decision_sql() must pass in each database.

in_database <- function(fit, con, rows) {
  DBI::dbWriteTable(con, "new rows", rows, overwrite = TRUE, row.names = FALSE)
  sql <- decision_sql(fit, con, "new rows")
  result <- DBI::dbGetQuery(con, sql)
  result[order(result$id), ]
}

expect_same_decisions <- function(fit, con, rows, stored = rows, label = NULL) {
  result <- in_database(fit, con, stored)
  testthat::expect_identical(enc2utf8(names(result))[seq_along(rows)], names(rows))
  testthat::expect_identical(result$action, as.character(quietly_predict(fit, rows)), label = label)
  values <- quietly_predict(fit, rows, "value")
  found <- as.matrix(result[paste0("value_", colnames(values))])
  testthat::expect_equal(found, values, tolerance = 1e-5, ignore_attr = TRUE, label = label)
  if (is.null(fit$payoff$terms)) {
    prob <- quietly_predict(fit, rows, "prob")
    found <- as.matrix(result[startsWith(names(result), if (length(fit$outcomes) == 2) "prob_yes" else "prob_")])
    testthat::expect_equal(as.vector(found), as.vector(prob), tolerance = 1e-5, label = label)
  }
}

expect_every_fit_in_sql <- function(con) {
  rows <- awkward_rows()
  fits <- handover_fits()
  for (name in names(fits)) expect_same_decisions(fits[[name]], con, as_missing(rows), rows, name)
}

expect_times_as_text_in_sql <- function(con) {
  rows <- awkward_rows()
  as_text <- transform(rows[c("opened", "seen")], opened = format(opened), seen = format(seen, "%Y-%m-%d %H:%M:%S"))
  as_text$seen[1:150] <- format(rows$seen[1:150] + 7200, "%Y-%m-%dT%H:%M:%S+02:00")
  as_text$seen[1:50] <- format(rows$seen[1:50] - 12600, "%Y-%m-%d %H:%M:%S-03:30")
  expect_same_decisions(handover_fits()$plain, con, rows, replace(rows, names(as_text), as_text))
}

expect_large_models_in_sql <- function(con) {
  table <- raw_table(300)[c("score", "visits", odd_name, "bought")]
  rows <- awkward_rows()[1:40, ]
  fit <- handover_fits()$plain
  fit$recipe$columns <- names(table)[1:3]
  fit$booster <- xgb.train(c(logistic, eta = 0.01, max_depth = 2), xgb.DMatrix(table[1:3], label = table$bought), 2000)
  expect_same_decisions(fit, con, rows)
  # Each split takes off the one heaviest row, which makes a chain of them.
  chain <- xgb.DMatrix(data.frame(score = 1:60 / 15 - 2), label = 1:60 %% 2, weight = 1.4^(1:60))
  fit$booster <- xgb.train(c(logistic, max_depth = 100, lambda = 0, min_child_weight = 0), chain, 1)
  testthat::expect_gt(max(depth_first(node_table(fit$booster))$depth), 25)
  expect_same_decisions(fit, con, rows)
}

expect_formulas_in_sql <- function(con) {
  rows <- expand.grid(a = c(NA, -2.5, -1, 0, 0.15, 0.5, 1, 1.5, 2.675, 1000), k = c(NA, -3L, 0L, 2L))
  rows <- cbind(awkward_rows()[seq_len(nrow(rows)), ], rows)
  rate <- c(gold = 0.5, `o'k` = 2)
  cutoff <- as.Date("2020-01-20")
  noon <- as.POSIXct("2021-03-01 12:00", "UTC")
  formulas <- list(
    ~ k / 2L - -a, ~ pmin(pmax(a / k, -9), 9), ~ a %% k, ~ pmin(abs(k %/% 2L), 9),
    ~ pmin(a^k, 9) * is.finite(a^k), ~ (cutoff - opened > 7) + 0,
    ~ pmin(a, k, 1, na.rm = TRUE), ~ pmax(a, k), ~ sign(a) * sqrt(abs(a)), ~ pmin(exp(a), 9) + exp(-a),
    ~ pmax(log(abs(a)), -9) + log1p(abs(a)), ~ log2(abs(a) + 1) + log10(abs(a) + 1) + log(abs(a) + 1, 3),
    ~ round(a) + 10 * round(a, 1) + 100 * round(a, 2), ~ floor(a) + 10 * ceiling(a) + 100 * trunc(a) + as.integer(-a),
    ~ (a > 0 & k > 0) + 2 * (a >= 1 | k != 0) + 4 * !member, ~ a %in% c(0, 1) + 2 * k %in% c(NA, 2) + 4 * is.na(tier),
    ~ ifelse(member, a, ifelse(k < 0, NA, 3)) + 0, ~ ifelse(tier == "o'k", "x", tier) %in% c("x", "gold") + 0,
    ~ rate[tier] * c(5, 7, 9)[abs(k) + 1], ~ (grade >= "mid") + match(grade, "high", 0) * a,
    ~ findInterval(a, c(0, 1)) + 5 * (cut(a, c(-1, 0.5, 1), right = FALSE) == "[0.5,1)"),
    ~ as.numeric(cutoff - opened) + (opened + 1 < "2020-01-15") + as.numeric(pmin(opened, cutoff)),
    ~ as.numeric(difftime(seen, noon, units = "hours")) + as.numeric(seen - noon, units = "mins"),
    ~ a - mean(a, na.rm = TRUE) + 1 / 3
  )
  # With both outcomes alike, an action's value is its formula.
  actions <- setNames(lapply(formulas, function(formula) list(no = formula, yes = formula)), seq_along(formulas))
  fit <- handover_fits()$plain
  fit$payoff <- freeze_payoff(payoff_table(!!!actions), rows)
  expect_same_decisions(fit, con, rows)
}

# A server in a temporary folder, reached by a socket there, which stops when the caller ends.
local_postgres <- function(env = parent.frame()) {
  testthat::skip_on_cran()
  testthat::skip_if_not_installed("RPostgreSQL")
  control <- c(Sys.glob("/usr/lib/postgresql/*/bin/pg_ctl"), Sys.which("pg_ctl"))[1]
  testthat::skip_if(!nzchar(control), "PostgreSQL's server is not installed")
  # R's own temporary folder is closed to other users.
  folder <- withr::local_tempdir(tmpdir = dirname(tempdir()), .local_envir = env)
  as_root <- Sys.info()[["effective_user"]] == "root"
  if (as_root) system2("chown", c("nobody", shQuote(folder)))
  pg_ctl <- function(...) {
    command <- c(if (as_root) c("runuser", "-u", "nobody", "--"), control, "-D", file.path(folder, "data"), ...)
    stopifnot(withr::with_dir(folder, system2(command[1], shQuote(command[-1]), stdout = FALSE)) == 0)
  }
  pg_ctl("init", "-o", "--no-sync --auth=trust --username=tester --encoding=UTF8 --locale=C")
  options <- sprintf("-c listen_addresses='' -k '%s' -p 5432 -c fsync=off -c jit=off -c timezone=UTC", folder)
  pg_ctl("start", "-l", file.path(folder, "log"), "-o", options)
  withr::defer(pg_ctl("stop", "-m", "immediate"), env)
  # dbplyr 2.3 warns that this driver uses its older interface.
  withr::local_options(rlib_warning_verbosity = "quiet", .local_envir = env)
  con <- DBI::dbConnect(RPostgreSQL::PostgreSQL(), host = folder, port = 5432, user = "tester", dbname = "postgres")
  withr::defer(DBI::dbDisconnect(con), env)
  con
}
