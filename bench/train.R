# Matrix to model, beside every peer.
source("bench/common.R")
source("bench/workloads.R")
source("bench/contestants.R")

rows <- Map(function(name, work) {
  data <- work$make()
  result <- race(lapply(c(ours, peers), function(train) function() train(data$train, work)))
  seconds <- result$seconds
  loss <- vapply(result$values, function(model) log_loss(model(data$test$x), data$test$y), 0)
  message(name, "\n", paste0(sprintf("  %-26s %7.3f s, loss %.5f\n", names(loss), seconds, loss), collapse = ""))
  best_mode <- function(peer) sprintf("%.2f", min(seconds[startsWith(names(seconds), peer)]))
  ratio <- min(seconds[names(peers)]) / seconds[names(ours)]
  table_row(
    Workload = name, costboost = sprintf("%.2f", seconds[["costboost"]]),
    xgboost = best_mode("xgboost"), LightGBM = best_mode("LightGBM"), CatBoost = best_mode("CatBoost"),
    Ratio = sprintf("**%.1fx**", ratio[[1L]]), "Ratio, AVX2" = sprintf("%.1fx", ratio[[2L]]),
    "Loss against xgboost" = sprintf("%+.2f%%", 100 * (loss[["costboost"]] / loss[["xgboost"]] - 1))
  )
}, names(workloads), workloads)

print_table("Seconds from matrix to model", rows)
