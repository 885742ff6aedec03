# In tibbles and dplyr, our probabilities mix with plain numbers, and keep their outcome where all parts share it.

#' @exportS3Method vctrs::vec_ptype2 costboost_prob.costboost_prob
vec_ptype2.costboost_prob.costboost_prob <- function(x, y, ...) { # nolint: object_length_linter.
  if (identical(prob_outcomes(x), prob_outcomes(y))) x[0L] else double()
}

#' @exportS3Method vctrs::vec_ptype2 costboost_prob.double
vec_ptype2.costboost_prob.double <- function(x, y, ...) double()

#' @exportS3Method vctrs::vec_ptype2 double.costboost_prob
vec_ptype2.double.costboost_prob <- function(x, y, ...) double()

#' @exportS3Method vctrs::vec_cast double.costboost_prob
vec_cast.double.costboost_prob <- function(x, to, ...) bare_prob(x)

#' @exportS3Method vctrs::vec_cast costboost_prob.double
vec_cast.costboost_prob.double <- function(x, to, ...) new_prob(x, prob_outcomes(to))

#' @exportS3Method vctrs::vec_ptype_abbr costboost_prob
vec_ptype_abbr.costboost_prob <- function(x, ...) "prob"
