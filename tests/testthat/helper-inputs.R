# With folds of its own, costboost() keeps dates and ids among the features.
thirds <- function(rows) lapply(1:3, function(k) which(seq_len(rows) %% 3 == k - 1))

# Every way to train, as a function of features and a yes-or-no label that returns some numbers.
trainers <- local({
  gains <- payoff(tp = 2, fp = -1)
  # Drawn columns and thresholds would follow the columns' names and number.
  undrawn <- data.frame(colsample_bynode = 1, extra_trees = FALSE)
  shallow <- list(objective = "binary:logistic", max_depth = 2, seed = 1)
  list(
    xgb.train = function(x, y) unname(predict(xgb.train(shallow, xgb.DMatrix(x, label = y), 3), x)),
    xgb.cv = function(x, y) xgb.cv(shallow, x, 3, 3, label = y, verbose = FALSE)$evaluation_log,
    xgboost = function(x, y) unname(predict(xgboost(x, y, "binary:logistic", 3, 2, eval_set = 1:9, verbosity = 0), x)),
    cv_threshold = function(x, y) cv_threshold(shallow, x, gains, 3, 3, thresholds = 0.4, label = y)$curve,
    cv_grid = function(x, y) cv_grid(data.frame(eta = 0.3), shallow, x, 3, 3, label = y)$test_logloss_mean,
    costboost = function(x, y) {
      fit <- costboost(
        x, y, gains, params = shallow[-1], grid = undrawn, nrounds = 3, folds = thirds(NROW(y)), calibration = "none"
      )
      as.vector(predict(fit, x, type = "prob"))
    }
  )
})

# Every way to score new rows, after training on a data frame and a label of 0 and 1.
scorers <- function(x, y) {
  dtrain <- xgb.DMatrix(x, label = y)
  booster <- xgb.train(logistic, dtrain, 3)
  simple <- xgboost(x, factor(y), nrounds = 3)
  fit <- costboost(y ~ ., cbind(x, y), payoff(tp = 2, fp = -1), nrounds = 3, folds = thirds(NROW(y)), seed = 1)
  labelled <- function(new) xgb.DMatrix(new, label = y[seq_len(nrow(new))])
  list(
    predict = function(new) unname(predict(booster, new)),
    dmatrix = function(new) predict(booster, xgb.DMatrix(new)),
    shap = function(new) unname(predict(booster, new, predcontrib = TRUE)),
    evals = function(new) xgb.train(logistic, dtrain, 3, list(new = labelled(new)), verbose = 0)$evaluation_log,
    xgboost = function(new) unname(predict(simple, new)),
    costboost = function(new) as.vector(predict(fit, new, type = "prob"))
  )
}

# Customers, with a column of each kind that a file can hold. Each column bears on `returned`.
customers <- function(rows = 150) {
  withr::local_seed(1)
  table <- data.frame(
    spend = round(rlnorm(rows, 3), 2), orders = rpois(rows, 2), member = runif(rows) < 0.5,
    town = sample(c("Ely", "K\u00f6ln", "New York", "Oslo", "Rome", NA), rows, TRUE),
    joined = as.Date("2023-12-01") + sample(90, rows, TRUE),
    seen = .POSIXct(1.7e9 + sample(3e5, rows), "UTC"), account = 5e12 + sample(500, rows, TRUE)
  )
  score <- rowSums(scale(sapply(table[-4], xtfrm))) + 2 * table$town %in% c("Oslo", NA)
  table$spend[c(3, 8)] <- NA
  cbind(table, returned = as.numeric(score > 0.5))
}

# The bytes of a 64-bit integer from 0 to 2^52, read as a double, are that multiple of the smallest one.
as_long <- function(x) structure(x * 2^-1074, class = "integer64")

# Messages are wrapped, so they are matched as one line.
expect_notice <- function(code, pattern) {
  messages <- testthat::capture_warnings(code)
  testthat::expect_match(gsub("\\s+", " ", cli::ansi_strip(c(messages, "")[1])), pattern)
}
