coupon <- coupon_payoff()
customers <- withr::with_seed(1, simulate_customers(1500))
features <- paste0("X", 1:6)
plain <- customers[c(features, "returned")]
quick <- function(...) costboost(..., eta = 0.2, max_depth = 2, early_stopping_rounds = 10, seed = 1)
fit <- quick(returned ~ ., plain, coupon)

test_that("the coupon analysis finds a gain, and all parts of the fit agree", {
  retail_fit <- withr::with_seed(1, costboost(returned ~ ., data = retail, payoff = coupon))
  estimate <- retail_fit$estimate
  expect_equal(estimate$lift, 1.4, tolerance = 0.05)
  expect_true(0 < estimate$lower && estimate$lower < estimate$gain && estimate$gain < estimate$upper)
  expect_equal(estimate$lift, profit_lift(retail_fit$held_out$prob, retail$returned, coupon))
  expect_equal(estimate$gain * nrow(retail), sum(summary(retail_fit)$profit) - (3 * 2811 - 10 * 506))
  expect_equal(summary(retail_fit)$share, c(prop.table(table(retail_fit$held_out$action))))
  expect_identical(retail_fit$booster$niter, retail_fit$nrounds)
  expect_output(print(summary(retail_fit)), "coupon if P\\(yes\\) < 0.231.*95% interval.*a tuned one.*Their profit")
})

test_that("predict() gives actions, probabilities and values that fit together", {
  prob <- predict(fit, plain, "prob")
  expect_identical(predict(fit, rev(plain)), decide(prob, coupon))
  expect_identical(predict(fit, plain, capacity = c(coupon = 9)), decide(prob, coupon, c(coupon = 9)))
  expect_equal(predict(fit, plain, "value"), cbind(coupon = 3 - 13 * prob, nothing = 0))
  expect_identical(predict(fit, plain, payoff = payoff(tp = 1, fp = -1)) == "1", prob >= 0.5)
  expect_identical(predict(fit, unlist(plain[3, features]), "prob"), prob[3])
  expect_length(predict(fit, plain[0, ]), 0)
  expect_refusal(predict(fit, plain[-2]), "no column \"X2\"")
})

test_that("every way to give the same problem gives the same fit", {
  turned <- transform(plain, returned = factor(returned, c("yes", "no")))
  fits <- list(
    quick(plain[features], plain$returned, coupon),
    quick(as.matrix(plain[features]), as.character(plain$returned), payoff = coupon),
    quick(data = turned, formula = returned ~ ., payoff = coupon),
    quick(returned ~ . - id - truth - amount, customers, coupon),
    quick(returned == "yes" ~ X1 * X2 + X3 + X4 + X5 + X6, customers, payoff(tn = 3, fn = -10)),
    quick(returned ~ ., turned, payoff(tn = 3, fn = -10), positive = "yes")
  )
  for (other in fits) {
    expect_identical(other$estimate[1:3], fit$estimate[1:3])
    expect_identical(as.vector(predict(other, plain, "prob")), as.vector(predict(fit, plain, "prob")))
  }
})

test_that("a fold's own labels have no part in its trees, nor in time order in any rule", {
  folds <- split(1:1500, rep(1:4, 375))
  flipped <- plain
  flipped$returned[folds[[2]]] <- rev(plain$returned[folds[[2]]])
  held_out <- function(...) lapply(list(plain, flipped), function(data) quick(returned ~ ., data, coupon, ...)$held_out)
  # Those rows come last, so no other row's rule may see them either.
  fits <- held_out(time = rep(c(1, 4, 2, 3), 375), nfold = 3, calibration = "logistic")
  expect_identical(fits[[1]]$prob, fits[[2]]$prob)
  fits <- held_out(folds = folds, nrounds = 1, calibration = "none", grid = data.frame(lambda = 1))
  expect_identical(fits[[1]]$prob[folds[[2]]], fits[[2]]$prob[folds[[2]]])
  expect_false(identical(fits[[1]]$prob, fits[[2]]$prob))
})

