# grf's side of experiments.R. It is slow, so its results are kept in the folder in the environment
# variable CACHE.

grf_settings <- list(
  `500 trees` = list(num.trees = 500L),
  `500 trees, leaves of 100` = list(num.trees = 500L, min.node.size = 100L)
)

cached <- function(key, value) {
  file <- file.path(Sys.getenv("CACHE", tempdir()), paste0(make.names(paste(key, collapse = " ")), ".rds"))
  if (!file.exists(file)) saveRDS(value, file)
  readRDS(file)
}

cpu_seconds <- function(code) sum(system.time(code)[c("user.self", "sys.self")])

feature_matrix <- function(rows) {
  rows <- rows[setdiff(names(rows), c("arm", "y"))]
  model.matrix(~ . - 1, model.frame(~., rows, na.action = na.pass))
}

# As costboost is, grf is told when the arms were randomised.
grf_forest <- function(task, setting, threads = 1L) {
  arm <- task$rows$arm
  shares <- if (task$randomised) as.vector(table(arm)) / length(arm)
  clusters <- if (anyDuplicated(task$group)) task$group
  shared <- c(
    list(feature_matrix(task$rows), task$rows$y, clusters = clusters, num.threads = threads, seed = 1L), setting
  )
  if (nlevels(arm) == 2L) {
    do.call(grf::causal_forest, c(shared, list(W = as.integer(arm) - 1L, W.hat = shares[2L])))
  } else {
    do.call(grf::multi_arm_causal_forest, c(shared, list(W = arm, W.hat = shares)))
  }
}

# Each arm's `effect` over the first on the test rows, and the CPU `seconds` of the fit.
grf_effects <- function(name, run, task, setting) {
  cached(c(name, run, setting), {
    seconds <- cpu_seconds(forest <- grf_forest(task, grf_settings[[setting]]))
    effect <- predict(forest, feature_matrix(task$test), num.threads = 1L)$predictions
    list(effect = matrix(effect, nrow(task$test)), seconds = seconds)
  })
}
