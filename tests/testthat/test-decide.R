coupon <- coupon_payoff()

test_that("decide() and profit() equal brute force, with ties and per-row payoffs", {
  withr::local_seed(1)
  for (trial in 1:60) {
    problem <- random_problem(40, sample(2:4, 1), sample(2:4, 1), trial %% 2 == 0)
    tied <- problem$expected == apply(problem$expected, 1, max)
    slope <- if (ncol(problem$prob) == 2) problem$profits[, , 2] - problem$profits[, , 1] else 0
    best <- max.col(100 * tied + slope, ties.method = "first")
    shuffled <- problem$prob[, sample(ncol(problem$prob))]
    expect_identical(as.integer(decide(shuffled, problem$payoff)), best)
    expect_equal(profit(shuffled, problem$label, problem$payoff), sum(chosen_values(problem$realised, best)))
  }
})

test_that("capacities give the best of all assignments that fit", {
  withr::local_seed(2)
  for (trial in 1:80) {
    actions <- sample(2:4, 1)
    problem <- random_problem(6, actions, sample(2:3, 1), per_row = trial %% 4 > 0)
    limited <- sample(actions, sample(actions, 1))
    limits <- replace(rep(6, actions), limited, sample(0:3, length(limited), TRUE))
    if (sum(limits) < 6) limits[limited[1]] <- 6 - sum(limits[-limited[1]])
    all <- as.matrix(expand.grid(rep(list(seq_len(actions)), 6)))
    fits <- Reduce(`&`, lapply(seq_len(actions), function(a) rowSums(all == a) <= limits[a]))
    totals <- rowSums(sapply(1:6, function(i) problem$expected[i, all[, i]]))

    action <- decide(problem$prob, problem$payoff, setNames(limits, letters[seq_len(actions)])[limited])
    expect_true(all(table(action) <= limits))
    expect_equal(sum(chosen_values(problem$expected, action)), max(totals[fits]))
  }
})

test_that("a capacity is a ceiling, filled by those who gain most and then in row order", {
  prob <- c(0.2, 0.1, 0.9, 0.1, 0.1, 0)
  coupons <- function(limit) which(decide(prob, coupon, c(coupon = limit)) == "coupon")
  expect_identical(lapply(c(0, 3, 800), coupons), list(integer(), c(2L, 4L, 6L), c(1:2, 4:6)))
  expect_refusal(decide(prob, coupon, 3), "must name actions")
  expect_refusal(decide(prob, coupon, c(coupon = 1.5)), "whole number")
  expect_refusal(decide(prob, coupon, c(coupon = 1, nothing = 1)), "room for 2 rows")
})

test_that("the Bayes threshold and decide() agree, on the threshold too", {
  withr::local_seed(3)
  stakes <- data.frame(a = sample(0:30, 400, TRUE), b = sample(0:30, 400, TRUE))
  pay <- payoff(tn = ~a, fn = ~ -b)
  threshold <- suppressWarnings(bayes_threshold(pay, stakes))
  for (prob in list(runif(400), pmin(threshold, 1), numeric(400), rep(1, 400))) {
    expect_identical(decide(prob, pay, data = stakes) == "1", prob >= threshold)
  }
  expect_identical(as.character(decide(c(3 / 13 - 1e-9, 3 / 13), coupon)), c("coupon", "nothing"))
})

test_that("profit_curve() equals a loop over thresholds", {
  withr::local_seed(4)
  for (trial in 1:20) {
    problem <- random_problem(50, 2, 2, trial %% 2 == 0)
    problem$payoff <- with_positive(problem$payoff, "o2")
    prob <- problem$prob[, 2]
    slopes <- colSums(problem$profits[, , 2] - problem$profits[, , 1])
    upper <- if (slopes[2] >= slopes[1]) 2 else 1
    curve <- profit_curve(prob, problem$label, problem$payoff)
    expect_identical(curve$threshold, c(sort(unique(prob)), Inf))
    by_hand <- sapply(curve$threshold, function(t) {
      sum(chosen_values(problem$realised, ifelse(prob >= t, upper, 3 - upper)))
    })
    baseline <- max(colSums(problem$realised))
    expect_equal(curve$profit, by_hand)
    expect_equal(sapply(curve$threshold, profit, prob = prob, label = problem$label, payoff = problem$payoff), by_hand)
    expect_equal(curve$gain, by_hand - baseline)
    expect_equal(curve$lift, if (baseline > 0) by_hand / baseline else by_hand * NA)
    expect_equal(curve$share, sapply(curve$threshold, function(t) mean(prob >= t)))
  }
})

