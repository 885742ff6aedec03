people <- withr::with_seed(1, data.frame(
  age = replace(runif(400, 18, 80), 1:20, NA), visits = rpois(400, 2), member = sample(c(TRUE, FALSE, NA), 400, TRUE),
  town = sample(c("Ely", " Ely ", "Köln", "Café", "", NA), 400, TRUE),
  plan = factor(sample(c("gold ", "gold", "free", "", NA), 400, TRUE), c("gold ", "gold", "free", "", "never")),
  day = as.Date("2024-01-01") + sample(100, 400, TRUE), at = .POSIXct(runif(400) * 1e6, "UTC")
))
spend <- rowSums(vapply(people, function(column) sin(match(column, unique(column))), numeric(400)))

test_that("a row alone is scored as it is in a batch, however its columns are stored", {
  booster <- suppressWarnings(xgb.train(list(max_depth = 8), xgb.DMatrix(people, label = spend), 10))
  stored <- list(
    people, cbind(rev(people), other = "x"), transform(people, town = factor(town), plan = as.character(plan)),
    transform(people, plan = factor(plan, rev(levels(plan))), visits = as.double(visits), day = format(day)),
    transform(people, age = I(age), at = as.POSIXlt(at), town = iconv(town, "UTF-8", "latin1"), plan = addNA(plan))
  )
  expected <- unname(predict(booster, people[1:40, ]))
  for (table in stored) {
    expect_identical(vapply(1:40, function(i) unname(predict(booster, table[i, ])), 0), expected)
  }
  plain <- which(people$town == "Köln" & people$plan == "never" | is.na(people$town) & is.na(people$plan))[1]
  expect_false(is.null(predict_row(booster, people[plain, ])))
})

test_that("an odd row alone gets the batch's warnings and errors", {
  row <- data.frame(size = 1, kind = "a")
  booster <- xgb.train(list(), xgb.DMatrix(data.frame(size = 1:8, kind = c("a", "b")), label = 1:8), 2)
  expect_warning(predict(booster, transform(row, kind = "c")), "not seen in training")
  expect_error(predict(booster, transform(row, kind = 1)), "holds numbers")
  expect_error(predict(booster, transform(row, size = Sys.Date())), "holds dates")
  expect_error(predict(booster, cbind(row, size = 2)), "more than one column")
  expect_error(predict(booster, row["size"]), "lacks 1 column")

  zero_is_missing <- xgb.DMatrix(data.frame(kind = rep(c("a", "b", NA), 5)), label = rep(1:3, 5), missing = 0)
  booster <- xgb.train(list(), zero_is_missing, 5)
  expect_identical(predict(booster, row), predict(booster, row[c(1, 1), ])[[1]])
})

test_that("a fit gives a row alone the action and values that it gets in a batch", {
  data <- cbind(people[c("age", "visits", "member")], kind = c("a", "b"), y = as.integer(spend > 0))
  for (calibration in c("none", "logistic", "isotonic")) {
    fit <- costboost(y ~ ., data, payoff(tp = 1, tn = 1), calibration = calibration, nrounds = 10, seed = 1)
    alone <- function(type) lapply(11:30, function(i) predict(fit, data[i, ], type))
    expect_identical(do.call(c, alone("action")), predict(fit, data[11:30, ]))
    expect_identical(do.call(rbind, alone("value")), predict(fit, data[11:30, ], "value"))
  }
})
