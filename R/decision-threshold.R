# The rule that a payoff implies, as thresholds and in words.

#' The probability at which the best action changes
#'
#' Elkan's threshold: the probability of the positive outcome at which two actions have the same
#' expected profit. At or above it, the action that suits the positive outcome is taken.
#'
#' @param payoff A payoff with two outcomes; see [payoff()].
#' @param data Data frame for the payoff's formulas, or `NULL`.
#' @return A number, or one for each row where the payoffs differ by row. Where one action always
#'   wins, a warning says so, and the threshold is 0 or `Inf`, so that `prob >= threshold` still picks
#'   it. With more than two actions and constant payoffs: the thresholds between those that ever win,
#'   named after them.
#' @references Charles Elkan, "The foundations of cost-sensitive learning", IJCAI 2001.
#' @examples
#' bayes_threshold(payoff(tn = 3, fn = -10))
#' bayes_threshold(payoff(fp = -5, fn = ~ -amount), data.frame(amount = c(20, 500)))
#' @export
bayes_threshold <- function(payoff, data = NULL) {
  cells <- payoff_cells(payoff, nrow(data), data)
  if (ncol(cells) != 2L || (nrow(cells) > 2L && !is_constant(cells))) {
    fail(c(
      "A threshold needs two outcomes, and either two actions or payoffs that are the same for all rows.",
      i = "{.fn decide} handles any payoff."
    ))
  }
  if (nrow(cells) > 2L) {
    winners <- winning_actions(cells)
    if (length(winners$actions) == 1L) cli::cli_warn("The action {.val {winners$actions}} always wins.")
    return(stats::setNames(winners$cuts, sprintf("%s|%s", utils::head(winners$actions, -1L), winners$actions[-1L])))
  }
  cells <- cells[threshold_actions(payoff, cells), ]
  threshold <- crossing(cells)
  warn_of_thresholds(threshold, cells)
  threshold
}

#' @param threshold Numeric vector from `crossing()`.
#' @param cells List matrix, with the actions in the order of `threshold_actions()`.
#' @noRd
warn_of_thresholds <- function(threshold, cells) {
  rows <- function(flags) if (length(flags) > 1L) sprintf(" in %d of %d rows", sum(flags), length(flags)) else ""
  for (side in 1:2) {
    always <- threshold == c(Inf, 0)[side]
    if (any(always)) cli::cli_warn("The action {.val {rownames(cells)[side]}} always wins{rows(always)}.")
  }
  reversed <- cells[[2L, 1L]] > cells[[1L, 1L]] & cells[[2L, 2L]] < cells[[1L, 2L]]
  if (any(reversed)) {
    cli::cli_warn("The action {.val {rownames(cells)[2L]}} wins below the threshold, not above{rows(reversed)}.")
  }
}

#' Where the second of two actions draws level with the first; 0 or `Inf` where one always wins
#' @param cells List matrix of two actions by two outcomes.
#' @noRd
crossing <- function(cells) {
  rows <- if (min(lengths(cells)) == 0L) 0L else max(lengths(cells))
  if_negative <- rep_len(cells[[2L, 1L]] - cells[[1L, 1L]], rows)
  if_positive <- rep_len(cells[[2L, 2L]] - cells[[1L, 2L]], rows)
  threshold <- if_negative / (if_negative - if_positive)
  threshold[if_negative >= 0 & if_positive >= 0] <- 0
  # Ties go where decide() sends them.
  threshold[if_negative <= 0 & if_positive <= 0 & (if_positive < 0 | if_negative == 0)] <- Inf
  threshold
}

#' The threshold that all rows share, as they do when payoffs are in proportion; or `NULL`
#' @inheritParams crossing
#' @noRd
common_threshold <- function(cells) {
  threshold <- crossing(cells)
  if (length(threshold) > 0L && max(threshold) <= min(threshold) + 1e-9) threshold[1L]
}

