scored_rows_of <- function(gains, fold = rep(1:4, length.out = length(gains)), stake = 0, in_time_order = FALSE) {
  list(cluster = seq_along(gains), weight = 1, fold = fold, stake = stake, in_time_order = in_time_order)
}

test_that("rows that have not turned up yet widen an interval of zeros", {
  gains <- numeric(100)
  expect_equal(gain_interval(gains, scored_rows_of(gains, stake = 50))[["upper"]], qt(0.975, 99) * 0.1)
})

test_that("drift between periods widens the interval", {
  gains <- rep(1:4, each = 100)
  in_order <- gain_interval(gains, scored_rows_of(gains, gains, in_time_order = TRUE))
  expect_equal(unname(in_order[-1]), as.vector(t.test(1:4)$conf.int))
})

test_that("a refit that departs less from the baseline stretches the interval towards zero", {
  scored <- list(constant = 1L, action = c(2L, 2L, 2L, 2L))
  expect_equal(allow_for_refit(list(lower = 2, upper = 3), scored, c(1L, 1L, 1L, 2L)), list(lower = 0.5, upper = 3))
})
