coupon <- coupon_payoff()
fit <- costboost(returned ~ recency + order_days, retail, coupon, eta = 0.2, seed = 1)
customers <- xgb.DMatrix(retail[1:4], label = retail$returned)

# What the plot's first layer of a kind draws.
drawn <- function(plot, geom) {
  ggplot2::layer_data(plot, which(vapply(plot$layers, function(layer) inherits(layer$geom, geom), NA))[1])
}

test_that("the threshold plot shows the estimate, its band and both thresholds", {
  plot <- autoplot(fit)
  expect_equal(drawn(plot, "GeomVline")$xintercept, c(3 / 13, fit$rule$tuned_threshold))
  expect_equal(subset(drawn(plot, "GeomLine"), x == 3 / 13)$y, fit$estimate$lift)
  band <- subset(drawn(plot, "GeomRibbon"), x == 3 / 13)
  expect_equal(band$ymax, 1 + fit$rule_gains$bayes$upper / fit$estimate$baseline)
  expect_match(plot$labels$x, "P(yes): \"coupon\" below it", fixed = TRUE)
})

test_that("the share plot runs from treating nobody to treating all", {
  line <- drawn(autoplot(fit, "share"), "GeomLine")
  expect_equal(line$y[c(1, nrow(line))], c(0, fit$estimate$baseline))
  curve <- profit_curve(fit$held_out$prob, retail$returned, coupon)
  line <- drawn(autoplot(curve, "share"), "GeomLine")
  expect_equal(c(line$y[1], max(line$y)), c(0, max(curve$profit)))
  expect_equal(max(drawn(autoplot(curve), "GeomLine")$y), max(curve$lift))
})

test_that("gain is shown where lift is undefined", {
  for (loss in c(10, 40)) {
    sweep <- cv_threshold(list(eta = 0.3), customers, payoff(tn = 3, fn = -loss), 10, seed = 1)
    plot <- autoplot(sweep)
    expect_match(plot$labels$y, if (loss == 10) "Lift" else "Gain")
    expect_equal(drawn(plot, "GeomLine")$y, if (loss == 10) sweep$curve$lift else sweep$curve$profit)
  }
})

test_that("learning curves show every score and the best round", {
  cv <- xgb.cv(logistic, customers, 30, 3, metrics = c("auc", "error"), early_stopping_rounds = 3, verbose = FALSE)
  means <- as.data.frame(cv$evaluation_log)[c(2, 4, 6, 8)]
  expect_setequal(drawn(autoplot(cv), "GeomLine")$y, unlist(means))
  expect_equal(unique(drawn(autoplot(cv), "GeomVline")$xintercept), which.min(means$test_error_mean))
  booster <- xgb.train(logistic, customers, 3, list(my_set = customers), verbose = 0)
  expect_identical(unique(autoplot(booster)$data$metric), "logloss")
  expect_equal(drawn(autoplot(fit, "learning"), "GeomVline")$xintercept, which.min(fit$learning$test))
})

test_that("the reliability and action plots show what was observed", {
  points <- drawn(reliability_plot(rep(c(0.2, 0.7), each = 10), rep(c(0, 1, 0, 1), c(9, 1, 2, 8))), "GeomPoint")
  expect_equal(points[c("x", "y")], data.frame(x = c(0.2, 0.7), y = c(0.1, 0.8)))
  expect_equal(drawn(autoplot(fit, "actions"), "GeomCol")$x, c(fit$estimate$profit, fit$estimate$baseline, 0))
  expect_refusal(autoplot(fit, "lift"), "must be one of")
})
