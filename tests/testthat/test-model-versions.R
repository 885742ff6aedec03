frozen <- readRDS(test_path("fixtures", "xgboost-versions.rds"))
tables <- lapply(version_cases, version_data)

their_model <- function(release, case) xgb.load.raw(frozen[[release]][[case]]$files$ubj)
their_text <- function(release, case) `Encoding<-`(rawToChar(frozen[[release]][[case]]$files$json), "UTF-8")
load_edited <- function(text, from, to) xgb.load.raw(charToRaw(sub(from, to, text)))
parsed <- function(text) document_read(charToRaw(text))$learner
saved <- function(model) document_read(xgb.save.raw(model))$learner

# Why a file is refused, or NULL.
refusal_of <- function(release, case) {
  switch(case,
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
  for (case in c("binary:logistic", "count:poisson", "reg:tweedie", "reg:pseudohubererror", "reg:quantileerror")) {
    data <- tables[[case]]
    rows <- xgb.DMatrix(data$x, label = data$fields$label)
    model <- their_model("3.2", case)
    expect_equal(model$params[names(version_cases[[case]]$params)], version_cases[[case]]$params)
    go_on <- function(params) predict(xgb.train(params, rows, 2, xgb_model = model), rows)
    expect_identical(go_on(list(max_depth = 3)), go_on(data$params))
    expect_equal(foreign_params(saved(model)$objective, model$model), model$params)
  }
})

test_that("our files have what older releases ask for", {
  for (case in setdiff(names(frozen[["2.1"]]), c("linear", "tiny base score"))) {
    wanted <- parsed(their_text("2.1", case))$objective
    ours <- saved(their_model("3.4", case))
    expect_true(all(names(unlist(wanted)) %in% names(unlist(ours$objective))), label = case)
    expect_no_match(ours$learner_model_param$base_score, "[", fixed = TRUE)
  }
  expect_equal(as.numeric(saved(their_model("3.4", "tiny base score"))$learner_model_param$base_score), 1e-6)
})
