skip_if_not_installed("yardstick")

# At the cut of 3/13, rows 1, 2 and 4 get the coupon, and earn 3, -10 and 3.
scored <- data.frame(
  y = factor(c("no", "yes", "no", "no")), .pred_yes = c(0.1, 0.2, 0.3, 0), .pred_no = c(0.9, 0.8, 0.7, 1),
  fold = c("a", "a", "b", "b"), weight = c(3, 1, 1, 5)
)
metrics <- profit_metric_set(coupon_payoff())

test_that("profit is the mean per row, whichever column and level come first", {
  for (levels in list(c("no", "yes"), c("yes", "no"))) {
    table <- transform(scored, y = factor(y, levels), chance = .pred_yes)
    expect_equal(metrics(table, y, .pred_yes)$.estimate, -1)
    expect_equal(metrics(table, y, .pred_no)$.estimate, -1)
    expect_equal(metrics(table, y, .pred_yes, .pred_no)$.estimate, -1)
    expect_equal(metrics(table, y, chance, event_level = c("first", "second")[levels == "yes"])$.estimate, -1)
    expect_equal(profit_metric_set(payoff(tn = 3, fn = -10, positive = "yes"))(table, y, .pred_no)$.estimate, -1)
    expect_equal(profit_metric_set(coupon_payoff(), threshold = 0.15)(table, y, .pred_no)$.estimate, 1.5)
  }
})

test_that("groups, weights and missing values count as in yardstick", {
  expect_equal(
    metrics(dplyr::group_by(scored, fold), y, .pred_no),
    tibble::tibble(fold = c("a", "b"), .metric = "profit", .estimator = "binary", .estimate = c(-3.5, 1.5))
  )
  expect_equal(metrics(scored, y, .pred_no, case_weights = weight)$.estimate, 1.4)
  scored$.pred_no[2] <- NA
  expect_equal(metrics(scored, y, .pred_no)$.estimate, 2)
  expect_identical(metrics(scored, y, .pred_no, na_rm = FALSE)$.estimate, NA_real_)
})

test_that("three outcomes are matched by name, or else by position", {
  withr::local_seed(1)
  problem <- random_problem(50, 3, 3, FALSE)
  table <- data.frame(y = problem$label, problem$prob, .pred_ = problem$prob)
  names(table)[5:7] <- paste0(".pred_", colnames(problem$prob))
  expected <- profit(problem$prob, problem$label, problem$payoff) / 50
  three <- profit_metric_set(problem$payoff)
  expect_equal(three(table, y, o1:o3)$.estimate, expected)
  expect_equal(three(table, y, .pred_o3, .pred_o1, .pred_o2)$.estimate, expected)
  expect_error(three(table, y, o1), "each of the 3 levels")
})

test_that("payoffs that cannot be scored in a resample are refused at once", {
  expect_refusal(profit_metric_set(payoff(tn = 3, fn = -10)), "which level is the payoff's positive")
  expect_refusal(profit_metric_set(payoff(tp = 1:4, positive = "yes")), "cannot follow rows")
  expect_refusal(profit_metric_set(coupon_payoff(), columns = "amount"), "does not use: \"amount\"")
  amount <- 5
  expect_error(profit_metric_set(payoff(tp = ~amount, positive = "yes"))(scored, y, .pred_no), "amount")
})
