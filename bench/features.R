# The other calls that users make, beside the peers where those have them.
source("bench/common.R")
source("bench/workloads.R")
source("bench/contestants.R")

work <- workload(numeric_draw(continuous, 40L), 5e4, 6L, 200L)
data <- lapply(work$make(), function(part) list(x = `colnames<-`(part$x, paste0("x", 1:40)), y = part$y))
x <- data$train$x
frame <- data.frame(x, y = factor(data$train$y))
watched <- list(x = data$test$x[1:20000, ], y = data$test$y[1:20000])

train <- function(xgb, ..., watch = FALSE, metric = NULL) {
  sets <- lapply(list(data$train, test = watched)[c(TRUE, watch)], function(set) {
    xgb$xgb.DMatrix(set$x, label = set$y, nthread = threads)
  })
  xgb$xgb.train(c(xgboost_params(work), eval_metric = metric), sets[[1L]], 100L, evals = sets[-1L], verbose = 0L, ...)
}

lightgbm_watching <- function(metric, eval = NULL) {
  list(LightGBM = function() {
    params <- c(lightgbm_params(work), metric = metric, use_quantized_grad = TRUE)
    dtrain <- lightgbm::lgb.Dataset(x, params, label = data$train$y)
    valid <- lightgbm::lgb.Dataset.create.valid(dtrain, watched$x, label = watched$y)
    lightgbm::lgb.train(params, dtrain, 100L, list(test = valid), eval = eval, verbose = -1L)
  })
}

mistakes <- function(preds) mean((preds > 0.5) != watched$y)
from_frame <- in_both(function(xgb) {
  xgb$xgboost(frame[1:40], frame$y, nrounds = 100L, learning_rate = work$eta, nthreads = threads)
})

models <- lapply(c(ours[1L], peers[c("xgboost", "LightGBM")]), function(fit) fit(data$train, work))
with_models <- function(job) lapply(models, function(model) function() job(model))
rows <- lapply(1:200, function(i) x[i, , drop = FALSE])
boosters <- lapply(in_both(train), function(job) job())
file_jobs <- function(format) {
  bytes <- Map(function(name, model) asNamespace(name)$xgb.save.raw(model, format), names(boosters), boosters)
  jobs <- list(
    in_both(function(xgb) xgb$xgb.save.raw(boosters[[environmentName(xgb)]], format)),
    in_both(function(xgb) xgb$xgb.load.raw(bytes[[environmentName(xgb)]]))
  )
  setNames(jobs, paste(c("Save as", "Load from"), format))
}

print_races("Seconds", c(list(
  "`xgboost()` on a data frame" = from_frame,
  "Watching AUC" = c(in_both(function(xgb) train(xgb, watch = TRUE, metric = "auc")), lightgbm_watching("auc")),
  "Watching an R `feval`" = c(
    in_both(function(xgb) {
      # xgboost hands over margins, which take just as long to compare.
      train(xgb, watch = TRUE, custom_metric = function(preds, set) list(metric = "wrong", value = mistakes(preds)))
    }),
    lightgbm_watching("None", function(preds, set) list(name = "wrong", value = mistakes(preds), higher_better = FALSE))
  ),
  "Predict one row, 200 times" = with_models(function(model) for (row in rows) model(row)),
  "SHAP values, 3,000 rows" = with_models(function(model) model(x[1:3000, ], predcontrib = TRUE))[1:2],
  "Interactions, 50 rows" = with_models(function(model) model(x[1:50, ], predinteraction = TRUE))[1:2]
), file_jobs("ubj"), file_jobs("json")))

set.seed(1)
prob <- runif(1e7)
label <- rbinom(1e7, 1L, prob)
pay <- costboost::payoff_table(coupon = c("0" = 3, "1" = -10), nothing = c("0" = 0, "1" = 0))
own <- chosen(list(
  "`costboost()` with a formula, 50,000 x 40" = function() costboost::costboost(y ~ ., frame, pay),
  "`costboost()` with a formula, 600 x 40" = function() costboost::costboost(y ~ ., frame[1:600, ], pay),
  "`decide()`, 10M rows" = function() costboost::decide(prob, pay),
  "The same with a capacity" = function() costboost::decide(prob, pay, capacity = c(coupon = 1e6)),
  "`profit_curve()`, 10M rows" = function() costboost::profit_curve(prob, label, pay),
  "For scale, `order()` of those rows" = function() order(prob)
))
if (length(own) > 0L) {
  seconds <- race(own)$seconds
  print_table("Calls that no peer has", list(table_row(Work = names(own), Seconds = vapply(seconds, figure, ""))))
}
