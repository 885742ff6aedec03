# Matrix to model, and then batch prediction, beside every peer. The real files join in when DATA is set.
source("bench/common.R")
source("bench/workloads.R")
source("bench/contestants.R")
source("bench/real-data.R")

real_workload <- function(name) {
  make <- function() {
    data <- read_real(name)
    x <- model.matrix(~ . - 1, model.frame(~., data$x, na.action = na.pass))
    dimnames(x) <- NULL
    test <- held_out_rows(data, 1L)
    lapply(list(train = !test, test = test), function(rows) list(x = x[rows, ], y = data$y[rows]))
  }
  list(make = make, depth = 4L, rounds = 250L, eta = 0.03, outcome = "binary")
}
if (nzchar(Sys.getenv("DATA"))) workloads <- c(workloads, sapply(names(real_files), real_workload, simplify = FALSE))

losses <- list(
  binary = log_loss, number = function(prediction, y) mean((prediction - y)^2),
  classes = function(prob, y) -mean(log(prob[cbind(seq_along(y), y + 1L)]))
)

workloads <- chosen(workloads)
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
