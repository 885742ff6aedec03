#' Correct probabilities for a different base rate
#'
#' A model that was trained where 50% of rows are positive overstates the risk where 5% are. If the
#' rows of each outcome look alike in both places, Bayes' theorem gives the correction. The same undoes
#' class weights, which act as a change of base rate.
#'
#' @param prob Numeric vector of one outcome's probabilities, or a matrix with a column for each outcome.
#' @param from,to The base rate in training and in use: for a vector, the share of its outcome; for a matrix, a
#'   numeric vector with a share for each column. Shares with names are matched to the outcomes by name.
#' @return Probabilities in the shape of `prob`.
#' @examples
#' adjust_base_rate(c(0.2, 0.5, 0.9), from = 0.5, to = 0.05)
#' @export
adjust_base_rate <- function(prob, from, to) {
  prob <- as_prob(prob)
  known <- colnames(prob) %||% prob_outcomes(prob)
  shares <- function(x, arg) {
    x <- c(x)
    names <- known %||% as.character(seq_len(max(2L, NCOL(prob))) - 1L)
    if (is.null(known) && !is.null(names(x))) {
      # A vector without a stated outcome is the positive one's.
      names(x) <- if (is.matrix(prob)) names(x) else plain_side(names(x)) - 1L
      if (!all(names(x) %in% names)) fail("{.arg {arg}} names outcomes, but {.arg prob} does not say which it is of.")
    }
    if (is.null(names(x)) && length(x) == length(names)) names(x) <- names
    as_shares(x, names, arg, !is.matrix(prob) || !is.na(positive_index(names)) && positive_index(names) == 2L)
  }
  adjusted <- rescale_odds(prob, shares(to, "to") / shares(from, "from"))
  if (inherits(prob, "costboost_prob")) new_prob(adjusted, known) else adjusted
}

#' Multiply each outcome's probability by a factor, and rescale to a sum of one
#' @param prob Vector of the second outcome's probabilities, or a matrix.
#' @param factors Numeric vector with a value for each outcome.
#' @noRd
rescale_odds <- function(prob, factors) {
  if (all(factors == factors[1L])) {
    return(prob)
  }
  if (!is.matrix(prob)) {
    return(prob * factors[2L] / (prob * factors[2L] + (1 - prob) * factors[1L]))
  }
  scaled <- prob * rep(factors, each = nrow(prob))
  scaled / rowSums(scaled)
}
