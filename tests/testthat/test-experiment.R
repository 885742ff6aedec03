# A coupon works on those with `x` above zero, and `z` says who buys anyway.
coupon_trial <- function(rows = 3000L, seed = 1L, lift = function(x) 0.4 * (x > 0), chance = function(data) 0.5) {
  withr::local_seed(seed)
  data <- data.frame(x = rnorm(rows), z = rnorm(rows))
  chance <- chance(data)
  treated <- runif(rows) < chance
  data$arm <- ifelse(treated, "coupon", "nothing")
  data$bought <- ifelse(runif(rows) < 0.15 + 0.3 * (data$z > 0) + treated * lift(data$x), "yes", "no")
  structure(data, chance = ifelse(treated, chance, 1 - chance))
}

offer <- payoff_table(coupon = c(no = -2, yes = 8), nothing = c(no = 0, yes = 10))
fit_trial <- function(data, payoff = offer, ..., formula = bought ~ ., nfold = 3) {
  costboost(
    formula, data, payoff, ..., treatment = "arm", nfold = nfold, early_stopping_rounds = 20, seed = 1, nthread = 1
  )
}
trial <- coupon_trial()
fit <- fit_trial(trial)
corners <- data.frame(x = c(-1, 1, -1, 1), z = c(-1, -1, 1, 1))
covers <- function(interval, truth) interval$lower < truth && truth < interval$upper

test_that("an experiment gives each action's value, and targets by the effect", {
  anyway <- 10 * c(0.15, 0.15, 0.45, 0.45)
  truth <- cbind(coupon = anyway + c(-2, 2, -2, 2), nothing = anyway)
  expect_lt(max(abs(predict(fit, corners, "value") - truth)), 0.7)
  expect_identical(as.character(predict(fit, corners)), rep(c("nothing", "coupon"), 2L))
  expect_gt(fit$estimate$lower, 0)
  expect_true(covers(fit$estimate, 1))
  expect_equal(10 * predict(fit, corners, "prob") - rep(c(2, 0), each = 4L), predict(fit, corners, "value"))

  effects <- fit$experiment$effects
  expect_identical(fit$experiment$reference, "nothing")
  expect_true(covers(effects[effects$measure == "P(yes)", ], 0.2))
  expect_output(print(fit), "against \"nothing\".*coupon on P\\(yes\\).*Targeting: gains")
})

test_that("the order of actions, outcomes, levels and columns changes nothing", {
  turned <- trial[4:1]
  turned$arm <- factor(turned$arm, c("nothing", "coupon"))
  other <- fit_trial(turned, payoff_table(nothing = c(yes = 10, no = 0), coupon = c(yes = 8, no = -2)))
  expect_equal(predict(other, trial, "value")[, 2:1], predict(fit, trial, "value"))
  expect_equal(other$estimate, fit$estimate)
})

test_that("a row gets the same values alone, in a batch and from a file, which xgboost refuses", {
  values <- predict(fit, trial, "value")
  expect_identical(predict(fit, trial[7L, ], "value"), values[7L, , drop = FALSE])
  expect_identical(dim(predict(fit, trial[0L, ], "value")), c(0L, 2L))
  stored <- xgb.load.raw(xgb.save.raw(fit))
  expect_identical(predict(stored, trial, "value"), values)
  expect_identical(capture.output(stored), capture.output(fit))
  expect_null(file_extras(fit)$served)

  stored$experiment$loading <- stored$experiment$loading[-1L, ]
  expect_error(xgb.load.raw(xgb.save.raw(stored)), "damaged")
})

test_that("without evidence for targeting, the fit acts as the best untargeted rule", {
  flat <- coupon_trial(lift = function(x) 0.3)
  plain <- fit_trial(flat)
  expect_output(print(plain), "No evidence that targeting helps.*always \"coupon\"")
  expect_identical(unique(as.character(predict(plain, flat))), "coupon")
  expect_identical(plain$estimate$gain, 0)
  expect_identical(predict(xgb.load.raw(xgb.save.raw(plain)), flat), predict(plain, flat))
  expect_identical(sum(predict(plain, flat, capacity = c(coupon = 10)) == "coupon"), 10L)

  limited <- fit_trial(flat, max_share = c(coupon = 0.3))
  expect_identical(limited$rule$type, "untargeted")
  expect_equal(mean(predict(limited, flat) == "coupon"), 0.3, tolerance = 0.15)
  expect_lte(limited$estimate$lower, 0)

  over_today <- fit_trial(flat, baseline = ~"nothing")
  expect_true(covers(over_today$estimate, 1))
  expect_gt(over_today$estimate$lower, 0)
})

