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

with_missing <- function(x) replace(x, runif(length(x)) < 0.25, NA)

# Factors whose levels are unevenly common when `skew` is above zero. Each level has its own effect.
factors <- function(rows, levels, skew) {
  columns <- lapply(levels, function(count) {
    factor(sample.int(count, rows, TRUE, prob = seq_len(count)^-skew), seq_len(count))
  })
  list2DF(setNames(columns, paste0("f", seq_along(levels), "_")))
}

level_effects <- function(table) rowSums(vapply(table, function(f) sin(as.integer(f)^2), numeric(nrow(table))))

# A draw is a function of the number of rows that gives features `x` and their true `margin`.
numeric_draw <- function(features, columns, spoil = identity) {
  function(rows) {
    x <- features(rows, columns)
    list(margin = signal(scale(x[, 1:16])), x = spoil(x))
  }
}

one_hot_draw <- function(rows) {
  table <- factors(rows, rep(100L, 20L), 0)
  columns <- sweep(data.matrix(table), 2L, 100L * (seq_along(table) - 1L), `+`)
  list(x = Matrix::sparseMatrix(row(columns), columns, x = 1), margin = level_effects(table[1:6]))
}

factor_draw <- function(rows) {
  table <- factors(rows, c(10L, 30L, 50L, 100L, 200L, 500L, 1000L, 2000L), 0.8)
  x <- continuous(rows, 16L)
  list(x = cbind(table, as.data.frame(x[, 1:8])), margin = signal(x) + level_effects(table) / 2)
}

outcomes <- list(
  binary = function(margin) rbinom(length(margin), 1L, plogis(margin)),
  number = function(margin) margin + rnorm(length(margin)),
  classes = function(margin) findInterval(margin + rlogis(length(margin)) / 2, seq(-3.5, 2.5, length.out = 9L))
)

# `...` may give `leaves` for growth by gain, and the shares `subsample` and `colsample`.
workload <- function(draw, rows, depth, rounds, outcome = "binary", ...) {
  make <- function() {
    set.seed(1)
    lapply(c(train = rows, test = min(max(4 * rows, 2e4), 2e5)), function(count) {
      data <- draw(count)
      list(x = data$x, y = outcomes[[outcome]](data$margin))
    })
  }
  list(make = make, depth = depth, rounds = rounds, eta = 0.1, outcome = outcome, ...)
}

usual <- numeric_draw(continuous, 28L)
customers <- numeric_draw(mixed, 40L)

workloads <- list(
  "600 x 40 mixed" = workload(customers, 600, 6L, 100L),
  "50,000 x 40 mixed, depth 4, 250 rounds" = workload(customers, 5e4, 4L, 250L),
  "1M x 28" = workload(usual, 1e6, 6L, 100L),
  "1M x 28, depth 8" = workload(usual, 1e6, 8L, 100L),
  "20,000 x 500, 50 rounds" = workload(numeric_draw(continuous, 500L), 2e4, 6L, 50L),
  "25% missing" = workload(numeric_draw(continuous, 28L, with_missing), 2e5, 6L, 100L),
  "Sparse one-hot, 2,000 columns, 1% dense" = workload(one_hot_draw, 2e5, 6L, 100L),
  "Eight numbers, eight factors of 10 to 2,000 levels" = workload(factor_draw, 2e5, 6L, 100L),
  "Ten classes, 15 rounds" = workload(usual, 2e5, 6L, 15L, "classes"),
  "Regression" = workload(usual, 2e5, 6L, 100L, "number"),
  "Lossguide, 63 leaves" = workload(usual, 2e5, 0L, 100L, leaves = 63L),
  "75% of rows, 50% of columns" = workload(usual, 2e5, 6L, 100L, subsample = 0.75, colsample = 0.5)
)
