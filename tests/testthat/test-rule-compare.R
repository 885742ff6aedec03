fit <- rule_fit("coupon")
later <- plain_customers(1200, 2)

test_that("every form of rule is scored on the same rows, with a paired interval", {
  today <- ifelse(later$X1 < 0, "coupon", "nothing")
  prob <- predict(fit, later, type = "prob")
  rules <- list(today = today, formula = ~ ifelse(X1 < 0, "coupon", "nothing"), all = "coupon", prob = prob, fit = fit)
  result <- compare_rules(rules, later$returned, coupon_payoff(), later)
  actions <- list(today, today, "coupon", decide(prob, coupon_payoff()), predict(fit, later))
  earnings <- sapply(actions, coupon_earnings, later$returned)
  expect_named(result, c("rule", "profit", "difference", "lower", "upper"))
  expect_equal(result$profit, colMeans(earnings))
  expect_equal(result$difference, colMeans(earnings - earnings[, 1]))
  paired <- t.test(earnings[, 3], earnings[, 1], paired = TRUE)$conf.int
  expect_equal(c(result$lower[3], result$upper[3]), paired, tolerance = 0.05, ignore_attr = TRUE)
  expect_identical(compare_rules(rules, data = later), result)
  expect_no_error(ggplot2::ggplot_build(autoplot(result)))

  rules <- rules[c("formula", "all")]
  twice <- compare_rules(rules, "returned", coupon_payoff(), rbind(later, later), group = rep(1:1200, 2))
  expect_equal(twice$lower[2], result$lower[3], tolerance = 0.01)
  weighted <- compare_rules(rules, "returned", coupon_payoff(), later, weights = "amount")
  expect_equal(weighted$profit[2], weighted.mean(earnings[, 3], later$amount))
})

test_that("against a baseline, a comparison has the backtest's interval, also where stakes differ by row", {
  limited <- rule_fit("limited")
  result <- compare_rules(list(none = "none", fit = limited), data = later)
  estimate <- backtest(limited, later, baseline = ~"none")$estimate
  expect_equal(unlist(result[2, -1]), unlist(estimate[c("profit", "gain", "lower", "upper")]), ignore_attr = TRUE)
})

test_that("a fit's training rows are scored as they were when held out", {
  rules <- list(none = "nothing", fit = fit)
  expect_warning(result <- compare_rules(rules, data = plain_customers(1000, 1)[1000:1, ]), "trained on 1000")
  expect_equal(result$profit[2], fit$estimate$profit)
})

test_that("rules that cannot be compared are refused by name", {
  compare <- function(...) compare_rules(list(...), later$returned, coupon_payoff())
  expect_refusal(compare("coupon", "nothing"), "its own name")
  expect_refusal(compare(a = "coupon", b = "Coupons"), "rule \"b\".*not actions")
  expect_refusal(compare(a = "coupon", b = c(0.1, 0.2)), "rule \"b\".*2 values")
  expect_refusal(compare(a = "coupon", b = rep(0:1, 600)), "actions or probabilities")
  expect_refusal(compare(a = "coupon", b = fit), "`data` must be")
})
