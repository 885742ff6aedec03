# Five releases of xgboost for Python, each in an environment of its own from conda-forge. It needs micromamba.
# XGBOOST_PEERS names the folder that holds them.
source("tests/testthat/helper-data.R")
source("tests/testthat/helper-exchange.R")
source("tests/testthat/helper-versions.R")

releases <- c("1.7" = "1.7.6", "2.1" = "2.1.4", "3.0" = "3.0.5", "3.2" = "3.2.0", "3.4" = "3.4.2")
file_forms <- c(json = "json", ubj = "ubj")

peer_python <- function(release) {
  folder <- file.path(Sys.getenv("XGBOOST_PEERS", file.path(getwd(), "build")), paste0("xgboost-", release))
  python <- file.path(folder, "bin", "python")
  if (!file.exists(python)) {
    tables <- if (release < "2") c("numpy<2", "pandas<3") else "pandas"
    packages <- c("python=3.12", sprintf("py-xgboost=%s=cpu*", release), tables)
    stopifnot(system2("micromamba", shQuote(c("create", "-y", "-q", "-p", folder, "-c", "conda-forge", packages))) == 0)
  }
  python
}

# A path for each form of model file.
new_files <- function() vapply(file_forms, function(form) tempfile(fileext = paste0(".", form)), "")

# A job for bench/xgboost-peer.py: to score a case's rows with some files, which it first writes if it is to train.
peer_job <- function(case, files = new_files(), train = FALSE, data = version_data(case)) {
  columns <- Map(name = names(data$x), data$x, f = function(name, column) {
    if (!is.factor(column)) {
      return(list(values = column))
    }
    levels <- if (case$form == "whole" && name == "group") as.numeric(levels(column)) else levels(column)
    list(levels = levels, values = replace(as.integer(column) - 1L, is.na(column), -1L))
  })
  c(list(columns = columns, files = files), if (train) list(params = data$params, fields = data$fields, rounds = 3))
}

# For each job and file, xgboost's answers or the message with which it `refused`.
ask_peer <- function(release, jobs) {
  paths <- tempfile(c("jobs", "results"))
  jsonlite::write_json(unname(jobs), paths[1L], auto_unbox = TRUE, digits = NA, na = "null")
  stopifnot(system2(peer_python(release), c("bench/xgboost-peer.py", paths)) == 0)
  results <- jsonlite::read_json(paths[2L], simplifyVector = TRUE, simplifyDataFrame = FALSE)
  stats::setNames(lapply(results, stats::setNames, file_forms), names(jobs))
}
