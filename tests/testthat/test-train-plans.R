data <- sample_data(300)
dtrain <- xgb.DMatrix(data$frame, label = data$binary, weight = data$weight)
folds <- list(1:60, 61:300)

test_that("groups of plans stop on their pooled loss, each by itself", {
  plans <- unlist(recursive = FALSE, lapply(c(0.05, 0.6), function(eta) {
    lapply(folds, function(rows) new_plan(seq_len(300)[-rows], list(test = rows), list(eta = eta)))
  }))
  groups <- list(slow = data.frame(plan = 1:2, set = 1L), fast = data.frame(plan = 3:4, set = 1L))
  trained <- train_plans(new_task(c(logistic, max_depth = 2), dtrain), dtrain, plans, groups, 200, 5)

  loss_at <- function(round, plans) {
    margins <- unlist(Map(trained$margins, plans, folds, round))
    weighted.mean(log1p(exp(ifelse(data$binary == 1, -margins, margins))), data$weight)
  }
  for (k in 1:2) {
    losses <- vapply(seq_len(trained$best[k] + 5), loss_at, 0, groups[[k]]$plan)
    expect_equal(as.vector(na.omit(trained$pooled[, k])), losses, tolerance = 1e-6)
    expect_equal(trained$best[[k]], which.min(losses))
  }
  expect_gt(trained$best[["slow"]], trained$best[["fast"]])
  expect_equal(trained$rounds, rep(unname(trained$best) + 5, each = 2))
  expect_equal(trained$booster(3, 2)$params$eta, 0.6)
  expect_equal(predict(trained$booster(3, 2), dtrain, outputmargin = TRUE), trained$margins(3, 1:300, 2))
})
