# Fills the folder that is given with a starting corpus for each target: the model files of the tests' fixtures.
folders <- file.path(commandArgs(trailingOnly = TRUE), c("json", "ubjson", "model"))
for (folder in folders) dir.create(folder, recursive = TRUE)

fixture <- function(name) readRDS(file.path("../testthat/fixtures", name))
theirs <- c(fixture("xgboost-3.2-models.rds"), fixture("xgboost-1.7-models.rds"))
others <- c(fixture("stored-format-1.rds"), fixture("xgboost-versions.rds")[["3.4"]])
pairs <- c(lapply(theirs, `[`, c("json", "ubj")), lapply(others, `[[`, "files"))
for (i in seq_along(pairs)) Map(writeBin, pairs[[i]], file.path(folders[1:2], i))
