# Records what xgboost 3.2 does on the cases of helper-families.R, so that the tests run without it.
# Run from the package root: bench/run data-raw/xgboost-families.R
source("tests/testthat/helper-data.R")
source("tests/testthat/helper-families.R")

saveRDS(
  lapply(family_cases, family_answers, "xgboost", nthread = 1),
  "tests/testthat/fixtures/xgboost-families.rds",
  compress = "xz"
)
