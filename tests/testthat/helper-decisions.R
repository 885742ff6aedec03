coupon_payoff <- function() payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))

# Small whole payoffs and probabilities in eighths, so that ties are common and sums are exact.
random_problem <- function(rows, actions, outcomes, per_row) {
  profits <- array(sample(-4:4, rows * actions * outcomes, TRUE), c(rows, actions, outcomes))
  if (!per_row) profits <- profits[rep(1, rows), , , drop = FALSE]
  names <- paste0("o", seq_len(outcomes))
  table <- lapply(seq_len(actions), function(a) {
    setNames(lapply(seq_len(outcomes), function(k) profits[if (per_row) seq_len(rows) else 1, a, k]), names)
  })
  prob <- t(rmultinom(rows, 8, rep(1, outcomes))) / 8
  colnames(prob) <- names
  outcome <- sample(outcomes, rows, TRUE)
  list(
    payoff = payoff_table(!!!setNames(table, letters[seq_len(actions)])), prob = prob, profits = profits,
    label = factor(names[outcome], names),
    expected = apply(profits, 2, function(by_outcome) rowSums(by_outcome * prob)),
    realised = apply(profits, 2, function(by_outcome) by_outcome[cbind(seq_len(rows), outcome)])
  )
}

chosen_values <- function(values, action) values[cbind(seq_along(action), as.integer(action))]

# Customers whose true chance of returning is known. bench/honesty.R uses them too.
simulate_customers <- function(rows, signal = 1, intercept = -1.5, rows_per_group = 1) {
  id <- rep(seq_len(rows / rows_per_group), each = rows_per_group)
  x <- matrix(rnorm(max(id) * 6), ncol = 6)[id, ]
  if (rows_per_group > 1) x <- x + rnorm(length(x), sd = 0.1)
  # A group's members share a bent that the features do not show.
  hidden <- if (rows_per_group > 1) rnorm(max(id), sd = 2)[id] else 0
  truth <- plogis(intercept + signal * (x[, 1] - 0.7 * x[, 2] * (x[, 3] > 0) + 0.5 * abs(x[, 4]) - 0.4) + hidden)
  amount <- rlnorm(rows)
  data.frame(x, id, amount, truth, returned = factor(runif(rows) < truth, c(FALSE, TRUE), c("no", "yes")))
}

# What a fit's rule gains per row over the best constant action, on a large population.
true_gain <- function(fit, population) {
  cells <- costboost:::payoff_cells(fit$payoff, nrow(population), population)
  expected <- costboost:::expected_profits(population$truth, cells)
  mean(chosen_values(expected, predict(fit, population)) - expected[, which.max(colSums(expected))])
}

quick_fit <- function(..., seed = 1) costboost(..., eta = 0.2, max_depth = 2, early_stopping_rounds = 8, seed = seed)

# The printout, as one line.
printed <- function(x) gsub("\\s+", " ", paste(utils::capture.output(print(x)), collapse = " "))
