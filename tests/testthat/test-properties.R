methods <- c("hist", "exact")

test_that("hist, with shared bytes and narrow sums, finds the splits of exact", {
  # Every column has fewer distinct values than bins, so both try the same partitions.
  for (seed in 1:4) {
    data <- sample_data(9000, seed, missing = if (seed > 2) 0.05 else 0)
    margins <- lapply(methods, function(method) {
      booster <- boost(data$x, data$binary, objective = "binary:logistic", max_depth = 3, tree_method = method)
      predict(booster, data$x, outputmargin = TRUE)
    })
    expect_equal(margins[[1]], margins[[2]], tolerance = 1e-4)
  }
})

test_that("columns with more than 256 bins split as in exact", {
  withr::local_seed(1)
  x <- matrix(sample(1500, 12000, TRUE), ncol = 2)
  y <- sin(x[, 1] / 100) + x[, 2] / 1000 + rnorm(6000)
  expect_equal(
    predict(boost(x, y, max_bin = 2000, max_depth = 3), x),
    predict(boost(x, y, tree_method = "exact", max_depth = 3), x),
    tolerance = 1e-4
  )
})

test_that("very sparse columns, which are kept as lists, split as in exact", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  x <- Matrix::rsparsematrix(6000, 1500, 0.005)
  x@x[sample(length(x@x), 500)] <- NA
  y <- Matrix::rowSums(x[, 1:40], na.rm = TRUE) + rnorm(6000, sd = 0.1)
  for (missing in c(NA, 0)) {
    dtrain <- xgb.DMatrix(x, label = y, missing = missing)
    fitted <- function(method) predict(xgb.train(list(tree_method = method), dtrain, 3), dtrain)
    expect_equal(fitted("hist"), fitted("exact"), tolerance = 1e-4)
  }
})

test_that("threads and instruction sets change no bit", {
  data <- sample_data(12000, missing = 0.05)
  sampling <- list(subsample = 0.7, colsample_bytree = 0.8, colsample_bylevel = 0.8, colsample_bynode = 0.8, seed = 1)
  jobs <- list(
    list(data$frame, data$binary, objective = "binary:logistic", eval_metric = c("logloss", "auc")),
    list(data$x, data$class, objective = "multi:softprob", num_class = 3, max_delta_step = 1),
    list(data$x, data$number^5, max_depth = 0, min_child_weight = 20),
    list(data$x, data$number, tree_method = "exact", alpha = 1)
  )
  for (job in jobs) {
    run <- function(nthread, isa) {
      dtrain <- xgb.DMatrix(job[[1]], label = job[[2]])
      withr::local_options(costboost.isa = isa)
      params <- c(job[-(1:2)], sampling, nthread = nthread)
      booster <- xgb.train(params, dtrain, 3, list(train = dtrain), verbose = 0)
      cv <- xgb.cv(params, dtrain, 2, 3, verbose = FALSE)
      list(booster$model, booster$evaluation_log, predict(booster, dtrain), cv$evaluation_log)
    }
    plain <- run(1, "baseline")
    expect_identical(run(2, "avx2"), plain)
    expect_identical(run(2, "avx512"), plain)
  }
})

test_that("the margins kept in training are those that predict() gives", {
  data <- sample_data(9000, missing = 0.05)
  for (method in methods) {
    dtrain <- xgb.DMatrix(if (method == "hist") data$frame else data$x, label = data$number)
    seen <- list()
    keep <- function(preds, dtrain) {
      seen <<- c(seen, list(preds))
      list(metric = "none", value = 0)
    }
    evals <- list(train = dtrain, copy = dtrain[seq_len(9000), ])
    booster <- xgb.train(list(tree_method = method, subsample = 0.5), dtrain, 3, evals, feval = keep, verbose = 0)
    expect_identical(tail(seen, 2), rep(list(predict(booster, dtrain)), 2))
  }
})

