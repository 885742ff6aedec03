# Seeded synthetic data for the timings.

# Log-odds with interactions and curvature, so that deep trees keep finding something.
signal <- function(z) {
  z[, 1] - 0.8 * z[, 2] + 0.7 * z[, 3] * z[, 4] + sin(2 * z[, 5]) + 0.5 * abs(z[, 6]) +
    0.6 * (z[, 7] > 0.5) * z[, 8] + 0.25 * rowSums(z[, 9:16]) - 1
}

continuous <- function(rows, columns) matrix(rnorm(rows * columns), rows)

# Like a customer table: a quarter each of flags, small counts, codes and skewed amounts.
mixed <- function(rows, columns) {
  vapply(seq_len(columns), function(j) {
    switch(j %% 4L + 1L,
      rbinom(rows, 1L, 0.05 + 0.4 * j / columns),
      round(rlnorm(rows, 3), 2L),
      rpois(rows, 0.5 + j / 8),
      sample.int(4L + j %/% 2L, rows, replace = TRUE)
    )
  }, numeric(rows))
}

workload <- function(features, rows, columns, depth, rounds) {
  make <- function() {
    set.seed(1)
    lapply(c(train = rows, test = min(4 * rows, 2e5)), function(count) {
      x <- features(count, columns)
      list(x = x, y = rbinom(count, 1L, plogis(signal(scale(x[, 1:16])))))
    })
  }
  list(make = make, depth = depth, rounds = rounds, eta = 0.1)
}

workloads <- list(
  "50,000 x 40 mixed, depth 4, 250 rounds" = workload(mixed, 5e4, 40L, 4L, 250L),
  "1M x 28, depth 6, 100 rounds" = workload(continuous, 1e6, 28L, 6L, 100L),
  "1M x 28, depth 8, 100 rounds" = workload(continuous, 1e6, 28L, 8L, 100L),
  "20,000 x 500, depth 6, 50 rounds" = workload(continuous, 2e4, 500L, 6L, 50L)
)
