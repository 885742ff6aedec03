# A table with a column of each kind, and a payoff for its outcomes, in random orders.
random_table <- function(outcomes) {
  data <- data.frame(
    size = rlnorm(400), twin = 0, tier = factor(sample(letters[1:6], 400, TRUE)), visits = rpois(400, 2),
    shift = sample(c("early", "late", "12:00"), 400, TRUE)
  )
  data$twin <- data$visits
  score <- log(data$size) + (data$tier %in% c("a", "d")) + data$visits / 2 + rnorm(400)
  data$result <- cut(score, quantile(score, seq(0, 1, length.out = length(outcomes) + 1)), outcomes, TRUE)
  data
}

shuffled <- function(data) {
  for (name in names(Filter(is.factor, data))) data[[name]] <- factor(data[[name]], sample(levels(data[[name]])))
  data[sample(ncol(data))]
}

random_payoff <- function(outcomes) {
  rate <- c(a = 1, b = 2, c = 3, d = 4, e = 5, f = 6)
  cells <- list(
    wait = list(0, -1, -2), act = list(-2, ~ rate[tier] * size / mean(size), 1), check = list(-0.6, 0.4, 0.5)
  )
  actions <- lapply(cells[seq_along(outcomes)], function(row) sample(setNames(row[seq_along(outcomes)], outcomes)))
  payoff_table(!!!sample(actions))
}

outcome_sets <- list(c("stay", "back"), c("no", "yes"), c("low", "high", "mid"))

test_that("the order of cells, levels and columns changes no decision, value or estimate", {
  withr::local_seed(5)
  for (outcomes in outcome_sets) {
    data <- random_table(outcomes)
    results <- replicate(4, simplify = FALSE, {
      fit <- costboost(result ~ ., shuffled(data), random_payoff(outcomes), nrounds = 15, seed = 1, eta = 0.3)
      values <- predict(fit, shuffled(data), "value")
      list(as.character(predict(fit, data)), values[, sort(colnames(values))], fit$estimate)
    })
    for (other in results[-1]) expect_equal(other, results[[1]], tolerance = 1e-6)
  }
})

test_that("a booster keeps the user's order of columns and outcomes", {
  withr::local_seed(6)
  data <- random_table(outcome_sets[[3]])[c("visits", "size", "result")]
  costs <- `dimnames<-`(1 - diag(3), rep(list(outcome_sets[[3]]), 2))
  fit <- quick_fit(result ~ ., data, as_payoff(costs, "cost"), calibration = "none")
  expect_identical(predict(fit$booster, unname(as.matrix(data[1:2]))), unname(predict(fit, data, "prob")))
  data$result <- data$result == "mid"
  rising <- quick_fit(result ~ ., data, payoff(tp = 1, fp = -1), monotone_constraints = c(0, -1))
  expect_false(is.unsorted(predict(rising, data.frame(visits = 2, size = 9:1), "prob")))
  expect_gt(diff(predict(rising, data.frame(visits = c(0, 6), size = 1), "prob")), 0)
})

test_that("a row gets the same answer alone, in a batch, and in a new process after either way of saving", {
  skip_if_not_installed("callr")
  withr::local_seed(7)
  cases <- lapply(outcome_sets, function(outcomes) {
    data <- random_table(outcomes)
    fit <- quick_fit(
      result ~ . + I(visits / max(visits)), data, random_payoff(outcomes),
      nrounds = 10, max_share = c(act = 0.2), calibration = sample(c("logistic", "isotonic"), 1)
    )
    files <- replicate(2, withr::local_tempfile(.local_envir = teardown_env()))
    saveRDS(fit, files[1])
    xgb.save(fit, files[2])
    batch <- lapply(c("action", "value"), function(type) take_rows(predict(fit, data, type), 1:12))
    list(files = files, rows = data[1:12, ], batch = batch)
  })
  singly <- callr::r(args = list(cases), function(cases) {
    lapply(cases, function(case) {
      lapply(list(costboost::xgb.load(case$files[2]), readRDS(case$files[1])), function(fit) {
        one <- function(type) lapply(1:12, function(i) predict(fit, droplevels(case$rows[i, ]), type))
        list(unlist(one("action")), do.call(rbind, one("value")))
      })
    })
  })
  for (i in seq_along(cases)) for (answers in singly[[i]]) expect_identical(answers, cases[[i]]$batch)
})
