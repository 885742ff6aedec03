skip_if_not_installed("shapviz")

data <- sample_data(200)
total <- function(shap) rowSums(shapviz::get_shap_values(shap)) + shapviz::get_baseline(shap)

test_that("SHAP values add up to the margins, beside the features as they were given", {
  booster <- boost(data$frame, data$binary, objective = "binary:logistic")
  shap <- shapviz::shapviz(booster, data.frame(id = 1:200, rev(data$frame)), interactions = TRUE)
  expect_equal(total(shap), predict(booster, data$frame, outputmargin = TRUE), tolerance = 1e-5)
  expect_identical(shapviz::get_feature_values(shap), data$frame)
  expect_equal(apply(shapviz::get_shap_interactions(shap), 1:2, sum), shapviz::get_shap_values(shap), tolerance = 1e-5)
  expect_equal(total(shapviz::shapviz(booster, data$frame[3, ])), total(shap)[3])
  expect_s3_class(shapviz::sv_dependence(shap, "group"), "ggplot")

  dmatrix <- xgb.DMatrix(data$frame)
  expect_identical(total(shapviz::shapviz(booster, dmatrix, data$frame)), total(shap))
  expect_refusal(shapviz::shapviz(booster, dmatrix), "give the features to show")
  setinfo(dmatrix, "base_margin", data$number)
  expect_refusal(shapviz::shapviz(booster, dmatrix, data$frame), "no `base_margin` that differs")
})

test_that("each class is explained under its name", {
  booster <- boost(data$x, factor(data$class, 0:2, c("low", "mid", "high")), objective = "multi:softprob")
  margins <- predict(booster, data$x, outputmargin = TRUE)
  shap <- shapviz::shapviz(booster, data$x)
  expect_equal(sapply(shap, total), `colnames<-`(margins, c("low", "mid", "high")), tolerance = 1e-5)
  expect_identical(shapviz::shapviz(booster, data$x, which_class = "mid"), shap[[2]])
  expect_identical(shapviz::shapviz(booster, as_sparse(data$x), which_class = 3), shap[[3]])
})

test_that("a fit is explained by the features of its formula", {
  fit <- costboost(returned ~ recency + log(orders), retail, coupon_payoff(), eta = 0.3, seed = 1, calibration = "none")
  shap <- shapviz::shapviz(fit, head(retail))
  expect_identical(colnames(shap), fit$booster$feature_names)
  expect_equal(plogis(total(shap)), as.vector(predict(fit, head(retail), type = "prob")), tolerance = 1e-5)
})
