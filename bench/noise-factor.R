# What a factor of many levels does to costboost()'s gain: one of pure noise, and one that predicts.
library(costboost)
source("bench/common.R")
source("bench/workloads.R")

runs <- as.integer(Sys.getenv("RUNS", "5"))
coupon <- payoff(tn = 3, fn = -10)

# The expected gain on 20,000 new rows, without the factor and with it. Its levels' effects have the spread `effect`.
gains <- function(seed, rows, levels, effect) {
  set.seed(seed)
  data <- numeric_draw(mixed, 16L)(rows + 20000L)
  x <- cbind(as.data.frame(data$x), shop = factor(sample(levels, nrow(data$x), TRUE)))
  truth <- plogis(data$margin / 2 - 1 + effect * rnorm(levels)[x$shop])
  training <- seq_len(rows)
  y <- rbinom(rows, 1L, truth[training])
  worth <- 3 - 13 * truth[-training]
  vapply(list(x[names(x) != "shop"], x), function(table) {
    fit <- costboost(table[training, ], y, coupon, seed = seed)
    mean(worth * (predict(fit, table[-training, ], type = "prob") < 3 / 13)) - max(0, mean(worth))
  }, 0)
}

cases <- expand.grid(levels = c(100L, 1000L), rows = c(2000L, 10000L), effect = c(0, 0.7))
print_table(sprintf("Gain per row, mean of %d runs", runs), .mapply(function(levels, rows, effect) {
  means <- rowMeans(vapply(seq_len(runs), gains, numeric(2L), rows, levels, effect))
  table_row(
    Factor = if (effect == 0) "noise" else "predicts", Rows = rows, Levels = levels, Without = figure(means[1L]),
    With = figure(means[2L]), Change = sprintf("%+.1f%%", 100 * (means[2L] / means[1L] - 1))
  )
}, cases, NULL))
