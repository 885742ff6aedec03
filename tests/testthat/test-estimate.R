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
