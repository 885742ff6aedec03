# A payoff is a list:
#   cells       list matrix of actions by outcomes; of two outcomes, the second is the positive one if either is.
#               For a numeric outcome it has one column, which a fit turns into a column for each of its `terms`.
#   positional  TRUE for payoff(), whose outcomes are a label's negative and positive value
#   positive    the name of the positive outcome where the user gave it, else NULL

#' State what each action earns
#'
#' Payoffs are profits: more is better, and costs are negative. `payoff()` takes the four cells of a
#' yes-or-no decision. `payoff_table()` takes any actions and outcomes. `as_payoff()` converts a
#' matrix. Printing a payoff shows it in words, with the rule that it implies.
#'
#' @section Cells:
#' A cell is a number, a numeric vector with one value for each row, or a one-sided formula on the
#' data, such as `~ -amount`. A formula also works on new rows, so models need that form. It must use
#' only what is known when the decision is made. A factor counts by its text, so `~ rate[tier]` looks up by name.
#'
#' A fit keeps the constants and functions that a formula uses, and the training value of a summary such as
#' `mean(amount)`. It refuses a formula that it cannot repeat for one row alone, such as `~ rank(amount)` or
#' `~ -train$amount`.
#'
#' @section Payoffs of an experiment:
#' A payoff assumes what each action does. To measure that from an A/B test, give [costboost()] a `treatment`; see
#' [costboost-experiments]. A cell is then what the action earns when that outcome follows it, and with a numeric
#' outcome each action is one formula: `payoff_table(coupon = ~ 0.3 * spend - 0.5, nothing = ~ 0.3 * spend)`.
#'
#' Do not multiply a payoff by the treatment's column instead. The rule would then go by which rows happened to be
#' treated, which is not known when deciding, and the "gain" can be many times what is possible.
#'
#' @section The positive outcome:
#' Outcomes are matched to a label's values by name, so their order never matters. Some things need one of two
#' outcomes to be the positive one: `payoff()` itself, a plain vector of probabilities, a bare `base_rate`. It is
#' the one that you name, or else `yes`, `TRUE`, `1` or `positive` where the outcomes are such a pair. With any other
#' pair, such as `good` and `bad`, those things stop until you name it.
#'
#' @param tp,fp Cells: what predicting 1 earns when the outcome is positive, and when it is negative.
#' @param fn,tn Cells: what predicting 0 earns when the outcome is positive, and when it is negative.
#' @param positive,.positive String or `NULL`: the positive outcome.
#' @param ... One named argument for each action: a named numeric vector, or a named list of cells,
#'   with a value for each outcome. Outcomes are matched to the label's values by name. For an experiment with a
#'   numeric outcome: one cell, which may use the outcome.
#' @param matrix Numeric matrix with a row for each action and a column for each outcome, all named.
#'   It may be the other way round if its dimensions are named so: `truth`, `actual`, `outcome`, `observed`,
#'   `reference` or `label` for the rows, or `action`, `decision`, `predicted` or `prediction` for the columns.
#' @param type String: does `matrix` hold profits or costs? A matrix without a negative number needs it, unless its
#'   actions are named after the outcomes and the right ones earn most.
#' @return An object of class `costboost_payoff`. The actions of `payoff()` are `"0"` and `"1"`.
#' @seealso [decide()], [profit()], [costboost()]
#' @examples
#' payoff(tn = 3, fn = -10)
#' payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#'
#' payoff_table(
#'   approve = list(good = ~ 0.1 * amount, bad = ~ -amount),
#'   decline = c(good = 0, bad = 0)
#' )
#'
#' costs <- rbind(accept = c(good = 0, bad = 5), refuse = c(good = 1, bad = 0))
#' as_payoff(costs, type = "cost")
#' @export
payoff <- function(tp = 0, fp = 0, fn = 0, tn = 0, positive = NULL) {
  cells <- base::matrix(list(tn, fp, fn, tp), 2L, dimnames = list(c("0", "1"), c("0", "1")))
  new_payoff(cells, TRUE, positive)
}

#' @rdname payoff
#' @export
payoff_table <- function(..., .positive = NULL) {
  actions <- rlang::list2(...)
  if (length(actions) < 2L || !rlang::is_dictionaryish(actions)) {
    fail("A payoff table needs two or more actions, each with its own name.")
  }
  formulas <- has_formula(actions)
  if (any(formulas) && all(formulas | (vapply(actions, is.numeric, NA) & lengths(lapply(actions, names)) == 0L))) {
    return(new_payoff(array(actions, c(length(actions), 1L), list(names(actions), "any")), FALSE, .positive))
  }
  outcomes <- names(actions[[1L]])
  rows <- Map(function(cells, action) {
    if (!is.vector(cells) || length(cells) < 2L || !rlang::is_dictionaryish(cells)) {
      fail(c(
        "The action {.val {action}} needs two or more outcomes, each with its own name.",
        i = "Use `c()` for numbers, and `list()` for vectors and formulas."
      ))
    }
    if (!setequal(names(cells), outcomes)) {
      fail("{.val {action}} has the outcomes {some_of(names(cells))}, but the first action has {some_of(outcomes)}.")
    }
    as.list(cells)[outcomes]
  }, actions, names(actions))
  cells <- t(array(unlist(rows, recursive = FALSE), c(length(outcomes), length(rows)), list(outcomes, names(rows))))
  new_payoff(cells, FALSE, .positive)
}

