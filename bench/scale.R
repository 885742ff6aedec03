# Memory, size, threads and a busy core. Linux only: it reads the peak from /proc.
source("bench/common.R")
source("bench/workloads.R")
source("bench/contestants.R")

# In a new R each time, so that memory that was freed earlier hides nothing.
measure <- function(contestant, file, rounds) {
  cluster <- parallel::makePSOCKcluster(1L)
  withr::defer(parallel::stopCluster(cluster))
  parallel::clusterCall(cluster, function(contestant, file, rounds) {
    for (script in c("common", "workloads", "contestants")) source(sprintf("bench/%s.R", script))
    megabytes <- function(field) {
      as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
    }
    data <- readRDS(file)
    gc()
    writeLines("5", "/proc/self/clear_refs") # starts the peak afresh
    before <- megabytes("VmRSS")
    time <- system.time(c(ours, peers)[[contestant]](data, workload(usual, 0, 6L, rounds)))
    c(seconds = time[["elapsed"]], megabytes = megabytes("VmHWM") - before)
  }, contestant, file, rounds)[[1L]]
}

files <- c("1M" = tempfile(), "10M" = tempfile())
for (i in 1:2) saveRDS(workload(usual, 10^(5 + i), 6L, 0L)$make()$train, files[i], compress = FALSE)

peaks <- vapply(c("costboost", names(peers)), function(name) measure(name, files[[1L]], 10L)[["megabytes"]], 0)
print_table("Extra peak memory, 1M x 28", list(table_row(
  Contestant = names(peaks), MB = round(peaks), "Of the leanest peer" = sprintf("%.2f", peaks / min(peaks[-1L]))
)))

costs <- t(vapply(files, measure, numeric(2L), contestant = "costboost", rounds = 100L)) / c(1, 10)
print_table("For each million rows", list(table_row(Rows = names(files), round(costs, 2L))))

rows <- lapply(chosen(workloads[c(2L, 3L, 5L, 7L, 11L)]), function(work) {
  data <- work$make()$train
  on_threads <- function(count) {
    function() {
      threads <<- count
      ours[[1L]](data, work)
    }
  }
  beside_a_hog <- function() {
    hog <- parallel::mcparallel(repeat NULL)
    withr::defer(tools::pskill(hog$pid))
    race(list(busy = on_threads(2L)))$seconds
  }
  seconds <- race(list(one = on_threads(1L), two = on_threads(2L)))$seconds
  table_row(
    "One thread" = figure(seconds[["one"]]), "Two threads" = figure(seconds[["two"]]),
    "Speed-up" = sprintf("%.2fx", seconds[["one"]] / seconds[["two"]]),
    "Slower with a core busy" = sprintf("%.1fx", beside_a_hog() / seconds[["two"]])
  )
})
print_table("Seconds", list(table_row(Work = names(rows), do.call(rbind, rows))))
