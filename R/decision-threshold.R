# The rule that a payoff implies, as thresholds.

#' The probability at which the best action changes
#'
#' Elkan's threshold: the probability of an outcome at which two actions have the same expected profit. At or
#' above it, the action that suits that outcome is taken.
#'
#' @param payoff A payoff with two outcomes; see [payoff()].
#' @param data Data frame for the payoff's formulas, or `NULL`.
#' @param outcome String: the outcome whose probability the threshold is for; for a [payoff()] whose outcomes have
#'   no names, `"positive"` or `"negative"`. By default the positive one, or else the one written second. Give it
#'   whenever another package will apply the threshold, since that package has its own idea of which class is meant.
#' @return A number, named for its outcome; or one for each row where the payoffs differ by row. Where one action
#'   always wins, a warning says so, and the threshold is 0 or `Inf`, so that `prob >= threshold` still picks
#'   it. With more than two actions and constant payoffs: the thresholds between those that ever win,
#'   named after them.
#' @references Charles Elkan, "The foundations of cost-sensitive learning", IJCAI 2001.
#' @examples
#' bayes_threshold(payoff(tn = 3, fn = -10))
#' bayes_threshold(payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0)), outcome = "no")
#' bayes_threshold(payoff(fp = -5, fn = ~ -amount), data.frame(amount = c(20, 500)))
#' @export
bayes_threshold <- function(payoff, data = NULL, outcome = NULL) {
  cells <- payoff_cells(payoff, nrow(data), data)
  if (ncol(cells) != 2L || (nrow(cells) > 2L && !is_constant(cells))) {
    fail(c(
      "A threshold needs two outcomes, and either two actions or payoffs that are the same for all rows.",
      i = "{.fn decide} handles any payoff."
    ))
  }
  side <- threshold_outcome(payoff, outcome, nrow(cells) == 2L && is_constant(cells))
  cells <- cells[, c(3L - side, side)]
  if (nrow(cells) > 2L) {
    winners <- winning_actions(cells)
    if (length(winners$actions) == 1L) cli::cli_warn("The action {.val {winners$actions}} always wins.")
    return(stats::setNames(winners$cuts, sprintf("%s|%s", utils::head(winners$actions, -1L), winners$actions[-1L])))
  }
  cells <- cells[threshold_actions(payoff, cells), ]
  threshold <- crossing(cells)
  warn_of_thresholds(threshold, cells)
  name <- if (payoff$positional) outcome %||% payoff$positive else colnames(cells)[2L]
  if (is_constant(cells)) stats::setNames(threshold, name) else threshold
}

#' Which of a payoff's two outcomes a threshold is asked for: 1 or 2
#' @inheritParams bayes_threshold
#' @param named Flag: will the result say which it is?
#' @noRd
threshold_outcome <- function(payoff, outcome, named) {
  if (is.null(outcome)) {
    if (!named && !has_positive(payoff)) fail_no_positive("A threshold", colnames(payoff$cells), "Or give `outcome`.")
    return(2L)
  }
  if (!is.atomic(outcome) || length(outcome) != 1L) fail("{.arg outcome} must be one name, not {describe(outcome)}.")
  side <- stated_outcome(NULL, payoff, name = as.character(outcome))
  if (is.na(side) && payoff$positional) side <- match(outcome, c("negative", "positive"))
  if (is.na(side)) {
    fail("{.arg outcome} must be one of {some_of(payoff_words(payoff)$outcomes)}, not {describe(outcome)}.")
  }
  side
}

#' Thresholds on the probability of a payoff's second outcome; one that is named for the first is turned round
#' @param threshold Value that must be thresholds.
#' @inheritParams align_prob
#' @param second Whole number: the outcome that is second for the caller.
#' @noRd
align_threshold <- function(threshold, payoff, levels, second = 2L) {
  side <- if (length(threshold) == 1L) stated_outcome(NULL, payoff, levels, names(threshold)) else NA
  values <- check_thresholds(threshold, "threshold")
  if (side %in% (3L - second)) 1 - values else values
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

#' @param x Value that must be thresholds: probabilities, or infinite for "never" and "always".
#' @param arg String: the argument that it came in.
#' @noRd
check_thresholds <- function(x, arg) {
  if (!is.numeric(x) || length(x) == 0L) fail("{.arg {arg}} must be probabilities, not {describe(x)}.")
  check_rows(is.na(x) | (is.finite(x) & (x < 0 | x > 1)), x, sprintf("`%s`", arg), "missing or out-of-range")
  as.double(x)
}
