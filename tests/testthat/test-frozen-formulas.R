shop <- withr::with_seed(2, transform(
  simulate_customers(300)[c("X1", "X2", "amount", "returned")],
  tier = sample(c("low", "mid", "top"), 300, TRUE), day = as.Date("2024-01-01") + sample(200, 300, TRUE)
))
fit_with <- function(cell, formula = returned ~ X1, data = shop) {
  quick_fit(formula, data, payoff(tn = cell, fn = -8), nrounds = 5, nfold = 3)
}
singly <- function(fit, rows = 1:8) do.call(rbind, lapply(rows, function(i) predict(fit, shop[i, ], "value")))
earns <- function(fit, data = shop) predict(fit, data, "value")[, 1] + 8 * predict(fit, data, "prob")
expect_cell <- function(fit, cell, data = shop) expect_equal(earns(fit, data), cell * (1 - predict(fit, data, "prob")))

test_that("what a formula learns from a whole column is kept", {
  fit <- fit_with(~ 0.05 * mean(amount) + amount / max(amount))
  expect_cell(fit, 0.05 * mean(shop$amount) + shop$amount / max(shop$amount))
  terms <- returned ~ as.numeric(scale(X1)) + I(X2 / max(X2)) + poly(amount, 2) + cut(X1, quantile(X1))
  for (fit in list(fit, fit_with(3, terms))) expect_equal(singly(fit), predict(fit, shop, "value")[1:8, ])
  expect_identical(fit$booster$feature_names[3:4], c("poly(amount, 2)1", "poly(amount, 2)2"))
})

test_that("a formula that cannot score one row alone stops", {
  centred <- function(x) x - mean(x)
  cells <- c(~ rank(amount), ~ cumsum(amount), ~ 9 + centred(amount), ~ ave(amount, tier), ~ as.numeric(factor(tier)))
  for (cell in cells) {
    expect_refusal(fit_with(cell), "another value in another batch")
    expect_refusal(fit_with(3, rlang::new_formula(quote(returned), call("I", cell[[2]]))), "another value in another")
  }
})

test_that("values from outside the data never stand in for its rows", {
  clv <- setNames(shop$amount, seq_len(300))
  for (cell in c(~ shop$amount, ~clv, ~ X1^2 * clv, ~ pmin(shop[["amount"]], amount))) {
    expect_refusal(fit_with(cell), "not a column")
    expect_refusal(decide(rep(0.2, 300), payoff(tn = cell, fn = -8), data = shop), "not a column")
  }
  expect_refusal(fit_with(3, returned ~ shop$X1), "not a column")
})

test_that("a user's function is frozen with the variables that it reads", {
  withr::defer(rm("costboost_rate", envir = globalenv()))
  assign("costboost_rate", 2, globalenv())
  twice <- function(x, times = 1) if (times == 0) x else twice(x * costboost_rate, times - 1)
  environment(twice) <- list2env(list(), parent = globalenv())
  environment(twice)$twice <- twice
  fit <- fit_with(~ vapply(amount, function(one) twice(one), 0))
  assign("costboost_rate", 50, globalenv())
  expect_cell(fit, 2 * shop$amount)
  by_option <- function(x) x * getOption("digits")
  expect_refusal(fit_with(~ by_option(amount)), "depends on `getOption`")
})

test_that("a payoff's columns keep their kinds", {
  fit <- fit_with(~ ifelse(amount > 2, 5, 1))
  text <- transform(shop, amount = replace(amount, 7, "n/a"))
  expect_refusal(predict(fit, text), "\"amount\" .* text, but held numbers.*\"n/a\"")
  expect_refusal(fit_with(~ ifelse(amount > 2, 5, 1), data = text), "compares a number with \"amount\".*\"n/a\"")
  rate <- c(top = 9, low = 1, mid = 4)
  forms <- list(shop$tier, factor(shop$tier), ordered(shop$tier, c("low", "mid", "top")))
  for (trained in forms) {
    fit <- fit_with(~ rate[tier], data = transform(shop, tier = trained))
    for (later in forms) expect_cell(fit, unname(rate[shop$tier]), transform(shop, tier = later))
  }
  fit <- fit_with(~ as.numeric(day - as.Date("2023-12-01")))
  expect_identical(predict(fit, transform(shop, day = format(day))), predict(fit, shop))
})

test_that("a row whose payoff is missing gets NA, and the others their actions", {
  fit <- fit_with(~amount)
  expect_s3_class(
    fit_with(~ pmax(1, ifelse(X1 > 0, amount, NA), na.rm = TRUE), returned ~ ifelse(X1 > 0, X2, NA)), "costboost"
  )
  gappy <- transform(shop, amount = replace(amount, c(2, 9), NA))
  for (capacity in list(NULL, c(`0` = 20))) {
    expect_warning(action <- predict(fit, gappy, capacity = capacity), "2 rows.*2, 9")
    expect_identical(action[-c(2, 9)], predict(fit, shop[-c(2, 9), ], capacity = capacity))
    expect_true(all(is.na(action[c(2, 9)])))
  }
})

test_that("constants of any class mean the same after saving", {
  data <- transform(shop, seen = as.POSIXct(day) + 3600, wait = as.difftime(amount, units = "hours"))
  data$`loan amount` <- data$amount
  noon <- as.POSIXct("2024-03-01 12:00", "Asia/Tokyo")
  week <- as.difftime(1, units = "weeks")
  counts <- table(shop$tier)
  grid <- matrix(1:6, 3, dimnames = list(c("top", "mid", "low"), c("a", "b")))
  .fee <- 2
  cells <- c(
    ~ 1 + (seen > noon), ~ 1 + (wait * 100 > week), ~ 1 + (day + week > as.Date("2024-04-01")), ~ counts[tier] / 9,
    ~ grid[tier, "b"], ~`loan amount`, ~ .fee * amount
  )
  for (cell in cells) {
    fit <- fit_with(cell, data = data)
    for (fit in list(fit, xgb.load.raw(xgb.save.raw(fit)))) {
      expect_cell(fit, as.vector(eval(cell[[2]], data, environment(cell))), data)
    }
  }
  odd <- structure(2, class = "fee")
  expect_refusal(xgb.save.raw(fit_with(~ amount * odd)), "cannot hold .*fee")
})

test_that("a formula has the variables that terms() gives it", {
  data <- shop[1:4]
  formulas <- c(
    returned ~ . - X1:X2, returned ~ .^2 - amount, returned ~ (. - X1) * X2, returned ~ X1 %in% X2 + 0,
    returned ~ . + log(amount) - amount, returned ~ X1 / X2 - X1, returned ~ amount:., returned ~ . - log(amount)
  )
  for (formula in formulas) {
    factors <- attr(terms(formula, data = data), "factors")
    expect_setequal(fit_with(3, formula, data)$booster$feature_names, rownames(factors)[rowSums(factors) > 0])
  }
})
