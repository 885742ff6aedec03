# Memory, size, threads and a busy core. Linux only: it reads the peak from /proc.
source("bench/common.R")
source("bench/workloads.R")
source("bench/contestants.R")

megabytes <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
}

# In a child, so that one contestant's freed memory does not serve the next. A child's peak starts afresh.
measure <- function(train, data, work) {
  gc()
  parallel::mccollect(parallel::mcparallel({
    before <- megabytes("VmRSS")
    seconds <- system.time(train(data, work))[["elapsed"]]
    c(seconds = seconds, megabytes = megabytes("VmHWM") - before)
  }))[[1L]]
}

work <- workload(usual, 1e6, 6L, 100L)
data <- work$make()$train
peaks <- vapply(c(ours[1L], peers), function(train) measure(train, data, modifyList(work, list(rounds = 10L)))[[2L]], 0)
print_table("Extra peak memory, 1M x 28", list(table_row(
  Contestant = names(peaks), MB = round(peaks), "Of the leanest peer" = sprintf("%.2f", peaks / min(peaks[-1L]))
)))

again <- sample.int(1e6, 1e7, replace = TRUE)
sizes <- list("1M" = data, "10M" = list(x = apply(data$x, 2L, function(x) jitter(x[again], amount = 0.01)), y = data$y[again]))
costs <- vapply(sizes, function(rows) measure(ours[[1L]], rows, work) / length(rows$y) * 1e6, numeric(2L))
print_table("For each million rows", list(table_row(Rows = names(sizes), round(t(costs), 2L))))
rm(sizes)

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
