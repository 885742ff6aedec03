reference <- readRDS(test_path("fixtures", "xgboost-reference.rds"))

test_that("three rows give the textbook leaf", {
  x <- matrix(0, 3)
  for (method in c("exact", "hist")) {
    leaf <- function(eta) {
      booster <- boost(
        x, c(1, 1, 0),
        objective = "binary:logistic", base_score = 0.5, lambda = 1, min_child_weight = 0,
        eta = eta, tree_method = method, nrounds = 1
      )
      predict(booster, x, outputmargin = TRUE)
    }
    # The residuals sum to 0.5 and the hessians to 0.75.
    expect_equal(leaf(1), rep(0.5 / 1.75, 3), tolerance = 1e-6)
    expect_equal(round(c(leaf(1)[1], leaf(0.3)[1]), 3), c(0.286, 0.086))
  }
})

test_that("the published Titanic results are reproduced", {
  expect_equal(sum(passengers$test), 143)
  expect_equal(titanic_correct(0.11, 1), 116)
  expect_equal(titanic_correct(0.16, 3.5), 121)
  correct <- mapply(titanic_correct, titanic_grid$eta, titanic_grid$min_child_weight)
  expect_length(correct, 100)
  expect_lte(mean(abs(correct - reference$titanic)), 0.5)
})

for (i in seq_len(nrow(reference_cases))) {
  test_that(paste("the trees and metrics are xgboost's:", toString(reference_cases[i, ])), {
    fit <- train_reference_case(reference_cases[i, ], "costboost")
    ours <- fit$booster$model$nodes
    theirs <- reference$cases[[i]]$nodes
    leaf <- theirs$leaf
    if (with(reference_cases[i, ], data == "factors" && outcome != "number" && setting != "unpenalised")) {
      # Some levels are lighter than min_child_weight, and xgboost orders those by their numbers.
      return(expect_equal(fit$scores[2], reference$cases[[i]]$scores[2], tolerance = 0.03))
    }
    expect_equal(fit$scores, reference$cases[[i]]$scores, tolerance = 1e-6)
    expect_equal(head(predict(fit$booster, fit$dtrain), 10), reference$cases[[i]]$head, tolerance = 1e-5)
    if (reference_cases$data[i] == "factors") {
      # The bulk of a factor's rows goes left, so the sides may be swapped.
      expect_equal(sort(ours$value[ours$left < 0]), sort(theirs$condition[leaf]), tolerance = 1e-5)
      return(expect_equal(sort(ours$gain[ours$left >= 0]), sort(theirs$gain[!leaf]), tolerance = 1e-5))
    }
    expect_identical(ours$left < 0, leaf)
    expect_identical(ours$feature[!leaf], theirs$feature[!leaf])
    expect_identical(ours$default_left[!leaf], theirs$default_left[!leaf])
    # Where hist parts the present values from the missing ones, our threshold is infinite.
    cut <- !leaf & is.finite(ours$threshold)
    expect_equal(ours$threshold[cut], theirs$condition[cut], tolerance = 1e-6)
    expect_equal(ours$value[leaf], theirs$condition[leaf], tolerance = 1e-5)
    expect_equal(ours$gain[!leaf], theirs$gain[!leaf], tolerance = 1e-5)
    expect_equal(ours$cover, theirs$cover, tolerance = 1e-5)
  })
}
