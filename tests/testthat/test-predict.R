data <- sample_data(missing = 0.05)
booster <- boost(data$x, data$binary, objective = "binary:logistic")
expected <- predict(booster, data$x)
on_frame <- boost(data$frame, data$number, nrounds = 20)

test_that("blocks of rows take the path that one row walked by hand takes", {
  nodes <- on_frame$model$nodes
  starts <- cumsum(c(0, head(nodes$tree_size, -1)))
  listed <- split(nodes$categories, factor(rep(seq_along(nodes$left), nodes$category_count), seq_along(nodes$left)))
  walk <- function(start, row) {
    at <- start + 1
    while (nodes$left[at] >= 0) {
      x <- row[nodes$feature[at] + 1]
      right <- if (nodes$category_count[at] > 0) (x - 1) %in% listed[[at]] else x >= nodes$threshold[at]
      at <- start + nodes$left[at] + 1 + if (is.na(x)) !nodes$default_left[at] else right
    }
    nodes$value[at]
  }
  by_hand <- apply(data.matrix(data$frame), 1, function(row) sum(vapply(starts, walk, 0, row)))
  expect_gt(sum(nodes$category_count), 0)
  expect_equal(predict(on_frame, data$frame), unname(by_hand) + on_frame$model$base_score, tolerance = 1e-5)
})

test_that("columns are matched by name", {
  expect_identical(predict(booster, data$x[, 7:1]), expected)
  expect_identical(predict(booster, as_sparse(data$x[, 7:1])), expected)
  expect_identical(predict(booster, xgb.DMatrix(data$x[, 7:1])), expected)
  expect_identical(predict(booster, data.frame(notes = I(as.list(1:300)), data$x)), expected)
  expect_identical(predict(booster, unname(data$x)), expected)
  expect_refusal(predict(booster, xgb.DMatrix(data$x), missing = 0), "belongs in")
  expect_refusal(predict(booster, data$x[, -2]), "lacks 1 column of the model: \"count\"")
  expect_refusal(predict(booster, unname(data$x[, -2])), "6 columns, but the model has 7")
})

test_that("any name is kept unchanged", {
  x <- data$x
  colnames(x) <- c("a,b", "[c]", "d e", "{f}", "\u00e9", "", "")
  odd <- boost(x, data$binary, objective = "binary:logistic")
  expect_identical(odd$feature_names, colnames(x))
  expect_identical(predict(odd, x[, c(6, 7, 5:1)]), expected)
})

test_that("one row as a vector, and no rows, are scored", {
  expect_identical(predict(booster, rev(data$x[5, ])), expected[5])
  expect_identical(predict(booster, data$x[0, ]), numeric())
  expect_identical(predict(on_frame, data$frame[0, ]), numeric())
})

test_that("levels are matched by text, and new ones are missing and reported", {
  rows <- data$frame$group != "a"
  new <- droplevels(data$frame[rows, ])
  new$size <- as.character(new$size)
  expect_identical(unname(predict(on_frame, new)), predict(on_frame, data$frame)[rows])
  expect_warning(
    unseen <- predict(on_frame, transform(data$frame, group = "z")), "group.*\"z\"",
    class = "costboost_new_level"
  )
  expect_identical(unseen, predict(on_frame, transform(data$frame, group = NA)))
  expect_refusal(predict(on_frame, data.matrix(data$frame)), "\"group\" of `newdata` holds numbers")
  expect_refusal(predict(on_frame, transform(data$frame, count = "2")), "\"count\" of `newdata` holds text")
})

test_that("rounds can be chosen in both spellings", {
  short <- predict(boost(data$x, data$binary, objective = "binary:logistic", nrounds = 2), data$x)
  expect_identical(predict(booster, data$x, iterationrange = c(1, 2)), short)
  expect_identical(predict(booster, data$x, ntreelimit = 2), short)
  rest <- predict(booster, data$x, iterationrange = c(3, 5), base_margin = qlogis(short))
  expect_equal(rest, expected, tolerance = 1e-6)
  expect_refusal(predict(booster, data$x, iterationrange = c(1, 6)), "at most 5")
  expect_refusal(predict(booster, data$x, output_margin = TRUE), "Did you mean `outputmargin`")
})

