shop <- withr::with_seed(1, simulate_customers(600))[c("X1", "X2", "returned")]
shop$status <- ifelse(shop$returned == "yes", "back", "stay")
one_way <- payoff_table(coupon = c(back = -10, stay = 3), nothing = c(back = 0, stay = 0))
other_way <- payoff_table(coupon = c(stay = 3, back = -10), nothing = c(stay = 0, back = 0))
by_status <- function(payoff, ...) quick_fit(status ~ X1 + X2, shop, payoff, ...)
fit <- by_status(one_way)

test_that("what needs a positive outcome stops without one, and then ignores the order of typing", {
  for (needy in list(list(base_rate = 0.1), list(monotone_constraints = c(X1 = 1)), list(scale_pos_weight = 2))) {
    fits <- lapply(list(one_way, other_way), function(payoff) {
      expect_refusal(do.call(by_status, c(list(payoff), needy)), paste0(names(needy), "` needs a positive.*`positive`"))
      do.call(by_status, c(list(payoff, positive = "back"), needy))
    })
    expect_identical(predict(fits[[1]], shop, "prob"), predict(fits[[2]], shop, "prob"))
  }
  expect_refusal(predict(fit, shop, base_rate = 0.1), "needs a positive")
  expect_gt(mean(predict(fit, shop, base_rate = c(back = 0.02)) == "coupon"), 0.95)
  expect_refusal(by_status(one_way, class_weights = c(1, 3)), "by name")
})

test_that("one rule says which outcome is positive", {
  turned <- factor(shop$returned, c("yes", "no"))
  prob <- plogis(shop$X1 - 1.5)
  expect_identical(profit(prob, turned, payoff(tn = 3, fn = -10)), profit(prob, shop$returned, coupon_payoff()))
  expect_identical(calibrate(prob, turned, "logistic"), calibrate(prob, shop$returned, "logistic"))
  dmatrix <- function(label) xgb.DMatrix(shop[1:2], label)
  metric <- profit_metric(payoff(tn = 3, fn = -10))
  expect_identical(metric(1 - prob, dmatrix(turned)), metric(prob, dmatrix(shop$returned)))
  unclear <- list(
    function(pay) profit(prob, shop$status, pay), function(pay) by_status(pay),
    function(pay) profit_curve(prob, shop$status, pay), function(pay) profit_metric(pay)(prob, dmatrix(shop$status)),
    function(pay) cv_threshold(list(), dmatrix(shop$status), pay), function(pay) calibrate(prob, shop$status),
    function(pay) reliability_plot(prob, shop$status), function(pay) decide(cbind(back = prob, stay = 1 - prob), pay)
  )
  for (use in unclear) expect_refusal(use(payoff(tn = 3, fn = -10)), "needs a positive outcome")
  expect_refusal(by_status(payoff(tn = 3, fn = -10, positive = "back"), positive = "stay"), "payoff's positive")
})

test_that("our probabilities carry their outcome to every helper", {
  stay <- predict(fit, shop, "prob")
  back <- predict(by_status(other_way), shop, "prob")
  expect_output(print(stay[1:2]), "Probability of \"stay\"")
  expect_equal(as.vector(back), 1 - stay, tolerance = 1e-6)
  rows <- 1:500
  earned <- sum(ifelse(shop$status == "back", -10, 3)[rows][predict(fit, shop[rows, ]) == "coupon"])
  payoffs <- list(one_way, other_way, with_positive(one_way, "back"), payoff(tn = 3, fn = -10, positive = "back"))
  for (prob in list(stay[rows], back[rows], c(stay[1:9], stay[10:500]), data.frame(p = stay)[rows, ])) {
    for (payoff in payoffs) expect_equal(profit(prob, shop$status[rows], payoff), earned)
    calibration <- calibrate(prob, shop$status[rows], "logistic")
    expect_gt(calibration$curves[[1]]$line[2], 0.5)
    expect_equal(as.vector(predict(calibration, back)), 1 - predict(calibration, stay), tolerance = 1e-5)
    expect_gt(with(reliability_plot(prob, shop$status[rows])$data, cor(predicted, observed)), 0.8)
  }
  shifted <- adjust_base_rate(stay, c(back = 0.2), c(back = 0.02))
  expect_true(all(shifted > stay) && identical(attr(shifted, "outcome"), "stay"))
  expect_refusal(decide(1 - stay, one_way), "needs a positive")
  expect_refusal(decide(stay, coupon_payoff()), "not outcomes of the payoff")
  skip_if_not_installed("vctrs")
  expect_identical(vctrs::vec_c(stay[1], stay[2]), stay[1:2])
  expect_identical(vctrs::vec_c(stay[1], back[1], 0.5), c(stay[[1]], back[[1]], 0.5))
})

test_that("a threshold is named for its outcome, and can be asked for either", {
  expect_equal(bayes_threshold(one_way), c(stay = 10 / 13))
  expect_equal(bayes_threshold(one_way, outcome = "back"), c(back = 3 / 13))
  expect_equal(bayes_threshold(payoff(tn = 3, fn = -10), outcome = "negative"), c(negative = 10 / 13))
  expect_refusal(bayes_threshold(one_way, outcome = "gone"), "must be one of")
  prob <- predict(fit, shop, "prob")
  for (outcome in c("back", "stay")) {
    threshold <- bayes_threshold(one_way, outcome = outcome)
    expect_identical(profit(prob, shop$status, one_way, threshold), profit(prob, shop$status, one_way))
    dmatrix <- xgb.DMatrix(shop[1:2], shop$status)
    score <- function(metric) {
      xgb.train(logistic, dmatrix, 3, list(a = dmatrix), feval = metric, verbose = 0)$evaluation_log
    }
    expect_equal(score(profit_metric(one_way, threshold)), score(profit_metric(one_way)))
  }
})

