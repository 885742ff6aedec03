data <- sample_data(60)

test_that("a DMatrix reports and changes its fields", {
  dmatrix <- xgb.DMatrix(data$x, label = data$binary == 1)
  expect_identical(dim(dmatrix), c(60L, 7L))
  expect_identical(dimnames(dmatrix), list(NULL, colnames(data$x)))
  expect_identical(getinfo(dmatrix, "label"), data$binary)
  expect_null(getinfo(dmatrix, "weight"))
  setinfo(dmatrix, "weight", data$weight)
  expect_identical(getinfo(dmatrix, "weight"), data$weight)
  expect_output(print(dmatrix), "dim: 60 x 7  info: label, weight  colnames: yes")
  colnames(dmatrix) <- letters[1:7]
  expect_identical(getinfo(dmatrix, "feature_name"), letters[1:7])
  dimnames(dmatrix) <- NULL
  expect_null(colnames(dmatrix))
  expect_identical(getinfo(xgb.DMatrix(data$frame[7:8]), "feature_type"), c("float", "c"))
})

test_that("xgboost 1.7's `info` list works by name and by position", {
  expect_identical(getinfo(xgb.DMatrix(data$x, info = list(label = data$binary)), "label"), data$binary)
  expect_identical(getinfo(xgb.DMatrix(data$x, list(weight = data$weight)), "weight"), data$weight)
})

test_that("the second level of a factor label is positive, and is printed", {
  label <- factor(data$binary, labels = c("no", "yes"))
  dmatrix <- xgb.DMatrix(data$x, label = label)
  expect_identical(getinfo(dmatrix, "label"), data$binary)
  expect_identical(getinfo(xgb.DMatrix(data$x, label = as.character(label)), "label"), data$binary)
  expect_output(print(xgb.train(logistic, dmatrix, 1)), "\"yes\" = 1 (positive)", fixed = TRUE)
})

test_that("a slice takes fields and per-row attributes along", {
  for (x in list(data$x, data$frame, as_sparse(data$x))) {
    dmatrix <- xgb.DMatrix(x, data$number, data$weight, base_margin = data$binary)
    attr(dmatrix, "amount") <- 60:1
    booster <- xgb.train(list(), dmatrix, 2)
    rows <- c(9, 2, 2)
    slice <- dmatrix[rows, ]
    expect_identical(getinfo(slice, "weight"), data$weight[rows])
    expect_identical(attr(slice, "amount"), c(52L, 59L, 59L))
    expect_identical(predict(booster, slice), predict(booster, dmatrix)[rows])
    expect_identical(nrow(xgb.slice.DMatrix(dmatrix, -1)), 59L)
    expect_identical(colnames(dmatrix[, c("flag", "count")]), c("flag", "count"))
  }
  expect_refusal(dmatrix[61, ], "none of the 60")
  expect_refusal(dmatrix[c(TRUE, FALSE), ], "60 logical values")
})

test_that("slice() leaves other objects to the function that it masks", {
  expect_identical(nrow(slice(xgb.DMatrix(data$x), 1:5)), 5L)
  attach(list(slice = function(.data, rows) .data[rows, ]), name = "other", warn.conflicts = FALSE)
  withr::defer(detach("other"))
  expect_identical(slice(iris, 1:2), iris[1:2, ])
  expect_identical(slice(.data = iris, rows = 3), iris[3, ])
})

test_that("dates, times, strings and 64-bit integers count by value", {
  days <- data$x[, "count"]
  # The bytes of small 64-bit integers, read as doubles, are multiples of the smallest one.
  long <- structure(days * 2^-1074, class = "integer64")
  expected <- predict(boost(matrix(days), data$number), days)
  dates <- as.Date("2020-01-30") + days
  for (column in list(dates, format(dates), format(dates, "%Y/%m/%d"), .POSIXct(1.7e9 + days, "UTC"), long)) {
    frame <- list2DF(list(when = column))
    expect_identical(predict(boost(frame, data$number), frame), expected)
  }
  expect_identical(predict(boost(list2DF(list(when = long)), data$number), data.frame(when = days)), expected)

  hours <- data.frame(wait = as.difftime(days * 24, units = "hours"))
  expect_identical(predict(boost(hours, data$number), data.frame(wait = as.difftime(days, units = "days"))), expected)

  size <- data$frame["size"]
  text <- data.frame(size = ifelse(is.na(size$size), "", paste0(size$size, c(" ", ""))))
  expect_identical(predict(boost(text, data$number), text), predict(boost(size, data$number), size))
})

