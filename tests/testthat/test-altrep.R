# R may move or drop the memory of an ALTREP vector whenever R code runs, as it does between rounds.

is_wrapper <- function(x) any(grepl("wrapper", utils::capture.output(.Internal(inspect(x)))[1L]))

# The wrapper is its values' only owner, until a copy of it shares them.
wrapped_matrix <- function(x) {
  values <- x + 0
  wrapper <- values
  colnames(wrapper) <- colnames(x)
  rm(values)
  wrapper
}

# Makes a wrapper swap its values for a copy, and fills the memory that they had.
drop_memory <- function(wrapper) {
  copy <- unname(wrapper)
  rowSums(wrapper)
  rm(copy)
  gc()
  replicate(3L, rep(-1e9, length(wrapper)), simplify = FALSE)
}

# Collects often within one C++ function. tools/gctorture does so at every allocation, in all of them.
local_torture <- function(name, frame = parent.frame()) {
  routine <- get(name, asNamespace("costboost"))
  withr::defer(utils::assignInNamespace(name, routine, "costboost"), frame)
  utils::assignInNamespace(name, ns = "costboost", function(...) {
    list(...)
    gctorture2(15L)
    on.exit(gctorture(FALSE))
    routine(...)
  })
}

test_that("training goes on reading a wrapper's values after the wrapper has dropped them", {
  data <- sample_data(3000)
  scores <- function(x, disturb) {
    feval <- function(preds, dtrain) {
      if (disturb) drop_memory(x)
      list(metric = "mean", value = mean(preds))
    }
    evals <- list(test = xgb.DMatrix(x, label = data$binary))
    xgb.train(logistic, xgb.DMatrix(data$x, label = data$binary), 2, evals, feval = feval, verbose = 0)$evaluation_log
  }
  wrapper <- wrapped_matrix(data$x)
  skip_if_not(is_wrapper(wrapper))
  expect_identical(scores(wrapper, TRUE), scores(data$x, FALSE))
})

test_that("a wrapper's values are read without a copy", {
  skip_if_not(capabilities("profmem"))
  data <- sample_data(3000)
  wrapper <- data$x
  colnames(wrapper) <- toupper(colnames(wrapper))
  skip_if_not(is_wrapper(wrapper))
  log <- withr::local_tempfile()
  utils::Rprofmem(log, threshold = 8 * length(wrapper) - 1)
  predict(boost(wrapper, data$binary), wrapper)
  utils::Rprofmem(NULL)
  expect_length(grep("^[0-9]+ :.*(trainer_start|model_predict)", readLines(log)), 0L)
})

test_that("sequences, sorted vectors and factors are read right under gctorture", {
  lazy <- function() {
    list2DF(list(whole = 1:80, real = as.numeric(80:1), sorted = sort(sin(1:80)), level = gl(4, 20)))
  }
  plain <- list2DF(lapply(lazy(), `[`, 1:80))
  label <- as.numeric(1:80)
  expected <- predict(boost(plain, label + 0, weight = label + 0, nrounds = 2), plain)

  local_torture("trainer_start")
  local_torture("model_predict")
  # R writes out these names only when they are read.
  named <- function() stats::setNames(lazy(), as.character(1:4))
  expect_identical(predict(boost(named(), label, weight = label, nrounds = 2), named()), expected)
})

test_that("columns that are read from a file on demand give the model of plain ones", {
  skip_if_not_installed("readr", "2.0.0")
  data <- sample_data()
  path <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv(data$frame, path, row.names = FALSE)
  read <- function(lazy) readr::read_csv(path, lazy = lazy, show_col_types = FALSE, progress = FALSE)
  expect_identical(
    predict(boost(read(TRUE), data$binary), read(TRUE)), predict(boost(read(FALSE), data$binary), read(FALSE))
  )
})
