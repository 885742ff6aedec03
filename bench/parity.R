# Hands our models to xgboost, as JSON and as UBJSON, and compares predictions, SHAP values and interactions.
source("bench/common.R")
source("tests/testthat/helper-data.R")
source("tests/testthat/helper-exchange.R")
as_sparse <- function(x) methods::as(Matrix::Matrix(x, sparse = TRUE), "generalMatrix")

differences <- sapply(exchange_cases, function(case) {
  booster <- train_exchange_case(case, "costboost")
  x <- exchange_data(case)$x
  vapply(c(json = "json", ubj = "ubj"), function(format) {
    there <- xgboost::xgb.load.raw(costboost::xgb.save.raw(booster, format))
    largest_difference(answers(booster, x), answers(there, xgboost::xgb.DMatrix(x)))
  }, 0)
})
print_table(
  "Largest difference, relative above 1", list(table_row(Model = colnames(differences), signif(t(differences), 2L)))
)
stopifnot(max(differences) < 1e-5)
