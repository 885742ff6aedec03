# What every family must do. Each has its own file too.

kinds <- list(
  cox = family_cases$cox, aft = family_cases$aft_normal, ndcg = family_cases$ndcg_top,
  drawn = family_case("hits", "rank:map", lambdarank_pair_method = "mean", lambdarank_unbiased = TRUE),
  flags = family_cases$flags, quantiles = family_cases$quantiles,
  expectiles = family_case("weighted", "reg:expectileerror", expectile_alpha = c(0.2, 0.9)),
  joint = family_case("numbers", "reg:absoluteerror", multi_strategy = "multi_output_tree", subsample = 0.8),
  dart = family_case("binary", "binary:logistic", rate_drop = 0.3, one_drop = TRUE, sample_type = "weighted"),
  refresh = family_cases$refresh_prune
)

test_that("any threads and instruction set give the same bits", {
  large <- family_data(9000)
  large$fields <- lapply(large$fields, function(fields) {
    if (!is.null(fields$group)) fields[c("group", "weight")] <- list(c(300, rep(c(7, 80), 100)), NULL)
    fields
  })
  for (name in names(kinds)) {
    answers <- function(isa, threads) {
      withr::local_options(costboost.isa = isa)
      family_answers(kinds[[name]], "costboost", large, large, shap = FALSE, nthread = threads, seed = 1)
    }
    expect_identical(answers("avx512", 2), answers("baseline", 1), label = name)
  }
})

test_that("a fold's model is the one that its rows alone give", {
  data <- family_data()
  folds <- list(c(1:12, 73:102), c(13:72, 103:120))
  for (name in setdiff(names(kinds), c("drawn", "joint", "dart", "refresh"))) {
    dmatrix <- family_dmatrix(kinds[[name]]$data, data)
    # Without bins, held-out rows have no say in the thresholds.
    params <- c(kinds[[name]]$params, tree_method = "exact", max_depth = 1)
    cv <- xgb.cv(params, dmatrix, 3, folds = folds, prediction = TRUE, verbose = FALSE)
    alone <- lapply(1:2, function(k) {
      xgb.train(params, dmatrix[folds[[3 - k]], ], 3, list(test = dmatrix[folds[[k]], ]), verbose = 0)
    })
    expect_equal(
      take_rows(cv$pred, folds[[1]]), predict(alone[[1]], dmatrix[folds[[1]], ]), tolerance = 1e-5, label = name
    )
    score <- names(alone[[1]]$evaluation_log)[2]
    expect_equal(
      cv$evaluation_log[[paste0(score, "_mean")]],
      (alone[[1]]$evaluation_log[[score]] + alone[[2]]$evaluation_log[[score]]) / 2,
      tolerance = 1e-5, label = name
    )
  }
})

test_that("models stop early, call back, explain themselves and come back from a file", {
  data <- family_data()
  later <- family_data(seed = 2)
  for (name in setdiff(names(kinds), "refresh")) {
    dtrain <- family_dmatrix(kinds[[name]]$data, data)
    test <- family_dmatrix(kinds[[name]]$data, later)
    booster <- xgb.train(
      c(kinds[[name]]$params, seed = 1), dtrain, 6, list(test = test),
      early_stopping_rounds = 2, verbose = 0, callbacks = list(xgb.cb.reset.parameters(list(eta = 6:1 / 10)))
    )
    scores <- booster$evaluation_log[[ncol(booster$evaluation_log)]]
    best <- if (name %in% c("aft", "ndcg", "drawn")) which.max(scores) else which.min(scores)
    expect_identical(booster$best_iteration, best, label = name)
    shap <- predict(booster, test, predcontrib = TRUE)
    margins <- predict(booster, test, outputmargin = TRUE)
    expect_equal(c(rowSums(shap, dims = length(dim(shap)) - 1)), c(margins), tolerance = 1e-5, label = name)
    expect_identical(predict(xgb.load.raw(xgb.save.raw(booster)), test), predict(booster, test), label = name)
  }
})

test_that("the approximate method and xgboost's updaters choose among our two methods", {
  data <- sample_data()
  nodes <- function(...) boost(data$x, data$number, ...)$model$nodes
  expect_identical(nodes(tree_method = "approx"), nodes(tree_method = "hist"))
  expect_identical(nodes(updater = "grow_colmaker,prune"), nodes(tree_method = "exact"))
  expect_refusal(nodes(updater = "refresh"), "needs `process_type = \"update\"`")
})
