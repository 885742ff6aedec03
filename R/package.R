#' @section Threads:
#' Training and prediction use every core that the process may run on and that its container's quota or
#' cluster's scheduler allows, fewer for small jobs. The parameter `nthread` sets the count for one model,
#' and `options(costboost.threads = )` or the environment variables `OMP_NUM_THREADS` and
#' `OMP_THREAD_LIMIT` set it for all. The default is two under `R CMD check`, and one in a child forked by
#' [parallel::mclapply()]. Results never depend on the count.
#'
#' @section Instruction sets:
#' The widest vector instructions that the processor has are chosen at run time.
#' `options(costboost.isa = )` caps them at `"baseline"`, `"avx2"` or `"avx512"`. Results are the
#' same on all three.
#'
#' @section Errors:
#' Errors about input have the class `costboost_error`.
#'
#' @seealso `vignette("coupons")`, `vignette("frameworks")`, and [xgboost-differences] for what differs from xgboost.
#' @aliases costboost-package NULL
#' @keywords internal
#' @useDynLib costboost, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom rlang %||% .data
"_PACKAGE"

# Lets data.table's `[` work in this package's code.
.datatable.aware <- TRUE

.onLoad <- function(libname, pkgname) {
  the$pid <- Sys.getpid()
  the$compiled <- list()
  # At once if the framework is loaded, and otherwise when it is.
  rlang::on_package_load("parsnip", register_parsnip())
  rlang::on_package_load("mlr3", register_mlr3())
}
