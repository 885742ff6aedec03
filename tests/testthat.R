library(testthat)
library(costboost)

test_check("costboost")
