stored <- lapply(c(new = "3.2", old = "1.7"), function(release) {
  readRDS(test_path("fixtures", sprintf("xgboost-%s-models.rds", release)))
})

for (name in names(exchange_cases)) {
  case <- exchange_cases[[name]]

  test_that(paste("xgboost's models load and answer as they do there:", name), {
    x <- exchange_data(case)$x[1:8, ]
    for (theirs in Filter(Negate(is.null), lapply(stored, `[[`, name))) {
      expect_lt(largest_difference(answers(xgb.load.raw(theirs$json), x), theirs$answers), 1e-5)
      expect_identical(xgb.load.raw(theirs$ubj), xgb.load.raw(theirs$json))
    }
    expect_equal(
      as.data.frame(xgb.importance(xgb.load.raw(stored$new[[name]]$ubj))), stored$new[[name]]$importance,
      tolerance = 1e-5
    )
  })

  test_that(paste("we train xgboost's model, and it survives both file forms:", name), {
    booster <- train_exchange_case(case, "costboost")
    x <- exchange_data(case)$x
    # xgboost reads the zeros of a sparse matrix as missing, and so trains another model.
    if (case$form != "sparse") {
      expect_equal(
        as.list(booster$evaluation_log), as.list(stored$new[[name]]$scores), tolerance = 1e-5,
        ignore_attr = ".internal.selfref"
      )
      expect_equal(as.vector(predict(booster, x[1:8, ])), stored$new[[name]]$answers$response, tolerance = 1e-5)
    }
    for (format in c("json", "ubj")) {
      back <- xgb.load.raw(xgb.save.raw(booster, format))
      expect_equal(back$model[names(booster$model)], booster$model, tolerance = 0)
      expect_identical(answers(back, x), answers(booster, x))
    }
  })
}

data <- sample_data(200)

test_that("attributes, the best round, levels, odd names and fine thresholds are kept", {
  frame <- data.frame(data$frame, 1.7e9 + round(10 * data$number), check.names = FALSE)
  names(frame)[9:10] <- c("a \"b\" \\ \u00e9\n[NaN]", "when")
  label <- factor(data$binary, labels = c("no", "s\u00ed"))
  booster <- xgboost(frame, label, eval_set = 0.3, early_stopping_rounds = 2, verbosity = 0, seed = 1)
  xgb.attr(booster, "note") <- "Infinity {\"x\"}"
  for (extension in c(".json", ".ubj", ".model")) {
    file <- withr::local_tempfile(fileext = extension)
    xgb.save(booster, file)
    back <- xgb.load(file)
    expect_identical(xgb.attributes(back), xgb.attributes(booster))
    expect_identical(back$model$nodes$threshold, booster$model$nodes$threshold)
    turned <- rev(droplevels(frame[frame$group != "a", ]))
    expect_identical(predict(back, turned, type = "class"), predict(booster, turned, type = "class"))
    expect_identical(predict(back, turned), predict(booster, turned))
  }
  expect_identical(xgb.attr(booster, "best_iteration"), booster$best_iteration - 1)
})

test_that("a costboost() fit keeps its payoff, rule and calibration", {
  fee <- c(post = 1 / 3)
  pay <- payoff_table(
    coupon = list(no = ~ pmin(avg_order / 100, 9) - fee[["post"]], yes = -10), none = c(no = 0, yes = 0)
  )
  fit <- costboost(
    returned ~ . + scale(spend), retail[1:500, ], pay, nrounds = 9, calibration = "isotonic", base_rate = 0.1
  )
  for (format in c("json", "ubj")) {
    back <- xgb.load.raw(xgb.save.raw(fit, format))
    for (type in c("action", "prob", "value")) expect_identical(predict(back, retail, type), predict(fit, retail, type))
    expect_identical(capture.output(summary(back)), capture.output(summary(fit)))
    expect_equal(ggplot2::layer_data(autoplot(back), 3), ggplot2::layer_data(autoplot(fit), 3))
  }
  fit$payoff$cells[[1]] <- ~ nchar(country)
  expect_refusal(xgb.save.raw(fit), "may not hold a formula that calls \"nchar\"")
})