test_that("a budget goes to the rows that respond", {
  limited <- fit_trial(trial, budget = budget(c(coupon = 2), per_row = 0.5))
  treated <- predict(limited, trial) == "coupon"
  expect_equal(mean(treated), 0.25, tolerance = 0.1)
  expect_gt(mean(trial$x[treated] > 0), 0.95)
  expect_true(covers(limited$estimate, 0.5))
})

test_that("a numeric outcome may enter its payoff in any way, with payoffs by row", {
  withr::local_seed(1L)
  data <- transform(
    trial[1:3], spend = (trial$bought == "yes") * rgamma(nrow(trial), 8, 0.4), fee = runif(nrow(trial), 1, 3)
  )
  share <- 2
  by_spend <- payoff_table(coupon = ~ (spend - 4 * (spend > 0)) / share - fee, nothing = ~ spend * 0.5)
  spent <- fit_trial(data, by_spend, formula = spend ~ x + z)
  share <- 100
  buys <- c(0.15, 0.55, 0.45, 0.85)
  truth <- cbind(8 * buys - 1:4, 10 * c(0.15, 0.15, 0.45, 0.45))
  new <- cbind(corners, fee = 1:4)
  expect_lt(max(abs(predict(spent, new, "value") - truth)), 0.8)
  expect_identical(predict(xgb.load.raw(xgb.save.raw(spent)), new, "value"), predict(spent, new, "value"))

  reworded <- payoff_table(nothing = ~ -(-spend / 2), coupon = ~ 0.5 * spend - 2 * (spend > 0) - fee)
  expect_equal(predict(spent, new, "value", payoff = reworded), predict(spent, new, "value"))
  expect_error(predict(spent, new, payoff = payoff_table(coupon = ~ sqrt(spend), nothing = 0)), "needs a model of")
  expect_error(predict(spent, new, "prob"), "no probabilities")
})

test_that("three arms and three outcomes each get their own effect", {
  withr::local_seed(2L)
  rows <- 4000L
  data <- data.frame(x = rnorm(rows), z = rnorm(rows), arm = sample(c("mail", "call", "none"), rows, TRUE, c(1, 1, 2)))
  draw <- runif(rows)
  data$bought <- ifelse(draw < 0.1 + 0.5 * (data$arm == "call" & data$x > 0), "big", "no")
  data$bought[draw > 0.9 - 0.6 * (data$arm == "mail" & data$z > 0)] <- "small"
  sales <- c(no = 0, small = 5, big = 20)
  several <- fit_trial(data, payoff_table(none = sales, mail = sales - 1, call = sales - 4))
  expect_identical(as.character(predict(several, corners)), c("none", "call", "mail", "call"))
  prob <- predict(several, corners, "prob")
  expect_equal(prob[, "mail:small"], c(0.1, 0.1, 0.7, 0.7), tolerance = 0.2)
  expect_equal(rowSums(prob), rep(3, 4L))
  expect_identical(several$experiment$reference, "none")
})

test_that("logged and estimated chances undo the confounding", {
  data <- coupon_trial(lift = function(x) 0, chance = function(data) ifelse(data$z > 0, 0.8, 0.2))
  expect_error(fit_trial(data), "features predict `treatment`, above all \"z\"")
  logged <- fit_trial(cbind(data, p = attr(data, "chance")), propensity = "p")
  expect_true(covers(logged$experiment$effects[2L, ], 0))
  expect_identical(logged$booster$feature_names, c("x", "z"))
  estimated <- fit_trial(data, propensity = "estimate")
  expect_true(covers(estimated$experiment$effects[2L, ], 0))
  expect_output(print(estimated), "assumption")
  expect_error(fit_trial(data, propensity = ~ ifelse(z > 0, 0.8, 0.2), formula = bought ~ x), "does not fit the data")
})

test_that("rows without overlap show no gain", {
  data <- coupon_trial(chance = function(data) ifelse(data$z > 0.67, 1, 0.5))
  for (propensity in list(attr(data, "chance"), "estimate")) {
    trimmed <- fit_trial(data, propensity = propensity)
    expect_equal(trimmed$experiment$trimmed, 0.25, tolerance = 0.1)
    expect_true(covers(trimmed$estimate, 0.75))
  }
})

test_that("weights, groups and time reach the effects", {
  weighted <- fit_trial(trial, weights = ifelse(trial$x > 0, 3, 1))
  expect_true(covers(weighted$experiment$effects[2L, ], 0.3))

  width <- function(...) {
    fit <- costboost(
      score ~ female, schools[1:4000, ], payoff_table(course = ~score, nothing = ~score), ..., treatment = "arm",
      seed = 1
    )
    with(fit$experiment$effects[1L, ], upper - lower)
  }
  expect_gt(width(group = "school"), 2 * width())

  in_time <- fit_trial(trial, time = seq_len(nrow(trial)), nfold = 8)
  expect_identical(predict(in_time, corners), predict(fit, corners))
  expect_true(covers(in_time$estimate, 1))
})

