data <- sample_data(100)
rows <- data$frame[1:3, ]
booster <- xgboost(
  data$frame, factor(data$binary, labels = c("no", "yes")),
  nrounds = 3, max_depth = 3, min_child_weight = 0, eval_set = 0.3, early_stopping_rounds = 3, verbosity = 0, seed = 1
)
xgb.attr(booster, "note") <- "text"
document <- jsonlite::parse_json(rawToChar(xgb.save.raw(booster, "json")))

load_document <- function(document) {
  xgb.load.raw(charToRaw(jsonlite::toJSON(document, auto_unbox = TRUE, digits = NA, null = "null", na = "null")))
}

own_part <- function(document) from_plain(document_read(charToRaw(document$learner$attributes$costboost)))

with_own_part <- function(document, ours) {
  document$learner$attributes$costboost <- json_text(to_plain(ours))
  document
}

use_booster <- function(booster) {
  print(booster[1])
  predict.costboost_booster(booster, rows, predcontrib = TRUE)
  predict.costboost_booster(xgb.load.raw(xgb.save.raw(booster)), rows)
}

test_that("a booster with a damaged part is refused, or predicts as before", {
  free <- "base_score|best_iteration|nodes.(feature|threshold|value|categories|default_left)|schema.(levels|missing)"
  expect_no_silent_damage(damage_outcomes(booster, use_booster), free)
  undecided <- booster
  undecided$model$nodes$default_left[1] <- NA
  expect_refusal(xgb.save.raw(undecided), "damaged")
  booster$model$parallel <- 2e9
  expect_refusal(booster[1], "damaged: its `niter`")
  expect_refusal(print(structure(1, class = "costboost_booster")), "damaged")
})

test_that("a file with a damaged part is refused, or predicts as before", {
  use <- function(document) use_booster(load_document(document))
  free <- "base_score|learner_model_param |best_iteration|categories|split_(conditions|indices)|default_left"
  expect_no_silent_damage(damage_outcomes(document, use), free)
  outcomes <- damage_outcomes(own_part(document), function(ours) use(with_own_part(document, ours)))
  expect_no_silent_damage(outcomes, "schema.(levels|missing)")
})

test_that("a file's fit with a damaged part is refused, or predicts as before", {
  fit <- costboost(
    returned ~ recency + country, retail[1:300, ], payoff(tn = ~ sqrt(spend), fn = -10),
    nrounds = 2, calibration = "isotonic", base_rate = 0.2, verbose = FALSE
  )
  document <- jsonlite::parse_json(rawToChar(xgb.save.raw(fit, "json")))
  ours <- own_part(document)
  use <- function(fit) {
    fit <- load_document(with_own_part(document, replace(ours, "fit", list(fit))))
    c(predict(fit, retail[1:3, ], "value"), as.integer(predict(fit, retail[1:3, ])))
  }
  deciding <- match(c("payoff", "calibration", "rule", "class_weights", "rate_factors", "recipe"), names(ours$fit))
  paths <- Filter(function(path) path[1L] %in% deciding, part_paths(ours$fit))
  expect_no_silent_damage(damage_outcomes(ours$fit, use, paths), "payoff.cells|curves|class_weights|rate_factors")
  ours$fit$rate_factors <- NULL
  expect_refusal(use(ours$fit), "damaged: its `rate_factors`")
})

test_that("a table in a file cannot claim rows that it lacks", {
  plain <- to_plain(data.frame(a = 1:2))
  expect_identical(from_plain(plain), data.frame(a = 1:2))
  plain$attributes$row.names$values <- list(NULL, -2e9)
  expect_error(from_plain(plain), "a row has no name")
})

test_that("damage that would change a tree's answers is refused", {
  with_tree <- function(...) {
    tree <- list(
      left_children = list(1, -1, -1), right_children = list(2, -1, -1), split_indices = list(7, 0, 0),
      split_conditions = list(0, 1, 2), base_weights = list(0, 1, 2), default_left = list(0, 0, 0),
      loss_changes = list(1, 0, 0), sum_hessian = list(2, 1, 1), split_type = list(1, 0, 0), categories = list(1, 4),
      categories_nodes = list(0), categories_segments = list(0), categories_sizes = list(2),
      tree_param = list(size_leaf_vector = "1")
    )
    document$learner$gradient_booster$model$trees[[1]] <- replace(tree, ...names(), list(...))
    load_document(document)
  }
  expect_identical(with_tree()$model$nodes$categories[1:2], c(1L, 4L))
  expect_refusal(with_tree(left_children = list(-2, -1, -1)), "do not form a tree")
  expect_refusal(with_tree(right_children = list(1, -1, -1)), "do not form a tree")
  expect_refusal(with_tree(left_children = list(1, -1, 0), right_children = list(2, -1, 1)), "do not form a tree")
  expect_refusal(with_tree(split_indices = list(0.5, 0, 0)), "unknown feature")
  expect_refusal(with_tree(split_conditions = list(0, "1", 2)), "split_conditions are not numbers")
  expect_refusal(with_tree(sum_hessian = list(2, 1)), "sum_hessian do not fit")
  expect_refusal(with_tree(categories = list(4, 1)), "out of order")
  expect_refusal(with_tree(categories = list(1, 70000)), "impossible level")
  expect_refusal(with_tree(categories_segments = list(1)), "categories do not add up")
  expect_refusal(with_tree(categories_sizes = list(2e9)), "categories do not add up")
  expect_refusal(
    with_tree(categories_nodes = list(), categories_segments = list(), categories_sizes = list()), "do not add up"
  )
  text <- rawToChar(xgb.save.raw(booster, "json"))
  expect_refusal(xgb.load.raw(charToRaw(sub("[^,]*(\\],\"split_indices)", "NaN\\1", text))), "not finite")
})

test_that("what no file could give back is not saved", {
  booster$params$deep <- Reduce(function(inner, level) list(inner), 1:40, 1)
  expect_refusal(xgb.save.raw(booster), "nested too deeply")
})

test_that("a model without rounds, and gains beyond a float, cross in both forms", {
  booster$model$nodes$gain[1] <- Inf
  for (format in c("json", "ubj")) {
    expect_identical(xgb.load.raw(xgb.save.raw(booster, format))$model$nodes, booster$model$nodes)
    expect_identical(xgb.load.raw(xgb.save.raw(booster[integer()], format))$niter, 0L)
  }
})

test_that("sound fits of other shapes pass the checks", {
  flowers <- diag(3)
  dimnames(flowers) <- list(c("a", "b", "c"), levels(iris$Species))
  fit <- function(...) costboost(..., nrounds = 1, verbose = FALSE)
  fits <- list(
    fit(iris[1:4], iris$Species, as_payoff(flowers, "profit"), calibration = "logistic"),
    fit(returned ~ log(tenure), retail[1:200, ], payoff(tn = retail$spend[1:200], fn = -10), calibration = "none")
  )
  fits[[2]]$rule$type <- "tuned"
  for (fit in fits) expect_identical(xgb.load.raw(xgb.save.raw(fit))$rule, fit$rule)
})
