# Short calls, and others that stress something besides growing trees. The very same code runs in costboost and xgboost.
source("bench/common.R")
source("bench/workloads.R")
preload("costboost", "xgboost")
threads <- as.integer(Sys.getenv("THREADS", "2"))

set.seed(1)
draw <- numeric_draw(continuous, 30L)(1e5)
x <- `colnames<-`(draw$x, paste0("x", 1:30))
y <- outcomes$binary(draw$margin)

dmatrix <- function(xgb) xgb$xgb.DMatrix(x, label = y, nthread = threads)
train <- function(xgb, data, rounds, depth = 6L, objective = "binary:logistic", ...) {
  params <- list(max_depth = depth, eta = 0.1, nthread = threads)
  if (is.function(objective)) {
    xgb$xgb.train(params, data, rounds, objective = objective, ...)
  } else {
    xgb$xgb.train(c(params, objective = objective), data, rounds, ...)
  }
}

# Both use the same trees, which are grown when a job first needs them.
with_model <- function(depth, job) {
  function() {
    ours <- train(asNamespace("costboost"), dmatrix(asNamespace("costboost")), 100L, depth)
    theirs <- xgboost::xgb.load.raw(costboost::xgb.save.raw(ours))
    xgboost::xgb.model.parameters(theirs) <- list(nthread = threads)
    in_both(function(xgb) job(xgb, if (environmentName(xgb) == "xgboost") theirs else ours))
  }
}
from_scratch <- function(job) function() in_both(function(xgb) job(xgb, dmatrix(xgb)))

logistic <- function(preds, data) {
  p <- 1 / (1 + exp(-preds))
  list(grad = p - y, hess = p * (1 - p))
}

jobs <- c(
  list(
    "`xgb.dump()`" = with_model(6L, function(xgb, model) xgb$xgb.dump(model)),
    "`xgb.dump()` as JSON, with statistics" = with_model(6L, function(xgb, model) {
      xgb$xgb.dump(model, with_stats = TRUE, dump_format = "json")
    }),
    "`xgb.model.dt.tree()`" = with_model(6L, function(xgb, model) xgb$xgb.model.dt.tree(model)),
    "`xgb.importance()`" = with_model(6L, function(xgb, model) xgb$xgb.importance(model)),
    "`predleaf`" = with_model(6L, function(xgb, model) predict(model, x, predleaf = TRUE)),
    "Twenty fits of five rounds" = from_scratch(function(xgb, data) for (i in 1:20) train(xgb, data, 5L)),
    "Forty continuations of one round" = from_scratch(function(xgb, data) {
      model <- NULL
      for (i in 1:40) model <- train(xgb, data, 1L, xgb_model = model)
    }),
    "An R objective, 50 rounds" = from_scratch(function(xgb, data) train(xgb, data, 50L, objective = logistic))
  ),
  sapply(c("Predict at depth 8" = 8L, "Predict at depth 10" = 10L, "Predict at depth 12" = 12L), function(depth) {
    with_model(depth, function(xgb, model) predict(model, x))
  })
)
print_races("Seconds, at 100,000 x 30", lapply(chosen(jobs), function(make) make()))
