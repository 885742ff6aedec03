#' Moving from xgboost
#'
#' @includeRmd vignettes/xgboost.Rmd description
#' @name xgboost-differences
NULL