#' @rdname payoff
#' @export
as_payoff <- function(matrix, type = c("profit", "cost"), positive = NULL) {
  stated <- !missing(type)
  type <- check_choice(type[1L], "type", c("profit", "cost"))
  if (is.data.frame(matrix)) matrix <- as.matrix(matrix)
  if (!is.matrix(matrix) || !is.numeric(matrix) || is.null(rownames(matrix)) || is.null(colnames(matrix))) {
    fail("{.arg matrix} must be a numeric matrix with actions as row names and outcomes as column names.")
  }
  if (actions_in_columns(matrix)) matrix <- t(matrix)
  if (!stated && all(matrix >= 0) &&
    !any(right_over_wrong(array(as.list(matrix), dim(matrix), dimnames(matrix))) > 0)) {
    fail("{.arg matrix} has no negative number, so it may hold profits or costs. Say which with {.arg type}.")
  }
  profits <- if (type == "cost") 0 - matrix else matrix
  actions <- lapply(seq_len(nrow(profits)), function(i) stats::setNames(as.vector(profits[i, ]), colnames(profits)))
  payoff_table(!!!stats::setNames(actions, rownames(profits)), .positive = positive)
}

#' Whether the names of a matrix's dimensions say that its rows are the outcomes
#' @inheritParams payoff
#' @noRd
actions_in_columns <- function(matrix) {
  axes <- tolower(names(dimnames(matrix)) %||% c("", ""))
  outcomes <- axes %in% c("truth", "true", "actual", "outcome", "observed", "obs", "reference", "label")
  actions <- axes %in% c("action", "decision", "predicted", "prediction", "pred")
  turned <- outcomes[1L] || actions[2L]
  upright <- actions[1L] || outcomes[2L]
  # Where actions and outcomes share their names, no label could show that the matrix is the wrong way round.
  if ((turned && upright) ||
    (!turned && !upright && any(nzchar(axes)) && all(colnames(matrix) %in% rownames(matrix)))) {
    fail(c(
      "It is unclear which dimension of {.arg matrix} holds the actions: they are named {some_of(axes)}.",
      i = "Name them \"action\" and \"outcome\"."
    ))
  }
  turned
}

#' @param cells List matrix of actions by outcomes.
#' @param positional Flag.
#' @param positive String or `NULL`.
#' @noRd
new_payoff <- function(cells, positional, positive) {
  result <- structure(list(cells = cells, positional = positional), class = "costboost_payoff")
  result$cells[] <- Map(function(cell, subject) {
    if (rlang::is_formula(cell, lhs = FALSE)) cell else as_cell(cell, subject)
  }, cells, cell_names(result))
  if (!any(has_formula(cells))) check_not_inverted(result, result$cells)
  if (ncol(cells) == 2L && positive_index(colnames(cells)) %in% 1L) result$cells <- result$cells[, 2:1]
  with_positive(result, positive)
}

#' A payoff whose positive outcome is named
#' @param payoff A payoff.
#' @param positive String, or `NULL` to change nothing.
#' @noRd
with_positive <- function(payoff, positive) {
  if (is.null(positive)) {
    return(payoff)
  }
  if (!is.atomic(positive) || length(positive) != 1L || is.na(positive) || ncol(payoff$cells) != 2L) {
    fail("{.arg positive} must name one of exactly two outcomes, not be {describe(positive)}.")
  }
  positive <- as.character(positive)
  if (!payoff$positional) {
    payoff$cells <- payoff$cells[, order(1:2 == positive_index(colnames(payoff$cells), positive))]
  } else if (outcome_key(payoff$positive %||% positive) != outcome_key(positive)) {
    fail("{.arg positive} is {.val {positive}}, but the payoff's positive outcome is {.val {payoff$positive}}.")
  }
  payoff$positive <- positive
  payoff
}

#' @param x Value that must be a payoff.
#' @param numeric Flag: may it be for a numeric outcome?
#' @noRd
check_payoff <- function(x, numeric = FALSE) {
  if (!inherits(x, "costboost_payoff")) {
    fail("{.arg payoff} must come from {.fn payoff}, {.fn payoff_table} or {.fn as_payoff}, not be {describe(x)}.")
  }
  if (!numeric && ncol(x$cells) == 1L) {
    fail(c(
      "A payoff with one formula for each action is for {.fn costboost} with a {.arg treatment}.",
      i = "Otherwise give each action a value for each outcome: `list(good = ~ 0.1 * amount, bad = ~ -amount)`."
    ))
  }
  x
}
