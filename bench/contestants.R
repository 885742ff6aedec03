# Each contestant goes from an R matrix to a model, binning included, with the same rounds, depth,
# learning rate, penalties and number of bins. It returns a function that predicts.

threads <- 2L
preload("costboost", "xgboost", "lightgbm", "catboost")

# xgboost's, LightGBM's and CatBoost's names for each kind of outcome.
objectives <- list(
  binary = c("binary:logistic", "binary", "Logloss"), number = c("reg:squarederror", "regression", "RMSE"),
  classes = c("multi:softprob", "multiclass", "MultiClass")
)

without_nulls <- function(...) Filter(Negate(is.null), list(...))

xgboost_params <- function(work) {
  without_nulls(
    objective = objectives[[work$outcome]][1L], num_class = if (work$outcome == "classes") 10L,
    tree_method = "hist", max_bin = 256L, max_depth = work$depth, eta = work$eta, max_leaves = work$leaves,
    grow_policy = if (!is.null(work$leaves)) "lossguide", subsample = work$subsample,
    colsample_bytree = work$colsample, nthread = threads
  )
}

# costboost and xgboost take the very same calls.
like_xgboost <- function(package, container = "xgb.DMatrix", isa = "avx512") {
  function(data, work) {
    withr::local_options(costboost.isa = isa)
    dtrain <- getExportedValue(package, container)(data$x, label = data$y, nthread = threads)
    model <- getExportedValue(package, "xgb.train")(xgboost_params(work), dtrain, work$rounds)
    function(x, ...) predict(model, x, ...)
  }
}

lightgbm_params <- function(work) {
  without_nulls(
    objective = objectives[[work$outcome]][2L], num_class = if (work$outcome == "classes") 10L,
    max_depth = work$depth, num_leaves = work$leaves %||% 2^work$depth, max_bin = 255L, learning_rate = work$eta,
    lambda_l2 = 1, min_sum_hessian_in_leaf = 1, min_data_in_leaf = 1L, bagging_fraction = work$subsample,
    bagging_freq = if (!is.null(work$subsample)) 1L, feature_fraction = work$colsample, num_threads = threads,
    verbosity = -1L
  )
}

like_lightgbm <- function(...) {
  mode <- list(...)
  as_codes <- function(x) if (is.data.frame(x)) data.matrix(x) else x
  function(data, work) {
    params <- c(mode, lightgbm_params(work))
    categorical <- if (is.data.frame(data$x)) names(Filter(is.factor, data$x))
    dtrain <- lightgbm::lgb.Dataset(as_codes(data$x), params, label = data$y, categorical_feature = categorical)
    model <- lightgbm::lgb.train(params, dtrain, work$rounds, verbose = -1L)
    function(x) predict(model, as_codes(x))
  }
}

catboost_params <- function(work) {
  without_nulls(
    loss_function = objectives[[work$outcome]][3L], iterations = work$rounds, border_count = 254L,
    depth = if (work$depth > 0L) work$depth else 16L, max_leaves = work$leaves,
    grow_policy = if (!is.null(work$leaves)) "Lossguide", learning_rate = work$eta, l2_leaf_reg = 1,
    bootstrap_type = if (is.null(work$subsample)) "No" else "Bernoulli", subsample = work$subsample,
    rsm = work$colsample, boosting_type = "Plain", leaf_estimation_iterations = 1L, thread_count = threads,
    logging_level = "Silent", allow_writing_files = FALSE
  )
}

like_catboost <- function(data, work) {
  params <- catboost_params(work)
  model <- catboost::catboost.train(catboost::catboost.load_pool(data$x, label = data$y), params = params)
  type <- if (work$outcome == "number") "RawFormulaVal" else "Probability"
  function(x) catboost::catboost.predict(model, catboost::catboost.load_pool(x), FALSE, type, thread_count = threads)
}

ours <- list("costboost" = like_xgboost("costboost"))
if (costboost:::engine_best_isa() > 1L) ours[["costboost, AVX2"]] <- like_xgboost("costboost", isa = "avx2")

peers <- list(
  "xgboost" = like_xgboost("xgboost"),
  "xgboost, QuantileDMatrix" = like_xgboost("xgboost", "xgb.QuantileDMatrix"),
  "LightGBM" = like_lightgbm(),
  "LightGBM, quantised" = like_lightgbm(use_quantized_grad = TRUE),
  "CatBoost" = like_catboost
)

losses <- list(
  binary = log_loss, number = function(prediction, y) mean((prediction - y)^2),
  classes = function(prob, y) -mean(log(prob[cbind(seq_along(y), y + 1L)]))
)

# Prints the times from matrix to model, and of predicting the held-out rows.
race_workloads <- function(workloads) {
  results <- Map(function(name, work) {
    data <- work$make()
    # These two take no sparse matrix by columns.
    dense_only <- names(peers) %in% c("CatBoost", "xgboost, QuantileDMatrix")
    contestants <- c(ours, peers[!dense_only | !isS4(data$train$x)])
    trained <- race(lapply(contestants, function(train) function() train(data$train, work)))
    models <- trained$values[!grepl("Quantile|quantised", names(trained$values))]
    predicted <- race(lapply(models, function(model) function() model(data$test$x)))
    loss <- vapply(predicted$values[c("costboost", "xgboost")], losses[[work$outcome]], 0, data$test$y)
    row <- versus(name, trained$seconds)
    row[["Loss against xgboost"]] <- sprintf("%+.2f%%", 100 * (loss[[1L]] / loss[[2L]] - 1))
    list(training = row, prediction = versus(name, predicted$seconds, c("xgboost", "LightGBM")))
  }, names(workloads), workloads)

  print_ratios("Seconds from matrix to model", lapply(results, `[[`, "training"))
  print_ratios("Seconds to predict the held-out rows", lapply(results, `[[`, "prediction"))
}
