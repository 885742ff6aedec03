frozen <- readRDS(test_path("fixtures", "xgboost-versions.rds"))
tables <- lapply(version_cases, version_data)

their_model <- function(release, case) xgb.load.raw(frozen[[release]][[case]]$files$ubj)
their_text <- function(release, case) `Encoding<-`(rawToChar(frozen[[release]][[case]]$files$json), "UTF-8")
load_edited <- function(text, from, to) xgb.load.raw(charToRaw(sub(from, to, text)))
parsed <- function(text) document_read(charToRaw(text))$learner
saved <- function(model) document_read(xgb.save.raw(model))$learner

# Why a file is refused, or NULL.
refusal_of <- function(release, case) {
  switch(sub(",.*", "", case),
    "vector leaves" = if (release %in% c("2.1", "3.0")) "multi-output trees from before xgboost 3.2",
    "linear" = "gblinear",
    "tiny base score" = if (release < "3.2") "`base_score` within 1e-6",
    "accented levels" = if (release == "3.2") "column \"group\": xgboost garbled"
  )
}

for (release in names(frozen)) {
  test_that(paste("files answer as they do in xgboost", release, "or are refused by name"), {
    for (case in names(frozen[[release]])) {
      reason <- refusal_of(release, case)
      if (!is.null(reason)) {
        expect_refusal(their_model(release, case), reason)
        next
      }
      model <- their_model(release, case)
      ours <- version_answers(model, tables[[case]]$x[seq_len(frozen_rows), ])
      expect_lt(largest_difference(ours, frozen[[release]][[case]]$answers), 1e-5, label = case)
      expect_true(identical(xgb.load.raw(frozen[[release]][[case]]$files$json), model), label = case)
    }
  })
}

test_that("the weights of dropout may lie beside the trees' object", {
  text <- their_text("3.4", "dart")
  moved <- load_edited(text, ",(\"weight_drop\":[^]]*\\])\\}", "},\\1")
  expect_identical(moved, their_model("3.4", "dart"))
  expect_refusal(load_edited(text, "\"weight_drop\":\\[", "\"weight_drop\":[1.0,"), "weights of dropout do not fit")
})

test_that("a field that we do not know stops the load, wherever it is", {
  text <- their_text("3.4", "text levels")
  objects <- c(
    "learner", "gradient_booster", "model", "cats", "gbtree_model_param", "tree_param", "learner_model_param",
    "objective", "reg_loss_param"
  )
  for (start in c("^\\{", sprintf("\"%s\":\\{", objects), sprintf("\"%s\":\\[\\{", c("trees", "enc")))) {
    expect_refusal(load_edited(text, sprintf("(%s)", start), "\\1\"novel\":1,"), "not support the field \".*novel\"")
  }
  expect_refusal(load_edited(text, "\"split_type\":\\[.", "\"split_type\":[2"), "split_type")
  expect_refusal(load_edited(text, "\"iteration_indptr\":\\[0,1", "\"iteration_indptr\":[0,2"), "rounds that differ")
  expect_refusal(load_edited(text, "\"id\":0", "\"id\":1"), "out of order")
  expect_refusal(load_edited(text, "(\"num_class\":\"0\",)", "\\1\\1"), "a field twice")
  expect_refusal(load_edited(text, "(\"id\":0,)", "\\1\\1"), "a field twice")
})

test_that("levels are written as xgboost writes them, for our models and for its own", {
  for (case in c("text levels", "accented levels", "whole-number levels")) {
    cats <- parsed(their_text("3.4", case))$gradient_booster$model$cats
    for (model in list(boost(tables[[case]]$x, tables[[case]]$fields$label), their_model("3.4", case))) {
      expect_identical(saved(model)$gradient_booster$model$cats, cats)
    }
  }
})

test_that("a file's levels keep their type, and numbers are not taken for their codes", {
  text <- their_text("3.4", "whole-number levels")
  digits <- "{\"offsets\":[0,1,2,3,4,5,6,7,8,9],\"values\":[49,50,51,52,53,54,55,56,57]}"
  as_digits <- load_edited(text, "\\{\"type\":15[^}]*\\}", digits)
  expect_named(saved(as_digits)$gradient_booster$model$cats$enc[[8]], c("offsets", "values"))
  unsigned <- load_edited(text, "\"type\":15(.*?),12345678901", "\"type\":12\\1,3")
  expect_identical(unsigned$schema$levels[[8]][1:3], c("30", "10", "65534"))
  expect_identical(saved(unsigned)$gradient_booster$model$cats$enc[[8]]$type, 12)
  expect_refusal(load_edited(text, "12345678901", "12345678901234567"), "at most 15 digits")
  expect_refusal(load_edited(text, "\\{\"type\":15[^}]*\\}", sub("49", "32", digits)), "levels that are blank")

  model <- their_model("3.4", "whole-number levels")
  x <- tables[["whole-number levels"]]$x
  codes <- data.matrix(x) - rep(0:1, c(7, 2) * nrow(x))
  expect_identical(unname(predict(model, codes)), predict(model, x))
  x$group <- as.numeric(as.character(x$group))
  expect_refusal(predict(model, x), "\"group\".*holds numbers")
})

