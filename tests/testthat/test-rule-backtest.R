fit <- rule_fit("coupon")
train <- plain_customers(1000, 1)
later <- plain_customers(1200, 2)

test_that("a backtest's figures are those of the fit's actions, in all and by segment and month", {
  later$day <- as.Date("2026-01-01") + rep(0:119, 10)
  later$sex[1:50] <- NA
  later$cases <- rep(1:3, 400)
  action <- predict(fit, later)
  earnings <- coupon_earnings(action, later$returned)
  constant <- if (sum(later$cases * coupon_earnings("coupon", later$returned)) > 0) "coupon" else "nothing"
  gains <- earnings - coupon_earnings(constant, later$returned)
  result <- backtest(fit, later, by = "sex", time = "day", weights = "cases")
  expect_equal(result$estimate$profit, weighted.mean(earnings, later$cases))
  expect_equal(result$estimate$gain, weighted.mean(gains, later$cases))
  expect_identical(result$promised, fit$estimate)
  expect_equal(result$calibration$observed, weighted.mean(later$returned == "yes", later$cases))

  cell <- interaction(addNA(factor(later$sex)), format(later$day, "%Y-%m"), drop = TRUE)
  by_hand <- function(values) as.vector(rowsum(values * later$cases, cell) / rowsum(later$cases, cell))
  expect_named(result$by, c("period", "sex", "rows", "coupon", "nothing", "profit", "gain", "lower", "upper"))
  expect_identical(result$by$rows, as.vector(table(cell)))
  expect_equal(result$by$gain, by_hand(gains))
  expect_equal(result$by$coupon, by_hand(action == "coupon"))
  expect_identical(backtest(fit, transform(later, day = format(day)), "sex", "day", weights = "cases")$by, result$by)
  expect_output(print(result), "Promised.*in line")
  for (type in c("gain", "shares", "drift", "reliability")) {
    expect_no_error(ggplot2::ggplot_build(autoplot(result, type)))
  }
})

test_that("shares have Wilson's interval, and copies and groups count once", {
  result <- backtest(fit, later, by = ~ X1 > 0)
  given <- predict(fit, later)[later$X1 > 0] == "coupon"
  wilson <- prop.test(sum(given), length(given), correct = FALSE)$conf.int
  expect_equal(unlist(result$shares[3, c("lower", "upper")]), wilson, ignore_attr = TRUE)
  thrice <- cbind(later[rep(1:1200, 3), ], id = 1:1200)
  grouped <- transform(thrice, X1 = X1 + 1:3600 / 1e12)
  for (again in list(backtest(fit, thrice, ~ X1 > 0), backtest(fit, grouped, ~ X1 > 0, group = "id"))) {
    expect_equal(again$shares, result$shares)
    expect_equal(again$estimate, result$estimate, tolerance = 0.01)
  }
})

test_that("drift names the features that moved, before any outcome is known", {
  moved <- transform(later, X2 = X2 + 1, sex = replace(sex, 1:400, NA), returned = NULL)
  result <- backtest(fit, moved, by = "X1")
  expect_null(result$estimate)
  expect_named(result$by, c("X1", "rows", "coupon", "nothing"))
  expect_setequal(result$drifted, c("X2", "sex"))
  bins <- function(x) tabulate(findInterval(x, quantile(train$X2, 1:9 / 10)) + 1, 10) / length(x)
  psi <- sum((bins(moved$X2) - 0.1) * log(bins(moved$X2) / 0.1))
  expect_equal(result$drift$psi[result$drift$feature == "X2"], psi, tolerance = 0.05)
  expect_identical(backtest(fit, later[5, ])$drifted, character())
  expect_identical(backtest(fit, rev(moved))$drift, result$drift)
})