test_that("every container of the same values gives the same predictions", {
  for (method in methods) {
    for (missing in c(0, 0.1)) {
      data <- sample_data(3000, missing = missing)
      x <- round(data$x * 2)
      whole <- x
      storage.mode(whole) <- "integer"
      expected <- predict(boost(x, data$number, tree_method = method), x)
      for (train in list(whole, as_sparse(x), as.data.frame(x), methods::as(as_sparse(x), "TsparseMatrix"))) {
        booster <- boost(train, data$number, tree_method = method)
        expect_identical(predict(booster, x), expected)
        expect_identical(predict(booster, train), expected)
      }
    }
  }
})

test_that("`missing` marks values, and zeros of a sparse matrix too", {
  data <- sample_data(2000)
  holes <- replace(data$x, data$x == 0, NA)
  for (method in methods) {
    expected <- predict(boost(holes, data$number, tree_method = method), holes)
    for (x in list(data$x, as_sparse(data$x))) {
      booster <- xgb.train(list(tree_method = method), xgb.DMatrix(x, data$number, missing = 0), 5)
      expect_identical(predict(booster, x, missing = 0), expected)
      expect_identical(predict(xgb.load.raw(xgb.save.raw(booster)), x), expected)
    }
  }
})

test_that("a model trained on sparse input sends missing values the way of zero", {
  data <- sample_data()
  for (method in methods) {
    booster <- boost(as_sparse(data$x), data$number, tree_method = method)
    expect_identical(predict(booster, replace(data$x, data$x == 0, NA)), predict(booster, data$x))
  }
})

test_that("a weight of 2 is a duplicated row, and row order and monotone transforms do not matter", {
  for (method in methods) {
    for (seed in 1:3) {
      data <- sample_data(seed = seed, missing = 0.05)
      fitted <- function(x, y, ..., on = data$x) predict(boost(x, y, tree_method = method, ...), on)
      twice <- c(1:300, 1:100)
      expect_equal(
        fitted(data$x, data$number, weight = tabulate(twice)), fitted(data$x[twice, ], data$number[twice]),
        tolerance = 1e-6
      )
      expected <- fitted(data$x, data$number)
      expect_equal(fitted(data$x[300:1, ], rev(data$number)), expected, tolerance = 1e-6)
      expect_identical(fitted(exp(data$x), data$number, on = exp(data$x)), expected)
    }
  }
})

test_that("column order, a round trip and SHAP values leave the margins as they are", {
  for (seed in 1:3) {
    data <- sample_data(2000, seed, missing = 0.05)
    # Without the twin column and in shallow trees no gains tie, so column order has nothing to decide.
    frame <- data$frame[names(data$frame) != "twin"]
    shuffled <- frame[withr::with_seed(seed, sample(ncol(frame)))]
    jobs <- list(
      list(data$number), list(data$binary, objective = "binary:logistic"),
      list(data$class, objective = "multi:softprob", num_class = 3)
    )
    for (job in jobs) {
      train <- function(x) do.call(boost, c(list(x), job, max_depth = 3))
      booster <- train(frame)
      margins <- predict(booster, frame, outputmargin = TRUE)
      same <- list(
        booster, train(shuffled), unserialize(serialize(booster, NULL)),
        xgb.load.raw(xgb.save.raw(booster, "ubj")), xgb.load.raw(xgb.save.raw(booster, "json"))
      )
      for (model in same) expect_identical(predict(model, shuffled, outputmargin = TRUE), margins)
      shap <- predict(booster, shuffled, predcontrib = TRUE)
      expect_equal(rowSums(shap, dims = length(dim(shap)) - 1), margins, tolerance = 1e-5, ignore_attr = TRUE)
    }
  }
})

test_that("values that share a float still split, but rounding noise does not", {
  step <- rep(0:1, each = 50)
  for (method in methods) {
    separates <- function(values) {
      x <- matrix(values)
      all((predict(boost(x, step, objective = "binary:logistic", tree_method = method), x) > 0.5) == step)
    }
    expect_true(separates(1.7e9 + 1:100))
    expect_true(separates(2^52 + 1:100))
    expect_true(separates(rep(c(1e300, Inf), each = 50)))
    expect_true(separates(rep(c(-Inf, Inf), each = 50)))
    expect_true(separates(rep(c(-Inf, NA), each = 50)))
    expect_true(separates(rep(c(Inf, NA), each = 50)))
    expect_false(separates(rep(c(0.3, 0.1 + 0.2), each = 50)))
  }
})

