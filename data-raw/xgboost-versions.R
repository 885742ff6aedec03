# Stores the files that five releases of xgboost write, with their answers for some rows, so that the tests can load
# them without it. Run from the package root.
source("bench/xgboost-peers.R")

stored <- lapply(releases, function(release) {
  jobs <- lapply(version_cases, peer_job, train = TRUE)
  cases <- Map(jobs, ask_peer(release, jobs), f = function(job, answers) {
    first_rows <- function(values) signif(values[seq_len(length(values) / version_rows * frozen_rows)], 8L)
    if (file.exists(job$files[[1L]])) {
      files <- lapply(job$files, function(file) readBin(file, "raw", file.size(file)))
      list(files = files, answers = if (is.null(answers$ubj$refused)) lapply(answers$ubj, first_rows))
    }
  })
  Filter(Negate(is.null), cases)
})
saveRDS(stored, "tests/testthat/fixtures/xgboost-versions.rds", compress = "xz")
