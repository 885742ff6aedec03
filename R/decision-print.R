# A payoff and its rule, in words.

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
  if (length(cuts) == 1L && (cuts <= 0 || cuts > 1)) {
    return(sprintf("always %s.", actions[1L + (cuts <= 0)]))
  }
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
  count <- ncol(x$cells)
  numeric <- count == 1L || !is.null(x$terms)
  when <- if (numeric) c("", paste(" per unit of", names(x$terms))) else paste(" if", words$outcomes)
  phrases <- matrix(paste0(amounts, when[col(x$cells)]), nrow(x$cells))
  cat("Payoffs of", nrow(phrases), "actions under", if (numeric) "a numeric outcome\n" else paste(count, "outcomes\n"))
  writeLines(paste0("  ", format(paste0(words$actions, ":")), " ", apply(phrases, 1L, toString)))
  if (!numeric) print_field("Rule", describe_rule(x))
  invisible(x)
}
