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
  expect_match(plot$labels$x, "P(returned = yes): \"coupon\" below it", fixed = TRUE)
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

test_that("the prominent line is the threshold at which predict() changes its action", {
  rows <- raw_table(300, seed = 3)
  for (fit in handover_fits()[c("plain", "tuned", "tuned_limited", "limited_coupon")]) {
    marks <- drawn(autoplot(fit, "threshold"), "GeomVline")
    prominent <- marks$xintercept[marks$linewidth > 1]
    expect_length(prominent, 1)
    expect_identical(as.vector(predict(fit, rows, "prob")) < prominent, predict(fit, rows) == "coupon")
  }
})

test_that("a rule without one threshold, or with limits, is shown by its share and its profit", {
  for (fit in handover_fits()[c("computed", "limited_coupon")]) {
    point <- drawn(autoplot(fit), "GeomPoint")
    expect_equal(c(point$x, point$y), c(fit$curves$treated_share, fit$estimate$profit))
    expect_equal(drawn(autoplot(fit), "GeomHline")$yintercept, fit$estimate$baseline)
  }
  bars <- autoplot(handover_fits()$limited)$data
  expect_equal(bars$profit[1:2], unlist(handover_fits()$limited$estimate[c("profit", "baseline")]), ignore_attr = TRUE)
  expect_identical(grepl("over the limit", bars$rule), c(FALSE, FALSE, TRUE, TRUE, FALSE))
})

test_that("a grid's plot names every parameter, and shows profit per case", {
  weighted <- xgb.DMatrix(retail[1:400, 1:4], label = retail$returned[1:400], weight = rep(2, 400))
  settings <- expand.grid(lambda = 2, eta = c(0.1, 0.3), max_depth = 1:2, subsample = c(0.5, 1))
  grid <- cv_grid(settings, logistic, weighted, 2, holdout = 1:100, feval = profit_metric(coupon))
  plot <- autoplot(grid)
  expect_equal(plot$data$score, c(grid$train_profit_mean / 600, grid$test_profit_mean / 200))
  expect_identical(
    c(plot$labels$subtitle, plot$labels$x, levels(plot$data$panel)[1], levels(plot$data$setting)[1]),
    c("lambda = 2", "eta", "max_depth = 1", "subsample = 0.5")
  )
})

test_that("SHAP plots give a factor's levels their names and colours", {
  booster <- xgboost(credit[c("job", "amount")], credit$status, nrounds = 3)
  summary <- xgb.ggplot.shap.summary(credit[1:200, ], model = booster)
  expect_match(summary$labels$x, "log-odds of \"good\"")
  for (plot in list(summary, xgb.plot.shap(credit[1:200, ], model = booster, features = "job", plot = FALSE)$plot)) {
    labels <- drawn(plot, "GeomText")
    expect_setequal(labels$label, levels(credit$job))
    expect_length(unique(labels$colour), 4)
  }
  expect_setequal(ggplot2::layer_data(summary, 3)$colour, drawn(summary, "GeomText")$colour)
})

test_that("plot() draws every kind of result", {
  withr::local_pdf(NULL)
  prob <- fit$held_out$prob
  results <- list(
    summary(fit), coupon, profit_metric(coupon), calibrate(prob, retail$returned, "isotonic"), fit$booster,
    profit_curve(prob, retail$returned, coupon), cv_threshold(list(), customers, coupon, 2),
    xgb.cv(logistic, customers, 2, 2, verbose = FALSE), cv_grid(data.frame(eta = 1), logistic, customers, 2)
  )
  for (result in results) expect_s3_class(plot(result), "ggplot")
  best <- drawn(autoplot(coupon), "GeomLine")
  expect_equal(best[c("x", "y")], data.frame(x = c(0, 3 / 13, 1), y = c(3, 0, 0)))
  stock <- handover_fits()$three$payoff
  expect_setequal(drawn(autoplot(stock, data.frame(amount = c(10, 30))), "GeomCol")$y, c(0, -1, -4, 2, -3, 10))
})
