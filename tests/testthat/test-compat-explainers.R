data <- sample_data(200)
label <- factor(data$binary, labels = c("no", "yes"))
models <- list(
  number = boost(data$frame, data$number),
  binary = xgboost(data$frame, label, nrounds = 5),
  fit = costboost(data$frame, label, payoff(tn = 3, fn = -10), nrounds = 5, base_rate = 0.1, verbose = FALSE)
)
values <- function(model, rows = data$frame) {
  as.vector(if (inherits(model, "costboost")) predict(model, rows, "prob") else predict(model, rows))
}
flowers <- xgboost(iris[1:4], iris$Species, nrounds = 3)

test_that("vip ranks features as xgb.importance() does", {
  skip_if_not_installed("vip")
  for (model in models) {
    importance <- xgb.importance(model)
    expect_identical(vip::vi(model)$Variable[1:3], importance$Feature[1:3])
    expect_identical(vip::vi(model, type = "cover")$Importance[1], max(importance$Cover))
    expect_identical(nrow(ggplot2::layer_data(vip::vip(model, num_features = 4))), 4L)
  }
})

test_that("DALEX explains predictions, and a fit's probabilities", {
  skip_if_not_installed("DALEX")
  explain <- function(model, x = data$frame, y = data$binary, ...) DALEX::explain(model, x, y, verbose = FALSE, ...)
  for (name in names(models)) {
    explainer <- explain(models[[name]])
    expect_identical(explainer$y_hat, values(models[[name]]))
    expect_identical(explainer$model_info$type, if (name == "number") "regression" else "classification")
    parts <- DALEX::predict_parts(explainer, data$frame[1, ])
    expect_equal(parts$cumulative[nrow(parts)], values(models[[name]])[1])
  }
  expect_equal(explain(models$fit, predict_function_target_column = "no")$y_hat, 1 - values(models$fit))
  species <- explain(flowers, iris[1:4], iris$Species)
  expect_gt(DALEX::model_performance(species)$measures$accuracy, 0.9)
  one <- explain(flowers, iris[1:4], iris$Species == "virginica", predict_function_target_column = "virginica")
  expect_gt(DALEX::model_performance(one)$measures$auc, 0.9)
})

test_that("pdp averages predictions, and the positive class's probabilities", {
  skip_if_not_installed("pdp")
  grid <- data.frame(group = factor(c("a", "c"), letters[1:9]))
  at <- function(level) replace(data$frame, "group", factor(level))
  for (model in models) {
    expected <- c(mean(values(model, at("a"))), mean(values(model, at("c"))))
    expect_equal(pdp::partial(model, "group", pred.grid = grid, train = data$frame, prob = TRUE)$yhat, expected)
    own <- function(object, newdata) mean(values(object, newdata))
    expect_equal(pdp::partial(model, "group", pred.grid = grid, train = data$frame, pred.fun = own)$yhat, expected)
  }
  curve <- pdp::partial(flowers, "Petal.Length", train = iris, which.class = "virginica", prob = TRUE)
  expect_gt(cor(curve$Petal.Length, curve$yhat), 0.5)
  expect_refusal(pdp::partial(flowers, "Petal.Length"), "`train`")
})
