# Survival, ranking, several outputs, dropout and updates: the cases on which we are compared with xgboost.
# data-raw/xgboost-families.R runs them there.

# Each family's fields of a DMatrix, for the same features.
family_data <- function(rows = 120, seed = 1) {
  data <- sample_data(rows, seed, missing = 0.05)
  withr::local_seed(seed)
  time <- exp(data$number / 2)
  status <- sample(c("exact", "right", "left", "interval"), rows, TRUE, c(4, 3, 1, 2))
  bounds <- list(
    label_lower_bound = ifelse(status == "left", 0, time),
    label_upper_bound = ifelse(status == "right", Inf, time * ifelse(status == "interval", 1.7, 1))
  )
  group <- diff(round(rows * c(0, 0.01, 0.03, 0.1, 0.25, 0.6, 0.85, 1)))
  grade <- findInterval(data$number, c(0, 1.5, 3))
  numbers <- cbind(a = data$number, b = time, c = rnorm(rows))
  list(x = data$x, fields = list(
    number = list(label = data$number),
    weighted = list(label = data$number, weight = data$weight),
    numbers = list(label = numbers),
    offset_numbers = list(label = numbers, weight = data$weight, base_margin = outer(data$weight, 1:3)),
    amounts = list(label = exp(numbers / 4)),
    flags = list(label = 1 * (numbers > 1)),
    class = list(label = data$class),
    binary = list(label = data$binary),
    times = list(label = ifelse(status == "exact", time, -time)),
    bounds = bounds,
    weighted_bounds = c(bounds, list(weight = data$weight)),
    grades = list(label = grade, group = group),
    weighted_grades = list(label = grade, group = group, weight = seq_along(group)),
    hits = list(label = 1 * (grade > 1), group = group),
    one_query = list(label = grade)
  ))
}

family_case <- function(data, objective, ..., metrics = NULL, update = NULL) {
  metrics <- setNames(as.list(metrics), rep("eval_metric", length(metrics)))
  list(data = data, params = c(list(objective = objective, ...), metrics), update = update)
}

aft_case <- function(data, distribution, scale) {
  family_case(
    data, "survival:aft",
    aft_loss_distribution = distribution, aft_loss_distribution_scale = scale,
    metrics = c("aft-nloglik", "interval-regression-accuracy")
  )
}

family_cases <- list(
  cox = family_case("times", "survival:cox"),
  aft = family_case("bounds", "survival:aft"),
  aft_normal = aft_case("weighted_bounds", "normal", 1.3),
  aft_logistic = aft_case("bounds", "logistic", 0.7),
  aft_extreme = aft_case("weighted_bounds", "extreme", 1.5),
  ndcg = family_case("grades", "rank:ndcg"),
  ndcg_top = family_case("weighted_grades", "rank:ndcg", lambdarank_num_pair_per_sample = 5),
  ndcg_plain = family_case(
    "grades", "rank:ndcg",
    ndcg_exp_gain = FALSE, lambdarank_normalization = FALSE, lambdarank_score_normalization = FALSE,
    metrics = c("ndcg", "ndcg@3", "ndcg@50-", "ndcg-")
  ),
  pairwise = family_case("weighted_grades", "rank:pairwise"),
  one_query = family_case("one_query", "rank:pairwise"),
  map = family_case("hits", "rank:map"),
  map_metrics = family_case("hits", "rank:map", metrics = c("map", "map@4", "map@4-", "pre", "pre@5", "aucpr")),
  unbiased = family_case("hits", "rank:ndcg", lambdarank_unbiased = TRUE, lambdarank_num_pair_per_sample = 12),
  targets = family_case("numbers", "reg:squarederror", metrics = c("rmse", "mae")),
  offset_targets = family_case("offset_numbers", "reg:squarederror", num_parallel_tree = 2),
  medians = family_case("numbers", "reg:absoluteerror"),
  amounts = family_case("amounts", "reg:gamma"),
  flags = family_case("flags", "binary:logistic", scale_pos_weight = 2, metrics = c("logloss", "error")),
  quantiles = family_case("number", "reg:quantileerror", quantile_alpha = c(0.75, 0.125, 0.5)),
  joint = family_case("offset_numbers", "reg:squarederror", multi_strategy = "multi_output_tree"),
  joint_classes = family_case("class", "multi:softprob", num_class = 3, multi_strategy = "multi_output_tree"),
  # Dropping every tree leaves nothing to chance.
  dart = family_case("number", "reg:squarederror", booster = "dart", rate_drop = 1),
  dart_forest = family_case(
    "class", "multi:softprob", num_class = 3, booster = "dart", rate_drop = 1, normalize_type = "forest"
  ),
  refresh = family_case("binary", "binary:logistic", update = list(updater = "refresh")),
  refresh_classes = family_case(
    "class", "multi:softprob", num_class = 3, update = list(updater = "refresh", eta = 0.1)
  ),
  refresh_statistics = family_case(
    "weighted", "reg:squarederror", update = list(updater = "refresh", refresh_leaf = FALSE)
  ),
  refresh_prune = family_case("number", "reg:squarederror", update = list(updater = "refresh,prune", gamma = 3)),
  prune = family_case("number", "reg:squarederror", update = list(updater = "prune", gamma = 8, max_depth = 2))
)

family_dmatrix <- function(name, data = family_data(), package = "costboost") {
  do.call(getExportedValue(package, "xgb.DMatrix"), c(list(data$x), data$fields[[name]]))
}

# Trains a case with the functions of `package`, and returns what is compared.
family_answers <- function(case, package, data = family_data(), later = family_data(seed = 2), shap = TRUE, ...) {
  train <- function(params, dtrain, ...) {
    params <- c(params, min_child_weight = 0.1, if (is.null(params$max_depth)) list(max_depth = 3))
    getExportedValue(package, "xgb.train")(params, dtrain, 3, list(train = dtrain), verbose = 0, ...)
  }
  params <- c(case$params, list(...))
  dtrain <- family_dmatrix(case$data, data, package)
  booster <- train(params, dtrain)
  if (!is.null(case$update)) {
    dtrain <- family_dmatrix(case$data, later, package)
    booster <- train(c(params, process_type = "update", case$update), dtrain, xgb_model = booster)
  }
  list(
    scores = unlist(utils::tail(attr(booster, "evaluation_log"), 1L)[, -1L]), predictions = predict(booster, dtrain),
    shap = if (shap && is.null(params$multi_strategy)) utils::head(predict(booster, dtrain, predcontrib = TRUE), 3L)
  )
}