test_that("changing a data.table in place does not reach its DMatrix", {
  table <- data.table::data.table(a = data$x[, 1], y = data$number)
  dmatrix <- xgb.DMatrix(table, label = table$y)
  before <- xgb.train(list(), dmatrix, 2)$model
  data.table::set(table, 1:30, c("a", "y"), list(0, 0))
  expect_identical(xgb.train(list(), dmatrix, 2)$model, before)
})

test_that("bad features are refused with their cause", {
  expect_refusal(xgb.DMatrix(as.matrix(data$frame)), "matrix of text.*\"group\", \"size\"")
  expect_refusal(xgb.DMatrix(list(1)), "must be a numeric matrix")
  expect_refusal(xgb.DMatrix(data.frame(a = I(list(1, 2)))), "Column \"a\"")
  expect_refusal(xgb.DMatrix(cbind(a = 1, a = 2)), "more than one column named \"a\"")
  expect_refusal(xgb.DMatrix(data$x, lable = 1), "Did you mean `label`")
  expect_refusal(xgb.DMatrix(data$x, feature_types = rep("c", 7)), "column normal has .* fractional")
  expect_refusal(boost(data$x[0, ], numeric()), "no rows")
  expect_refusal(boost(data$x[, 0], data$number), "no columns")
  expect_refusal(boost(data.frame(price = paste0(1:6, ",50")), 1:6), "\"price\" holds numbers as text")
  for (text in c("\u22125", "5-", "(1,020.5)", "$ 5", "5\u00a0%")) {
    expect_refusal(boost(data.frame(price = text), 1), "holds numbers as text")
  }
  for (text in c("01/02/2024", "1.2.24", "2 Jan 2024", "January 2, 2024", "01/02/2024 10:00")) {
    expect_refusal(boost(data.frame(day = text), 1), "\"day\" holds dates as text")
  }
  expect_refusal(boost(data.frame(id = paste0("c", 1:60)), 1:60), "\"id\" .* like an id")
  expect_refusal(boost(data.frame(town = c("Ely", "ely")), 1:2), "differ only in case")
  expect_refusal(boost(data.frame(id = factor(1:70000)), 1:70000), "limit is 65,535")
  broken <- as_sparse(data$x)
  broken@i[1] <- 1000L
  expect_refusal(boost(broken, data$number), "damaged")
})

test_that("bad labels and weights are refused with their cause", {
  expect_refusal(xgb.DMatrix(data$x, 1:59), "59 values, but the data has 60 rows")
  expect_refusal(xgb.DMatrix(data$x, 1:120), "120 values")
  expect_refusal(xgb.DMatrix(data$x, replace(data$binary, c(7, 9), NA)), "2 missing values.*row 7")
  expect_refusal(xgb.DMatrix(data$x, replace(data$binary, 3, Inf)), "1 infinite.*row 3")
  expect_refusal(xgb.DMatrix(data$x, weight = c(3, rep(-10, 59))), "59 negative values.*row 2")
  expect_refusal(boost(data$x, data$binary + 1, objective = "binary:logistic"), "values 1, 2")
  expect_refusal(boost(data$x, numeric(60), objective = "binary:logistic"), "one class")
  expect_refusal(boost(data$x, data$binary, objective = "binary:logistic", weight = data$binary), "one class")
  expect_refusal(boost(data$x, data$class + 1, objective = "multi:softmax", num_class = 3), "classes 0 to 2")
  expect_refusal(boost(data$x, factor(data$binary)), "needs numbers")
  expect_refusal(boost(data$x, data$number, weight = numeric(60)), "Every weight")
  expect_refusal(boost(data$x, NULL), "no label")
  expect_refusal(boost(data$x, data$number * 1e30), "too large")
})

test_that("users' text stays text in messages", {
  x <- matrix(1:4, 2, dimnames = list(NULL, rep("{stop('run')}", 2)))
  expect_refusal(xgb.DMatrix(x), "\\{stop\\('run'\\)\\}")
  expect_refusal(boost(data$x, data$number, "{stop('run')}" = 1), "Unknown parameter")
})
