data <- sample_data(200)
booster <- boost(data$frame, data$number, max_depth = 4, min_child_weight = 15, nrounds = 4)
labels_of <- function(plot) plot$data$label

test_that("each leaf's depth is the length of its path", {
  nodes <- xgb.model.dt.tree(booster)
  depth_of <- function(id) {
    parent <- nodes$ID[nodes$Yes %in% id | nodes$No %in% id]
    if (length(parent) == 0) 1L else 1L + depth_of(parent)
  }
  leaves <- xgb.plot.deepness(booster, plot = FALSE)
  expect_setequal(leaves$ID, nodes$ID[nodes$Feature == "Leaf"])
  expect_identical(leaves$Depth, unname(vapply(leaves$ID, depth_of, 0L)))
  expect_equal(leaves$Weight, nodes$Gain[match(leaves$ID, nodes$ID)])
  expect_equal(xgb.plot.deepness(nodes, plot = FALSE), leaves)
  expect_equal(xgb.ggplot.deepness(booster, "max.depth")$data$value, as.vector(tapply(leaves$Depth, leaves$Tree, max)))
  bars <- xgb.ggplot.deepness(booster)$data
  expect_equal(sum(bars$value[bars$measure == "Number of leaves"]), nrow(leaves))
  expect_refusal(xgb.ggplot.deepness(booster, "deep"), "`which`")
  expect_refusal(xgb.ggplot.deepness(mtcars), "must be a booster")
})

test_that("trees laid over each other list each position's features by gain", {
  roots <- xgb.model.dt.tree(booster)
  roots <- roots[roots$Node == 0, ]
  gain <- sort(tapply(roots$Gain, roots$Feature, sum), decreasing = TRUE)
  plot <- xgb.plot.multi.trees(booster, features.keep = 1)
  expect_identical(labels_of(plot)[1], sprintf("%s (%s)", names(gain)[1], money(gain[[1]], 3)))
  expect_s3_class(ggplot2::ggplot_build(plot), "ggplot_built")
  expect_identical(labels_of(xgb.plot.multi.trees(boost(data$x, data$number, gamma = 1e9))), "a leaf in 5 trees")
  expect_refusal(xgb.plot.multi.trees(boost(data$x, data$number, nrounds = 0)), "no trees")
})

test_that("a tree shows its statistics and node numbers as asked", {
  expect_match(labels_of(xgb.plot.tree(booster)), "cover")
  expect_match(labels_of(xgb.plot.tree(booster, with_stats = FALSE, show_node_id = TRUE)), "^[0-9]+: [^\n]*$")
})
