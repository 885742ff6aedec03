# Matrix to model, beside every peer. The real files join in when DATA is set.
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
  # CatBoost's R package takes no sparse matrix.
  contestants <- c(ours, peers[names(peers) != "CatBoost" | !isS4(data$train$x)])
  result <- race(lapply(contestants, function(train) function() train(data$train, work)))
  seconds <- result$seconds
  loss <- vapply(result$values[c("costboost", "xgboost")], function(model) {
    losses[[work$outcome]](model(data$test$x), data$test$y)
  }, 0)
  ratios <- min(seconds[setdiff(names(seconds), names(ours))]) / seconds[names(ours)]
  row <- versus(name, seconds)
  if (length(ours) > 1L) row[["Ratio, AVX2"]] <- sprintf("%.1fx", ratios[[2L]])
  row[["Loss against xgboost"]] <- sprintf("%+.2f%%", 100 * (loss[[1L]] / loss[[2L]] - 1))
  list(row = row, ratio = ratios[[1L]])
}, names(workloads), workloads)

print_table("Seconds from matrix to model", lapply(results, `[[`, "row"))
cat(sprintf("\nGeometric mean: %.2fx\n", exp(mean(log(vapply(results, `[[`, 0, "ratio"))))))
