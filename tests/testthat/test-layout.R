# A reader of model files that follows help("costboost-file-layout"), and uses nothing of the package.

read_cell <- function(cell, rows) {
  if (is.numeric(cell)) {
    return(rep(cell, nrow(rows)))
  }
  eval(str2lang(cell$formula), c(rows[unlist(cell$columns)], lapply(cell$constants, unlist)), baseenv())
}

read_feature <- function(feature, rows) {
  values <- rows[[feature$name]]
  if (feature$kind != "category") {
    return(as.double(values))
  }
  match(trimws(as.character(values), whitespace = "[\\h\\v]"), unlist(feature$levels)) - 1
}

as_float <- function(x) readBin(writeBin(x, raw(), size = 4), "double", length(x), size = 4)

walk_tree <- function(tree, x) {
  tree <- lapply(tree, unlist)
  visit <- function(node) {
    if (tree$left_children[node] < 0) {
      return(rep(tree$split_conditions[node], nrow(x)))
    }
    value <- x[, tree$split_indices[node] + 1]
    at <- match(node - 1, tree$categories_nodes)
    left <- if (is.na(at)) {
      as_float(value) < as_float(as.double(tree$split_conditions[node]))
    } else {
      !value %in% tree$categories[tree$categories_segments[at] + seq_len(tree$categories_sizes[at])]
    }
    left[is.na(value)] <- tree$default_left[node] == 1
    ifelse(left, visit(tree$left_children[node] + 1), visit(tree$right_children[node] + 1))
  }
  visit(1)
}

read_margins <- function(learner, decision, rows) {
  x <- sapply(decision$features, read_feature, rows)
  trees <- learner$gradient_booster$model
  start <- unlist(jsonlite::parse_json(learner$learner_model_param$base_score))
  if (decision$model$objective == "binary:logistic") start <- qlogis(start)
  t(start + rowsum(t(sapply(trees$trees, walk_tree, x)), unlist(trees$tree_info)))
}

read_probabilities <- function(model, margins) {
  rescale <- function(prob, factors = 1) prop.table(t(t(prob) * factors), 1)
  prob <- rescale(exp(if (model$link == "logistic") cbind(0, margins) else margins), 1 / unlist(model$class_weights))
  for (k in seq_along(model$calibration$curves)) {
    curve <- lapply(model$calibration$curves[[k]], unlist)
    k <- k + (model$link == "logistic")
    prob[, k] <- if (is.null(curve$line)) {
      approx(curve$x, curve$y, prob[, k], rule = 2)$y
    } else {
      plogis(curve$line[1] + curve$line[2] * qlogis(pmin(pmax(prob[, k], 1e-7), 1 - 1e-7)))
    }
    if (model$link == "logistic") prob[, 1] <- 1 - prob[, 2]
  }
  rescale(prob, unlist(model$rate_factors))
}

decide_from_file <- function(file, rows) {
  learner <- jsonlite::read_json(file)$learner
  decision <- jsonlite::parse_json(learner$attributes$costboost_decision)
  model <- decision$model
  rule <- decision$rule
  margins <- read_margins(learner, decision, rows)
  prob <- if (model$link != "linear") read_probabilities(model, margins)
  parts <- Map(function(action, a) {
    cells <- sapply(decision$payoff[[action]], read_cell, rows)
    loading <- do.call(cbind, lapply(model$loading[[a]], unlist))
    weights <- prob %||% t(unlist(model$intercept[[a]]) + t(margins %*% loading))
    value <- rowSums(cells * weights)
    charge <- 0
    for (limit in decision$limits) charge <- charge + limit$price * read_cell(limit$cost[[action]] %||% 0, rows)
    above <- identical(action, rule$at_or_above)
    score <- switch(rule$type,
      value = value,
      threshold = above * rule$slope * (prob[, 2] - rule$threshold),
      untargeted = rule$means[[a]] + rule$tie_break * value
    )
    tie <- if (rule$type == "threshold") above else if (model$link == "logistic") cells[, 2] - cells[, 1] else 0
    data.frame(row = seq_along(value), action, value, net = score - charge + 0 * value, charge, tie)
  }, unlist(decision$actions), seq_along(decision$actions))
  all <- do.call(rbind, unname(parts))
  best <- all[order(all$row, -all$net, all$charge, -all$tie), ]
  action <- replace(best$action[!duplicated(best$row)], all$row[is.na(all$net)], NA)
  list(action = action, value = sapply(parts, `[[`, "value"))
}

test_that("the documented layout and the trees give a fit's decisions", {
  skip_if_not_installed("jsonlite")
  rows <- awkward_rows()
  known <- as_missing(rows)
  file <- withr::local_tempfile(fileext = ".json")
  fits <- handover_fits()
  expect_setequal(sapply(fits, function(fit) fit$rule$type), c("bayes", "tuned", "untargeted"))
  for (name in setdiff(names(fits), "computed")) {
    xgb.save(fits[[name]], file)
    found <- decide_from_file(file, rows)
    expect_identical(found$action, as.character(quietly_predict(fits[[name]], known)), label = name)
    expect_equal(found$value, quietly_predict(fits[[name]], known, "value"), tolerance = 1e-5, label = name)
  }
})

test_that("computed features are readable, and the layout is no attribute of the loaded fit", {
  skip_if_not_installed("jsonlite")
  fit <- handover_fits()$computed
  bytes <- xgb.save.raw(fit, "json")
  decision <- jsonlite::parse_json(jsonlite::parse_json(rawToChar(bytes))$learner$attributes$costboost_decision)
  computed <- lapply(decision$features, `[[`, "computed")
  expect_identical(computed[[2]][c("formula", "columns")], list(formula = "log(visits)", columns = list("visits")))
  expect_identical(unlist(computed[[6]]$constants, use.names = FALSE), "2021-01-01")
  expect_equal(decision$payoff$`1`[[1]]$constants$`mean(amount)`, mean(raw_table(900)$amount), tolerance = 1e-15)
  expect_identical(xgb.attributes(xgb.load.raw(bytes)), xgb.attributes(fit))
})
