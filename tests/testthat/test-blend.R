# The truth has a smooth part and an interaction, so that no one member suits it.
visits <- function(rows = 900, seed = 1) {
  withr::local_seed(seed)
  x <- data.frame(a = rnorm(rows), b = rnorm(rows), c = rnorm(rows), shop = factor(sample(30, rows, TRUE)))
  cbind(x, y = rbinom(rows, 1, plogis(x$a + 2 * (x$b > 0) * (x$c > 0) - 1.5)))
}

right <- payoff(tp = 1, tn = 1)

tree_depths <- function(fit) {
  nodes <- fit$booster$model$nodes
  vapply(split(nodes$left, rep(seq_along(nodes$tree_size), nodes$tree_size)), function(left) {
    depth <- integer(length(left))
    for (i in which(left >= 0)) depth[left[i] + 1:2] <- depth[i] + 1L
    max(depth)
  }, 0L)
}

test_that("a blend is the weighted mean of its members, each as xgb.train() grows it", {
  data <- visits()
  data$kind <- cut(data$a + data$y, c(-Inf, 0, 1, Inf), c("p", "q", "r"))
  guess <- as_payoff(`dimnames<-`(diag(3), list(action = c("p", "q", "r"), outcome = c("p", "q", "r"))))
  shared <- list(
    seed = 1, eta = 0.3, lambda = 1, min_child_weight = 1, subsample = 1, colsample_bynode = 1, max_bin = 32
  )
  grid <- data.frame(max_depth = c(1, 5))
  for (case in list(list(data$y, right, "binary:logistic"), list(data$kind, guess, "multi:softprob"))) {
    fit <- costboost(data[1:3], case[[1]], case[[2]], params = shared, grid = grid)
    expect_true(all(fit$blend$share > 0))
    margins <- Map(function(depth, rounds, share) {
      params <- c(shared, objective = case[[3]], max_depth = depth)
      share * predict(xgb.train(params, xgb.DMatrix(data[1:3], label = case[[1]]), rounds), data, outputmargin = TRUE)
    }, grid$max_depth, fit$blend$nrounds, fit$blend$share)
    expect_equal(predict(fit$booster, data, outputmargin = TRUE), Reduce(`+`, margins), tolerance = 1e-5)
    expect_identical(fit$nrounds, sum(fit$blend$nrounds))
  }
})

test_that("the shares are those of least penalised log loss", {
  withr::local_seed(1)
  for (outputs in c(1, 3)) {
    truth <- matrix(rnorm(500 * outputs), 500)
    label <- max.col(cbind(if (outputs == 1) 0, truth) - log(rexp(500 * max(2, outputs)))) - 1
    weight <- runif(500, 0, 2)
    margins <- lapply(c(0.5, 0.8), function(noise) truth + rnorm(length(truth), sd = noise))
    loss <- function(share) {
      odds <- exp(cbind(if (outputs == 1) 0, share * margins[[1]] + (1 - share) * margins[[2]]))
      share_penalty * (share - 0.5)^2 - sum(weight * log(odds[cbind(1:500, label + 1)] / rowSums(odds)))
    }
    best <- optimise(loss, 0:1)$minimum
    expect_equal(blend_shares(c(margins), label, weight), c(best, 1 - best), tolerance = 1e-3)
    expect_identical(blend_shares(c(margins, list(-truth)), label, weight)[3], 0)
  }
})

test_that("the user's parameters and constraints hold for every member", {
  data <- visits()
  fit <- costboost(y ~ ., data, right, seed = 1, max_depth = 2, monotone_constraints = c(b = 1, c = -1), nrounds = 30)
  expect_gt(sum(fit$blend$share > 0), 1)
  expect_identical(max(tree_depths(fit)), 2L)
  expect_lte(max(fit$blend$nrounds), 30)
  along <- function(column) predict(fit, replace(data[rep(1, 41), ], column, -20:20 / 10), type = "prob")
  expect_false(is.unsorted(along("b")))
  expect_false(is.unsorted(rev(along("c"))))
  expect_output(print(fit), "Trees: \\d+% \\w+ \\(depth 2, \\d+ rounds\\)")
  expect_s3_class(costboost(y ~ a + b, data, right, tree.method = "exact", nrounds = 3), "costboost")
})

