# What a model file holds besides a booster. The layer of fits supplies the methods.

#' @param model A booster or a fit.
#' @return List of
#'   * `fit`: plain R values that `restore_fit()` gets back, or `NULL`;
#'   * `served`: how the model's margins follow from its booster's, as a list of one `slope` and an `offset` for
#'     each output; or `NULL` where no straight line does, so that xgboost must refuse the file;
#'   * `attributes`: a named list of strings to add to the file's attributes.
#' @noRd
file_extras <- function(model) UseMethod("file_extras")

#' @export
file_extras.default <- function(model) list(fit = NULL, served = list(slope = 1, offset = 0), attributes = list())

#' @param stored List of class `costboost_stored`, whose one element is the `fit` of `file_extras()`.
#' @param booster The file's booster.
#' @noRd
restore_fit <- function(stored, booster) UseMethod("restore_fit")
