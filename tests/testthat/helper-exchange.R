# The models that cross between costboost and xgboost. data-raw/xgboost-models.R stores xgboost's for the tests,
# and bench/parity.R hands it ours.

exchange_case <- function(outcome, ..., form = "matrix") list(outcome = outcome, form = form, params = list(...))

exchange_cases <- list(
  squared = exchange_case("number"),
  squared_log = exchange_case("positive", objective = "reg:squaredlogerror", min_child_weight = 0),
  huber = exchange_case("number", objective = "reg:pseudohubererror", huber_slope = 3, eval_metric = "mphe"),
  absolute = exchange_case("number", objective = "reg:absoluteerror"),
  quantile = exchange_case("number", objective = "reg:quantileerror", quantile_alpha = 0.3),
  share = exchange_case("binary", objective = "reg:logistic"),
  gamma = exchange_case("positive", objective = "reg:gamma", eval_metric = "gamma-nloglik", eval_metric = "mape"),
  deviance = exchange_case("positive", objective = "reg:gamma", eval_metric = "gamma-deviance"),
  tweedie = exchange_case("count", objective = "reg:tweedie", tweedie_variance_power = 1.3),
  poisson = exchange_case("count", objective = "count:poisson"),
  logistic = exchange_case("binary", objective = "binary:logistic"),
  raw = exchange_case("binary", objective = "binary:logitraw", eval_metric = "auc"),
  hinge = exchange_case("binary", objective = "binary:hinge"),
  softprob = exchange_case("class", objective = "multi:softprob", num_class = 3),
  softmax = exchange_case("class", objective = "multi:softmax", num_class = 3),
  forest = exchange_case("class", objective = "multi:softprob", num_class = 3, num_parallel_tree = 2),
  pruned = exchange_case("number", tree_method = "exact", gamma = 12),
  monotone = exchange_case("number", monotone_constraints = c(1, -1, 1, 0, 1, 0, -1)),
  monotone_exact = exchange_case("number", monotone_constraints = c(1, -1, 1, 0, 1, 0, -1), tree_method = "exact"),
  interaction = exchange_case("number", interaction_constraints = list(c(0, 3), c(1, 2, 3))),
  by_gain = exchange_case("number", grow_policy = "lossguide", max_leaves = 7, max_depth = 0),
  by_depth = exchange_case("number", max_leaves = 6),
  factors = exchange_case("number", form = "frame"),
  sparse = exchange_case("number", form = "sparse")
)

exchange_data <- function(case) {
  data <- sample_data(120, missing = if (case$form == "sparse") 0 else 0.05)
  data$positive <- exp(data$number / 3)
  data$count <- floor(data$positive)
  list(x = switch(case$form, matrix = data$x, frame = data$frame, sparse = as_sparse(data$x)), y = data[[case$outcome]])
}

train_exchange_case <- function(case, package) {
  data <- exchange_data(case)
  dtrain <- getExportedValue(package, "xgb.DMatrix")(data$x, label = data$y)
  defaults <- list(tree_method = "hist", max_depth = 3, nthread = 1)
  params <- c(case$params, defaults[!names(defaults) %in% names(case$params)])
  getExportedValue(package, "xgb.train")(params, dtrain, 3, list(train = dtrain), verbose = 0)
}

# What a booster of either package says about some rows, as plain vectors in xgboost 3.2's order.
answers <- function(booster, x, interactions = TRUE) {
  flatten <- function(values) {
    if (is.list(values)) values <- aperm(simplify2array(values), c(1, 3, 2))
    as.vector(values)
  }
  old <- !is.null(booster[["handle"]])
  ask <- function(...) flatten(do.call(predict, c(list(booster, x, ...), if (old) list(reshape = TRUE))))
  list(
    response = ask(), shap = ask(predcontrib = TRUE), paths = ask(predcontrib = TRUE, approxcontrib = TRUE),
    interactions = if (interactions && !old) ask(predinteraction = TRUE)
  )
}

largest_difference <- function(ours, theirs) {
  shared <- names(Filter(Negate(is.null), theirs))
  stopifnot(identical(lengths(ours[shared]), lengths(theirs[shared])))
  max(abs(unlist(ours[shared]) - unlist(theirs[shared])) / pmax(1, abs(unlist(theirs[shared]))))
}
