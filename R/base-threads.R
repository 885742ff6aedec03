instruction_sets <- c("baseline", "avx2", "avx512")

#' The threads and instruction set for a call into the engine
#' @param nthread Whole number; 0 or less, or `NULL`, asks for the default.
#' @noRd
engine_resources <- function(nthread = NULL) {
  wanted <- if (isTRUE(nthread > 0L)) nthread else default_threads()
  isa <- check_choice(getOption("costboost.isa", "avx512"), "costboost.isa", instruction_sets)
  list(
    threads = min(wanted, engine_cores(), the$allotted, count_in("OMP_THREAD_LIMIT")),
    isa = match(isa, instruction_sets) - 1L
  )
}

#' The number of threads when a model names none
#' @noRd
default_threads <- function() {
  option <- getOption("costboost.threads")
  if (!is.null(option)) {
    check_count(option, "costboost.threads")
  } else if (is.null(the$allotted) && shares_cores()) {
    1L
  } else {
    min(allowed_cores(), count_in("OMP_NUM_THREADS"), if (nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))) 2L)
  }
}

#' The cores that a container's quota and a cluster's scheduler allow
#'
#' Both are set before the process starts, and asking takes longer than predicting a row, so it is done once.
#' @noRd
allowed_cores <- function() {
  the$allowed_cores <- the$allowed_cores %||% as.integer(parallelly::availableCores(
    methods = c("cgroups.cpuset", "cgroups.cpuquota", "cgroups2.cpu.max", "LSF", "PJM", "PBS", "SGE", "Slurm"),
    default = c(current = engine_cores())
  ))
  min(the$allowed_cores, engine_cores())
}

#' Whether this process is one of several that somebody has started side by side: a fork, or a worker of future's
#' @noRd
shares_cores <- function() {
  Sys.getpid() != the$pid || (isNamespaceLoaded("future") && isTRUE(getOption("mc.cores") == 1))
}

#' The most threads for one of several workers
#' @param place List of the `caller`'s host, the number of `workers`, their `hosts` where those are known, and the
#'   caller's option for `threads`.
#' @noRd
worker_threads <- function(place) {
  cores <- if (!is.null(place$hosts)) {
    allowed_cores() %/% max(1L, sum(place$hosts == host_name()))
  } else if (place$caller == host_name()) {
    allowed_cores() %/% place$workers
  } else {
    parallelly::availableCores()
  }
  max(1L, min(cores, place$threads))
}

#' The positive count in an environment variable, or `Inf`
#' @param variable String: its name.
#' @noRd
count_in <- function(variable) {
  count <- strtoi(Sys.getenv(variable), 10L)
  if (isTRUE(count > 0L)) count else Inf
}

host_name <- function() Sys.info()[["nodename"]]