test_that("shapes and row names are xgboost's", {
  x <- data$x[1:2, ]
  rownames(x) <- c("p", "q")
  expect_named(predict(booster, x), c("p", "q"))
  expect_identical(dim(predict(booster, x, strict_shape = TRUE)), 2:1)
  classes <- boost(data$x, data$class, objective = "multi:softprob", num_class = 3)
  prob <- predict(classes, x)
  expect_identical(dimnames(prob), list(c("p", "q"), NULL))
  expect_identical(predict(classes, x, reshape = TRUE), prob)
  expect_identical(predict(classes, x, reshape = FALSE), c(prob[1, ], prob[2, ]))
  expect_identical(predict(classes, x, avoid_transpose = TRUE), t(prob))
  likeliest <- boost(data$x, data$class, objective = "multi:softmax", num_class = 3)
  expect_identical(predict(likeliest, x), apply(prob, 1, which.max) - 1)
})

test_that("a damaged booster is refused", {
  damage <- function(column, value) {
    booster$model$nodes[[column]][1] <- value
    booster
  }
  expect_refusal(predict(damage("left", 0L), data$x), "damaged")
  expect_refusal(predict(damage("feature", 7L), data$x), "damaged")
  expect_refusal(predict(damage("tree_size", .Machine$integer.max), data$x), "damaged")
  expect_refusal(predict(damage("category_count", -1L), data$x), "damaged")
  booster$format <- 99L
  expect_refusal(predict(booster, data$x), "newer costboost")
})

test_that("rows scored one by one, in small batches and in large ones agree to the bit", {
  rows <- sample_data(3000, missing = 0.1)
  sparse <- Matrix::Matrix(replace(rows$x, abs(rows$x) < 0.8, 0), sparse = TRUE)
  for (features in list(rows$x, rows$frame, sparse)) {
    params <- list(objective = "multi:softprob", num_class = 3, max_depth = 4)
    model <- xgb.train(params, xgb.DMatrix(features, label = rows$class), 40)
    whole <- predict(model, features)
    expect_identical(predict(model, features[1:30, ]), whole[1:30, ], ignore_attr = TRUE)
    for (i in 1:3) expect_identical(c(predict(model, features[i, , drop = FALSE])), unname(whole[i, ]))
  }
})

test_that("what was checked for one row is not assumed of a different row or model", {
  rows <- sample_data(200)
  x <- `rownames<-`(round(rows$x), paste0("r", 1:200))
  model <- xgb.train(list(), xgb.DMatrix(x, label = rows$number), 10)
  whole <- predict(model, x)
  row <- x[2, , drop = FALSE]
  expect_identical(predict(model, x[1, , drop = FALSE]), whole[1])
  expect_identical(predict(model, row), whole[2])
  expect_identical(predict(model, row[, rev(colnames(x)), drop = FALSE]), whole[2])
  expect_identical(predict(model, row), whole[2])
  expect_error(predict(model, `mode<-`(row, "character")), "text")
  model$best_iteration <- 2L
  expect_identical(predict(model, row), predict(model, x, iterationrange = c(1, 2))[2])
})

test_that("one plain row scores as it does in a batch, also after its model has changed", {
  data <- sample_data(60, missing = 0.1)
  x <- `rownames<-`(replace(data$x, 3, -9), paste0("row", 1:60))
  for (params in list(list(), list(objective = "multi:softprob", num_class = 3))) {
    booster <- xgb.train(params, xgb.DMatrix(x, label = data$class, missing = -9), 4)
    for (best in list(NULL, 1)) {
      xgb.attr(booster, "best_iteration") <- best
      batch <- as.matrix(predict(booster, x))
      for (rows in list(x, as.data.frame(x), x[, 7:1])) {
        alone <- lapply(1:5, function(i) as.matrix(predict(booster, rows[i, , drop = FALSE])))
        expect_identical(do.call(rbind, alone), batch[1:5, , drop = FALSE])
      }
    }
  }
})
