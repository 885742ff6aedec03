# Stores costboost() fits of many shapes, as R objects and as files, with what they give, for tests that every later
# version must pass. Run from the package root when the format of fits is new.
library(costboost)

file <- sprintf("tests/testthat/fixtures/fits-format-%d.rds", costboost:::costboost_format)
stopifnot(!file.exists(file))

set.seed(1)
past <- retail[sample(nrow(retail), 400L), c("recency", "orders", "avg_order", "country", "returned")]
past$status <- ifelse(past$returned == "yes", "back", "stay")
past$day <- format(as.Date("2024-01-01") + 1:400 %/% 4L)
new <- past[1:25, ]
rate <- c(back = 10, stay = 3)
coupon <- payoff_table(coupon = c(stay = 3, back = -10), nothing = c(stay = 0, back = 0))
three <- payoff_table(
  call = list(no = ~ avg_order / 50 - 6, yes = -6), coupon = list(no = ~ rate[["stay"]], yes = -10),
  nothing = c(no = 0, yes = 0)
)
kinds <- `dimnames<-`(diag(3L), list(c("a", "b", "c"), rev(levels(iris$Species))))
small <- function(...) costboost(..., nrounds = 4L, max_depth = 2L)
fits <- list(
  tuned = small(status ~ recency + orders, past, coupon, eta = 0.1, calibration = "none"),
  positions = small(past[c("recency", "day")], past$status, payoff(tn = 10, tp = 3, positive = "stay"), eta = 0.5),
  in_time = small(returned ~ scale(recency) + log(orders) + country, past, three, time = "day", eta = 0.5),
  shifted = small(returned ~ recency, past, three, base_rate = 0.3, calibration = "logistic", eta = 0.5),
  classes = small(Species ~ ., iris, as_payoff(kinds, "profit"), class_weights = table(iris$Species) / 1:3, eta = 0.5),
  limited = small(
    returned ~ recency + country, past, three,
    max_share = c(call = 0.1), budget = budget(list(coupon = ~ 1 + orders / 9), per_row = 0.5), eta = 0.5
  )
)
fits$tuned$rule$type <- "tuned"
stored <- Map(function(fit, rows) {
  types <- c(action = "action", prob = "prob", value = "value")
  list(
    fit = fit, file = xgb.save.raw(fit), rows = rows, estimate = fit$estimate,
    expected = lapply(types, function(type) predict(fit, rows, type))
  )
}, fits, c(rep(list(new), 4L), list(iris[1:15 * 10L, ], new)))
saveRDS(stored, file, compress = "xz")