test_that("a payoff's columns are features, and those of the groups and the time only on request", {
  data <- transform(customers[c(features, "amount", "id", "returned")], day = as.Date("2024-01-01") + 1:1500 %/% 10)
  pay <- payoff(tn = ~amount, fn = -4)
  used <- function(...) quick(..., payoff = pay, group = "id", time = ~day)$booster$feature_names
  expect_identical(used(returned ~ ., data), c(features, "amount"))
  expect_identical(used(returned ~ . - amount + day, data), c(features, "day"))
  expect_identical(used(data[-9], data$returned), c(features, "amount"))
  expect_identical(used(data[c(1:6, 10)], data$returned, data = data), c(features, "day"))
  expect_output(print(quick(returned ~ ., data[-10], pay, group = "id")), "Not features: id")
  expect_refusal(quick(plain, plain$returned, coupon), "\"returned\" is the outcome")
  expect_refusal(quick(returned ~ ., plain, payoff(tn = ~ returned == "no")), "not known when deciding")
})

test_that("a stored fit decides by its own payoffs and transforms, whatever happens around it", {
  fit_in_workspace <- function() {
    margin <- 2
    bulk <- runif(1e6)
    quick(returned ~ scale(X1) + I(X2 * margin), customers, payoff(tn = ~ margin * amount, fn = -4))
  }
  bytes <- serialize(fit_in_workspace(), NULL)
  expect_lt(length(bytes), 1e6)
  stored <- unserialize(bytes)
  prob <- predict(stored, customers, "prob")
  expect_identical(predict(stored, customers[1:5, ], "prob"), prob[1:5])
  expect_identical(predict(stored, customers), decide(prob, payoff(tn = 2 * customers$amount, fn = -4)))
  expect_refusal(predict(stored, plain), "no column \"amount\"")

  by_vector <- quick(returned ~ ., plain, payoff(tn = customers$amount, fn = -4))
  expect_refusal(predict(by_vector, plain), "vectors for its training rows")
})

test_that("groups stay whole, and repeating rows within them buys no precision", {
  copies <- cbind(plain, id = 1:1500)[rep(1:1500, 4), ]
  grouped <- quick(returned ~ ., copies, coupon, group = "id")
  expect_identical(grouped$held_out$fold, rep(grouped$held_out$fold[1:1500], 4))
  width <- function(fit) fit$estimate$upper - fit$estimate$lower
  expect_equal(width(grouped), width(fit), tolerance = 0.15)
  thirds <- split(1:6000, rep(1:3, each = 2000))
  expect_refusal(quick(returned ~ ., copies, coupon, group = "id", folds = thirds), "is split across")
})

test_that("time folds train on the past only, and never part equal times", {
  month <- sprintf("2024-%02d", rep(c(1, 2, 3, 10, 11, 12), c(900, 100, 100, 100, 100, 200)))
  in_order <- quick(returned ~ ., plain, coupon, time = month)
  expect_identical(in_order$held_out$row, 1001:1500)
  expect_identical(in_order$held_out$fold, rep(2:5, c(100, 100, 100, 200)))
  expect_refusal(quick(returned ~ ., plain, coupon, time = month, nfold = 6), "6 distinct values")
  expect_refusal(quick(returned ~ ., plain, coupon, time = rep(c("1/2/24", "2/1/24"), 750)), "order is unclear")
})

test_that("class weights are undone, and a different base rate is corrected", {
  population <- withr::with_seed(2, simulate_customers(30000))
  bias <- function(fit, ...) abs(mean(predict(fit, population, "prob", ...)) - mean(population$truth))
  weighted <- quick(returned ~ ., plain, coupon, scale_pos_weight = 10 / 3, calibration = "none")
  expect_gt(mean(predict(weighted$booster, population)), mean(population$truth) + 0.1)
  expect_lt(bias(weighted), 0.03)
  expect_gt(true_gain(weighted, population), 0.9 * true_gain(fit, population))
  same <- quick(returned ~ ., plain, coupon, class_weights = c(yes = 10 / 3, no = 1), calibration = "none")
  expect_identical(same$estimate, weighted$estimate)

  balanced <- do.call(rbind, lapply(split(population[names(plain)], population$returned), head, 1000))
  corrected <- quick(returned ~ ., balanced, coupon, base_rate = mean(population$truth))
  expect_lt(bias(corrected), 0.02)
  expect_lt(bias(quick(returned ~ ., balanced, coupon), base_rate = mean(population$truth)), 0.02)
  truth <- true_gain(corrected, population)
  expect_true(corrected$estimate$lower < truth && truth < corrected$estimate$upper)
})

