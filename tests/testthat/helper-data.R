# A table with continuous, tied, constant, mostly-zero and duplicated columns, and three outcomes.
sample_data <- function(rows = 300, seed = 1, missing = 0) {
  withr::local_seed(seed)
  x <- cbind(
    normal = round(rnorm(rows), 1), count = sample(0:4, rows, TRUE), share = round(runif(rows), 2),
    flag = rbinom(rows, 1, 0.3), rare = round(rnorm(rows), 1) * rbinom(rows, 1, 0.1), constant = 1
  )
  x <- cbind(x, twin = x[, "count"])
  group <- factor(sample(letters[1:9], rows, TRUE))
  size <- factor(sample(c("s", "m", "l", NA), rows, TRUE))
  number <- x[, 1] + x[, 2] * x[, 3] - 2 * x[, 4] + x[, 5] + group %in% c("a", "e") + rnorm(rows)
  x[sample(length(x), missing * length(x))] <- NA
  list(
    x = x, frame = data.frame(x, group, size), number = number, binary = as.numeric(number > 1),
    class = findInterval(number, c(0, 2)), weight = runif(rows, 0.5, 2)
  )
}

logistic <- list(objective = "binary:logistic")

boost <- function(x, label, ..., nrounds = 5, weight = NULL) {
  xgb.train(list(...), xgb.DMatrix(x, label = label, weight = weight), nrounds)
}

as_sparse <- function(x) {
  testthat::skip_if_not_installed("Matrix")
  methods::as(Matrix::Matrix(x, sparse = TRUE), "generalMatrix")
}

# cli wraps long messages, so they are matched as one line.
expect_refusal <- function(code, pattern) {
  error <- testthat::expect_error(code, class = "costboost_error")
  testthat::expect_match(gsub("\\s+", " ", cli::ansi_strip(conditionMessage(error))), pattern)
}

coupon_lift <- function(threshold) {
  function(preds, dtrain) {
    earns <- ifelse(getinfo(dtrain, "label") == 1, -10, 3)
    list(metric = "Lift", value = sum(earns[preds < threshold]) / sum(earns))
  }
}