test_that("xgboost cannot match a level that we score as missing", {
  model <- boost(data.frame(a = I(factor(c("", "x", "x ", NA), exclude = NULL))), 1:4)
  expect_identical(
    decode_levels(saved(model)$gradient_booster$model$cats$enc[[1]], "a", 3.04),
    c("(not a level: 1)", "x", "(not a level: 3)", "(not a level: 4)")
  )
})

test_that("an objective's parameters are kept for further training, and written back", {
  cases <- c(
    "binary:logistic", "count:poisson", "reg:tweedie", "reg:pseudohubererror", "reg:quantileerror", "survival:aft",
    "rank:ndcg", "rank:map", "expectiles", "several labels", "multi:softprob"
  )
  for (case in cases) {
    data <- tables[[case]]
    rows <- do.call(xgb.DMatrix, c(list(data$x), data$fields))
    model <- their_model("3.4", case)
    typed <- names(version_cases[[case]]$params)
    expect_equal(model$params[typed], data$params[typed])
    go_on <- function(params) predict(xgb.train(params, rows, 2, xgb_model = model), rows)
    expect_identical(go_on(list(max_depth = 3)), go_on(data$params))
    expect_equal(foreign_params(saved(model), model$model)[typed], model$params[typed])
  }
})

test_that("each family of ours comes back from its file, and xgboost sees classes and targets as its own", {
  for (case in c("survival:aft", "rank:ndcg", "expectiles", "quantiles", "several labels", "dart, classes")) {
    data <- tables[[case]]
    model <- xgb.train(data$params, do.call(xgb.DMatrix, c(list(data$x), data$fields)), 2)
    expect_identical(version_answers(xgb.load.raw(xgb.save.raw(model)), data$x), version_answers(model, data$x))
    sizes <- c("num_class", "num_target")
    theirs <- parsed(their_text("3.4", case))
    expect_identical(saved(model)$learner_model_param[sizes], theirs$learner_model_param[sizes])
  }
  named <- boost(mtcars[-(1:2)], as.matrix(mtcars[1:2]))
  expect_identical(xgb.load.raw(xgb.save.raw(named))$label_names, c("mpg", "cyl"))
})

test_that("quantiles are sorted where their release sorts them, also after another save", {
  x <- tables$quantiles$x
  crossing <- function(model) any(apply(predict(xgb.load.raw(xgb.save.raw(model)), x), 1, is.unsorted))
  expect_true(crossing(their_model("3.2", "quantiles")))
  expect_false(crossing(their_model("3.4", "quantiles")))
  expect_refusal(load_edited(their_text("3.4", "quantiles"), "\\[3,4,2\\]", "[3,3,0]"), "quantiles from xgboost 3.3")
})

test_that("a damaged tree with several outputs is refused", {
  text <- their_text("3.4", "vector leaves")
  expect_refusal(load_edited(text, "\"leaf_weights\":[^]]*", "\"leaf_weights\":[1.0"), "damaged")
  expect_refusal(load_edited(text, "\"size_leaf_vector\":\"3", "\"size_leaf_vector\":\"999999999"), "damaged")
  expect_refusal(load_edited(text, "\"num_target\":\"3", "\"num_target\":\"2"), "damaged")
})

test_that("our files have what older releases ask for", {
  for (case in setdiff(names(frozen[["1.7"]]), "linear")) {
    wanted <- parsed(their_text("1.7", case))$objective
    ours <- saved(their_model("3.4", case))
    expect_true(all(names(unlist(wanted)) %in% names(unlist(ours$objective))), label = case)
    expect_no_match(ours$learner_model_param$base_score, "[", fixed = TRUE)
  }
  expect_equal(as.numeric(saved(their_model("3.4", "tiny base score"))$learner_model_param$base_score), 1e-6)
})
