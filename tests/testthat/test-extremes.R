test_that("extreme but legal numbers train as well as on xgboost", {
  # extreme_scores(xgboost::xgb.DMatrix, xgboost::xgb.train), with xgboost 3.2.0
  theirs <- c(
    spread_weights = 0.02633, spread_weights_squared = 0.2379, heavy_weights = 0.3847, spread_labels = 1.002e10,
    spread_counts = 31.74, outlier = 2780, rare = 5.006e-6, separable = 0.0008564, separable_unpenalised = 4.591e-8,
    unpenalised = 0.148, unpenalised_classes = 0.4959, unpenalised_sampled = 0.01045
  )
  ours <- extreme_scores()
  expect_named(ours, names(theirs))
  for (job in names(theirs)) {
    # The two draw different rows.
    slack <- if (job == "unpenalised_sampled") 1.5 else 1.01
    expect_lt(ours[[job]], slack * theirs[[job]], label = job)
  }
})

test_that("a Tweedie score stays finite when predictions underflow", {
  dtrain <- xgb.DMatrix(matrix(1:4), label = c(0, 0, 1, 1), base_margin = c(-200, -200, 0, 0))
  booster <- xgb.train(list(objective = "reg:tweedie", eta = 0), dtrain, 1, list(train = dtrain), verbose = 0)
  # A prediction of 1 for a label of 1 scores 1 / 0.5 + 1 / 0.5.
  expect_equal(booster$evaluation_log[[2]], 2)
})
