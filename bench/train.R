# Matrix to model, and then batch prediction, beside every peer. The real files join in when DATA is set.
source("bench/common.R")
source("bench/workloads.R")
source("bench/contestants.R")
source("bench/families.R")
source("bench/real-data.R")

real_workload <- function(name) {
  make <- function() {
    data <- read_real(name)
    x <- model.matrix(~ . - 1, model.frame(~., data$x, na.action = na.pass))
    dimnames(x) <- NULL
    test <- held_out_rows(data, 1L)
    lapply(list(train = !test, test = test), function(rows) list(x = x[rows, ], y = data$y[rows]))
  }
  list(make = make, depth = 4L, rounds = 250L, eta = 0.03, outcome = "binary")
}
if (nzchar(Sys.getenv("DATA"))) workloads <- c(workloads, sapply(names(real_files), real_workload, simplify = FALSE))

if (length(chosen(workloads)) > 0L) race_workloads(chosen(workloads))
if (length(chosen(families)) > 0L) race_families(chosen(families))
