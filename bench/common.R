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
  seconds <- do.call(cbind, replicate(repeats, vapply(names(functions), time, 0), simplify = FALSE))
  list(seconds = apply(seconds, 1L, median), values = values)
}

figure <- function(x) if (length(x) == 0L) "" else format(signif(x, 3L), scientific = FALSE)

# A table row from the seconds of contestants whose names start with their package. The ratio is to the
# fastest peer among `against`.
versus <- function(name, seconds, against = c("xgboost", "LightGBM", "CatBoost")) {
  packages <- c("xgboost", "LightGBM", "CatBoost")
  best <- tapply(seconds, factor(sub(",.*", "", names(seconds)), packages), min)
  ratio <- min(best[against], na.rm = TRUE) / seconds[["costboost"]]
  message(name, ": ", toString(paste(names(seconds), vapply(seconds, figure, ""))), "; ", figure(ratio), "x")
  cells <- lapply(best, function(time) figure(time[!is.na(time)]))
  table_row(Work = name, costboost = figure(seconds[["costboost"]]), cells, Ratio = sprintf("**%.1fx**", ratio))
}

print_table <- function(title, rows) {
  table <- do.call(rbind, rows)
  line <- function(cells) cat("|", paste(cells, collapse = " | "), "|\n")
  cat("\n", title, "\n\n", sep = "")
  line(names(table))
  line(rep("---", ncol(table)))
  invisible(apply(table, 1L, line))
}

table_row <- function(...) data.frame(..., check.names = FALSE)