test_that("a sparse matrix drifts as a dense one does, also in a flag that is nearly always on", {
  x <- cbind(x = train$X1, on = rep(c(0, 1), c(10, 990)), rare = pmin(train$X2 + 1, 0))
  sparse <- costboost(as_sparse(x), train$returned, coupon_payoff(), nrounds = 3, nfold = 3, seed = 1)
  new <- cbind(x = later$X1, on = 0:1, rare = pmin(later$X2 + 1, 0))
  result <- backtest(sparse, new, y = later$returned)
  expect_identical(result$drifted, "on")
  expect_equal(backtest(sparse, as_sparse(new), y = later$returned), result)
})

test_that("training rows are noticed and left out, also after saving, and chance matches are not", {
  file <- withr::local_tempfile(fileext = ".json")
  xgb.save(fit, file)
  expect_warning(mixed <- backtest(xgb.load(file), rbind(train[1:30, ], later)), "trained on 30 of")
  expect_equal(mixed$estimate, backtest(fit, later)$estimate)
  expect_warning(again <- backtest(fit, train[1000:1, ]), class = "costboost_training_rows")
  expect_null(again$estimate)
  expect_identical(backtest(fit, transform(train, returned = rev(returned)))$rows[["scored"]], 1000L)
  expect_lt(mean(train$X1 %in% unlist(fit$training)), 0.01)

  coarse <- function(data) transform(data, X1 = round(X1 * 3), X2 = round(X2 * 3), amount = NULL)
  flags <- costboost(returned ~ ., coarse(train), coupon_payoff(), nrounds = 3, nfold = 3, seed = 1)
  expect_identical(backtest(flags, coarse(later))$rows[["training"]], 0L)
  expect_identical(suppressWarnings(backtest(flags, coarse(train)[1000:1, ]))$rows[["training"]], 1000L)
})

test_that("outcomes that are not in yet are skipped, unless they depend on the action", {
  waiting <- transform(later, returned = replace(returned, 601:1200, NA))
  expect_equal(backtest(fit, waiting)$estimate, backtest(fit, later[1:600, ])$estimate)
  expect_equal(backtest(fit, waiting)$actions, backtest(fit, later)$actions)
  later$returned[predict(fit, later) == "nothing"] <- NA
  expect_warning(expect_null(backtest(fit, later)$estimate), class = "costboost_selected_outcomes")
})

test_that("a backtest has a baseline within the limits, or today's rule, and sees a loss", {
  limited <- rule_fit("limited")
  result <- backtest(limited, later)
  action <- predict(limited, later)
  expect_equal(result$limits$used, c(mean(action == "large"), mean(c(5, 1, 0)[action])))
  rewards <- with(later, c(mean(ifelse(returned == "no", 4 * amount, -10)), mean(ifelse(returned == "no", 1, -1.5))))
  expect_equal(result$estimate$baseline, 0.1 * sum(rewards))

  today <- backtest(fit, later, baseline = ~ ifelse(X2 > 0, "coupon", "nothing"))
  expect_equal(today$estimate$baseline, mean(coupon_earnings("coupon", later$returned) * (later$X2 > 0)))
  expect_null(today$promised)
  expect_output(print(backtest(fit, transform(later, X1 = -X1))), "clear loss.*clearly lower")
})

test_that("a fit of format 1 is backtested and explained as far as it allows", {
  old <- xgb.load.raw(readRDS(test_path("fixtures", "stored-format-1.rds"))$decisions$files[[1]])
  result <- backtest(old, retail, y = retail$returned)
  earnings <- coupon_earnings(predict(old, retail), retail$returned, no = retail$avg_order / 100)
  expect_equal(result$estimate$profit, mean(earnings))
  expect_output(print(result), "Drift: not known")
  expect_identical(decision_reasons(old, retail[1:5, ], 1)$action, predict(old, retail[1:5, ]))
  expect_refusal(profit_sensitivity(old), "does not hold")
})

test_that("bad arguments of a backtest are refused", {
  expect_refusal(backtest(fit, later, by = "region"), "no column \"region\"")
  expect_refusal(backtest(fit, later, by = ~ sex + X1), "give their names")
  expect_refusal(backtest(fit, later[0, ]), "no rows")
  expect_refusal(backtest(fit, later, time = "sex"), "order is unclear")
  expect_refusal(backtest(fit$booster, later), "must come from")
})
