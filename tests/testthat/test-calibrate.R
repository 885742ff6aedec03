withr::local_seed(1)
truth <- runif(6000, 0.02, 0.98)
label <- rbinom(6000, 1, truth)

test_that("logistic calibration is glm()'s fit, and isotonic is isoreg()'s", {
  prob <- plogis(2 * qlogis(truth) + 1)
  expect_equal(
    predict(calibrate(prob, label, "logistic"), prob), unname(fitted(glm(label ~ qlogis(prob), binomial))),
    tolerance = 0.002
  )
  blocks <- monotone_blocks(prob, label, 1, engine_resources())
  expect_equal(rep(blocks$total / blocks$weight, blocks$weight), isoreg(prob, label)$yf)
  calibrated <- predict(calibrate(prob, label, "isotonic"), c(0, sort(prob), 1))
  expect_false(is.unsorted(calibrated))
  expect_true(all(calibrated > 0 & calibrated < 1))
})

test_that("calibration is applied only when it clearly helps, and the simpler kind first", {
  expect_identical(calibrate(truth, label)$method, "none")
  expect_identical(calibrate(plogis(2 * qlogis(truth)), label)$method, "logistic")
  expect_identical(calibrate(ifelse(truth < 0.5, truth / 50, 1 - (1 - truth) / 50), label)$method, "isotonic")
})

test_that("constant and separable probabilities are calibrated without fuss", {
  for (method in c("logistic", "isotonic")) {
    expect_equal(predict(calibrate(rep(0.9, 6000), label, method), 0.9), mean(label), tolerance = 0.001)
    expect_equal(predict(calibrate(label, label, method), 0:1), c(0, 1), tolerance = 0.001)
  }
})

test_that("several outcomes are calibrated by name", {
  true <- cbind(a = truth / 2, b = truth / 2, c = 1 - truth)
  outcome <- ifelse(label == 0, "c", sample(c("a", "b"), 6000, TRUE))
  skewed <- adjust_base_rate(true, rep(1 / 3, 3), c(c = 0.2, a = 0.7, b = 0.1))
  repaired <- predict(calibrate(skewed[, 3:1], outcome), skewed)
  expect_equal(rowSums(repaired), rep(1, 6000))
  expect_lt(mean(abs(repaired - true)), mean(abs(skewed - true)) / 4)
})

test_that("the base-rate correction is Bayes' theorem", {
  x <- seq(-3, 3, 0.5)
  posterior <- function(rate) rate * dnorm(x, 1) / (rate * dnorm(x, 1) + (1 - rate) * dnorm(x))
  expect_equal(adjust_base_rate(posterior(0.5), 0.5, 0.05), posterior(0.05))
  expect_refusal(adjust_base_rate(0.5, 0.5, 5), "`to`")
  expect_refusal(adjust_base_rate(0.5, 1, 0.5), "`from`")
})
