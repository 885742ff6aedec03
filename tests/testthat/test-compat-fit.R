data <- sample_data(200)
train_on <- function(y) framework_train(list(train = framework_dmatrix(data$x, y, NULL)), 3, list())

test_that("probabilities come back under the framework's own levels, in its order", {
  y <- factor(data$binary, 0:2, c(" <=50K", " >50K", "unseen"))
  booster <- train_on(y)
  first <- predict(boost(data$x, 1 - data$binary, objective = "binary:logistic", nrounds = 3), data$x)
  expect_identical(
    framework_predict(booster, data$x, rev(levels(y))), cbind(unseen = 0, " >50K" = 1 - first, " <=50K" = first)
  )
  expect_refusal(framework_predict(booster, data$x, levels(y)[-1]), "lacks the model's class \"<=50K\"")
  expect_refusal(train_on(factor(data$class, 0:2, c("no", "yes", "yes "))), "only in its spaces")
})