test_that("a threshold acts as its float does", {
  x <- matrix(rep(c(0, 0.1), each = 20))
  booster <- boost(x, x[, 1])
  # 0.1 - 1e-9 rounds to the same float as 0.1, and 0.1 - 1e-7 to a lower one.
  expect_identical(predict(booster, matrix(c(0.1 - 1e-7, 0.1 - 1e-9))), predict(booster, matrix(c(0, 0.1))))
})

test_that("light rows are learnt beside rows a billion times heavier", {
  withr::local_seed(1)
  x <- cbind(heavy = rep(0:1, 5000), side = rbinom(10000, 1, 0.5))
  y <- ifelse(x[, "heavy"] == 1, 0, 2 * x[, "side"] - 1) + rnorm(10000, sd = 0.01) + x[, "heavy"]
  booster <- boost(x, y, weight = 1e9^x[, "heavy"], nrounds = 30)
  expect_equal(predict(booster, cbind(heavy = 0, side = 0:1)), c(-1, 1), tolerance = 0.01)
})

test_that("a rare flag and a rare event are not lost to sampling or rounding", {
  withr::local_seed(1)
  x <- cbind(noise = rnorm(1e5), flag = c(rep(1, 10), rep(0, 99990)))
  booster <- boost(x, x[, "flag"], objective = "binary:logistic", min_child_weight = 0, nrounds = 20)
  expect_identical(predict(booster, x) > 0.5, x[, "flag"] == 1)
})

test_that("a factor with a thousand levels keeps them apart", {
  withr::local_seed(1)
  frame <- data.frame(shop = factor(rep(1:1000, 20)))
  y <- rbinom(1000, 1, 0.5)[frame$shop]
  booster <- boost(frame, y, objective = "binary:logistic", max_cat_threshold = 1000)
  expect_identical(predict(booster, frame) > 0.5, y == 1)
})

test_that("sampling draws the stated shares and follows the seed", {
  data <- sample_data(4000)
  for (method in methods) {
    sampled <- function(...) boost(data$x, data$number, subsample = 0.25, tree_method = method, ...)$model
    expect_equal(sampled(seed = 1)$nodes$cover[1], 1000, tolerance = 0.1)
    expect_identical(withr::with_seed(1, sampled()), withr::with_seed(1, sampled()))
    expect_false(identical(withr::with_seed(1, sampled()), withr::with_seed(2, sampled())))
    expect_identical(withr::with_seed(1, sampled(seed = 5)), withr::with_seed(2, sampled(seed = 5)))

    booster <- boost(data$x, data$number, colsample_bytree = 0.3, tree_method = method, nrounds = 30, seed = 1)
    nodes <- booster$model$nodes
    splits <- nodes$left >= 0
    used <- split(nodes$feature[splits], rep(1:30, nodes$tree_size)[splits])
    expect_equal(max(lengths(lapply(used, unique))), 2)
    expect_setequal(unlist(used), c(0:4, 6))
  }
})

test_that("one column a level means the same one on both sides; one a node does not", {
  withr::local_seed(1)
  x <- matrix(rnorm(4000), ncol = 4)
  second_level <- function(...) {
    nodes <- boost(x, rowSums(x), max_depth = 2, eta = 0.01, nrounds = 20, ...)$model$nodes
    matrix(nodes$feature, 7)[2:3, ]
  }
  by_level <- second_level(colsample_bylevel = 0.25)
  by_node <- second_level(colsample_bynode = 0.25)
  expect_identical(by_level[1, ], by_level[2, ])
  expect_false(identical(by_node[1, ], by_node[2, ]))
})
