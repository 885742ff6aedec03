data <- sample_data(200)

file_text <- function(model) rawToChar(xgb.save.raw(model, "json"))

# What xgboost sees of a file, which is all but our attribute.
as_theirs <- function(model) xgb.load.raw(charToRaw(sub("\"costboost\":", "\"unread\":", file_text(model))))

# A booster whose file is written as a fit's is.
with_extras <- function(booster, ...) {
  registerS3method("file_extras", "with_extras", function(model) attr(model, "extras"), asNamespace("costboost"))
  extras <- replace(file_extras(booster), ...names(), list(...))
  structure(booster, extras = extras, class = c("with_extras", class(booster)))
}

margins <- function(booster) predict(booster, data$frame, outputmargin = TRUE)

binary <- boost(data$frame, data$binary, objective = "binary:logistic")
classes <- boost(data$frame, data$class, objective = "multi:softprob", num_class = 3, num_parallel_tree = 2)

test_that("xgboost gets a fit's corrected margins, and we get the very booster back", {
  for (booster in list(binary, classes)) {
    for (slope in c(1, 1.37, -0.2, 0)) {
      offset <- c(-2.5, 0.1, 7)[seq_along(booster$model$base_score)]
      fit <- with_extras(booster, served = list(slope = slope, offset = offset))
      expect_equal(margins(as_theirs(fit)), slope * margins(booster) + rep(offset, each = 200), tolerance = 1e-6)
      expect_equal(xgb.load.raw(xgb.save.raw(fit))$model[names(booster$model)], booster$model, tolerance = 0)
    }
  }
})

test_that("a file that trees cannot serve has an objective that only we know", {
  for (booster in list(binary, classes)) {
    fit <- with_extras(booster, served = NULL)
    expect_match(file_text(fit), "\"objective\":{\"name\":\"costboost: the trees alone", fixed = TRUE)
    expect_identical(predict(xgb.load.raw(xgb.save.raw(fit)), data$frame), predict(booster, data$frame))
  }
})

test_that("a fit's attributes are in the file, and are not the booster's", {
  xgb.attr(binary, "rule") <- "mine"
  fit <- with_extras(binary, attributes = list(rule = "the fit's", threshold = "cut"))
  expect_identical(xgb.attributes(as_theirs(fit))[c("rule", "threshold")], list(rule = "the fit's", threshold = "cut"))
  expect_identical(xgb.attributes(xgb.load.raw(xgb.save.raw(fit))), list(rule = "mine"))
})

test_that("several classes share one base score, which is all that xgboost 3.0 reads", {
  expect_gt(sd(classes$model$base_score), 0)
  expect_match(file_text(classes), "\"base_score\":\"[-0-9.E+]+\"")
  expect_equal(margins(as_theirs(classes)), margins(classes), tolerance = 1e-6)
  # Without a tree to hold the differences, xgboost must refuse.
  expect_match(file_text(classes[integer()]), "the trees alone")
  expect_identical(margins(xgb.load.raw(xgb.save.raw(classes[integer()]))), margins(classes[integer()]))
})

test_that("a model that starts from base margins has no base scores in its trees", {
  start <- matrix(data$number, 200, 3)
  rows <- xgb.DMatrix(data$x, label = data$class, base_margin = start)
  booster <- xgb.train(list(objective = "multi:softprob", num_class = 3, base_score = 1:3), rows, 2)
  expect_identical(predict(as_theirs(booster), rows), predict(booster, rows))
  expect_refusal(predict(xgb.load.raw(xgb.save.raw(booster)), data$x), "base_margin")
})

test_that("a booster with xgboost 1.7's shapes keeps them", {
  old <- xgboost(
    data = data$x, label = data$class, objective = "multi:softprob", num_class = 3, nrounds = 2, verbose = 0
  )
  expect_identical(predict(xgb.load.raw(xgb.save.raw(old)), data$x), as.vector(predict(old, data$x)))
})

test_that("numbers are written with a point, whatever R prints", {
  booster <- boost(data$x, data$number, objective = "reg:pseudohubererror", huber_slope = 1.5)
  withr::local_options(OutDec = ",")
  expect_identical(as_theirs(booster)$params$huber_slope, 1.5)
})

test_that("xgboost gives a fit's probabilities, or refuses its file", {
  fit <- function(...) {
    costboost(data$frame, data$binary, payoff(tn = 3, fn = -10), nrounds = 4, base_rate = 0.02, verbose = FALSE, ...)
  }
  corrected <- fit(calibration = "logistic", scale_pos_weight = 3)
  prob <- as.vector(predict(corrected, data$frame, "prob"))
  expect_equal(predict(as_theirs(corrected), data$frame), prob, tolerance = 1e-5)
  expect_match(file_text(fit(calibration = "isotonic")), "the trees alone")
})
