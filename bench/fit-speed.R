# The whole call of costboost() on 30 columns and two threads, against one LightGBM fit of 400 rounds at depth 4 where
# that is installed; and predict() on the fit. Run it with release 0.1.0 too. ROWS lists the sizes, with commas.
library(costboost)
source("bench/common.R")
source("bench/workloads.R")

coupon <- payoff(tn = 3, fn = -10)
draw <- function(rows) {
  data <- numeric_draw(continuous, 30L)(rows)
  list(x = as.data.frame(data$x), y = outcomes$binary(data$margin), truth = plogis(data$margin))
}

# Linux only: the process's memory in MB, now or at its peak.
memory <- function(field) as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024

lightgbm_seconds <- function(data) {
  preload("lightgbm")
  x <- as.matrix(data$x)
  params <- list(objective = "binary", max_depth = 4L, num_leaves = 16L, num_threads = 2L, verbosity = -1L)
  system.time(lightgbm::lgb.train(params, lightgbm::lgb.Dataset(x, params, label = data$y), 400L))[["elapsed"]]
}

set.seed(0)
new <- draw(1e5)
rows <- lapply(as.numeric(strsplit(Sys.getenv("ROWS", "1000,20000,200000,1000000"), ",")[[1L]]), function(rows) {
  # Another process draws the table, so that the peak of memory in this one is the fit's.
  path <- tempfile()
  parallel::mccollect(parallel::mcparallel(saveRDS(withr::with_seed(1, draw(rows)), path, compress = FALSE)))
  data <- readRDS(path)
  gc()
  before <- memory("VmRSS")
  seconds <- system.time(fit <- costboost(data$x, data$y, coupon, nthread = 2L, seed = 1))
  extra <- memory("VmHWM") - before
  prob <- as.vector(predict(fit, new$x, type = "prob"))
  one <- new$x[1L, ]
  scoring <- race(list(batch = function() predict(fit, new$x), row = function() for (i in 1:100) predict(fit, one)))
  table_row(
    Rows = format(rows, big.mark = ",", scientific = FALSE), Seconds = figure(seconds[["elapsed"]]),
    "CPU seconds" = figure(seconds[["user.self"]] + seconds[["sys.self"]]),
    LightGBM = figure(if (nzchar(system.file(package = "lightgbm"))) lightgbm_seconds(data)),
    "Expected log loss" = sprintf("%.5f", -mean(new$truth * log(prob) + (1 - new$truth) * log(1 - prob))),
    "Interval's width" = figure(fit$estimate$upper - fit$estimate$lower),
    "Extra MB" = round(extra), "Table's MB" = round(as.numeric(object.size(data$x)) / 2^20),
    "100,000 rows, seconds" = figure(scoring$seconds[["batch"]]),
    "One row, microseconds" = figure(1e4 * scoring$seconds[["row"]])
  )
})

print_table("The whole call, and predict()", rows)
