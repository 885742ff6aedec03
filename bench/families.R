# Workloads of the other families, for bench/train.R. An outcome is a list of a DMatrix's fields.

query_rows <- 100L

# Log-normal times, of which about 40% are censored.
censored_times <- function(margin) {
  event <- exp(1 - margin / 2 + rnorm(length(margin)))
  end <- rexp(length(margin), 0.13)
  list(time = pmin(event, end), seen = event <= end)
}

family_fields <- list(
  cox = function(margin) with(censored_times(margin), list(label = ifelse(seen, time, -time))),
  aft = function(margin) {
    with(censored_times(margin), list(label_lower_bound = time, label_upper_bound = ifelse(seen, time, Inf)))
  },
  grades = function(margin) {
    list(
      label = findInterval(margin + rnorm(length(margin)), 0:3), group = rep(query_rows, length(margin) / query_rows)
    )
  },
  targets = function(margin) list(label = cbind(margin, abs(margin), 2 * sin(margin)) + rnorm(3L * length(margin))),
  number = function(margin) list(label = outcomes$number(margin)),
  binary = function(margin) list(label = outcomes$binary(margin))
)

# `xgboost` holds the parameters for it and for us. `lightgbm` is a list of parameters for each model that LightGBM
# needs, and `catboost` its loss; either is `NULL` where the peer lacks the family.
family <- function(fields, xgboost, lightgbm = NULL, catboost = NULL, rounds = 50L, updates = FALSE) {
  list(
    fields = fields, xgboost = xgboost, lightgbm = lightgbm, catboost = catboost, updates = updates,
    rows = as.numeric(Sys.getenv("ROWS", "1e5")), rounds = rounds, depth = 6L, eta = 0.1, outcome = "number"
  )
}

quantiles <- c(0.1, 0.5, 0.9)
by_column <- lapply(1:3, function(column) list(column = column))

families <- list(
  "Cox" = family("cox", list(objective = "survival:cox"), catboost = "Cox"),
  "Accelerated failure time" = family("aft", list(objective = "survival:aft"), catboost = "SurvivalAft"),
  "NDCG, queries of 100" = family(
    "grades", list(objective = "rank:ndcg"), list(list(objective = "lambdarank", lambdarank_truncation_level = 32L)),
    "LambdaMart"
  ),
  "Pairwise, drawn pairs" = family("grades", list(objective = "rank:pairwise", lambdarank_pair_method = "mean")),
  "Three targets" = family("targets", list(), by_column, "MultiRMSE", 25L),
  "Three targets in one tree" = family("targets", list(multi_strategy = "multi_output_tree"), NULL, "MultiRMSE", 25L),
  "Three quantiles" = family(
    "number", list(objective = "reg:quantileerror", quantile_alpha = quantiles),
    lapply(quantiles, function(alpha) list(objective = "quantile", alpha = alpha)),
    paste0("MultiQuantile:alpha=", paste(quantiles, collapse = ",")), 25L
  ),
  "Dropout of 10%" = family(
    "binary", list(objective = "binary:logistic", booster = "dart", rate_drop = 0.1),
    list(
      list(
        objective = "binary", boosting = "dart", drop_rate = 0.1, skip_drop = 0, uniform_drop = TRUE,
        xgboost_dart_mode = TRUE
      )
    )
  ),
  "Refreshing 50 trees" = family("binary", list(objective = "binary:logistic"), updates = TRUE)
)

family_like_xgboost <- function(package, container = "xgb.DMatrix") {
  function(data, work) {
    api <- asNamespace(package)
    params <- modifyList(xgboost_params(work), work$xgboost)
    train <- function(data, params, ...) {
      api$xgb.train(params, do.call(api[[container]], c(data, nthread = threads)), work$rounds, ...)
    }
    if (!work$updates) {
      return(function() train(data$train, params))
    }
    earlier <- api$xgb.save.raw(train(data$earlier, params))
    params$tree_method <- NULL
    function() train(data$train, c(params, process_type = "update", updater = "refresh"), xgb_model = earlier)
  }
}

family_like_lightgbm <- function(...) {
  mode <- list(...)
  function(data, work) {
    shared <- c(mode, lightgbm_params(work))
    label <- as.matrix(data$train$label)
    function() {
      dtrain <- lightgbm::lgb.Dataset(data$train$data, shared, label = label[, 1L], group = data$train$group)
      dtrain$construct()
      lapply(work$lightgbm, function(own) {
        lightgbm::set_field(dtrain, "label", label[, own$column %||% 1L])
        lightgbm::lgb.train(modifyList(shared, own[names(own) != "column"]), dtrain, work$rounds, verbose = -1L)
      })
    }
  }
}

family_like_catboost <- function(data, work) {
  rows <- data$train
  label <- rows[["label"]] %||% cbind(
    rows$label_lower_bound, replace(rows$label_upper_bound, rows$label_upper_bound == Inf, -1)
  )
  query <- if (!is.null(rows$group)) rep(seq_along(rows$group), rows$group)
  params <- replace(catboost_params(work), "loss_function", work$catboost)
  function() {
    catboost::catboost.train(catboost::catboost.load_pool(rows$data, label = label, group_id = query), params = params)
  }
}

# The objective's own metric on the held-out rows, as costboost takes it from any package's margins.
held_out_score <- function(model, data, work) {
  margin <- predict(model, data$data, outputmargin = TRUE)
  scored <- do.call(costboost::xgb.DMatrix, c(data, list(base_margin = margin)))
  params <- c(work$xgboost[names(work$xgboost) != "multi_strategy"], eta = 0, max_depth = 1L)
  costboost::xgb.train(params, scored, 1L, list(test = scored), verbose = 0)$evaluation_log[[2L]]
}

race_families <- function(families) {
  rows <- Map(function(name, work) {
    set.seed(1)
    data <- lapply(c(train = work$rows, test = 5e4, earlier = if (work$updates) work$rows), function(rows) {
      drawn <- usual(rows)
      c(list(data = drawn$x), family_fields[[work$fields]](drawn$margin))
    })
    contestants <- without_nulls(
      "costboost" = family_like_xgboost("costboost"), "xgboost" = family_like_xgboost("xgboost"),
      "xgboost, QuantileDMatrix" = if (!work$updates) family_like_xgboost("xgboost", "xgb.QuantileDMatrix"),
      "LightGBM" = if (!is.null(work$lightgbm)) family_like_lightgbm(),
      "LightGBM, quantised" = if (!is.null(work$lightgbm)) family_like_lightgbm(use_quantized_grad = TRUE),
      "CatBoost" = if (!is.null(work$catboost)) family_like_catboost
    )
    trained <- race(lapply(contestants, function(prepare) prepare(data, work)))
    score <- vapply(trained$values[c("costboost", "xgboost")], held_out_score, 0, data$test, work)
    row <- versus(name, trained$seconds)
    row[["Metric against xgboost"]] <- sprintf("%+.2f%%", 100 * (score[[1L]] / score[[2L]] - 1))
    row
  }, names(families), families)
  print_ratios("Seconds from matrix to model, other families", rows)
}
