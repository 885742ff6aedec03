# How often costboost()'s 95% interval, with the default settings, covers what the refitted rule truly
# gains, and how often it claims a gain on noise. The truth is the expected gain on 100,000 new rows.
library(costboost)
source("bench/common.R")
source("tests/testthat/helper-decisions.R")

runs <- as.integer(Sys.getenv("RUNS", "200"))
three_actions <- payoff_table(coupon = c(no = 3, yes = -10), email = c(no = 1, yes = -1), none = c(no = 0, yes = 0))

scenario <- function(rows, ..., payoff = coupon_payoff()) list(rows = rows, world = list(...), payoff = payoff)

scenarios <- list(
  "300 rows" = scenario(300),
  "1,000 rows" = scenario(1000),
  "5,000 rows" = scenario(5000),
  "Weak signal" = scenario(1000, signal = 0.3),
  "Strong signal" = scenario(1000, signal = 3),
  "Rare outcome, 3,000 rows" = scenario(3000, intercept = -4.5, payoff = payoff(tp = 30, fp = -1)),
  "Skewed payoffs by row" = scenario(1000, payoff = payoff(tn = 3, fn = ~ -6 * amount)),
  "Three actions" = scenario(1000, payoff = three_actions),
  "400 groups of five" = scenario(2000, rows_per_group = 5),
  "Noise" = scenario(1000, signal = 0),
  "Noise, actions tied" = scenario(1000, signal = 0, intercept = qlogis(3 / 13)),
  "Noise in groups" = scenario(2000, signal = 0, intercept = -2, rows_per_group = 5)
)

rows <- Map(function(name, case) {
  draw <- function(rows) do.call(simulate_customers, c(rows, case$world))
  set.seed(0)
  population <- draw(1e5)
  results <- simplify2array(parallel::mclapply(seq_len(runs), mc.cores = 2L, function(seed) {
    set.seed(1000L + seed)
    data <- draw(case$rows)
    fit <- costboost(returned ~ . - truth, data, case$payoff, group = "id")
    c(unlist(fit$estimate[c("gain", "lower", "upper")]), truth = true_gain(fit, population))
  }))
  percent <- function(flags) sprintf("%.1f%%", 100 * mean(flags))
  table_row(
    Scenario = name, "True gain" = sprintf("%.3f", mean(results["truth", ])),
    Estimate = sprintf("%.3f", mean(results["gain", ])),
    Covered = percent(results["lower", ] <= results["truth", ] & results["truth", ] <= results["upper", ]),
    "Gain claimed" = percent(results["lower", ] > 0)
  )
}, names(scenarios), scenarios)

print_table(sprintf("Means over %d runs; 1,000 rows unless stated", runs), rows)
