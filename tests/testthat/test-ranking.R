data <- family_data()
grades <- data$fields$grades$label
sizes <- data$fields$grades$group
qid <- rep(seq_along(sizes), sizes)
ranked <- xgb.DMatrix(data$x, grades, qid = qid)
ndcg <- list(objective = "rank:ndcg", max_depth = 2)

# A metric of given scores.
score_of <- function(metric, scores, label, ...) {
  scored <- xgb.DMatrix(cbind(scores), label, base_margin = scores, ...)
  xgb.train(list(eta = 0, eval_metric = metric), scored, 1, list(a = scored), verbose = 0)$evaluation_log[[2]]
}

test_that("queries are the same by sizes, offsets, numbers or names", {
  offsets <- c(0L, as.integer(cumsum(sizes)))
  expect_identical(getinfo(ranked, "group"), offsets)
  forms <- list(list(group = sizes), list(group = offsets), list(qid = 10 * qid), list(qid = rev(letters)[qid]))
  for (queries in forms) {
    expect_identical(getinfo(do.call(xgb.DMatrix, c(list(data$x), queries)), "qid"), qid)
  }
  weighted <- xgb.DMatrix(data$x, info = list(weight = seq_along(sizes), group = sizes))
  expect_equal(getinfo(weighted[qid > 4, ], "weight"), 5:7)
})

test_that("slices and folds keep queries whole", {
  expect_identical(
    getinfo(ranked[c(which(qid == 3), which(qid == 2), which(qid == 2)), ], "group"), c(0L, 8L, 11L, 14L)
  )
  expect_refusal(ranked[1:10, ], "Row 5's query is split in the slice.*Rows 5 to 12")
  expect_refusal(ranked[c(2, 2, 3), ], "Row 2's query")
  expect_identical(getinfo(xgb.slice.DMatrix(ranked, 1:10, allow_groups = TRUE), "group"), c(0L, 1L, 4L, 10L))
  expect_null(getinfo(xgb.slice.DMatrix(ranked, c(2, 5, 3), allow_groups = TRUE), "group"))
  cv <- function(...) xgb.cv(c(ndcg, seed = 1), ranked, 2, verbose = FALSE, ...)
  drawn <- cv(nfold = 2)
  expect_setequal(unlist(drawn$folds), seq_along(qid))
  expect_length(intersect(qid[drawn$folds[[1]]], qid[drawn$folds[[2]]]), 0)
  expect_identical(
    cv(folds = lapply(drawn$folds, function(rows) rows[order(rows %% 2)]))$evaluation_log, drawn$evaluation_log
  )
  expect_refusal(cv(folds = list(1:60, 61:120)), "Row 61's query is split in the training rows of fold 1")
  expect_refusal(cv(nfold = 8), "has 7 queries")
  queries <- function(preds, dtrain) list(metric = "queries", value = length(getinfo(dtrain, "group")) - 1)
  expect_equal(cv(nfold = 2, custom_metric = queries)$evaluation_log$test_queries_mean, c(3.5, 3.5))
})

test_that("metrics of short and long queries follow their definitions", {
  withr::local_seed(1)
  query <- rep(1:4, c(2, 17, 256, 300))
  label <- c(0, 0, sample(0:3, length(query) - 2, TRUE))
  scores <- round(label / 2 + rnorm(length(query)), 1)
  by_query <- function(score) mapply(score, split(scores, query), split(label, query))
  dcg <- function(label) sum(head((2^label - 1) / log2(seq_along(label) + 1), 100))
  gains <- by_query(function(score, label) dcg(label[order(-score)]) / dcg(sort(label, TRUE)))
  expect_equal(score_of("ndcg@100", scores, label, qid = query, weight = 1:4), weighted.mean(c(1, gains[-1]), 1:4))
  expect_equal(score_of("ndcg@100-", scores, label, qid = query), sum(gains[-1]) / 4)
  in_order <- by_query(function(score, label) mean((sign(outer(score, score, "-"))[outer(label, label, ">")] + 1) / 2))
  expect_equal(score_of("auc", scores, label, qid = query), mean(in_order[-1]))
  hits <- label[order(-rank(scores, ties.method = "first"))][1:57] > 1
  expect_equal(
    score_of("ams@0.1", rank(scores, ties.method = "first"), label > 1),
    sqrt(2 * (67 * log1p(sum(hits) / (sum(!hits) + 10)) - sum(hits)))
  )
})

