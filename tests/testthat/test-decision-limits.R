# Whole values make ties common.
random_values <- function(rows, actions, tied) {
  values <- if (tied) as.double(sample(0:3, rows * actions, TRUE)) else rnorm(rows * actions)
  matrix(values, rows, dimnames = list(NULL, letters[seq_len(actions)]))
}

some_actions <- function(values) sample(colnames(values), sample(ncol(values), 1))

random_budget <- function(values, actions = some_actions(values)) {
  cost <- lapply(setNames(nm = actions), function(action) sample(0:5, sample(c(1, nrow(values)), 1), TRUE) / 10)
  budget(cost, total = sample(0:(3 * nrow(values)), 1) / 10)
}

# The sums of a matrix over each row of `assignments`.
assigned_sums <- function(matrix, assignments) {
  rowSums(array(matrix[cbind(as.vector(col(assignments)), as.vector(assignments))], dim(assignments)))
}

obeys <- function(assignments, values, limits) {
  Reduce(`&`, lapply(limits, function(limit) {
    use <- values * 0
    for (action in names(limit$cost)) use[, action] <- limit$cost[[action]]
    assigned_sums(use, assignments) <= c(limit$total, limit$per_row * nrow(values)) + 1e-9
  }))
}

unlimited <- function(values) max.col(values, "first")

test_that("a batch obeys its limits, within one row's value of brute force", {
  withr::local_seed(1)
  impossible <- 0
  for (trial in 1:100) {
    values <- random_values(5, sample(2:4, 1), trial %% 2 == 0)
    capacity <- if (trial %% 3 > 0) sapply(some_actions(values), function(action) sample(0:4, 1))
    budgets <- replicate(sample(if (is.null(capacity)) 1:3 else 0:2, 1), random_budget(values), simplify = FALSE)
    limits <- new_limits(colnames(values), budget = budgets, capacity = capacity)
    all <- as.matrix(expand.grid(rep(list(seq_len(ncol(values))), 5)))
    fits <- obeys(all, values, limits)
    if (any(fits)) {
      action <- t(batch_actions(values, limits, unlimited(values)))
      leeway <- if (length(budgets) > 0) max(values - apply(values, 1, min)) else 0
      expect_true(obeys(action, values, limits))
      expect_gte(assigned_sums(values, action), max(assigned_sums(values, all)[fits]) - leeway - 1e-9)
    } else if ((impossible <- impossible + 1) <= 8) {
      expect_refusal(batch_actions(values, limits, unlimited(values)), "room for|cannot|No way")
    }
  }
  expect_gt(impossible, 8)
})

test_that("large batches and their prices reach the bound that the prices give", {
  withr::local_seed(2)
  for (trial in 1:6) {
    amount <- rlnorm(5000)
    values <- random_values(5000, 3 + trial, FALSE) * amount
    limits <- new_limits(
      colnames(values), c(b = 0.05, c = 0.1),
      list(budget(list(b = amount, d = 2), per_row = 0.3), budget(c(c = 1, d = 3), per_row = 0.35))
    )
    prices <- limit_prices(values, limits, unlimited(values))
    bound <- sum(apply(priced_values(values, limits, prices), 1, max)) + sum(prices * c(0.05, 0.1, 0.3, 0.35) * 5000)
    both <- rbind(
      batch_actions(values, limits, unlimited(values)), priced_actions(values, limits, prices, unlimited(values))
    )
    expect_true(all(obeys(both, values, limits)))
    expect_equal(assigned_sums(values, both), c(bound, bound), tolerance = 0.003)
  }
})

test_that("capacities on many actions leave no exchange of two rows that gains", {
  withr::local_seed(3)
  for (tied in c(FALSE, TRUE)) {
    values <- random_values(500, 25, tied) + rep(sample(0:2, 25, TRUE), each = 500)
    limits <- new_limits(colnames(values), capacity = setNames(rep(20, 25), colnames(values)))
    action <- batch_actions(values, limits, unlimited(values))
    change <- values[, action] - chosen_values(values, action)
    expect_identical(tabulate(action), rep(20L, 25))
    expect_lt(max(change + t(change)), 1e-9)
  }
})

test_that("earlier rows win ties, also when gains and costs are in proportion", {
  amount <- rep(c(3, 7, 1), 1000)
  values <- cbind(none = 0, small = 0.1 * amount, large = 0.1 * amount - 1)
  action <- batch_actions(values, new_limits(colnames(values), budget = budget(
    list(small = amount, large = amount), total = 1100
  )), unlimited(values))
  expect_identical(action, rep(2:1, c(300, 2700)))

  values <- cbind(none = rep(0, 3000), small = 1, large = 2)
  limits <- new_limits(colnames(values), c(small = 0.29), capacity = c(large = 5))
  expect_identical(batch_actions(values, limits, unlimited(values)), rep(3:1, c(5, 870, 2125)))
})

