test_that("a dump lists each tree's nodes depth first, in trees of any shape", {
  data <- sample_data(400, missing = 0.05)
  booster <- boost(data$frame, data$number, max_depth = 8, gamma = 12, eta = 1, subsample = 0.5, seed = 1, nrounds = 8)
  table <- xgb.model.dt.tree(booster, use_int_id = TRUE)
  expect_gt(length(unique(table(table$Tree))), 2)
  visit <- function(tree, node) {
    left <- min(tree$Yes[node + 1], tree$No[node + 1])
    c(node, if (!is.na(left)) c(visit(tree, left), visit(tree, left + 1L)))
  }
  order <- lapply(split(table, table$Tree), visit, 0L)
  starts <- Map(function(tree, nodes) c(sprintf("booster[%s]", tree), nodes), names(order), order)
  expect_identical(sub(":.*", "", xgb.dump(booster)), unlist(starts, use.names = FALSE))

  ids <- function(node) c(node$nodeid, unlist(lapply(node$children, ids)))
  expect_identical(lapply(jsonlite::parse_json(xgb.dump(booster, dump_format = "json")), ids), unname(order))
})
