#' Compare rules on the same rows
#'
#' Scores each rule on rows whose outcome is known, and gives its paired difference from the first rule, which is
#' usually the one in use today.
#'
#' A fit decides by its own rule, with its limits, and `payoff` scores its actions. Rows that it was trained on get
#' the actions that they had when they were held out, with a warning. Other models' probabilities must be for rows
#' that those models have not seen.
#'
#' If a fit is from an experiment, the rows must be from one too. All rules are then scored as that fit's
#' [backtest()] would score them.
#'
#' @param rules Named list of two or more rules. Each is a fit from [costboost()]; probabilities, which decide by
#'   [decide()]; each row's action, as a factor or character vector; one action for all rows; or a one-sided formula
#'   that gives the actions.
#' @param label Each row's outcome, as a vector, a column's name or a one-sided formula. `NULL` finds it as the first
#'   fit did.
#' @param payoff A payoff; see [payoff()]. `NULL` takes the first fit's.
#' @param data Data frame with the columns that the fits, the payoff and any formulas use; or `NULL`.
#' @param group,weights As in [costboost()]. `NULL` takes the first fit's, if `data` has their columns.
#' @return A data frame of class `costboost_comparison`, for `autoplot()`: each `rule`, its `profit` per row, and its
#'   `difference` from the first rule with the 95% limits `lower` and `upper`.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' train <- retail[c(TRUE, FALSE), ]
#' test <- retail[c(FALSE, TRUE), ]
#' rules <- list(
#'   today = ~ ifelse(recency > 90, "coupon", "nothing"),
#'   everyone = "coupon",
#'   glm = predict(glm(returned ~ recency + order_days, binomial, train), test, type = "response"),
#'   trees = costboost(returned ~ recency + order_days, train, coupon, eta = 0.1, seed = 1)
#' )
#' compare_rules(rules, test$returned, coupon, data = test)
#' @export
compare_rules <- function(rules, label = NULL, payoff = NULL, data = NULL, group = NULL, weights = NULL) {
  if (!is.list(rules) || inherits(rules, "costboost") || length(rules) < 2L || !rlang::is_dictionaryish(rules)) {
    fail("{.arg rules} must be a list of two or more rules, each with its own name.")
  }
  is_fit <- vapply(rules, inherits, NA, "costboost")
  rules <- as.list(rules)
  rules[is_fit] <- lapply(rules[is_fit], as_fit)
  if (any(is_fit)) check_new_rows(data, "data")
  stored <- if (any(is_fit)) rules[is_fit][[1L]]$roles
  roles <- list(
    group = group %||% usable_role(stored$group, data), weights = weights %||% usable_role(stored$weights, data)
  )
  scored <- comparison_rewards(rules[is_fit], label, payoff, data, roles)
  rows <- nrow(scored$rewards)
  actions <- Map(function(rule, name) {
    withCallingHandlers(rule_actions(rule, name, scored, data), costboost_error = function(error) {
      cli::cli_abort("The rule {.val {name}} cannot be scored.", class = "costboost_error", parent = error, call = NULL)
    })
  }, rules, names(rules))
  weight <- row_weights(roles$weights, data, rows)
  sample <- new_sample(rows, weight, as_clusters(roles$group, data, rows), NULL, scored$stratum)
  kept <- which(!is.na(Reduce(`+`, actions, rowSums(scored$rewards))))
  if (length(kept) < 2L) fail("Rules are compared on two or more rows, but there {?is/are} {length(kept)}.")
  scores <- first_scores(rules, scored, data)
  paired_differences(
    take_rows(scored$rewards, kept), lapply(actions, `[`, kept), lapply(sample, `[`, kept),
    if (!is.null(scores)) scores_of_rows(scores, kept)
  )
}

#' The `rewards` that all rules are scored with, each row's `stratum`, the `payoff`, and unless they are from an
#' experiment the `label` and the `cells`
#' @param fits List of fits.
#' @param roles List of the `group` and the `weights`.
#' @inheritParams compare_rules
#' @noRd
comparison_rewards <- function(fits, label, payoff, data, roles) {
  if (length(fits) == 0L && (is.null(label) || is.null(payoff))) {
    fail("Give the {.arg label} and the {.arg payoff}, since no rule is a fit that knows them.")
  }
  if (rlang::is_string(label) || rlang::is_formula(label)) label <- row_values(label, data, NROW(data), "label")
  experiments <- Filter(function(fit) inherits(fit, "costboost_experiment"), fits)
  fit <- c(experiments, fits, list(NULL))[[1L]]
  if (is.null(label) && is.null(usable_role(fit$roles$outcome, data))) fail("Give the outcomes as {.arg label}.")
  if (length(experiments) > 0L) {
    if (!is.null(payoff) && !identical(payoff_text(check_payoff(payoff)), payoff_text(fit$payoff))) {
      fail("A fit from an experiment is scored by its own payoff, so leave {.arg payoff} out.")
    }
    fit$roles[names(roles)] <- roles
    return(c(fit_rewards(fit, data, score_rows(fit, data), label), list(payoff = fit$payoff)))
  }
  label <- label %||% row_values(fit$roles$outcome, data, nrow(data), "label")
  payoff <- check_payoff(payoff %||% fit$payoff)
  if (payoff$positional) payoff$positive <- payoff$positive %||% fit$payoff$positive
  outcome <- outcome_codes(payoff, as_classes(label, NROW(data %||% label)))
  cells <- payoff_cells(payoff, length(outcome), data)
  list(rewards = realise(outcome, cells), stratum = outcome, payoff = payoff, label = label, cells = cells)
}

