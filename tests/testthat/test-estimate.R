test_that("rows that have not turned up yet widen an interval of zeros", {
  rewards <- cbind(a = rep(c(3, -10), c(90, 10)), b = 0)
  sample <- new_sample(100, stratum = rep(1:2, c(90, 10)))
  estimate <- estimate_gain(rewards, rep(1L, 100), sample, best_baseline(rewards))
  expect_equal(estimate$upper, qt(0.975, 99) * sqrt(2 * (9 + 100)) / 100)
})

test_that("drift between periods widens the interval", {
  gains <- rep(1:4, each = 100)
  expect_equal(unname(gain_interval(gains, new_sample(400, period = gains))[-1]), as.vector(t.test(1:4)$conf.int))
})

test_that("a refit that departs less from the baseline stretches the interval towards zero", {
  expect_equal(allow_for_refit(list(lower = 2, upper = 3), rep(TRUE, 4), 1:4 == 4), list(lower = 0.5, upper = 3))
})

test_that("a curve's band from one pass equals the interval at each point", {
  withr::local_seed(1)
  gains <- rnorm(200)
  change <- rnorm(200)
  step <- sample(6L, 200, TRUE)
  for (cluster in list(NULL, sample(30, 200, TRUE))) {
    sample <- new_sample(200, runif(200), cluster)
    plain <- sapply(
      1:5, function(point) unlist(cluster_mean(gains + change * (step <= point), sample$cluster, sample$weight))
    )
    curve <- gain_curve(gains, change, step, 5L, sample)
    expect_equal(curve$gain, plain["mean", ])
    expect_equal(curve$upper - curve$gain, qt(0.975, plain["df", ]) * plain["se", ])
  }
})

test_that("large stakes whose rare outcome did not happen widen the interval", {
  cells <- payoff_cells(payoff(tp = c(1000, rep(30, 99)), fp = -1), 100)
  rewards <- realise(rep(1L, 100), cells)
  interval <- function(scores) {
    estimate_gain(rewards, rep(2L, 100), new_sample(100), best_baseline(rewards), scores = scores)$upper
  }
  expect_lt(interval(NULL), 0)
  gains <- 0.05 * c(1000, rep(30, 99)) - 0.95
  expect_gt(interval(list(prob = rep(0.05, 100), cells = cells)), mean(gains))
})
