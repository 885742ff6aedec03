# The cases on which we are compared with xgboost. data-raw/xgboost-reference.R runs them there.

reference_settings <- list(
  defaults = list(),
  unpenalised = list(lambda = 0, min_child_weight = 0.1),
  pruned = list(alpha = 0.5, gamma = 1.5),
  clipped = list(max_delta_step = 0.3),
  shallow = list(min_child_weight = 5, eta = 0.1, max_depth = 2, base_score = 0.3),
  reweighted = list(scale_pos_weight = 3),
  row_weights = list(),
  base_margin = list(),
  few_bins = list(max_bin = 16)
)

reference_cases <- subset(
  expand.grid(
    setting = names(reference_settings), method = c("exact", "hist"),
    outcome = c("number", "binary", "class"), data = c("complete", "missing", "factors"),
    stringsAsFactors = FALSE
  ),
  !(method == "exact" & (data == "factors" | setting == "few_bins")) &
    !(outcome == "class" & setting == "reweighted")
)

# Trains a case with the functions of `package`. Returns the booster and its data.
train_reference_case <- function(case, package) {
  data <- sample_data(90, missing = if (case$data == "complete") 0 else 0.1)
  classes <- if (case$outcome == "class") 3
  dtrain <- getExportedValue(package, "xgb.DMatrix")(
    if (case$data == "factors") data$frame else data$x,
    label = data[[case$outcome]], weight = if (case$setting == "row_weights") data$weight,
    base_margin = if (case$setting == "base_margin") drop(outer(data$weight - 1, seq_len(max(1, classes))))
  )
  params <- modifyList(
    list(
      objective = c(number = "reg:squarederror", binary = "binary:logistic", class = "multi:softprob")[[case$outcome]],
      tree_method = case$method, max_depth = 3, nthread = 1
    ),
    c(reference_settings[[case$setting]], num_class = classes)
  )
  metrics <- switch(case$outcome,
    number = c("rmse", "mae"),
    binary = c("logloss", "error", "error@0.3", "auc", "aucpr"),
    class = c("mlogloss", "merror", "auc", "aucpr")
  )
  params <- c(params, setNames(as.list(metrics), rep("eval_metric", length(metrics))))
  booster <- getExportedValue(package, "xgb.train")(params, dtrain, 3, list(train = dtrain), verbose = 0)
  list(booster = booster, dtrain = dtrain, scores = unlist(attr(booster, "evaluation_log")[3, ]))
}

titanic_grid <- rbind(
  data.frame(eta = seq(0.01, 0.96, 0.05), min_child_weight = 1),
  expand.grid(eta = seq(0.01, 0.46, 0.05), min_child_weight = setdiff(seq(0, 4, 0.5), 1))
)

titanic_correct <- function(eta, min_child_weight, package = "costboost") {
  rows <- split(costboost::passengers, costboost::passengers$test)
  dtrain <- getExportedValue(package, "xgb.DMatrix")(as.matrix(rows[[1]][1:6]), label = rows[[1]]$survived)
  params <- list(
    objective = "binary:logistic", tree_method = "exact", base_score = 0.5, eta = eta,
    min_child_weight = min_child_weight
  )
  booster <- getExportedValue(package, "xgb.train")(params, dtrain, 100)
  sum((predict(booster, as.matrix(rows[[2]][1:6])) > 0.5) == rows[[2]]$survived)
}