test_that("a file cannot make us run its code", {
  fit <- costboost(returned ~ recency, retail[1:300, ], payoff(tn = ~ sqrt(spend), fn = -10), nrounds = 2)
  text <- rawToChar(xgb.save.raw(fit, "json"))
  for (code in c("stop(spend)", "base::sqrt(spend)", "(function() 1)()", "sqrt(quit())")) {
    expect_refusal(xgb.load.raw(charToRaw(gsub("sqrt(spend)", code, text, fixed = TRUE))), "not allowed")
  }
})

booster <- boost(data$frame, data$number, nrounds = 2, max_depth = 2)

test_that("a failed write leaves the old file whole", {
  folder <- withr::local_tempdir()
  file <- file.path(folder, "model.ubj")
  xgb.save(booster, file)
  broken <- booster
  broken$model$nodes$left[1] <- 99L
  expect_refusal(xgb.save(broken, file), "damaged")
  dir.create(file.path(folder, "taken"))
  expect_refusal(xgb.save(booster, file.path(folder, "taken")), "Cannot write")
  expect_refusal(xgb.save(booster, file.path(folder, "absent", "model.ubj")), "Cannot write")
  expect_identical(list.files(folder), c("model.ubj", "taken"))
  expect_identical(predict(xgb.load(file), data$frame), predict(booster, data$frame))
})

test_that("damaged files get an error that says so", {
  text <- rawToChar(xgb.save.raw(booster, "json"))
  edited <- function(from, to) xgb.load.raw(charToRaw(sub(from, to, text)))
  expect_refusal(edited("\"left_children\":\\[1", "\"left_children\":[0"), "damaged.*do not form a tree")
  expect_refusal(edited("\"split_indices\":\\[\\d", "\"split_indices\":[99"), "damaged")
  expect_refusal(edited("\"num_trees\":\"2\"", "\"num_trees\":\"2000000000\""), "damaged")
  expect_refusal(edited("\"num_class\":\"0\"", "\"num_class\":\"2000000000\""), "damaged")
  expect_refusal(edited("\"gbtree\"", "\"gblinear\""), "does not support .*gblinear")
  expect_refusal(edited("\"name\":\"reg:squarederror\"", "\"name\":\"reg:novel\""), "`objective`.*reg:novel")
  expect_refusal(edited("\"size_leaf_vector\":\"1\"", "\"size_leaf_vector\":\"3\""), "multi-output")
  expect_refusal(xgb.load.raw(charToRaw("binf....")), "old binary format")
  expect_refusal(xgb.load.raw(raw()), "damaged")
  expect_refusal(xgb.load.raw(charToRaw(strrep("[", 1e6))), "nested too deeply")
  expect_refusal(xgb.load.raw(c(charToRaw("{i\001a"), rep(charToRaw("["), 1e6))), "nested too deeply")
  expect_refusal(xgb.load.raw(c(charToRaw("{i\001a[$d#L"), as.raw(rep(127, 8)))), "impossible length at byte 17")
  expect_refusal(xgb.load(tempfile()), "path of a file")
})

test_that("cut or mutated files are refused, or else score without harm", {
  withr::local_seed(1)
  for (format in c("json", "ubj")) {
    bytes <- xgb.save.raw(booster, format)
    for (keep in sample(length(bytes) - 1, 15)) expect_refusal(xgb.load.raw(bytes[seq_len(keep)]), "damaged")
    outcomes <- replicate(150, {
      at <- length(bytes) - sample(2500, 2)
      mutated <- replace(
        bytes, at, if (format == "json") sample(charToRaw("0123456789-"), 2) else as.raw(sample(255, 2))
      )
      tryCatch(
        nrow(suppressWarnings(predict(xgb.load.raw(mutated), data$frame, predcontrib = TRUE))),
        costboost_error = function(error) 0L
      )
    })
    expect_setequal(outcomes, c(0L, 200L))
  }
})

test_that("a DMatrix file holds its fields", {
  file <- withr::local_tempfile()
  xgb.DMatrix.save(xgb.DMatrix(data$frame, data$number, data$weight), file)
  expect_identical(
    xgb.train(list(), xgb.DMatrix(file), 5)$model, boost(data$frame, data$number, weight = data$weight)$model
  )
  writeLines("1 1:0.5", file)
  expect_refusal(xgb.DMatrix(file), "not a file from")
})
