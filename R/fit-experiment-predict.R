# A fit of an experiment on new rows, and in a file.
# nolint start: object_length_linter. The names of methods are made of their generics and classes.

#' @export
fit_predictions.costboost_experiment <- function(fit, features) {
  margins <- stats::predict(fit$booster, features, outputmargin = TRUE)
  margin_predictions.costboost_experiment(fit, matrix(margins, ncol = nrow(fit$experiment$loading)))
}

#' @export
margin_predictions.costboost_experiment <- function(fit, margins) linear_map(margins, fit$experiment)

#' @export
rescore_held_out.costboost_experiment <- function(fit, cells) {
  trial <- fit$held_out$source
  c(fit_scores(fit, trial$predictions, cells), list(rewards = experiment_rewards(trial$predictions, cells, trial)))
}

#' @export
fit_scores.costboost_experiment <- function(fit, predictions, cells) {
  list(values = action_values(predictions, cells), cells = cells)
}

#' @export
fit_rewards.costboost_experiment <- function(fit, newdata, scores, y = NULL) {
  rows <- nrow(scores$values)
  actions <- rownames(scores$cells)
  if (is.null(fit$payoff$terms)) {
    class <- fit_rewards.costboost(fit, newdata, list(prob = scores$values, cells = scores$cells), y)$outcome
    observed <- diag(length(fit$outcomes))[class, , drop = FALSE]
  } else {
    side <- side_columns(newdata, NULL, cell_variables(fit$payoff$terms), rows)
    if (!is.null(y)) side[[fit$experiment$outcome]] <- per_row(y, rows, "the outcome")
    observed <- observed_terms(fit$payoff, side, "newdata")
    class <- 1L + (observed[, 2L] != 0)
  }
  features <- as_features(fit_features(fit, newdata), "newdata", keep = fit$booster$feature_names)
  data <- new_dmatrix(list(features = align_features(features, fit$booster$schema, "newdata")))
  arms <- settle_chances(later_arms(fit, newdata, actions, rows), data, list(seed = 1L), 3L)
  list(
    rewards = experiment_rewards(fit_predictions(fit, data), scores$cells, trial_rows(arms, observed, actions)),
    stratum = first_seen(arms$arm + length(actions) * class)
  )
}

#' The arms of a later experiment
#' @param fit A fit of an experiment.
#' @param newdata Data frame.
#' @param actions Character vector.
#' @param rows Whole number.
#' @noRd
later_arms <- function(fit, newdata, actions, rows) {
  roles <- fit$roles
  at_hand <- function(spec) if (all(spec_columns(spec) %in% colnames(newdata))) spec
  propensity <- if (fit$experiment$known == "randomised") at_hand(roles$propensity) else roles$propensity
  if (is.null(roles$treatment) || (is.null(propensity) && fit$experiment$known == "logged")) {
    fail(c(
      "The fit's {.arg treatment} or {.arg propensity} was a vector for its training rows.",
      i = "Give the name of a column, so that it can be found in new rows."
    ))
  }
  if (is.null(at_hand(roles$treatment))) {
    fail(c(
      "{.arg newdata} has no column {some_of(spec_columns(roles$treatment))}.",
      i = "What an action earns can be measured only on rows of an experiment."
    ))
  }
  weight <- rep_len(row_weights(at_hand(roles$weights), newdata, rows), rows)
  read_arms(roles$treatment, propensity, actions, newdata, weight, as_clusters(at_hand(roles$group), newdata, rows))
}

#' @export
fit_probabilities.costboost_experiment <- function(fit, predictions) {
  if (!is.null(fit$payoff$terms)) fail("A numeric outcome has no probabilities. Use `type = \"value\"`.")
  cells <- fit$payoff$cells
  # Sums of trees may stray a little past what is possible.
  prob <- pmin(pmax(predictions, 0), 1)
  if (has_positive(fit$payoff)) {
    return(`colnames<-`(prob[, col(cells) == 2L, drop = FALSE], rownames(cells)))
  }
  for (action in seq_len(nrow(cells))) {
    own <- row(cells) == action
    prob[, own] <- prob[, own] / rowSums(prob[, own, drop = FALSE])
  }
  `colnames<-`(prob, paste(rownames(cells)[row(cells)], fit$outcomes[col(cells)], sep = ":"))
}

#' @export
aligned_payoff.costboost_experiment <- function(fit, payoff) {
  actions <- rownames(fit$payoff$cells)
  order <- match(outcome_key(actions), outcome_key(rownames(check_payoff(payoff, numeric = TRUE)$cells)))
  if (anyNA(order) || nrow(payoff$cells) != length(actions)) {
    fail("{.arg payoff} must have the actions that the experiment tried: {some_of(actions)}.")
  }
  payoff$cells <- payoff$cells[order, , drop = FALSE]
  if (is.null(fit$payoff$terms) || ncol(payoff$cells) > 1L) {
    return(replace(aligned_payoff.costboost(fit, payoff), "terms", list(fit$payoff$terms)))
  }
  payoff_by_terms(payoff, fit$experiment$outcome, fit$payoff$terms)
}

#' @export
served_margins.costboost_experiment <- function(fit) NULL

#' @export
check_fit.costboost_experiment <- function(fit, booster) {
  check_part(are_strings(fit[["outcomes"]]), "outcomes")
  check_part(is_stored_payoff(fit[["payoff"]], length(fit$outcomes)), "payoff")
  terms <- fit$payoff[["terms"]]
  check_part(
    is.null(terms) || (is_record(terms) && sum(has_formula(terms)) == length(fit$outcomes) - 1L), "payoff$terms"
  )
  model <- fit[["experiment"]]
  check_part(is_record(model) && rlang::is_string(model[["known"]], names(known_chances)), "experiment")
  size <- c(length(booster$model$base_score), length(fit$payoff$cells))
  is_finite <- function(x) is.double(x) && all(is.finite(x))
  check_part(is_finite(model[["loading"]]) && identical(dim(model$loading), size), "experiment$loading")
  check_part(is_finite(model[["intercept"]]) && length(model$intercept) == size[2L], "experiment$intercept")
  check_policy(fit)
}
# nolint end
