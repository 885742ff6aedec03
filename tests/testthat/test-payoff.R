coupon <- coupon_payoff()

test_that("a payoff prints in words, with its rule", {
  expect_snapshot({
    coupon
    payoff(tp = 20, fp = -1, fn = c(-5, -1500), tn = ~ 0.1 * amount)
    payoff_table(
      approve = c(good = 1, bad = -5), review = c(good = 0.5, bad = -1),
      decline = c(good = 0, bad = 0), sue = c(good = -9, bad = -1)
    )
    payoff(tp = 2, fp = 1)
  })
})

test_that("the three ways to state a payoff agree", {
  costs <- rbind(coupon = c(no = -3, yes = 10), nothing = c(no = 0, yes = 0))
  expect_identical(as_payoff(costs, "cost"), coupon)
  expect_identical(as_payoff(-costs), coupon)
  turned <- t(costs)
  names(dimnames(turned)) <- c("truth", "response")
  expect_identical(as_payoff(turned, "cost"), coupon)
  expect_identical(payoff_table(coupon = c(yes = -10, no = 3), nothing = list(no = 0, yes = 0)), coupon)
  expect_equal(c(bayes_threshold(coupon), bayes_threshold(payoff(tn = 3, fn = -10))), c(yes = 3, 3) / 13)
})

test_that("thresholds follow rows, and a constant winner is reported", {
  amounts <- data.frame(amount = c(5, 15, -1))
  expect_warning(threshold <- bayes_threshold(payoff(fp = -5, fn = ~ -amount), amounts), "\"0\" always wins in 1 of 3")
  expect_identical(threshold, c(0.5, 0.25, Inf))
  expect_warning(expect_identical(bayes_threshold(payoff(tp = 2, fp = 1)), 0), "\"1\" always wins")
  three <- payoff_table(a = c(no = 1, yes = -5), b = c(no = 0.5, yes = -1), c = c(no = 0, yes = 0))
  expect_equal(bayes_threshold(three), c(`a|b` = 1 / 9, `b|c` = 1 / 3))
  expect_refusal(payoff(fp = 1, fn = 5), "costs are negative")
})

test_that("formulas use the data, and constants or tables from outside it", {
  rate <- c(uk = 1, fr = 3)
  fee <- 2
  data <- data.frame(country = c("uk", "fr"), amount = c(2, 2))
  pay <- payoff(fp = ~ -fee, fn = ~ -amount * rate[country])
  expect_identical(bayes_threshold(pay, data), c(0.5, 0.25))
  amount <- c(7, 8)
  expect_identical(bayes_threshold(payoff(fp = -1, fn = ~ -amount)), 1 / c(8, 9))
  expect_refusal(decide(c(0.1, 0.2), payoff(fn = ~ -amount), data = data[1]), "\"amount\", which is not a column")
  expect_refusal(decide(0.1, payoff(fn = ~ -unknown)), "\"unknown\", which is not a column")
  expect_refusal(decide(0.1, payoff(fn = ~ -amount), data = data), "2 rows, but there are 1")
  expect_refusal(decide(1:2 / 4, payoff(fn = ~ -country), data = data), "`fn` cannot be computed")
})

test_that("bad payoffs are refused with their cause", {
  expect_refusal(payoff(fn = c(-1, NA)), "`fn` has 1 missing value.*row 2")
  expect_refusal(payoff(tp = "3"), "`tp` must be a number")
  expect_refusal(payoff_table(a = c(no = 1, yes = 2)), "two or more actions")
  expect_refusal(payoff_table(a = 1:2, b = 1:2), "\"a\" needs two or more outcomes")
  expect_refusal(payoff_table(a = c(no = 1, yes = 2), b = c(no = 1, Yes = 2)), "\"b\" has the outcomes")
  expect_refusal(as_payoff(diag(2)), "row names")
  expect_refusal(decide(1:3 / 4, payoff(fn = c(-1, -2))), "`fn` has 2 values, but there are 3 rows")
  expect_refusal(decide(1:2 / 4, payoff(fn = ~ -a), data = data.frame(a = c(1, NA))), "missing value.*row 2")
  expect_refusal(decide(0.5, c(3, -10)), "must come from")
})
