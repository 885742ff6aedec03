# A blend is a weighted mean of its members' margins, and so is itself one set of trees.

# Every member costs time in prediction, so a blend has few, and none that hardly counts.
most_members <- 3L
least_share <- 0.08

# The shares minimise the summed log loss plus half this times their squared distance from equal shares. On a few
# hundred rows that keeps chance from deciding.
share_penalty <- 8

#' Each member's share in the blend of least log loss
#' @param margins List with a matrix of rows by outputs for each member.
#' @param label Numeric vector: each row's class, counted from 0.
#' @param weight Numeric vector with a mean of about 1.
#' @noRd
blend_shares <- function(margins, label, weight) {
  count <- length(margins)
  equal <- shares <- rep(1 / count, count)
  columns <- do.call(cbind, lapply(margins, as.vector))
  for (newton_step in seq_len(if (count > 1L) 3L else 0L)) {
    slopes <- loss_slopes(columns, shares, label, weight)
    hessian <- slopes$hessian + diag(share_penalty, count)
    shares <- least_on_simplex(hessian, slopes$gradient + share_penalty * (shares - equal) - drop(hessian %*% shares))
  }
  shares
}

#' The `gradient` and `hessian` of the log loss in the shares
#' @param columns Matrix with each member's margins in a column, output by output.
#' @param shares Numeric vector.
#' @inheritParams blend_shares
#' @noRd
loss_slopes <- function(columns, shares, label, weight) {
  rows <- length(label)
  blended <- matrix(columns %*% shares, rows)
  prob <- as.vector(margins_as_prob(drop_column(blended)))
  hit <- as.vector(if (ncol(blended) == 1L) label else col(blended) == label + 1)
  expected <- columns * prob
  by_row <- Reduce(`+`, lapply(seq_len(ncol(blended)) - 1L, function(output) {
    expected[output * rows + seq_len(rows), , drop = FALSE]
  }))
  list(
    gradient = drop(crossprod(columns, weight * (prob - hit))),
    hessian = crossprod(columns, weight * expected) - crossprod(by_row, weight * by_row)
  )
}

#' The shares that minimise `x' hessian x / 2 + linear' x`, as the smallest are left out one by one
#' @param hessian Positive definite matrix.
#' @param linear Numeric vector.
#' @noRd
least_on_simplex <- function(hessian, linear) {
  kept <- seq_along(linear)
  repeat {
    solved <- solve(hessian[kept, kept, drop = FALSE], cbind(-linear[kept], 1), tol = 0)
    shares <- solved[, 1L] + solved[, 2L] * (1 - sum(solved[, 1L])) / sum(solved[, 2L])
    if (min(shares) >= least_share && length(kept) <= most_members) {
      return(replace(numeric(length(linear)), kept, shares / sum(shares)))
    }
    kept <- kept[-which.min(shares)]
  }
}

#' A matrix of one column as a vector
#' @param x Matrix.
#' @noRd
drop_column <- function(x) if (ncol(x) == 1L) as.vector(x) else x

#' Probabilities in the order of the payoff's outcomes; of two, the second one's
#' @param margins Vector or matrix, in the order of training.
#' @param order Integer vector: each outcome's place in that order.
#' @param names Character vector of the outcomes, or `NULL`.
#' @noRd
margins_as_prob <- function(margins, order = seq_len(max(2L, NCOL(margins))), names = NULL) {
  if (!is.matrix(margins)) {
    return(stats::plogis(if (order[2L] == 2L) margins else -margins))
  }
  odds <- exp(margins - earned(margins, max.col(margins, "first")))
  `colnames<-`((odds / rowSums(odds))[, order, drop = FALSE], names)
}

#' One booster whose margins are the weighted mean of some boosters'
#'
#' Their rounds are interleaved, so that the first half of the blend is the blend of their first halves.
#' @param boosters List of boosters that were trained on the same rows, and so start from the same base score.
#' @param shares Numeric vector that adds up to 1.
#' @noRd
blend_boosters <- function(boosters, shares) {
  scaled <- Map(function(booster, share) {
    nodes <- booster$model$nodes
    nodes[c("value", "gain")] <- lapply(nodes[c("value", "gain")], function(values) single_precision(share * values))
    nodes
  }, unname(boosters), shares)
  blend <- boosters[[1L]]
  blend$model$nodes <- do.call(Map, c(list(c), scaled))
  common <- Reduce(function(a, b) a[mapply(identical, a, b[names(a)])], lapply(boosters, `[[`, "params"))
  blend$params <- attr(blend, "params") <- common
  keep_rounds(blend, order(unlist(lapply(boosters, function(booster) seq_len(booster$niter) / booster$niter))))
}

#' What a blend is made of, in a line
#' @param members Data frame: a fit's `blend`.
#' @noRd
describe_blend <- function(members) {
  used <- members[members$share > 0, ]
  parts <- sprintf(
    "%s (depth %d, %d round%s)", used$member, used$max_depth, used$nrounds, ifelse(used$nrounds > 1L, "s", "")
  )
  if (nrow(used) > 1L) parts <- sprintf("%.0f%% %s", 100 * used$share, parts)
  paste0(
    toString(parts[order(-used$share)]), if (nrow(used) < nrow(members)) sprintf("; %d were tried", nrow(members)), "."
  )
}