test_that("calibration, or else the tuned threshold, steps in when the probabilities are poor", {
  large <- withr::with_seed(3, simulate_customers(6000, signal = 2))
  underfit <- function(...) costboost(large[features], large$returned, coupon, eta = 0.001, nrounds = 5, seed = 1, ...)
  expect_identical(c(fit$calibration$method, fit$rule$type), c("none", "bayes"))
  calibrated <- underfit()
  expect_false(calibrated$calibration$method == "none")
  tuned <- underfit(calibration = "none")
  expect_identical(tuned$rule$type, "tuned")
  expect_identical(predict(tuned, large) == "nothing", predict(tuned, large, "prob") >= tuned$rule$tuned_threshold)
  expect_gt(min(calibrated$estimate$lower, tuned$estimate$lower), tuned$rule_gains$bayes$upper)
  expect_output(print(tuned), "clearly better.*raise `nrounds`")
})

test_that("a cost matrix of many classes works", {
  costs <- 1 - diag(3)
  dimnames(costs) <- rep(list(rev(levels(iris$Species))), 2)
  costs["versicolor", "virginica"] <- 5
  flowers <- quick(Species ~ ., iris, as_payoff(costs, "cost"))
  prob <- predict(flowers, iris, "prob")
  expect_gt(mean(colnames(prob)[max.col(prob)] == iris$Species), 0.9)
  expect_identical(predict(flowers, iris), decide(prob, as_payoff(costs, "cost")))
  expect_identical(flowers$estimate$lift, NA_real_)
  expect_gt(flowers$estimate$lower, 0)
})

test_that("an action that is never worth taking does not widen the interval", {
  reckless <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0), car = c(no = -1e4, yes = -1e4))
  expect_equal(quick(returned ~ ., plain, reckless)$estimate, fit$estimate)
})

test_that("the interval covers the true gain, and claims none on noise", {
  withr::local_seed(4)
  population <- simulate_customers(20000)
  run <- function(data) quick(data[features], data$returned, coupon)
  covered <- replicate(40, {
    fit <- run(simulate_customers(600))
    findInterval(true_gain(fit, population), unlist(fit$estimate[c("lower", "upper")])) == 1
  })
  expect_gte(mean(covered), 0.9)
  # At this base rate the two actions tie, so that chance alone picks the better one.
  claimed <- replicate(40, run(simulate_customers(600, signal = 0, intercept = qlogis(3 / 13)))$estimate$lower > 0)
  expect_lte(mean(claimed), 0.05)
})

test_that("bad input is refused with its cause", {
  expect_refusal(quick(returned ~ ., plain[1:8, ], coupon), "\"yes\" has .* too few for 5 folds")
  expect_refusal(quick(returned ~ ., plain[plain$returned == "no", ], coupon), "No row has the outcome \"yes\"")
  expect_refusal(quick(returned ~ ., plain, coupon, group = ifelse(plain$returned == "yes", 0, 1:1500)), "too rare")
  expect_refusal(quick(I(returned == "yes") ~ ., plain, coupon), "not outcomes of the payoff")
  expect_refusal(quick(returned ~ ., within(plain, returned[4] <- NA), coupon), "`returned` has 1 missing value.*row 4")
  expect_refusal(quick(retruned ~ ., plain, coupon), "no column \"retruned\"")
  expect_refusal(quick(returned ~ X1 + X9, plain, coupon), "no column \"X9\"")
  expect_refusal(quick(returned ~ ., plain, coupon, group = "shop"), "no column \"shop\"")
  expect_refusal(quick(returned ~ ., plain, coupon, nfolds = 3), "Did you mean `nfold`")
  expect_refusal(quick(returned ~ ., plain, coupon, objective = "reg:logistic"), "takes no `objective`")
  expect_refusal(quick(returned ~ ., plain, coupon, folds = list(1:9, 10:20, 21:30)), "hold out each row once")
})

test_that("a progress bar shows in interactive use only, and changes nothing", {
  withr::local_options(cli.progress_show_after = 0, cli.progress_handlers_only = "logger")
  expect_silent(quick(returned ~ ., plain, coupon))
  rlang::local_interactive()
  expect_output(shown <- quick(returned ~ ., plain, coupon), "terminated")
  expect_identical(shown$estimate, fit$estimate)
})
