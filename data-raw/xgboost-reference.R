# Records what xgboost 3.2 does on the tests' reference cases, so that the tests run without it.
# Run from the package root, with both packages installed: bench/run data-raw/xgboost-reference.R
source("tests/testthat/helper-data.R")
source("tests/testthat/helper-reference.R")

# A tree's nodes level by level; the exact method leaves pruned ones in its arrays.
live_nodes <- function(tree) {
  order <- 1L
  for (i in seq_along(tree$left_children)) {
    left <- tree$left_children[order[i]]
    if (isTRUE(left >= 0L)) order <- c(order, left + 1:2)
  }
  data.frame(
    leaf = tree$left_children < 0L, feature = tree$split_indices, categorical = tree$split_type == 1L,
    condition = vapply(tree$split_conditions, function(x) if (is.null(x)) NA_real_ else x, 0),
    default_left = tree$default_left == 1L, gain = tree$loss_changes, cover = tree$sum_hessian
  )[order, ]
}

record <- function(case) {
  fit <- train_reference_case(case, "xgboost")
  json <- rawToChar(xgboost::xgb.save.raw(fit$booster, raw_format = "json"))
  model <- jsonlite::fromJSON(gsub("NaN", "null", json), simplifyDataFrame = FALSE)
  nodes <- do.call(rbind, lapply(model$learner$gradient_booster$model$trees, live_nodes))
  list(nodes = as.list(nodes), scores = fit$scores, head = head(predict(fit$booster, fit$dtrain), 10L))
}

saveRDS(
  list(
    cases = lapply(split(reference_cases, seq_len(nrow(reference_cases))), record),
    titanic = mapply(titanic_correct, titanic_grid$eta, titanic_grid$min_child_weight, "xgboost")
  ),
  "tests/testthat/fixtures/xgboost-reference.rds",
  compress = "xz"
)
