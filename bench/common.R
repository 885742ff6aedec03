# What the benchmark scripts share.

log_loss <- function(prob, label) -mean(log(ifelse(label == 1, prob, 1 - prob)))

# Loading a package is not part of any timing.
preload <- function(...) invisible(lapply(c(...), loadNamespace))

# The entries whose names match the environment variable ONLY; all of them by default.
chosen <- function(entries) entries[grepl(Sys.getenv("ONLY"), names(entries))]

# Runs the functions in turn, `repeats` times over, so that a noisy minute touches them all. A quick one
# is repeated for a quarter of a second. Returns each one's median seconds and last value.
race <- function(functions, repeats = as.integer(Sys.getenv("REPEATS", "3"))) {
  values <- list()
  time <- function(name) {
    gc()
    start <- Sys.time()
    for (calls in seq_len(1e6)) {
      values[[name]] <<- functions[[name]]()
      seconds <- as.double(Sys.time() - start, units = "secs")
      if (seconds > 0.25) break
    }
    seconds / calls
  }
  # LightGBM's quantised mode fails a check of its own on some data, and then drops out.
  try_time <- function(name) if (grepl("quantised", name)) tryCatch(time(name), error = function(e) Inf) else time(name)
  seconds <- do.call(cbind, replicate(repeats, vapply(names(functions), try_time, 0), simplify = FALSE))
  list(seconds = apply(seconds, 1L, median), values = values)
}

figure <- function(x) if (length(x) == 0L) "" else format(signif(x, 3L), scientific = FALSE)

# A table row from the seconds of contestants whose names start with their package. The ratio is to the
# fastest peer among `against`.
versus <- function(name, seconds, against = c("xgboost", "LightGBM", "CatBoost")) {
  packages <- c("xgboost", "LightGBM", "CatBoost")
  best <- tapply(seconds, factor(sub(",.*", "", names(seconds)), packages), min)
  ratios <- min(best[against], na.rm = TRUE) / seconds[startsWith(names(seconds), "costboost")]
  message(name, ": ", toString(paste(names(seconds), vapply(seconds, figure, ""))), "; ", figure(ratios[[1L]]), "x")
  names(ratios) <- sub("costboost", "Ratio", names(ratios))
  cells <- lapply(best, function(time) figure(time[!is.na(time)]))
  table_row(Work = name, costboost = figure(seconds[["costboost"]]), cells, as.list(ratios))
}

# Rows from versus(), without the peers that never ran, and the geometric mean of their ratios.
print_ratios <- function(title, rows, summarise = TRUE) {
  table <- Filter(function(column) any(nzchar(column)), do.call(rbind, rows))
  print_table(title, list(rapply(table, function(ratio) sprintf("%.1fx", ratio), "numeric", how = "replace")))
  if (summarise) cat(sprintf("\nGeometric mean: %.2fx\n", exp(mean(log(table$Ratio)))))
}

# Races each job, a list of contestants, against its fastest peer.
print_races <- function(title, jobs) {
  jobs <- chosen(jobs)
  if (length(jobs) == 0L) return()
  print_ratios(title, Map(function(name, job) versus(name, race(job)$seconds), names(jobs), jobs), summarise = FALSE)
}

# The contestants that make the very same calls: job(namespace) in costboost and in xgboost.
in_both <- function(job) sapply(c("costboost", "xgboost"), function(name) function() job(asNamespace(name)))

print_table <- function(title, rows) {
  table <- do.call(rbind, rows)
  line <- function(cells) cat("|", paste(cells, collapse = " | "), "|\n")
  cat("\n", title, "\n\n", sep = "")
  line(names(table))
  line(rep("---", ncol(table)))
  invisible(apply(table, 1L, line))
}

table_row <- function(...) data.frame(..., check.names = FALSE)
