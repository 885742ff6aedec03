# Stores models of the current format, as R objects and in both file forms, with their predictions, for tests
# that every later version must pass. Run from the package root when a format is new.
library(costboost)

file <- sprintf("tests/testthat/fixtures/stored-format-%d.rds", costboost:::booster_format)
stopifnot(!file.exists(file))

set.seed(1)
rows <- retail[sample(nrow(retail), 40L), ]
rows$spend[1:5] <- NA
by_row <- payoff_table(coupon = list(no = ~ avg_order / 100, yes = -10), nothing = c(no = 0, yes = 0))
flowers <- xgb.DMatrix(iris[1:4], label = iris$Species)
cases <- list(
  binary = list(
    xgb.train(list(objective = "binary:logistic"), xgb.DMatrix(retail[-13L], label = retail$returned), 4L), rows
  ),
  classes = list(xgb.train(list(objective = "multi:softprob", tree_method = "exact"), flowers, 3L), iris[1:15 * 10L, ]),
  decisions = list(
    costboost(
      returned ~ . + log(tenure), retail[1:400, ], by_row,
      nrounds = 8L, eta = 0.3, calibration = "isotonic", scale_pos_weight = 2, base_rate = 0.1
    ),
    rows
  )
)
cases$values <- c(cases$decisions, type = "value")
stored <- lapply(cases, function(call) {
  files <- lapply(c("json", "ubj"), xgb.save.raw, model = call[[1L]])
  list(call = call, files = files, expected = do.call(predict, call))
})
saveRDS(stored, file, compress = "xz")