test_that("a grid replaces the members, and its poor rows get no share", {
  data <- visits()
  grid <- expand.grid(max_depth = 1:3, eta = c(1e-4, 0.2), nrounds = 30)
  fit <- costboost(y ~ ., data, right, seed = 1, grid = grid)
  expect_identical(fit$blend$max_depth, grid$max_depth)
  expect_identical(fit$blend$share[grid$eta < 0.01], c(0, 0, 0))
  expect_equal(sum(fit$blend$share), 1)
  expect_lte(max(fit$blend$nrounds), 30)
  expect_output(print(fit), "6\\s+were\\s+tried")

  with_grid <- function(grid, ...) costboost(y ~ ., data, right, grid = grid, ...)
  expect_error(with_grid(list(eta = 0.1)), "`grid` must be a data frame")
  expect_error(with_grid(grid, learning_rate = 0.1), "`eta` is given both")
  expect_error(with_grid(data.frame(base_score = 0.3)), "`base_score` cannot differ")
  expect_error(with_grid(data.frame(max_dept = 2)), "max_depth")
  expect_error(with_grid(data.frame(max_depth = c(2, NA))), "max_depth")
  expect_error(with_grid(NULL, cat_penalty = 1:4), "one `cat_penalty`")
})

test_that("a fold's own outcomes have no say in its rounds or its shares", {
  data <- xgb.DMatrix(visits()[1:3], label = factor(visits()$y))
  # Fold 3 is in no model's training rows, so its labels can act only through a choice.
  resample <- crossed_folds(rep(1:3, 300), 3L)
  resample$models[1:2] <- lapply(resample$models[1:2], function(model) {
    replace(model, "training", list(model$training[resample$fold[model$training] != 3L]))
  })
  margins <- function(label, settings) {
    setinfo(data, "label", label)
    trees <- train_classifier(data, list(seed = 1), resample, c(settings, verbose = FALSE))
    c(lapply(c(own = 3L, final = 4L), function(k) trees$margins(k)[resample$fold == 3L]), trees$facts["nrounds"])
  }
  label <- visits()$y
  labels <- list(label, ifelse(resample$fold == 3L, 1 - label, label))
  by_shares <- lapply(labels, margins, list(nrounds = 1L))
  expect_identical(by_shares[[1]]$own, by_shares[[2]]$own)
  expect_false(identical(by_shares[[1]]$final, by_shares[[2]]$final))
  by_rounds <- lapply(labels, margins, list(nrounds = 200L, patience = 5L, grid = data.frame(eta = 0.1)))
  expect_identical(by_rounds[[1]]$own, by_rounds[[2]]$own)
  expect_gt(by_rounds[[1]]$nrounds, by_rounds[[2]]$nrounds)
})

test_that("a factor of noise is hardly used, and one that predicts is", {
  withr::local_seed(1)
  data <- visits(2000)
  data$shop <- factor(sample(100, 2000, TRUE))
  shop_share <- function(data) {
    importance <- xgb.importance(costboost(y ~ a + b + c + shop, data, right, seed = 1)$booster)
    sum(importance$Gain[importance$Feature == "shop"])
  }
  expect_lt(shop_share(data), 0.02)
  data$y <- rbinom(2000, 1, plogis(data$a + rnorm(100)[data$shop]))
  expect_gt(shop_share(data), 0.2)
})

test_that("large tables get three folds, unless they are in time order", {
  data <- visits(50001)[c("a", "b", "y")]
  folds <- function(...) max(costboost(y ~ ., data, right, nrounds = 1, calibration = "none", ...)$held_out$fold)
  expect_identical(c(folds(), folds(time = seq_len(50001))), c(3L, 5L))
})
