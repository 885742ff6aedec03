test_that("the decision level's errors name the cause and the way out", {
  loans <- data.frame(amount = c(10, 20), status = c("good", "bad"))
  lend <- payoff_table(lend = list(good = ~ 0.2 * amount, bad = ~ -amount), refuse = c(good = 0, bad = 0))
  raw <- transform(
    retail[1:100, c("recency", "orders", "returned")],
    recency = replace(recency, 9, "n/a"), day = replace(format(as.Date("2024-01-01") + 1:100), 5, "0000-00-00")
  )
  expect_snapshot(error = TRUE, {
    decide(c(0.1, 0.2), lend, data = loans)
    profit(c(0.1, 0.2), loans$status, payoff(tn = 1))
    profit(c(0, 1), c("no", "yes"), coupon_payoff())
    payoff(fp = 1, fn = 5)
    as_payoff(rbind(lend = c(good = 0, bad = 5), refuse = c(good = 1, bad = 0)))
    decide(c(0.1, 0.2), payoff(fn = ~ -loans$amount), data = loans)
    costboost(returned ~ ., raw, coupon_payoff())
    costboost(returned ~ rank(orders), retail, coupon_payoff())
    costboost(returned ~ orders, retail, coupon_payoff(), base_rate = c(No = 0.95))
    costboost(returned ~ orders, retail, coupon_payoff(), group = "shop")
    costboost(returned ~ orders, retail, coupon_payoff(), budget = budget(c(coupon = 1), total = 100))
  })
})
