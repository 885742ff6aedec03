# The coupon analysis on `retail`: lift against threshold, by cross-validation.
library(costboost)
library(ggplot2)

customers <- xgb.DMatrix(retail[names(retail) != "returned"], label = retail$returned)
params <- list(objective = "binary:logistic", eta = 0.03, max_depth = 4, subsample = 0.75)

lift_at <- function(threshold) {
  lift <- function(preds, dtrain) {
    earns <- ifelse(getinfo(dtrain, "label") == 1, -10, 3)
    list(metric = "Lift", value = sum(earns[preds < threshold]) / sum(earns))
  }
  set.seed(1)
  cv <- xgb.cv(
    params, customers,
    nrounds = 250, nfold = 5, feval = lift, maximize = TRUE, early_stopping_rounds = 50, verbose = FALSE
  )
  cv$evaluation_log$test_Lift_mean[cv$best_iteration]
}

curve <- data.frame(threshold = seq(0.1, 0.69, by = 0.01))
curve$lift <- vapply(curve$threshold, lift_at, 0)
best <- curve[which.max(curve$lift), ]
cat(sprintf("Best threshold: %.2f, with a lift of %.2f\n", best$threshold, best$lift))

plot <- ggplot(curve, aes(threshold, lift)) +
  geom_vline(xintercept = c(3 / 13, 0.5), linetype = "dashed") +
  geom_line()
dir.create("build", showWarnings = FALSE)
ggsave("build/lift.png", plot, width = 7, height = 4, dpi = 110)
cat("Plot: build/lift.png\n")
