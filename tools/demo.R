# The coupon analysis on `retail`.
library(costboost)

coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
fit <- costboost(returned ~ ., data = retail, payoff = coupon, seed = 1)
print(fit)

cat("\nThe classic recipe's sweep over thresholds:\n")
set.seed(1)
customers <- xgb.DMatrix(retail[names(retail) != "returned"], label = retail$returned)
print(cv_threshold(list(eta = 0.03, max_depth = 4, subsample = 0.75), customers, coupon, thresholds = 10:69 / 100))

dir.create("build", showWarnings = FALSE)
ggplot2::ggsave("build/lift.png", autoplot(fit), width = 7, height = 4, dpi = 110, bg = "white")
cat("\nLift against threshold: build/lift.png\n")
