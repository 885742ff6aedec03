# Held-out profit per row on real data: costboost() with its defaults, against xgboost with the classic
# recipe's parameters and the threshold and rounds that do best in its own cross-validation.
library(costboost)
source("bench/common.R")
source("bench/real-data.R")

splits <- 10L
payoffs <- list(
  online_shoppers = payoff(tn = 3, fn = -10),
  online_retail_lapsed = payoff(tn = 3, fn = -10),
  bank_marketing = payoff(tp = ~ 0.01 * pmin(pmax(balance, 0), 5000) - 1, fp = -1),
  taiwan_default = payoff(tn = ~ 1e-4 * LIMIT_BAL, fn = ~ -4e-4 * LIMIT_BAL),
  german_credit = payoff(fp = -1, fn = -5),
  titanic_split = payoff(tp = 1, tn = 1)
)
recipe <- list(objective = "binary:logistic", eta = 0.03, max_depth = 4L, subsample = 0.75, nthread = 2L)
thresholds <- 1:90 / 100

# The classic loop's choice, from one run: an R metric notes every threshold's profit each round.
tuned_xgboost <- function(x, y, gains) {
  dtrain <- xgboost::xgb.DMatrix(x, label = y)
  attr(dtrain, "row") <- seq_along(y)
  profits <- list()
  note <- function(margins, fold) {
    rows <- attr(fold, "row")
    if (length(rows) < length(y) / 2) {
      reached <- factor(findInterval(plogis(margins), thresholds), seq_along(thresholds))
      profits[[length(profits) + 1L]] <<- rev(cumsum(rev(tapply(gains[rows], reached, sum, default = 0))))
    }
    list(metric = "none", value = 0)
  }
  xgboost::xgb.cv(recipe, dtrain, 250L, nfold = 5L, custom_metric = note, verbose = FALSE)
  by_round <- rowsum(do.call(rbind, profits), rep(1:250, each = 5L))
  best <- which(by_round == max(by_round), arr.ind = TRUE)[1L, ]
  list(model = xgboost::xgb.train(recipe, dtrain, best[[1L]]), threshold = thresholds[best[[2L]]])
}

rows <- Map(function(name, pay) {
  data <- read_real(name)
  encoded <- model.matrix(~ . - 1, data$x)
  value <- function(prob) costboost:::expected_profits(prob, costboost:::payoff_cells(pay, nrow(data$x), data$x))
  realised <- value(data$y)
  profits <- vapply(seq_len(splits), function(seed) {
    test <- held_out_rows(data, seed)
    train <- data$x[!test, ]
    fit <- costboost(train, data$y[!test], pay, data = train, group = data$group[!test])
    peer <- tuned_xgboost(encoded[!test, ], data$y[!test], (realised[, 2L] - realised[, 1L])[!test])
    earned <- function(positive) mean(ifelse(positive, realised[test, 2L], realised[test, 1L]))
    c(
      ours = earned(predict(fit, data$x[test, ]) == "1"),
      theirs = earned(predict(peer$model, encoded[test, ]) >= peer$threshold),
      constant = max(colMeans(realised[test, ]))
    )
  }, numeric(3L))
  difference <- profits["ours", ] - profits["theirs", ]
  means <- sprintf("%.3f", rowMeans(profits))
  table_row(
    Data = name, "Best constant" = means[3L], xgboost = means[2L], costboost = means[1L],
    "Difference (standard error)" = sprintf("%+.3f (%.3f)", mean(difference), sd(difference) / sqrt(splits))
  )
}, names(payoffs), payoffs)

print_table(sprintf("Held-out profit per row, mean of %d splits", splits), rows)
