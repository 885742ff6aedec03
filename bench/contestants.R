# Each contestant goes from an R matrix to a model, binning included, with the same rounds, depth,
# learning rate, penalties and number of bins. It returns a function that predicts probabilities.

threads <- 2L
preload("costboost", "xgboost", "lightgbm", "catboost")

xgboost_params <- function(work) {
  list(
    objective = "binary:logistic", tree_method = "hist", max_bin = 256L, max_depth = work$depth,
    eta = work$eta, nthread = threads
  )
}

# costboost and xgboost take the very same calls.
like_xgboost <- function(package, container = "xgb.DMatrix", isa = "avx512") {
  function(data, work) {
    withr::local_options(costboost.isa = isa)
    dtrain <- getExportedValue(package, container)(data$x, label = data$y, nthread = threads)
    model <- getExportedValue(package, "xgb.train")(xgboost_params(work), dtrain, work$rounds)
    function(x) predict(model, x)
  }
}

lightgbm_params <- function(work) {
  list(
    objective = "binary", max_depth = work$depth, num_leaves = 2^work$depth, max_bin = 255L,
    learning_rate = work$eta, lambda_l2 = 1, min_sum_hessian_in_leaf = 1, min_data_in_leaf = 1L,
    num_threads = threads, verbosity = -1L
  )
}

like_lightgbm <- function(...) {
  mode <- list(...)
  function(data, work) {
    params <- c(mode, lightgbm_params(work))
    dtrain <- lightgbm::lgb.Dataset(data$x, label = data$y, params = params)
    model <- lightgbm::lgb.train(params, dtrain, work$rounds, verbose = -1L)
    function(x) predict(model, x)
  }
}

like_catboost <- function(data, work) {
  model <- catboost::catboost.train(catboost::catboost.load_pool(data$x, label = data$y), params = list(
    loss_function = "Logloss", iterations = work$rounds, depth = work$depth, border_count = 254L,
    learning_rate = work$eta, l2_leaf_reg = 1, bootstrap_type = "No", boosting_type = "Plain",
    leaf_estimation_iterations = 1L, thread_count = threads, logging_level = "Silent",
    allow_writing_files = FALSE
  ))
  function(x) {
    catboost::catboost.predict(model, catboost::catboost.load_pool(x), prediction_type = "Probability")
  }
}

ours <- list(
  "costboost" = like_xgboost("costboost"),
  "costboost, AVX2" = like_xgboost("costboost", isa = "avx2")
)

peers <- list(
  "xgboost" = like_xgboost("xgboost"),
  "xgboost, QuantileDMatrix" = like_xgboost("xgboost", "xgb.QuantileDMatrix"),
  "LightGBM" = like_lightgbm(),
  "LightGBM, quantised" = like_lightgbm(use_quantized_grad = TRUE),
  "CatBoost" = like_catboost
)
