# Stores models that the installed xgboost trains, with its answers, so that the tests can load them without it.
# Run from the package root, once with xgboost 3.2 and once with 1.7.
source("tests/testthat/helper-data.R")
source("tests/testthat/helper-exchange.R")
as_sparse <- function(x) methods::as(Matrix::Matrix(x, sparse = TRUE), "generalMatrix")

release <- packageVersion("xgboost")[1L, 1:2]
cases <- exchange_cases[setdiff(names(exchange_cases), if (release < "2.0") c("quantile", "factors"))]
stored <- lapply(cases, function(case) {
  booster <- train_exchange_case(case, "xgboost")
  list(
    json = xgboost::xgb.save.raw(booster, "json"), ubj = xgboost::xgb.save.raw(booster, "ubj"),
    answers = answers(booster, exchange_data(case)$x[1:8, ]), scores = attr(booster, "evaluation_log"),
    importance = if (release >= "2.0") as.data.frame(xgboost::xgb.importance(booster)),
    dump = if (release >= "2.0") xgboost::xgb.dump(booster)
  )
})
saveRDS(stored, sprintf("tests/testthat/fixtures/xgboost-%s-models.rds", release), compress = "xz")
