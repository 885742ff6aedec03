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
    plain <- sapply(1:5, function(point) unlist(cluster_mean(gains + change * (step <= point), sample$cluster, sample$weight)))
    curve <- gain_curve(gains, change, step, 5L, sample)
    expect_equal(curve$gain, plain["mean", ])
    expect_equal(curve$upper - curve$gain, qt(0.975, plain["df", ]) * plain["se", ])
  }
})
