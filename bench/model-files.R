# Model files between costboost and five releases of xgboost, as JSON and as UBJSON. A cell holds the largest
# difference in predictions, margins and SHAP values, relative above 1; or a note of who refused and why; or "-" where
# the side that should train the model cannot. The script fails if any file loads and differs.
library(costboost)
source("bench/xgboost-peers.R")

refusal <- function(code) tryCatch(code, costboost_error = function(error) list(refused = conditionMessage(error)))

save_both <- function(model) vapply(new_files(), function(file) if (xgb.save(model, file)) file, "")

notes <- character()
largest <- 0

# `ours` and `theirs` hold the answers for each form of file.
cell <- function(ours, theirs) {
  refused <- unlist(lapply(c(ours, theirs), `[[`, "refused"))
  if (length(refused) == 0L) {
    difference <- max(mapply(largest_difference, ours, theirs))
    largest <<- max(largest, difference)
    return(sprintf(if (difference < 1e-5) "%.0e" else "**%.1e**", difference))
  }
  stopifnot("only one form of file was refused" = length(refused) %% length(file_forms) == 0L)
  reason <- strsplit(sub("^\\[[0-9:]+\\] [^ ]+ ", "xgboost: ", refused[[1L]]), "\n", fixed = TRUE)[[1L]][1L]
  notes <<- union(notes, reason)
  sprintf("refused (%d)", match(reason, notes))
}

tables <- lapply(version_cases, version_data)
trained <- lapply(tables, function(data) {
  refusal(xgb.train(c(data$params, seed = 1), do.call(xgb.DMatrix, c(list(data$x), data$fields)), 3))
})
trained <- Filter(function(model) inherits(model, "costboost_booster"), trained)

# Hands some models to xgboost, and returns a cell for each.
hand_over <- function(models, release) {
  jobs <- Map(peer_job, version_cases[names(models)], lapply(models, save_both))
  unlist(Map(models, tables[names(models)], ask_peer(release, jobs), f = function(model, data, theirs) {
    cell(rep(list(version_answers(model, data$x)), length(theirs)), theirs)
  }))
}

columns <- lapply(releases, function(release) {
  jobs <- lapply(version_cases, peer_job, train = TRUE)
  theirs <- ask_peer(release, jobs)[vapply(jobs, function(job) file.exists(job$files[[1L]]), NA)]
  loaded <- lapply(jobs[names(theirs)], function(job) lapply(job$files, function(file) refusal(xgb.load(file))))
  from <- unlist(Map(loaded, tables[names(theirs)], theirs, f = function(models, data, answers) {
    cell(lapply(models, function(model) if (is.object(model)) version_answers(model, data$x) else model), answers)
  }))
  list(
    "From xgboost" = from, "To xgboost" = hand_over(trained, release),
    "From xgboost and back" = hand_over(Filter(is.object, lapply(loaded, `[[`, "ubj")), release)
  )
})

for (direction in names(columns[[1L]])) {
  cells <- sapply(columns, function(column) column[[direction]][names(version_cases)])
  rows <- rbind(c(direction, names(releases)), "---", cbind(names(version_cases), replace(cells, is.na(cells), "-")))
  writeLines(c(paste("|", apply(rows, 1L, paste, collapse = " | "), "|"), ""))
}
writeLines(c(sprintf("%d. %s", seq_along(notes), notes), "", sprintf("The largest difference is %.1e.", largest)))
stopifnot(largest < 1e-5)
