# Held-out log loss of the histogram method against xgboost's, without sampling, on real data.
source("bench/common.R")
source("bench/real-data.R")

settings <- list(
  "Depth 4" = list(params = list(eta = 0.03, max_depth = 4L), rounds = 250L),
  "Defaults" = list(params = list(), rounds = 30L)
)
splits <- 100L

held_out_loss <- function(package, x, y, test, setting) {
  dtrain <- getExportedValue(package, "xgb.DMatrix")(x[!test, ], label = y[!test])
  params <- c(setting$params, objective = "binary:logistic", nthread = 2L)
  model <- getExportedValue(package, "xgb.train")(params, dtrain, setting$rounds)
  log_loss(predict(model, x[test, ]), y[test])
}

excess_loss <- function(x, data, setting) {
  excess <- vapply(seq_len(splits), function(seed) {
    test <- held_out_rows(data, seed)
    loss <- vapply(c("costboost", "xgboost"), held_out_loss, 0, x, data$y, test, setting)
    100 * (loss[[1L]] / loss[[2L]] - 1)
  }, 0)
  sprintf("%+.2f%% (%.2f)", mean(excess), sd(excess) / sqrt(splits))
}

rows <- lapply(names(real_files), function(name) {
  data <- read_real(name)
  forms <- list("one-hot" = model.matrix(~ . - 1, data$x), factors = data$x)
  cells <- lapply(settings, function(setting) lapply(forms, excess_loss, data, setting))
  names <- paste(rep(names(settings), each = length(forms)), names(forms), sep = ", ")
  table_row(Data = name, setNames(as.list(unlist(cells)), names))
})

print_table("Held-out loss against xgboost's: mean (standard error) over splits", rows)
