# Loading caret asks the system for its time zone, which warns in a container.
withr::local_envvar(TZ = "UTC")
skip_if_not_installed("caret")

# caret itself matches names in part.
withr::local_options(warnPartialMatchDollar = FALSE)

data <- sample_data(300)
outcomes <- list(
  "binary:logistic" = factor(data$binary, 0:1, c("no", "yes")),
  "multi:softprob" = factor(data$class, 0:2, c("low", "mid", "high")), "reg:squarederror" = data$number
)
training <- list(a = 1:200, b = 101:300)
# caret attaches lattice and ggplot2.
train <- function(y, ..., x = data$frame, method = caret_model()) {
  control <- caret::trainControl("cv", index = training, savePredictions = TRUE, classProbs = is.factor(y))
  suppressPackageStartupMessages(caret::train(x, y, method = method, trControl = control, ...))
}

test_that("round counts share one fit, and score as separate fits would", {
  grid <- expand.grid(nrounds = c(3, 8, 1), max_depth = 2:3, eta = 0.4)
  for (objective in names(outcomes)) {
    y <- outcomes[[objective]]
    fits <- 0
    method <- caret_model()
    method$fit <- function(...) {
      fits <<- fits + 1
      caret_fit(...)
    }
    tuned <- train(y, method = method, tuneGrid = grid, weights = data$weight, lambda = 2)
    expect_equal(fits, 2 * 2 + 1)
    parts <- split(tuned$pred, tuned$pred[c("nrounds", "max_depth", "Resample")])
    expect_length(parts, 3 * 2 * 2)
    for (part in parts) {
      rows <- training[[part$Resample[1]]]
      direct <- boost(
        data$frame[rows, ], if (nlevels(y) == 2) y[rows] == "no" else y[rows],
        objective = objective, nrounds = part$nrounds[1], max_depth = part$max_depth[1], eta = 0.4, lambda = 2,
        weight = data$weight[rows]
      )
      columns <- switch(objective, "binary:logistic" = "no", "multi:softprob" = levels(y), "pred")
      expected <- predict(direct, data$frame[part$rowIndex, ])
      expect_equal(unlist(part[columns], use.names = FALSE), as.vector(expected), tolerance = 1e-5)
      if (is.factor(y)) expect_equal(as.integer(part$pred), max.col(part[levels(y)], "first"))
    }
  }
})

test_that("default grids train, in either spelling", {
  withr::local_seed(1)
  tuned <- train(outcomes[[1]], tuneLength = 2)
  expect_identical(nrow(tuned$results), 8L)
  expect_identical(predict(tuned, data$frame, type = "prob")$no, predict(tuned$finalModel, data$frame))
  expect_identical(rownames(caret::varImp(tuned)$importance)[1], xgb.importance(tuned$finalModel)$Feature[1])
  expect_false("constant" %in% caret::predictors(tuned))

  method <- caret_model(c("max_depth", "learning_rate", "gamma", "min_child_weight", "subsample", "colsample_bytree"))
  grid <- method$grid(len = 2, search = "random")
  expect_named(grid, method$parameters$parameter)
  tuned <- train(data$number, method = method, tuneGrid = grid)
  expect_equal(tuned$finalModel$params[names(grid)[-1]], as.list(tuned$bestTune[-1]))
})

test_that("any parameter can be a column, or none", {
  grid <- expand.grid(nrounds = 3, grow_policy = c("depthwise", "lossguide"))
  tuned <- train(data$number, method = caret_model("grow_policy"), tuneGrid = grid, max_leaves = 5)
  expect_false(tuned$results$RMSE[1] == tuned$results$RMSE[2])
  alone <- train(data$number, method = caret_model(NULL), tuneGrid = data.frame(nrounds = c(1, 5)))
  expect_equal(unname(predict(alone, data$frame)), predict(boost(data$frame, data$number), data$frame))
  expect_refusal(caret_model("max_dept"), "Did you mean `max_depth`")
  expect_refusal(caret_model(c("eta", "learning_rate")), "set twice")
  expect_refusal(caret_model("max_bin")$grid(len = 2), "no default range for `max_bin`")
})

test_that("a stored model predicts in a new process", {
  skip_if_not_installed("callr")
  tuned <- train(outcomes[[2]], tuneGrid = expand.grid(nrounds = c(2, 5), max_depth = 2, eta = 0.3))
  file <- withr::local_tempfile()
  saveRDS(tuned, file)
  there <- callr::r(function(file, rows) {
    loadNamespace("caret")
    predict(readRDS(file), rows, type = "prob")
  }, list(file, data$frame))
  expect_identical(there, predict(tuned, data$frame, type = "prob"))
})
