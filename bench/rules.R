# Seconds for limits and for the functions that judge a rule, on few and on many rows. ONLY picks the jobs.
library(costboost)
source("bench/common.R")
source("tests/testthat/helper-decisions.R")

set.seed(1)
seconds <- function(job) system.time(job(), gcFirst = FALSE)[["elapsed"]]
many <- as.numeric(Sys.getenv("ROWS", "1e6"))

offers <- payoff_table(large = c(no = 4, yes = -10), small = c(no = 1, yes = -1.5), none = c(no = 0, yes = 0))
spending <- budget(c(large = 5, small = 1), per_row = 0.6)

with_capacities <- function(actions) {
  names <- paste0("a", seq_len(actions))
  table <- setNames(lapply(names, function(name) list(no = rnorm(5000) + rnorm(1), yes = rnorm(5000))), names)
  payoff <- do.call(payoff_table, table)
  prob <- runif(5000)
  function() decide(prob, payoff, setNames(rep(ceiling(5100 / actions), actions), names))
}

with_budget <- function(prob) {
  force(prob)
  function() decide(prob, offers, max_share = c(large = 0.1), budget = spending)
}

solvers <- chosen(list(
  "decide(), 10M rows, a share and a budget" = function() with_budget(runif(1e7)),
  "decide(), the same with 20 different rows" = function() with_budget(sample(1:20 / 21, 1e7, TRUE)),
  "decide(), 5,000 rows, 50 capacities" = function() with_capacities(50),
  "decide(), 5,000 rows, 100 capacities" = function() with_capacities(100),
  "decide(), 5,000 rows, 200 capacities" = function() with_capacities(200),
  "decide(), 5,000 rows, 400 capacities" = function() with_capacities(400)
))
if (length(solvers) > 0L) {
  print_table("Limits on a batch", Map(function(name, make) {
    job <- make()
    table_row(Work = name, Seconds = figure(seconds(job)))
  }, names(solvers), solvers))
}

jobs <- chosen(list(
  "predict()" = function(fit, new) predict(fit, new),
  "backtest(), by month and segment" = function(fit, new) backtest(fit, new, by = ~ X1 > 0, time = "day"),
  "compare_rules(), three rules" = function(fit, new) {
    compare_rules(list(none = "none", today = ~ ifelse(X1 < 0, "small", "none"), fit = fit), data = new)
  },
  "decision_reasons()" = function(fit, new) decision_reasons(fit, new),
  "budget_curve()" = function(fit, new) budget_curve(fit),
  "profit_sensitivity()" = function(fit, new) profit_sensitivity(fit)
))
if (length(jobs) > 0L) {
  times <- lapply(setNames(c(1000, many), sprintf("%.0f rows", c(1000, many))), function(rows) {
    # The same small model at both sizes, so that only the rows differ.
    fit <- costboost(
      returned ~ X1 + X2 + X3 + X4 + X5 + X6, simulate_customers(rows), offers,
      max_share = c(large = 0.1), budget = spending, nrounds = 20, eta = 0.2, nfold = 3
    )
    new <- cbind(simulate_customers(rows), day = as.Date("2026-01-01") + sample(0:89, rows, TRUE))
    vapply(jobs, function(job) seconds(function() job(fit, new)), 0)
  })
  print_table("Seconds for a fit with three actions and two limits", lapply(names(jobs), function(name) {
    table_row(Work = name, lapply(times, function(time) figure(time[[name]])))
  }))
}
