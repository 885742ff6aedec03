# The bins of the DMatrix that was last trained on are kept for the next fit on it, or on a copy with other labels.
# R's collector cannot see their size, so there is never more than one set. They lie outside the DMatrix, which stays
# plain R data, and go when it does.

#' A pointer to the engine's store for a DMatrix's bins
#' @param dmatrix A DMatrix.
#' @param features List from `align_features()`: its features as they are trained on.
#' @noRd
bin_store <- function(dmatrix, features) {
  # One that 0.1.0 stored has no identity.
  identity <- dmatrix$identity %||% dmatrix
  kept <- if (!is.null(the$bins)) rlang::wref_value(the$bins)
  if (!is.null(kept)) {
    if (identical(rlang::wref_key(the$bins), identity) && identical(kept$features, features)) {
      return(kept$store)
    }
    kept$free()
  }
  kept <- new_kept_bins(features)
  the$bins <- rlang::new_weakref(identity, kept, finalizer = kept$free)
  kept$store
}

#' An environment of the `features`, their `store` and a function to `free()` both; it must not hold the DMatrix
#' @inheritParams bin_store
#' @noRd
new_kept_bins <- function(features) {
  kept <- list2env(list(features = features, store = bin_store_new()))
  rm(features)
  kept$free <- function(...) {
    bin_store_free(kept$store)
    kept$features <- NULL
  }
  kept
}
