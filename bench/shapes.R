# Less usual shapes, to show where the speed holds and where it does not.
source("bench/common.R")
source("bench/workloads.R")
source("bench/contestants.R")

# Documents of 40 words each, of which a few are common and most are rare.
word_draw <- function(words, weigh = function(count) 1) {
  function(rows) {
    cells <- 40L * rows
    used <- sample.int(words, cells, replace = TRUE, prob = 1 / (10 + seq_len(words)))
    x <- Matrix::sparseMatrix(rep_len(seq_len(rows), cells), used, x = weigh(cells), dims = c(rows, words))
    list(x = x, margin = as.vector(x %*% (0.4 * sin(seq_len(words)^2))))
  }
}

altered <- function(draw, alter) function(rows) alter(draw(rows))

in_order <- function(data) {
  rows <- order(data$x[, 1L])
  list(x = data$x[rows, ], margin = data$margin[rows])
}

postcodes <- function(rows) {
  table <- factors(rows, 20000L, 0.5)
  x <- continuous(rows, 16L)
  list(x = cbind(table, as.data.frame(x)), margin = signal(x) + level_effects(table))
}

race_workloads(chosen(list(
  "100 x 40" = workload(customers, 100, 6L, 100L),
  "5,000 x 28" = workload(usual, 5000, 6L, 100L),
  "2M x 5, 30 rounds" = workload(numeric_draw(continuous, 16L, function(x) x[, 1:5]), 2e6, 6L, 30L),
  "2,000 x 3,000, 20 rounds" = workload(numeric_draw(continuous, 3000L), 2000, 6L, 20L),
  "Depth 12, 20 rounds" = workload(usual, 2e5, 12L, 20L),
  "Stumps, 500 rounds" = workload(usual, 1e5, 1L, 500L),
  "One positive in 500" = workload(altered(usual, function(data) within(data, margin <- margin - 7.5)), 2e5, 6L, 100L),
  "Rows sorted by the main feature" = workload(altered(usual, in_order), 2e5, 6L, 100L),
  "Counts of 5,000 words" = workload(word_draw(5000L), 1e5, 6L, 100L),
  "Counts of 30,000 words, 30 rounds" = workload(word_draw(30000L), 2e4, 6L, 30L),
  "Weights of 5,000 words, 30 rounds" = workload(word_draw(5000L, rexp), 5e4, 6L, 30L),
  "A factor of 20,000 levels, 30 rounds" = workload(postcodes, 2e5, 6L, 30L)
)))
