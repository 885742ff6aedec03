instruction_sets <- c("baseline", "avx2", "avx512")

#' The threads and instruction set for a call into the engine
#' @param nthread Whole number; 0 or less, or `NULL`, asks for the default.
#' @noRd
engine_resources <- function(nthread = NULL) {
  wanted <- if (isTRUE(nthread > 0L)) nthread else default_threads()
  isa <- check_choice(getOption("costboost.isa", "avx512"), "costboost.isa", instruction_sets)
  list(
    threads = min(wanted, engine_cores(), count_in("OMP_THREAD_LIMIT")),
    isa = match(isa, instruction_sets) - 1L
  )
}

#' The number of threads when a model names none
#' @noRd
default_threads <- function() {
  option <- getOption("costboost.threads")
  if (!is.null(option)) {
    check_count(option, "costboost.threads")
  } else if (Sys.getpid() != the$pid) {
    # A forked child shares the cores with its siblings.
    1L
  } else {
    min(count_in("OMP_NUM_THREADS"), if (nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))) 2L)
  }
}

#' The positive count in an environment variable, or `Inf`
#' @param variable String: its name.
#' @noRd
count_in <- function(variable) {
  count <- strtoi(Sys.getenv(variable), 10L)
  if (isTRUE(count > 0L)) count else Inf
}