#' The first model's probabilities with the payoff's cells, for the interval where stakes differ by row; or `NULL`
#' @inheritParams compare_rules
#' @inheritParams rule_actions
#' @noRd
first_scores <- function(rules, scored, data) {
  model <- Find(function(rule) inherits(rule, "costboost") || is.numeric(rule) || is.data.frame(rule), rules)
  if (is.null(model) || is.null(scored$cells) || is_constant(scored$cells)) {
    return(NULL)
  }
  if (inherits(model, "costboost")) {
    # A fit of another outcome may be compared by its actions.
    if (anyNA(match(outcome_key(unique(as.character(scored$label))), outcome_key(model$outcomes)))) {
      return(NULL)
    }
    model <- suppressWarnings(stats::predict(model, data, type = "prob"))
  }
  scored_rows(model, scored$label, scored$payoff, data)[c("prob", "cells")]
}

#' A payoff's cells as text, in an order that typing has no part in
#' @param payoff A payoff.
#' @noRd
payoff_text <- function(payoff) {
  cells <- payoff$cells
  sort(paste(rownames(cells)[row(cells)], colnames(cells)[col(cells)], vapply(cells, cell_text, "")))
}

#' @param cell Numeric vector or one-sided formula.
#' @noRd
cell_text <- function(cell) deparse1(if (rlang::is_formula(cell)) cell[[2L]] else cell)

#' Each row's action under one rule, as a column of the rewards
#' @param rule One of `compare_rules()`'s rules.
#' @param name String.
#' @param scored List from `comparison_rewards()`.
#' @inheritParams compare_rules
#' @noRd
rule_actions <- function(rule, name, scored, data) {
  rows <- nrow(scored$rewards)
  if (inherits(rule, "costboost")) {
    action <- unseen_actions(rule, name, data, scored$label)
    return(replace(rep(NA_integer_, rows), !is.na(action), action_codes(action[!is.na(action)], scored$payoff, "rule")))
  }
  if (rlang::is_formula(rule)) {
    return(action_codes(row_values(rule, data, rows, "rule"), scored$payoff, "rule"))
  }
  if (rlang::is_string(rule)) rule <- rep(rule, rows)
  if (NROW(rule) != rows) fail("It has {NROW(rule)} value{?s}, but there are {rows} rows.")
  if (is.factor(rule) || is.character(rule) || is.logical(rule)) {
    return(action_codes(rule, scored$payoff, "rule"))
  }
  if (is.null(scored$label)) fail("Probabilities of an outcome do not say what each action does. Give actions.")
  scored_actions(scored_rows(rule, scored$label, scored$payoff, data))
}

#' A fit's actions, with those of its training rows from models that held them out
#' @param fit A fit.
#' @param label Vector of outcomes, or `NULL`.
#' @inheritParams rule_actions
#' @noRd
unseen_actions <- function(fit, name, data, label) {
  scores <- score_rows(fit, data)
  action <- as_actions(apply_policy(fit$rule, scores), scores$cells)
  outcome <- if (!is.null(label)) match(outcome_key(as.character(label)), outcome_key(fit$outcomes))
  trained <- training_rows(fit[["training"]], summarised_features(fit, data), outcome)
  seen <- which(!is.na(trained))
  if (length(seen) > 0L) {
    cli::cli_warn(class = "costboost_training_rows", c(
      "The fit {.val {name}} was trained on {length(seen)} of the {length(action)} rows.",
      i = "They get the actions that they had when they were held out."
    ))
    if (is.null(fit$held_out$row)) fail("This fit does not hold those actions. Compare it on other rows.")
    action[seen] <- fit$held_out$action[match(trained[seen], fit$held_out$row)]
  }
  action
}

#' @param rewards Matrix of rows by actions.
#' @param actions Named list of integer vectors.
#' @param sample List from `new_sample()`.
#' @param scores List from `first_scores()`.
#' @noRd
paired_differences <- function(rewards, actions, sample, scores) {
  first <- given_baseline(rewards, actions[[1L]])
  estimates <- vapply(unname(actions), function(action) {
    estimate <- estimate_gain(rewards, action, sample, first, scores = scores)
    unlist(estimate[c("profit", "gain", "lower", "upper")])
  }, c(profit = 0, difference = 0, lower = 0, upper = 0))
  estimates[-1L, 1L] <- 0
  structure(data.frame(rule = names(actions), t(estimates)), class = c("costboost_comparison", "data.frame"))
}