#' The action below a threshold, and the one at or above it
#' @param payoff A payoff.
#' @param cells Its list matrix of numbers, with the positive outcome second.
#' @noRd
threshold_actions <- function(payoff, cells) {
  if (!identical(dim(cells), c(2L, 2L))) {
    fail(c(
      "A threshold needs two actions and two outcomes, but the payoff has {nrow(cells)} and {ncol(cells)}.",
      i = "{.fn decide} and {.fn profit} without a threshold handle any payoff."
    ))
  }
  if (payoff$positional && identical(colnames(cells), colnames(payoff$cells))) {
    return(1:2)
  }
  order(vapply(1:2, function(action) sum(cells[[action, 2L]] - cells[[action, 1L]]) / max(lengths(cells[action, ])), 0))
}

#' The `actions` that win as the probability rises from 0 to 1, and the `cuts` between them
#' @param cells List matrix of constants with two outcomes.
#' @noRd
winning_actions <- function(cells) {
  start <- unlist(cells[, 1L])
  slope <- unlist(cells[, 2L]) - start
  meets <- -outer(start, start, "-") / outer(slope, slope, "-")
  edges <- sort(unique(c(0, meets[which(meets > 0 & meets < 1)], 1)))
  # Three lines through one point meet at values that differ by rounding.
  edges <- edges[c(TRUE, diff(edges) > 1e-12)]
  runs <- rle(choose_actions((edges[-1L] + utils::head(edges, -1L)) / 2, cells))
  list(actions = rownames(cells)[runs$values], cuts = edges[1L + cumsum(utils::head(runs$lengths, -1L))])
}

#' What to call the actions and outcomes
#' @param payoff A payoff.
#' @noRd
payoff_words <- function(payoff) {
  if (payoff$positional) {
    list(actions = c("predict 0", "predict 1"), outcomes = c("negative", payoff$positive %||% "positive"))
  } else {
    list(actions = rownames(payoff$cells), outcomes = colnames(payoff$cells))
  }
}

#' A payoff's rule, as a sentence
#' @param payoff A payoff.
#' @noRd
describe_rule <- function(payoff) {
  cells <- payoff$cells
  if (!is_constant(cells)) {
    return("each row gets the action of highest expected profit under its own payoffs.")
  }
  words <- payoff_words(payoff)
  rownames(cells) <- words$actions
  profits <- array(unlist(cells), dim(cells))
  dominant <- which(colSums(t(profits) >= apply(profits, 2L, max)) == ncol(profits))
  if (length(dominant) > 0L) {
    return(sprintf("%s always wins, whatever the outcome.", words$actions[dominant[1L]]))
  }
  if (ncol(cells) > 2L) {
    return("each row gets the action of highest expected profit.")
  }
  winners <- winning_actions(cells)
  never <- setdiff(words$actions, winners$actions)
  paste0(
    describe_cuts(winners$actions, winners$cuts, words$outcomes[2L]),
    if (length(never) > 0L) sprintf(" Never %s.", paste(never, collapse = " or "))
  )
}

#' @param actions Character vector, in order of rising probability.
#' @param cuts Numeric vector of the thresholds between them.
#' @param outcome String: the positive outcome.
#' @noRd
describe_cuts <- function(actions, cuts, outcome) {
  below <- sprintf("%s if P(%s) < %s", utils::head(actions, -1L), outcome, signif(cuts, 3L))
  sprintf("%s, else %s.", paste(below, collapse = ", else "), actions[length(actions)])
}

#' @export
print.costboost_payoff <- function(x, ...) {
  words <- payoff_words(x)
  amounts <- vapply(x$cells, function(cell) {
    if (rlang::is_formula(cell)) {
      paste("earns", rlang::expr_text(cell[[2L]], width = 500L))
    } else if (length(cell) != 1L) {
      sprintf("earns %s (%d rows)", paste(money(range(cell)), collapse = " to "), length(cell))
    } else {
      paste(if (cell < 0) "loses" else "earns", money(abs(cell)))
    }
  }, "")
  phrases <- matrix(paste(amounts, "if", words$outcomes[col(x$cells)]), nrow(x$cells))
  cat(sprintf("Payoffs of %d actions under %d outcomes\n", nrow(phrases), ncol(phrases)))
  writeLines(paste0("  ", format(paste0(words$actions, ":")), " ", apply(phrases, 1L, toString)))
  print_field("Rule", describe_rule(x))
  invisible(x)
}
