# Times the hand-over of a fit: its SQL and the query in SQLite, its model file, its report and its plot. The fit and
# the new rows have the same size. ROWS="1000 100000" Rscript bench/handover.R sets the sizes.
library(costboost)
source("tests/testthat/helper-decisions.R")

sizes <- scan(text = Sys.getenv("ROWS", "1000 1000000"), quiet = TRUE)
coupon <- payoff_table(coupon = list(no = ~ 3 * amount, yes = ~ -10 * amount), nothing = c(no = 0, yes = 0))
seconds <- function(code) system.time(code)[["elapsed"]]
grDevices::pdf(NULL)

time_at <- function(rows) {
  set.seed(1)
  later <- simulate_customers(rows)
  # The same number of trees at every size, so that only the rows differ.
  fit <- costboost(
    returned ~ . - id - truth, simulate_customers(rows), coupon,
    max_share = c(coupon = 0.3), nrounds = 20, eta = 0.1, nfold = 3, verbose = FALSE
  )
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  DBI::dbWriteTable(con, "later", later)
  c(
    rows = rows, trees = fit$nrounds, decision_sql = seconds(sql <- decision_sql(fit, con, "later")),
    query = seconds(DBI::dbGetQuery(con, sql)), xgb.save = seconds(xgb.save(fit, tempfile(fileext = ".json"))),
    plot = seconds(plot(fit)), profit_report = seconds(profit_report(fit, tempfile(), later, by = "amount"))
  )
}

# The first run loads packages.
invisible(time_at(1000))
print(as.data.frame(do.call(rbind, lapply(sizes, time_at))), digits = 2, row.names = FALSE)
