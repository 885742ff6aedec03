# Which outcome is which. Outcomes are matched by name, and the positive one of two is either named by the user or
# plain from the pair. Order never says.

#' What a name plainly means: 1 for "no" and its like, 2 for "yes", else `NA`
#' @param names Character vector.
#' @noRd
plain_side <- function(names) {
  words <- c("no", "yes", "n", "y", "false", "true", "f", "t", "0", "1", "negative", "positive", "neg", "pos")
  (match(tolower(trim_text(as.character(names))), words) - 1L) %% 2L + 1L
}

#' Which of two outcomes is the positive one: 1, 2, or `NA` if that is unclear
#' @param names Character vector of length two.
#' @param positive String or `NULL`: the one that the user named.
#' @noRd
positive_index <- function(names, positive = NULL) {
  if (is.null(positive)) {
    return(if (setequal(plain_side(names), 1:2)) which.max(plain_side(names)) else NA_integer_)
  }
  index <- match(outcome_key(positive), outcome_key(names))
  if (is.na(index)) fail("The positive outcome {.val {positive}} is not among the values {some_of(names)}.")
  index
}

#' Whether the second of a payoff's two outcomes is known to be the positive one
#' @param payoff A payoff.
#' @noRd
has_positive <- function(payoff) {
  ncol(payoff$cells) == 2L && !is.na(positive_index(colnames(payoff$cells), if (!payoff$positional) payoff$positive))
}

#' Stop for want of a positive outcome
#' @param what String: what needs one.
#' @param names Character vector of the two outcomes.
#' @param remedy String: another way out, or `NULL`.
#' @noRd
fail_no_positive <- function(what, names, remedy = NULL) {
  fail(c(
    "{what} needs a positive outcome, and it is unclear which of {some_of(names)} that is.",
    i = "Name it with {.arg positive} (in {.fn payoff_table}, {.arg .positive}).",
    i = if (!is.null(remedy)) "{remedy}"
  ))
}

#' The payoff's outcome for each of some names
#' @param payoff A payoff.
#' @param names Character vector.
#' @param subject String that says where the names come from.
#' @param used Logical vector: the names that must match.
#' @return Integer vector; `NA` only for names that are not used.
#' @noRd
match_outcomes <- function(payoff, names, subject = "The label", used = TRUE) {
  if (payoff$positional) {
    return(match_positions(payoff, names, if (length(names) > 2L) names[used] else names, subject))
  }
  index <- match(outcome_key(names), outcome_key(colnames(payoff$cells)))
  if (any(is.na(index) & used)) {
    fail(c(
      "{subject} has values that are not outcomes of the payoff: {some_of(names[used & is.na(index)])}.",
      i = "The payoff's outcomes are {some_of(colnames(payoff$cells))}; they are matched by name."
    ))
  }
  index
}

#' @inheritParams match_outcomes
#' @param values Character vector: the names that count.
#' @noRd
match_positions <- function(payoff, names, values, subject) {
  if (length(values) == 1L && is.null(payoff$positive) && !is.na(plain_side(values))) {
    return(ifelse(names == values, plain_side(values), NA_integer_))
  }
  if (length(values) != 2L) {
    fail(c(
      "{subject} has the values {some_of(values)}, but {.fn payoff} needs 0 and 1, or two levels.",
      i = "{.fn payoff_table} takes any outcomes by name."
    ))
  }
  positive <- positive_index(values, payoff$positive)
  if (is.na(positive)) fail_no_positive("`payoff()`", values)
  ifelse(names %in% values, 1L + (names == values[positive]), NA_integer_)
}

#' Each row's outcome, as a column of the payoff
#' @inheritParams match_outcomes
#' @param classes Factor from `as_classes()`.
#' @noRd
outcome_codes <- function(payoff, classes) {
  match_outcomes(payoff, levels(classes), used = tabulate(classes, nlevels(classes)) > 0L)[classes]
}

#' A positive number for each outcome, in order
#' @param x Numeric vector, named by outcome.
#' @param names Character vector of the outcomes.
#' @param arg String: the argument that `x` came in.
#' @noRd
per_outcome <- function(x, names, arg) {
  x <- c(x)
  found <- match(outcome_key(names), outcome_key(names(x)))
  if (!is.numeric(x) || length(x) != length(names) || anyNA(found) || !all(is.finite(x) & x > 0)) {
    fail("{.arg {arg}} must have a number above 0 for each of the {length(names)} outcomes, by name: {some_of(names)}.")
  }
  unname(x[found])
}

#' Base rates as a share for each outcome; of two, one's share will do
#' @inheritParams per_outcome
#' @param has_positive Flag: may a bare number be taken for the second outcome's share?
#' @noRd
as_shares <- function(x, names, arg, has_positive) {
  if (length(names) == 2L && length(x) == 1L) {
    share <- check_number(x, arg, 0, 1, above = TRUE)
    if (is.null(names(x)) && !has_positive) {
      fail_no_positive(
        sprintf("`%s`", arg), names, sprintf("Or name the share's outcome: `c(%s = %s)`.", names[1L], share)
      )
    }
    index <- if (is.null(names(x))) 2L else match(outcome_key(names(x)), outcome_key(names))
    if (is.na(index)) fail("{.arg {arg}} names {.val {names(x)}}, but the outcomes are {some_of(names)}.")
    x <- stats::setNames(c(share, 1 - share), c(names[index], names[-index]))
  }
  shares <- per_outcome(x, names, arg)
  if (abs(sum(shares) - 1) > 0.02) fail("The shares in {.arg {arg}} must add up to 1, not {sum(shares)}.")
  shares / sum(shares)
}
