data <- sample_data(150, missing = 0.05)
frame <- data$frame[c("normal", "count", "share", "flag", "group")]
booster <- boost(frame, data$number, nrounds = 3, max_depth = 7, min_child_weight = 0)

# The prediction when only the features in `known` are, and the rest follow the covers.
coalition_value <- function(trees, row, known) {
  sum(vapply(trees, function(tree) {
    value <- function(at) {
      if (tree$leaf[at]) {
        return(tree$value[at])
      }
      children <- tree$left[at] + 1:2
      if (!known[tree$feature[at] + 1]) {
        return(weighted.mean(vapply(children, value, 0), tree$cover[children]))
      }
      x <- row[tree$feature[at] + 1]
      yes <- if (tree$categorical[at]) (x - 1) %in% tree$categories[[at]] else single_precision(x) < tree$split[at]
      value(1 + if (is.na(x)) tree$missing[at] else if (yes) tree$yes[at] else tree$no[at])
    }
    value(1)
  }, 0))
}

test_that("SHAP values and interactions are the brute-force Shapley values", {
  trees <- lapply(1:3, function(tree) as.list(node_table(booster, tree)))
  sets <- as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), 5)))
  sign <- 2 * sets - 1
  shap <- predict(booster, frame, predcontrib = TRUE)
  pairs <- predict(booster, frame, predinteraction = TRUE)
  for (i in c(1, 70, which(is.na(frame$normal))[1], 150)) {
    worth <- apply(sets, 1, coalition_value, trees = trees, row = data.matrix(frame)[i, ])
    others <- function(j) rowSums(sets[, -j])
    single <- sapply(1:5, function(j) sum(sign[, j] * worth / (5 * choose(4, others(j)))))
    expect_equal(unname(shap[i, ]), c(single, worth[1] + booster$model$base_score), tolerance = 1e-6)
    joint <- outer(1:5, 1:5, Vectorize(function(j, k) {
      if (j == k) 0 else sum(sign[, j] * sign[, k] * worth / (8 * choose(3, others(c(j, k)))))
    }))
    expect_equal(unname(pairs[i, 1:5, 1:5]), joint + diag(single - rowSums(joint)), tolerance = 1e-6)
  }
})

test_that("attributions add up to the margin, with the same bits on any instruction set", {
  deep <- boost(data$x, data$class, objective = "multi:softprob", num_class = 3, max_depth = 0, min_child_weight = 0)
  ask <- function(...) predict(deep, data$x, base_margin = outer(data$weight, 1:3), iterationrange = c(2, 4), ...)
  paths <- ask(predcontrib = TRUE, approxcontrib = TRUE)
  for (values in list(ask(predcontrib = TRUE), paths, ask(predinteraction = TRUE))) {
    expect_equal(rowSums(values, dims = 2), ask(outputmargin = TRUE), tolerance = 1e-6, ignore_attr = TRUE)
  }
  expect_identical(withr::with_options(list(costboost.isa = "baseline"), ask(predinteraction = TRUE)), values)
  expect_identical(dimnames(values)[[4]], c(colnames(data$x), "(Intercept)"))
  expect_identical(dim(predict(deep, data$x[0, ], predcontrib = TRUE)), c(0L, 3L, 8L))
})

test_that("leaves, the tree table and the dumps tell the same story", {
  table <- xgb.model.dt.tree(booster)
  leaves <- predict(booster, frame, predleaf = TRUE)
  values <- matrix(table$Gain[match(paste0(col(leaves) - 1, "-", leaves), table$ID)], nrow(frame))
  expect_equal(rowSums(values) + booster$model$base_score, predict(booster, frame), tolerance = 1e-6)
  expect_named(table, c("Tree", "Node", "ID", "Feature", "Split", "Yes", "No", "Missing", "Gain", "Cover", "Category"))

  expect_identical(xgb.model.dt.tree(names(frame), model = booster), table)

  count_leaves <- function(node) if (is.null(node$children)) 1 else sum(vapply(node$children, count_leaves, 0))
  parsed <- jsonlite::parse_json(xgb.dump(booster, with_stats = TRUE, dump_format = "json"))
  expect_equal(vapply(parsed, count_leaves, 0), as.vector(table(table$Tree[table$Feature == "Leaf"])))
  expect_equal(lengths(gregexpr("->", xgb.dump(booster, dump_format = "dot"))), as.vector(table(table$Tree)) - 1)

  theirs <- readRDS(test_path("fixtures", "xgboost-3.2-models.rds"))$poisson
  expect_identical(xgb.dump(xgb.load.raw(theirs$json)), theirs$dump)
})

test_that("importance takes both orders of arguments, and a choice of trees", {
  first <- xgb.importance(booster, trees = 1)
  expect_identical(first, xgb.importance(booster[1]))
  expect_identical(xgb.importance(toupper(names(frame)), booster)$Feature, toupper(xgb.importance(booster)$Feature))
  expect_identical(
    xgb.importance(toupper(names(frame)), model = booster), xgb.importance(booster, toupper(names(frame)))
  )
  expect_identical(nrow(xgb.importance(boost(matrix(0, 3), 1:3))), 0L)
  expect_refusal(xgb.importance(booster, trees = 0), "numbered 1 to 3")
})

test_that("leaf features have the same columns for any rows", {
  skip_if_not_installed("Matrix")
  model <- boost(data$x, data$number, nrounds = 2, max_depth = 2)
  all <- xgb.create.features(model, data$x)
  expect_identical(xgb.create.features(model, data$x[1:2, ]), all[1:2, ])
  expect_equal(Matrix::rowSums(all[, -(1:7)]), rep(2, 150))
})

test_that("the plots show the model's values", {
  importance <- xgb.importance(booster)
  expect_equal(ggplot2::layer_data(xgb.ggplot.importance(importance, top_n = 2))$y, importance$Gain[1:2])
  shap <- predict(booster, frame, predcontrib = TRUE)
  summary <- xgb.ggplot.shap.summary(rev(frame), model = booster, top_n = 3)
  expect_equal(ggplot2::layer_data(summary, 2)$x, as.vector(shap[, importance$Feature[1:3]]))
  dependence <- xgb.plot.shap(rev(frame), shap, features = "share", plot = FALSE)
  expect_equal(ggplot2::layer_data(dependence$plot, 2)$y, unname(shap[!is.na(frame$share), "share"]))
  expect_identical(dependence$data[, 1], frame$share)

  expect_identical(nrow(ggplot2::layer_data(xgb.plot.tree(booster, trees = 0:2), 3)), nrow(xgb.model.dt.tree(booster)))
  stump <- boost(data.frame(size = c("s", "s", "l", "l")), c(0, 0, 3, 3), nrounds = 1, eta = 1)
  labels <- ggplot2::layer_data(xgb.plot.tree(stump), 3)$label
  expect_identical(labels, c("size in {s}\ngain 6\ncover 4", "value 1\ncover 2", "value -1\ncover 2"))
})
