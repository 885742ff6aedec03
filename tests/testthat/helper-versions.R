# The models that cross between costboost and five releases of xgboost. bench/model-files.R runs them all, and
# data-raw/xgboost-versions.R freezes xgboost's files for the tests.

version_case <- function(outcome, ..., form = "numbers") list(outcome = outcome, form = form, params = list(...))

version_cases <- list(
  "reg:squarederror" = version_case("number"),
  "reg:squaredlogerror" = version_case("positive", objective = "reg:squaredlogerror", min_child_weight = 0),
  "reg:pseudohubererror" = version_case("number", objective = "reg:pseudohubererror", huber_slope = 3),
  "reg:absoluteerror" = version_case("number", objective = "reg:absoluteerror"),
  "reg:quantileerror" = version_case("number", objective = "reg:quantileerror", quantile_alpha = 0.3),
  "reg:logistic" = version_case("binary", objective = "reg:logistic"),
  "reg:gamma" = version_case("positive", objective = "reg:gamma"),
  "reg:tweedie" = version_case("count", objective = "reg:tweedie", tweedie_variance_power = 1.3),
  "count:poisson" = version_case("count", objective = "count:poisson", max_delta_step = 0.4),
  "binary:logistic" = version_case("binary", objective = "binary:logistic", scale_pos_weight = 3),
  "binary:logitraw" = version_case("binary", objective = "binary:logitraw"),
  "binary:hinge" = version_case("binary", objective = "binary:hinge"),
  "multi:softprob" = version_case("class", objective = "multi:softprob", num_class = 3),
  "multi:softmax" = version_case("class", objective = "multi:softmax", num_class = 3),
  "survival:cox" = version_case("time", objective = "survival:cox"),
  "survival:aft" = version_case(
    "bounds", objective = "survival:aft", aft_loss_distribution = "extreme", aft_loss_distribution_scale = 1.3
  ),
  "rank:pairwise" = version_case("grade", objective = "rank:pairwise"),
  "rank:ndcg" = version_case("grade", objective = "rank:ndcg", lambdarank_unbiased = 1, ndcg_exp_gain = 0),
  "rank:map" = version_case("relevant", objective = "rank:map", lambdarank_num_pair_per_sample = 4),
  "reg:expectileerror" = version_case("number", objective = "reg:expectileerror", expectile_alpha = 0.8),
  "expectiles" = version_case("number", objective = "reg:expectileerror", expectile_alpha = c(0.2, 0.5, 0.9)),
  "quantiles" = version_case(
    "number", objective = "reg:quantileerror", quantile_alpha = c(0.45, 0.5, 0.55), learning_rate = 1
  ),
  "several targets" = version_case("numbers"),
  "several labels" = version_case("flags", objective = "binary:logistic"),
  "vector leaves" = version_case("numbers", multi_strategy = "multi_output_tree"),
  "vector leaves, forest" = version_case(
    "class", objective = "multi:softprob", num_class = 3, multi_strategy = "multi_output_tree", num_parallel_tree = 2
  ),
  "vector leaves, levels" = version_case("numbers", multi_strategy = "multi_output_tree", form = "text"),
  "tiny base score" = version_case("binary", objective = "binary:logistic", base_score = 1e-8, min_child_weight = 0),
  "forest" = version_case("class", objective = "multi:softprob", num_class = 3, num_parallel_tree = 2),
  "pruned" = version_case("number", tree_method = "exact", gamma = 12),
  "dart" = version_case("number", booster = "dart", rate_drop = 0.5, one_drop = 1),
  "dart, classes" = version_case(
    "class", objective = "multi:softprob", num_class = 3, booster = "dart", rate_drop = 0.5, normalize_type = "forest"
  ),
  "dropout on gbtree" = version_case("number", rate_drop = 0.5, one_drop = 1),
  "text levels" = version_case("number", form = "text"),
  "accented levels" = version_case("number", form = "accents"),
  "whole-number levels" = version_case("number", form = "whole"),
  "linear" = version_case("number", booster = "gblinear")
)

version_rows <- 120L
frozen_rows <- 10L

version_levels <- list(
  text = c("north", "a b", "Zed", "n", "no", "10", "\"q\"", "east", "2"),
  accents = c("\u00e9t\u00e9", "ete", "Z\u00fcrich", "\u6771\u4eac", "z", "a", "\u00e9", "b", "c"),
  whole = c(30, 10, -2, 1e5, 0, 7, 12345678901, 2, 1)
)

# A case's data frame `x`, the other `fields` of its DMatrix, and all its `params`.
version_data <- function(case) {
  data <- sample_data(version_rows, missing = 0.05)
  x <- as.data.frame(data$x)
  if (case$form != "numbers") {
    x$group <- factor(data$frame$group, labels = as.character(version_levels[[case$form]]))
    x$size <- data$frame$size
    data$number <- data$number + 3 * as.integer(x$group) %% 3 - 4 * x$size %in% "m"
  }
  positive <- exp(data$number / 3)
  queries <- rep(1:10, each = version_rows / 10)
  fields <- switch(case$outcome,
    positive = list(label = positive),
    count = list(label = floor(positive)),
    time = list(label = positive * ifelse(data$weight > 1.5, -1, 1)),
    bounds = list(label_lower_bound = positive, label_upper_bound = positive * pmax(1, data$weight)),
    grade = list(label = data$class, qid = queries),
    relevant = list(label = data$binary, qid = queries),
    numbers = list(label = cbind(data$number, 5 - data$class, data$weight)),
    flags = list(label = cbind(data$binary, data$class == 0)),
    list(label = data[[case$outcome]])
  )
  defaults <- if (!identical(case$params$booster, "gblinear")) list(tree_method = "hist", max_depth = 3)
  list(x = x, fields = fields, params = utils::modifyList(c(defaults, list(nthread = 1)), case$params))
}

# What a booster says about some rows, row by row as xgboost's arrays lie. One that knows its levels gets them in
# another order.
version_answers <- function(booster, x) {
  for (j in which(booster$schema$kinds == "factor")) x[[j]] <- factor(x[[j]], rev(levels(x[[j]])))
  ask <- function(...) as.vector(aperm(predict(booster, x, strict_shape = TRUE, ...)))
  list(response = ask(), margin = ask(outputmargin = TRUE), shap = ask(predcontrib = TRUE))
}
