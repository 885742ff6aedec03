# How often the 95% intervals of costboost(), with the default settings, and of backtest() cover what the refitted
# rule truly gains: its expected gain on 30,000 new rows. RUNS sets the runs, and SCENARIOS picks some by number.
library(costboost)
source("bench/common.R")
source("bench/honesty-scenarios.R")

runs <- as.integer(Sys.getenv("RUNS", "400"))
picked <- scan(text = Sys.getenv("SCENARIOS", paste(seq_along(scenarios), collapse = " ")), quiet = TRUE)

one_run <- function(seed, case, population) {
  set.seed(1000L + seed)
  fit <- case$fit(case$draw(case$rows))
  later <- if (case$backtest) backtest(fit, case$draw(case$rows))$estimate else list(lower = NA, upper = NA)
  c(
    unlist(fit$estimate[c("gain", "lower", "upper")]), truth = population_gain(fit, population),
    later = unlist(later[c("lower", "upper")])
  )
}

rows <- Map(function(name, case) {
  set.seed(0)
  population <- case$draw(30000, new = TRUE)
  results <- as.data.frame(do.call(rbind, parallel::mclapply(seq_len(runs), one_run, case, population)))
  percent <- function(flags) if (anyNA(flags)) "" else sprintf("%.1f%%", 100 * mean(flags))
  mean_of <- function(values) sprintf("%.3f", mean(values))
  with(results, table_row(
    Scenario = name, "True gain" = mean_of(truth), Estimate = mean_of(gain), Width = mean_of(upper - lower),
    Covered = percent(lower <= truth & truth <= upper), "Too high" = percent(lower > truth),
    "Gain claimed" = percent(lower > 0), "Backtest covered" = percent(later.lower <= truth & truth <= later.upper),
    "Backtest too high" = percent(later.lower > truth)
  ))
}, names(scenarios)[picked], scenarios[picked])

print_table(sprintf("Means over %d runs; 1,000 rows unless stated", runs), rows)