test_that("a matrix is turned round by whole names only", {
  profits <- rbind(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
  named <- function(matrix, ...) `dimnames<-`(matrix, setNames(dimnames(matrix), c(...)))
  for (axes in list(c("offer", "response"), c("refund", "churn"), c("action", "outcome"))) {
    expect_identical(as_payoff(named(profits, axes)), coupon_payoff())
  }
  expect_identical(as_payoff(named(t(profits), "Truth", "offer")), coupon_payoff())
  rownames(profits) <- colnames(profits)
  expect_refusal(as_payoff(named(profits, "true_class", "pred_class")), "unclear which dimension")
})

test_that("every name that is typed matches or stops", {
  plain <- function(...) quick_fit(returned ~ X1, shop, coupon_payoff(), ...)
  expect_refusal(plain(base_rate = c(No = 0.95)), "names \"No\"")
  expect_equal(plain(base_rate = c(no = 0.95))$rate_factors, plain(base_rate = 0.05)$rate_factors)
  expect_refusal(plain(class_weights = c(No = 1, yes = 2)), "by name")
  expect_equal(adjust_base_rate(0.5, 0.5, c(no = 0.95)), 0.05)
  expect_refusal(adjust_base_rate(0.5, 0.5, c(good = 0.95)), "does not say")
})

test_that("a table that rewards being wrong stops", {
  loans <- data.frame(amount = c(5, 9))
  expect_refusal(decide(1:2 / 4, payoff(fp = 2, fn = ~amount), data = loans), "costs are negative")
  expect_refusal(quick_fit(returned ~ X1, shop, payoff(fp = 2, fn = ~ abs(X2))), "costs are negative")
  expect_refusal(payoff(fp = 2, fn = loans$amount), "costs are negative")
  costs <- rbind(good = c(good = 0, bad = 5), bad = c(good = 1, bad = 0))
  expect_refusal(as_payoff(costs, "profit"), "costs are negative")
  expect_identical(as_payoff(1 - costs / 5), as_payoff(1 - costs / 5, "profit"))
  rownames(costs) <- c("accept", "refuse")
  expect_refusal(as_payoff(costs), "Say which with `type`")
})

test_that("actions are scored as actions, or refused", {
  send <- shop$X1 < 0
  earned <- sum(ifelse(shop$returned == "yes", -10, 3)[send])
  expect_identical(profit(ifelse(send, "coupon", "nothing"), shop$returned, coupon_payoff()), earned)
  expect_identical(profit(!send, shop$returned, payoff(tn = 3, fn = -10)), earned)
  expect_identical(profit(1 - send, shop$returned, payoff(tn = 3, fn = -10)), earned)
  expect_refusal(profit(as.numeric(send), shop$returned, coupon_payoff()), "actions or probabilities")
  expect_refusal(profit(as.numeric(send), shop$returned, payoff(tp = 2, fp = 1)), "actions or probabilities")
  expect_refusal(profit(rep("post", 600), shop$returned, coupon_payoff()), "not actions of the payoff: \"post\"")
})

test_that("no argument is ignored", {
  expect_refusal(summary(fit, newdata = shop), "`newdata`.*backtest")
  expect_refusal(predict(fit, shop, "prob", capacity = c(coupon = 1)), "`capacity` has no effect")
  expect_refusal(by_status(one_way, nfold = 4, folds = split(1:600, 1:3)), "`nfold` is 4")
  expect_no_match(conditionMessage(expect_error(by_status(one_way, stratify = TRUE))), "Did you mean")
  skip_if_not_installed("generics")
  expect_refusal(generics::glance(fit, newdata = shop), "`newdata`")
  expect_refusal(generics::tidy(fit, newdata = shop), "`newdata`")
})

test_that("a lift is over a baseline that obeys the same limit", {
  prob <- plogis(shop$X1 - 1.5)
  at_random <- 50 * mean(ifelse(shop$returned == "yes", -10, 3))
  limited <- function(score) score(prob, shop$returned, coupon_payoff(), capacity = c(coupon = 50))
  expect_equal(limited(profit_lift), limited(profit) / at_random)
})

test_that("a file gives xgboost the fit's probabilities, or is one that it refuses", {
  served <- function(fit) {
    document <- jsonlite::parse_json(rawToChar(xgb.save.raw(fit, "json")))
    document$learner$attributes$costboost <- NULL
    predict(xgb.load.raw(charToRaw(jsonlite::toJSON(document, auto_unbox = TRUE, digits = NA))), data.matrix(shop[1:2]))
  }
  for (method in c("none", "logistic")) {
    fit <- by_status(one_way, base_rate = c(back = 0.02), class_weights = c(back = 3, stay = 1), calibration = method)
    expect_equal(unname(served(fit)), as.vector(predict(fit, shop, "prob")), tolerance = 1e-5)
  }
  expect_refusal(served(by_status(one_way, calibration = "isotonic")), "objective")
})

test_that("the printout is plain and true", {
  tiny <- by_status(one_way, nrounds = 1, base_rate = c(back = 3 / 13), grid = data.frame(lambda = 1))
  expect_match(printed(tiny), "2 features, 1 round ")
  expect_identical(tiny$estimate$lift, NA_real_)
  expect_match(printed(summary(tiny)), "Cases, weighted to `base_rate`")
  tiny$rule[c("type", "tuned_threshold")] <- list("tuned", Inf)
  expect_match(printed(tiny), "Rule: always nothing")
  expect_match(printed(by_status(payoff(fp = -1, fn = -4, positive = "back"))), "loss per row falls from .* saved")
  withr::local_pdf(NULL)
  expect_s3_class(plot(fit), "ggplot")
})