test_that("lift is over the best constant action, and NA with the reason when that is not positive", {
  prob <- c(rep(0.1, 9), 0.5)
  expect_equal(profit_lift(prob, rep(c("no", "yes"), c(9, 1)), coupon), 27 / 17)
  expect_warning(
    expect_identical(profit_lift(prob, rep(c("no", "yes"), 5), coupon), NA_real_), "\"nothing\", earns 0",
    class = "costboost_no_lift"
  )
})

test_that("labels and probabilities are matched to outcomes however they are spelt", {
  prob <- c(0.1, 0.2, 0.6, 0.3)
  hit <- c(FALSE, TRUE, TRUE, FALSE)
  pay <- payoff(tn = 3, fn = -10)
  text <- ifelse(hit, "yes", "no")
  profits <- c(
    profit(prob, hit, pay), profit(prob, as.numeric(hit), pay), profit(prob, text, pay),
    profit(prob, factor(text, c("no", "unused", "yes")), pay), profit(prob, text, coupon),
    profit(data.frame(yes = prob, no = 1 - prob), factor(text, c("yes", "no")), coupon),
    profit(cbind(no = 1 - prob), text, coupon), profit(cbind(yes = prob, no = 1 - prob), text, pay),
    profit(prob, ifelse(hit, "bad", "good"), payoff(tn = 3, fn = -10, positive = "bad")),
    profit(prob, 2 - hit, payoff(tn = 3, fn = -10, positive = 1))
  )
  expect_identical(profits, rep(-7, 10))
  expect_identical(profit(numeric(), character(), coupon), 0)
})

test_that("an unclear positive outcome is never guessed silently", {
  credit <- list(lend = c(good = 1, bad = -5), refuse = c(good = 0, bad = 0))
  expect_refusal(decide(0.1, payoff_table(!!!credit)), "needs a positive outcome")
  expect_refusal(profit(c(0.1, 0.9), c("good", "bad"), payoff_table(!!!credit)), "needs a positive outcome")
  expect_identical(profit(c(0.1, 0.9), c("good", "bad"), payoff_table(!!!credit, .positive = "bad")), 1)
  expect_identical(profit(c(0.9, 0.1), c("good", "bad"), payoff_table(!!!credit, .positive = "good")), 1)
})

test_that("bad probabilities and labels are refused with their cause", {
  expect_refusal(decide(c(-2.1, 0.4), coupon), "row 1.*look like margins")
  expect_refusal(decide(c(0.5, 40), coupon), "row 2.*percentages")
  expect_refusal(decide(c(0.5, NA), coupon), "1 missing value.*row 2")
  expect_refusal(decide(cbind(no = 0.9, yes = 0.9), coupon), "add up to 1")
  expect_refusal(decide(cbind(stay = 0.5, go = 0.5), coupon), "not outcomes of the payoff")
  expect_refusal(decide(factor("yes"), coupon), "numeric vector")
  expect_refusal(profit(1:2 / 4, 0:1, coupon), "not outcomes of the payoff: \"0\", \"1\"")
  expect_refusal(profit(1:2 / 4, 1:2, payoff(tn = 1)), "which of \"1\", \"2\"")
  expect_refusal(profit(1:2 / 4, "no", coupon), "1 value, but the data has 2 rows")
  expect_refusal(profit(1:2 / 4, c("no", NA), coupon), "missing value.*row 2")
  expect_refusal(profit(1:2 / 4, c("no", "no"), coupon, threshold = 23), "out-of-range")
  three <- random_problem(4, 3, 3, FALSE)
  expect_refusal(decide(1:4 / 8, three$payoff), "must be a matrix")
  expect_refusal(profit_curve(three$prob, three$label, three$payoff), "two actions and two outcomes")
})