test_that("the gradients are those of each pair in turn, however far apart the scores are", {
  withr::local_seed(1)
  label <- sample(0:2, 40, TRUE)
  for (spread in c(1, 40)) {
    scores <- round(spread * rnorm(40), 2)
    wrong <- outer(label, label, ">") * plogis(-outer(scores, scores, "-"))
    step <- (rowSums(wrong) - colSums(wrong)) / (1 + 2 * (rowSums(wrong * (1 - wrong)) + colSums(wrong * (1 - wrong))))
    params <- list(
      objective = "rank:pairwise", lambdarank_num_pair_per_sample = 40, lambdarank_normalization = FALSE,
      lambdarank_score_normalization = FALSE, eta = 1, max_depth = 1, min_child_weight = 0
    )
    for (row in c(which.max(scores), which.min(scores), which.max(abs(step)))) {
      alone <- cbind(seq_len(40) == row)
      booster <- xgb.train(params, xgb.DMatrix(alone, label, base_margin = scores), 1)
      expect_lt(abs(predict(booster, cbind(TRUE), base_margin = 0) - step[row]), 1e-3 * max(1, abs(step[row])))
    }
  }
})

test_that("drawn pairs learn the order, and follow the seed", {
  fit <- function(seed) {
    params <- c(
      ndcg, lambdarank_pair_method = "mean", lambdarank_num_pair_per_sample = 2, min_child_weight = 0, seed = seed
    )
    xgb.train(params, ranked, 15, list(train = ranked), verbose = 0)
  }
  first <- fit(1)
  expect_equal(first$evaluation_log$train_ndcg[15], score_of("ndcg@120", predict(first, ranked), grades, qid = qid))
  expect_gt(first$evaluation_log$train_ndcg[15], 0.9)
  expect_identical(fit(1)$model, first$model)
  expect_false(identical(fit(2)$model, first$model))
})

test_that("bad queries are refused by row or argument", {
  three <- function(...) xgb.DMatrix(cbind(1:3), ...)
  expect_refusal(three(qid = c(1, 2, 1)), "`qid` is not sorted: row 3")
  expect_refusal(three(qid = c("b", "a", "b")), "`qid` is not sorted: row 3")
  expect_refusal(three(qid = c(1, NA, 2)), "missing.*row 2")
  expect_refusal(three(group = c(2, 2)), "`group` adds up to 4")
  expect_refusal(three(group = c(4, -1)), "negative or fractional")
  expect_refusal(three(group = 3, qid = 1:3), "only one")
  expect_refusal(three(group = 3, weight = 1:2), "1 query and 3 rows")
  expect_refusal(xgb.train(ndcg, three(0:2, group = 3, weight = c(1, 1, 2)), 1), "one `weight` for each query.*row 3")
  expect_refusal(xgb.train(ndcg, three(0:2, qid = 1:3), 1), "No query in `data` has two different labels")
  expect_refusal(xgb.train(ndcg, three(c(0, 1, 40)), 1), "ndcg_exp_gain")
  expect_refusal(xgb.train(list(objective = "rank:map"), ranked, 1), "labels of 0 or 1")
  expect_refusal(
    xgb.train(ndcg, ranked, 1, list(test = xgb.DMatrix(data$x, grades))), "`group` or `qid` in `evals\\$test`"
  )
  for (name in c("ndcg@0", "map@1.5", "ams")) {
    expect_refusal(xgb.train(c(ndcg, eval_metric = name), ranked, 1), "not understood")
  }
})