test_that("both plots show the effect in money", {
  curve <- autoplot(fit)$data
  expect_identical(curve$y[1L], 0)
  expect_equal(curve$y[41L], fit$experiment$effects$effect[1L])
  expect_equal(curve$x[which.max(curve$y)], 0.5, tolerance = 0.2)
  groups <- autoplot(fit, "effects")$data
  expect_equal(groups$measured[c(1L, 5L)], c(-2, 2), tolerance = 0.3)
  for (type in c("share", "effects", "actions")) {
    expect_s3_class(ggplot2::ggplot_build(autoplot(fit, type))$data[[1L]], "data.frame")
  }
})

test_that("rows in the order of their outcomes do not bend the curve", {
  data <- coupon_trial(lift = function(x) 0.2)
  data <- transform(data[order(data$bought == "yes" & data$arm == "coupon", decreasing = TRUE), ], x = x > 0, z = NULL)
  expect_lt(max(fit_trial(data)$experiment$curve$lower), 0.1)
})

test_that("a faulty experiment is refused in plain words", {
  few <- trial[1:300, ]
  expect_error(fit_trial(transform(few, arm = toupper(substr(arm, 1L, 1L)))), "not actions of the payoff")
  expect_error(fit_trial(transform(few, arm = "coupon")), "No row .* got the action \"nothing\"")
  expect_error(fit_trial(transform(few, arm = replace(arm, 3L, NA))), "`treatment`.*missing")
  expect_error(
    fit_trial(transform(few, arm = rep(c("coupon", "nothing"), c(5L, 295L)))), "\"coupon\" has 5 rows, too few"
  )
  expect_error(fit_trial(few, group = ifelse(few$arm == "coupon", 0L, 1:300)), "\"coupon\" has 1 group, too few")
  for (bad in c(0, -0.1, 1.5)) {
    expect_error(fit_trial(few, propensity = replace(rep(0.5, 300L), 9L, bad)), "outside \\(0, 1\\]")
  }
  expect_error(fit_trial(few, propensity = c(coupon = 0.5, other = 0.5)), "for each arm, by name")
  expect_error(fit_trial(few, propensity = c(coupon = 0.5, nothing = 0.8)), "add up to 1")
  expect_error(fit_trial(few, propensity = c(coupon = 0.1, nothing = 0.9)), "does not fit the data")
  expect_error(fit_trial(few, formula = bought ~ x + arm), "cannot be a feature")
  expect_error(fit_trial(few, baseline = "arm"), "uses the treatment's column")
  expect_error(fit_trial(few, base_rate = 0.1), "`base_rate` has no effect with")
  expect_error(fit_trial(few, monotone_constraints = c(x = 1)), "no meaning")
  expect_error(costboost(bought ~ x, few, offer, propensity = "estimate"), "no effect without")

  by_x <- payoff_table(coupon = ~ x - 1, nothing = ~x)
  expect_error(costboost(x ~ z, few, by_x), "with a `treatment`")
  expect_error(decide(0.5, by_x), "with a `treatment`")
  expect_error(fit_trial(few, by_x, formula = z ~ x), "No action's payoff uses the outcome")
  expect_error(fit_trial(cbind(few, again = few$x), by_x, formula = x ~ again), "outcome under another name")
  expect_error(fit_trial(few, by_x, formula = exp(x) ~ z), "plain column")
})

test_that("a later experiment checks the rule, and rows that a rule assigned cannot", {
  later <- coupon_trial(seed = 2L)
  expect_true(covers(backtest(fit, later)$estimate, 1))
  rules <- compare_rules(list(all = rep("coupon", nrow(later)), model = fit), later$bought, offer, data = later)
  expect_true(covers(rules[2L, ], 1))
  later$arm <- predict(fit, later)
  expect_error(backtest(fit, later), "features predict")
})

test_that("the tidiers do not pass an action's probability off as an outcome's", {
  skip_if_not_installed("generics")
  expect_named(generics::augment(fit, corners), c("x", "z", ".action", ".value"))
  expect_identical(generics::glance(fit)$gain, fit$estimate$gain)
})

test_that("reasons name the feature that drives the effect", {
  expect_identical(as.character(decision_reasons(fit, corners, n = 1)$feature), rep("x", 4L))
})