test_that("rows decided alone obey the limits, with weights and heavy ties", {
  withr::local_seed(4)
  for (trial in 1:30) {
    values <- random_values(12, 4, trial %% 2 == 0)[sample(12, 300, TRUE), ]
    weights <- if (trial %% 3 == 0) rexp(300)
    cost <- list(b = 1, c = 2, d = sample(3, 300, TRUE))
    limits <- new_limits(colnames(values), c(b = runif(1, 0, 0.3), c = 0.2), budget(cost, per_row = runif(1)))
    prices <- limit_prices(values, limits, unlimited(values), weights)
    action <- priced_actions(values, limits, prices, unlimited(values))
    expect_true(all(limit_use(limits, action, colnames(values), weights) <= sapply(limits, `[[`, "per_row") + 1e-12))
    alone <- priced_actions(values[7, , drop = FALSE], limits_of_rows(limits, 7), prices, unlimited(values)[7])
    expect_identical(alone, action[7])
  }
})

test_that("a price admits all the rows that fit, and a limit that does not bind changes nothing", {
  values <- cbind(none = 0, call = rep(c(3, 2, 1, 0), each = 25))
  called <- function(share) {
    limits <- new_limits(colnames(values), c(call = share))
    sum(priced_actions(values, limits, limit_prices(values, limits, rep(2L, 100)), rep(2L, 100)) == 2)
  }
  expect_identical(sapply(c(0, 0.2, 0.25, 0.5, 0.74, 0.99, 1), called), c(0L, 0L, 25L, 50L, 50L, 75L, 100L))
  expect_identical(limit_prices(values, new_limits(colnames(values), c(call = 1)), rep(2L, 100))[[1]], 0)
  never <- new_limits(colnames(values), c(call = 0))
  expect_identical(priced_actions(values * 1e30, never, limit_prices(values, never, rep(1L, 100)), rep(2L, 100))[1], 1L)
})

test_that("a price parts rows whose values differ very little", {
  values <- cbind(none = 500, call = 540 + 1:1000 * 1e-10)
  limits <- new_limits(colnames(values), c(call = 0.3))
  action <- priced_actions(values, limits, limit_prices(values, limits, rep(2L, 1000)), rep(2L, 1000))
  expect_identical(action, rep(1:2, c(700, 300)))
})

test_that("the baseline is the best mix of actions within the limits", {
  rewards <- cbind(none = c(0, 0), small = c(1, 3), large = c(6, 0))
  shares <- function(..., weights = NULL) unname(baseline_shares(rewards, new_limits(colnames(rewards), ...), weights))
  expect_equal(shares(), c(0, 0, 1))
  expect_equal(shares(weights = c(1, 9)), c(0, 1, 0))
  expect_equal(shares(c(large = 0.1, small = 0.3)), c(0.6, 0.3, 0.1))
  expect_equal(shares(budget = budget(list(small = c(1, 3), large = 5), per_row = 1)), c(0.5, 0.5, 0))
  expect_equal(shares(c(small = 0.25), budget(c(small = 2, large = 5), total = 2)), c(0.65, 0.25, 0.1))
})

test_that("a row with a missing value or cost gets no action and uses nothing", {
  values <- cbind(none = 0, call = c(NA, 5, 4, 3))
  limits <- map_costs(new_limits(colnames(values), capacity = c(call = 1)), function(cell, subject) c(1, NA, 1, 1))
  expect_identical(batch_actions(values, limits, c(NA, 2L, 2L, 2L)), c(NA, NA, 2L, 1L))
  expect_identical(priced_actions(values[2, , drop = FALSE], limits_of_rows(limits, 2), 1, 2L), NA_integer_)
})

test_that("bad limits are refused with their cause", {
  expect_refusal(budget(2, per_row = 1), "must name each action")
  expect_refusal(budget(c(a = 2)), "exactly one of")
  expect_refusal(budget(c(a = 2), per_row = 1, total = 1), "exactly one of")
  expect_refusal(budget(c(a = -2), total = 1), "cost of \"a\" has 1 negative")
  expect_refusal(budget(list(a = "2"), total = 1), "must be a number")
  expect_refusal(new_limits(c("a", "b"), c(A = 0.1)), "It names \"A\"")
  expect_refusal(new_limits(c("a", "b"), c(a = 5)), "at most 1")
  expect_refusal(new_limits(c("a", "b"), budget = 100), "must come from")
  values <- cbind(a = 1:2 / 2, b = 0)
  priced <- function(...) limit_prices(values, new_limits(c("a", "b"), ...), c(1L, 1L))
  expect_refusal(priced(c(a = 0.5, b = 0.25)), "room for only 75%")
  expect_refusal(priced(budget = budget(c(a = 2, b = 1), per_row = 0.5)), "cheapest actions cost 2")
  expect_refusal(priced(c(b = 0.5), budget(c(a = 1), per_row = 0.25)), "cannot all be met")
  expect_output(print(budget(list(a = ~ 2 * x), per_row = 0.5)), "0.5 per row is spent, where \"a\" costs 2 \\* x")
})
