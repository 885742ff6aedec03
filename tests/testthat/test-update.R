old <- sample_data()
new <- sample_data(seed = 2)
earlier <- boost(old$frame, old$number, max_depth = 3)

update_on <- function(x, label, ..., model = earlier, nrounds = model$niter, evals = list()) {
  xgb.train(list(process_type = "update", ...), xgb.DMatrix(x, label), nrounds, evals, verbose = 0, xgb_model = model)
}

test_that("refreshing on the same rows changes nothing, and on others only the values", {
  expect_equal(update_on(old$frame, old$number, updater = "refresh")$model, earlier$model, tolerance = 1e-3)
  later <- transform(new$frame[rev(names(new$frame))], group = factor(group, rev(levels(group))))
  moved <- update_on(later, new$number + 5, updater = "refresh", evals = list(new = xgb.DMatrix(later, new$number + 5)))
  expect_identical(predict(moved, later, predleaf = TRUE), predict(earlier, later, predleaf = TRUE))
  expect_identical(moved$model, update_on(new$frame, new$number + 5, updater = "refresh")$model)
  expect_equal(moved$evaluation_log$iter, 1:5)
  expect_equal(
    moved$evaluation_log$new_rmse[5], sqrt(mean((predict(moved, later) - new$number - 5)^2)), tolerance = 1e-6
  )
  expect_identical(xgb.train(list(), xgb.DMatrix(later, new$number), 2, xgb_model = moved)$niter, 7L)
  expect_identical(update_on(later, new$number, updater = "refresh", nrounds = 2)$niter, 2L)
})

test_that("pruning to a depth gives the tree that was grown to it, after a file too", {
  stump <- boost(old$x, old$number, max_depth = 1, nrounds = 1)
  deep <- xgb.load.raw(xgb.save.raw(boost(old$x, old$number, max_depth = 4, nrounds = 1)))
  pruned <- update_on(old$x, old$number, updater = "prune", max_depth = 1, model = deep)
  expect_equal(pruned$model, stump$model, tolerance = 1e-5)
})

test_that("leaves without rows are empty, and constraints and quantiles hold", {
  few <- update_on(new$frame[1:3, ], new$number[1:3], updater = "refresh")
  expect_equal(rowSums(predict(few, new$frame, predcontrib = TRUE)), predict(few, new$frame), tolerance = 1e-5)
  rising <- boost(old$x, old$number, monotone_constraints = c(normal = 1))
  reversed <- update_on(new$x, -new$number, updater = "refresh", model = rising)
  path <- sapply(-3:3, function(value) predict(reversed, cbind(normal = value, new$x[, -1])))
  expect_true(all(path[, -1] >= path[, -7]))
  medians <- boost(old$x, old$number, objective = "reg:absoluteerror")
  expect_equal(
    predict(update_on(old$x, old$number, updater = "refresh", model = medians), old$x), predict(medians, old$x)
  )
  kept <- update_on(new$x, new$number, updater = "refresh", refresh_leaf = FALSE, model = medians)
  expect_identical(predict(kept, old$x), predict(medians, old$x))
})

test_that("an update that cannot be done says why", {
  expect_refusal(update_on(new$frame, new$number, updater = "refresh", nrounds = 6), "only 5 rounds")
  expect_refusal(update_on(new$frame, new$number), "needs an `updater`")
  expect_refusal(update_on(new$frame, new$number, updater = "refresh", model = NULL, nrounds = 1), "`xgb_model`")
  expect_refusal(update_on(new$frame, new$number, updater = "refesh"), "Did you mean \"refresh\"")
})
