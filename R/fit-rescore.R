# What a source of values provides for asking "why?" and "what if?" of a fit; see also fit-values.R.

#' What `fit_predictions()` gives where the booster has these margins
#' @param fit A fit.
#' @param margins Matrix of rows by the booster's outputs.
#' @noRd
margin_predictions <- function(fit, margins) UseMethod("margin_predictions")

#' The scores of a fit's held-out rows under other payoffs, without limits and with their `rewards`
#' @inheritParams margin_predictions
#' @param cells List matrix of numbers, like that of the held-out rows.
#' @noRd
rescore_held_out <- function(fit, cells) UseMethod("rescore_held_out")

#' @export
margin_predictions.costboost <- function(fit, margins) {
  if (ncol(margins) == 1L) margins <- margins[, 1L]
  corrected_prob(fit, margins_as_prob(margins, seq_along(fit$outcomes), fit$outcomes))
}

#' @export
rescore_held_out.costboost <- function(fit, cells) {
  prob <- fit$held_out$prob
  if (!is.matrix(prob)) prob <- as.double(prob)
  list(prob = prob, cells = cells, rewards = realise(fit$held_out$outcome, cells))
}

#' A fit that has kept the values and rewards of its held-out rows
#' @param fit Value that must be such a fit.
#' @noRd
as_assessed_fit <- function(fit) {
  fit <- as_fit(fit)
  if (is.null(fit$held_out$rewards)) {
    fail(c(
      "This fit does not hold the payoffs of its held-out rows.",
      i = "A model file leaves them out, whereas {.fn saveRDS} keeps them. A fit from version 0.1.0 must be made again."
    ))
  }
  fit
}
