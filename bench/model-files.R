# Model files between costboost and five releases of xgboost, as JSON and as UBJSON. A cell holds the largest
# difference in predictions, margins and SHAP values, relative above 1; or a note of who refused and why; or "-" where
# the side that should train the model cannot. The script fails if any file loads and differs.
library(costboost)
source("bench/xgboost-peers.R")
options(cli.condition_width = Inf)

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

# Fits, which only cross to xgboost. They are compared by their probabilities.
fit_case <- function(case, ...) {
  data <- tables[[case]]
  classes <- length(unique(data$fields$label))
  rewards <- if (classes == 2L) payoff(tn = 3, fn = -10) else as_payoff(`dimnames<-`(diag(3), list(0:2, 0:2)), "profit")
  list(case = case, fit = costboost(data$x, data$fields$label, rewards, nrounds = 3, seed = 1, verbose = FALSE, ...))
}
fits <- list(
  "fit with a base rate" = fit_case("reg:logistic", calibration = "none", base_rate = 0.02, scale_pos_weight = 3),
  "fit, logistic calibration" = fit_case("reg:logistic", calibration = "logistic", base_rate = 0.02),
  "fit, isotonic calibration" = fit_case("reg:logistic", calibration = "isotonic"),
  "fit of three classes" = fit_case(
    "multi:softprob", calibration = "none", base_rate = c("0" = 0.9, "1" = 0.07, "2" = 0.03)
  )
)

hand_over_fits <- function(release) {
  jobs <- lapply(fits, function(one) peer_job(version_cases[[one$case]], save_both(one$fit)))
  unlist(Map(fits, ask_peer(release, jobs), f = function(one, theirs) {
    ours <- list(response = as.vector(t(predict(one$fit, tables[[one$case]]$x, type = "prob"))))
    cell(rep(list(ours), length(theirs)), lapply(theirs, replace, c("margin", "shap"), NULL))
  }))
}

# Hands some models to xgboost, and returns a cell for each.
hand_over <- function(models, release) {
  jobs <- Map(peer_job, version_cases[names(models)], lapply(models, save_both))
  unlist(Map(models, tables[names(models)], ask_peer(release, jobs), f = function(model, data, theirs) {
    # xgboost 3.4 sorts the quantiles of any model, also of one from xgboost 3.2.
    if (release >= "3.4" && length(model$params$quantile_alpha) > 1L) model$model$sorted <- TRUE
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
    "From xgboost" = from, "To xgboost" = c(hand_over(trained, release), hand_over_fits(release)),
    "From xgboost and back" = hand_over(Filter(is.object, lapply(loaded, `[[`, "ubj")), release)
  )
})

for (direction in names(columns[[1L]])) {
  cases <- c(names(version_cases), if (direction == "To xgboost") names(fits))
  cells <- sapply(columns, function(column) column[[direction]][cases])
  rows <- rbind(c(direction, names(releases)), "---", cbind(cases, replace(cells, is.na(cells), "-")))
  writeLines(c(paste("|", apply(rows, 1L, paste, collapse = " | "), "|"), ""))
}
writeLines(c(sprintf("%d. %s", seq_along(notes), notes), "", sprintf("The largest difference is %.1e.", largest)))
stopifnot(largest < 1e-5)
