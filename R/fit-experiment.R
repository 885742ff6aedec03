# Values and rewards from an experiment. Values come from a model of the outcome under each arm, and rewards are
# doubly robust scores.
#
# The payoff's columns are outcomes, or for a numeric outcome the terms of fit-experiment-terms.R. What is `observed`
# of a row is a number for each column: 1 for the outcome that happened, or the term's value. The model predicts those
# under each action, in the order of the payoff's cells. A fit has besides an `experiment`, a list of:
#   loading    matrix of the booster's outputs by cells; with `intercept`, it takes the margins to the predictions
#   known      how the chances were known: "randomised", "logged" or "estimated"
#   and what `describe_experiment()` gives for the printout and the plots.

#' The cases of an experiment; see fit-cases.R
#' @param y,payoff As in `costboost()`.
#' @param problem List from `new_problem()`.
#' @param roles Named list with `costboost()`'s `treatment` and `propensity`.
#' @param outcome Expression: the left side of the formula, or `y`.
#' @noRd
experiment_cases <- function(y, payoff, problem, roles, outcome) {
  check_experiment_inputs(payoff, problem, roles)
  side <- problem$side
  weight <- rep_len(problem$weight, problem$rows)
  arms <- read_arms(roles$treatment, roles$propensity, rownames(payoff$cells), side, weight, problem$cluster)
  check_arm_sizes(arms, problem$nfold)
  name <- deparse1(outcome)
  if (ncol(payoff$cells) == 1L) {
    if (!is.name(outcome)) {
      fail("With one formula for each action, the outcome must be a plain column, not {.code {name}}.")
    }
    name <- as.character(outcome)
    side[[name]] <- per_row(y, problem$rows, name)
    check_rows(is.na(side[[name]]), side[[name]], sprintf("`%s`", name), "missing")
    if (is.numeric(side[[name]])) check_not_outcome(problem$features, as.double(side[[name]]))
    payoff <- payoff_by_terms(freeze_payoff(payoff, side), name)
    observed <- observed_terms(payoff, side, "data")
    # Spend is mostly zero, and the few rows with any must be spread over the folds.
    spent <- observed[, 2L] != 0
    classes <- if (mean(spent) < 0.5) list(class = 1L + spent, names = c("zero", "other than zero"))
    outcomes <- colnames(payoff$cells)
  } else {
    plain <- outcome_cases(y, payoff, problem, NULL, NULL, name)
    check_not_outcome(problem$features, plain$outcome)
    payoff <- plain$payoff
    observed <- diag(length(plain$names))[plain$outcome, ]
    classes <- list(class = plain$stratum, names = plain$strata)
    outcomes <- plain$names
  }
  cases <- list(
    payoff = payoff, cells = payoff_cells(payoff, problem$rows, side), weight = weight, arms = arms,
    observed = observed, names = outcomes, label = name
  )
  cases$target <- observed[, learnt_columns(cases)[1L]]
  structure(c(cases, experiment_strata(arms, classes, problem$nfold)), class = "costboost_arms")
}

#' @inheritParams experiment_cases
#' @noRd
check_experiment_inputs <- function(payoff, problem, roles) {
  typed <- rlang::names2(problem$given)
  fixed <- c(
    "objective", "eval_metric", "num_class", "disable_default_eval_metric", "monotone_constraints", "scale_pos_weight",
    "base_score"
  )
  idle <- typed[param_names(typed) %in% fixed]
  if (length(idle) > 0L) fail("{.arg {idle[1L]}} has no meaning for the models of an experiment, so leave it out.")
  arm <- spec_columns(roles$treatment)
  leaking <- intersect(c(arm, if (rlang::is_string(roles$propensity)) roles$propensity), problem$features$names)
  if (length(leaking) > 0L) fail("The column {some_of(leaking)} tells the arm, so it cannot be a feature.")
  used <- intersect(
    arm, c(cell_variables(c(payoff$cells, limit_cells(problem$frozen_limits))), spec_columns(roles$baseline))
  )
  if (length(used) > 0L) {
    fail(c(
      "The payoff, a cost or the baseline uses the treatment's column {some_of(used)}.",
      i = "State what each action earns or costs when it is taken. The fit knows which rows got it."
    ))
  }
}

#' Strata of arm by class of outcome, or of class alone where some of those would be too small for the folds
#' @param arms List from `read_arms()`.
#' @param classes List of each row's `class` and their `names`, or `NULL` for one class.
#' @param nfold Whole number.
#' @noRd
experiment_strata <- function(arms, classes, nfold) {
  stratum <- arms$arm + length(arms$names) * (classes$class %||% 1L - 1L)
  strata <- as.vector(outer(arms$names, classes$names %||% "any", function(arm, class) paste(class, "in the arm", arm)))
  if (min(tabulate(stratum, length(strata))) >= nfold) {
    list(stratum = stratum, strata = strata)
  } else {
    list(stratum = classes$class, strata = classes$names)
  }
}

#' @param payoff A payoff from `payoff_by_terms()`.
#' @param data Data frame with the outcome and the payoff's columns.
#' @param arg String: the argument that it came in.
#' @noRd
observed_terms <- function(payoff, data, arg) {
  values <- Map(
    evaluate_cell, payoff$terms, sprintf("The payoff's term `%s`", names(payoff$terms)), nrow(data), list(data), arg
  )
  unname(do.call(cbind, c(list(rep(1, nrow(data))), values)))
}

#' The payoff's columns that get a model, in an order that typing has no part in
#' @param cases List from `experiment_cases()`.
#' @noRd
learnt_columns <- function(cases) {
  if (!is.null(cases$payoff$terms)) {
    return(seq_along(cases$names)[-1L])
  }
  sorted <- order(cases$names, method = "radix")
  if (length(sorted) > 2L) sorted else if (has_positive(cases$payoff)) 2L else sorted[2L]
}

#' How all the payoff's columns follow from those that get a model
#' @inheritParams learnt_columns
#' @return List of a `loading` and an `intercept`, as for `linear_map()`.
#' @noRd
column_map <- function(cases) {
  learnt <- learnt_columns(cases)
  loading <- diag(length(cases$names))[learnt, , drop = FALSE]
  if (!is.null(cases$payoff$terms)) {
    return(list(loading = loading, intercept = 1 - colSums(loading)))
  }
  # What the probabilities lack of 1 goes to the other of two outcomes, or to all of more by their shares.
  rest <- if (length(learnt) == 1L) 1 - loading[1L, ] else colMeans(cases$observed)
  list(loading = loading - rep(rest, each = length(learnt)), intercept = rest)
}

#' @export
learn_values.costboost_arms <- function(cases, problem, resample) {
  data <- new_dmatrix(list(features = problem$features))
  arms <- settle_chances(replace(cases$arms, "cluster", list(problem$cluster)), data, problem$given, problem$nfold)
  check_arms_in_folds(arms, resample)
  models <- lapply(
    learnt_columns(cases), function(column) learn_effects(cases$observed[, column], arms, data, problem, resample)
  )

  # From each model's outputs by arm to the payoff's cells.
  columns <- column_map(cases)
  to_actions <- diag(length(arms$names))[, match(rownames(cases$cells), arms$names)]
  to_cells <- list(
    loading = columns$loading %x% to_actions, intercept = rep(columns$intercept, each = nrow(cases$cells))
  )
  predictions <- function(by_arm) linear_map(do.call(cbind, lapply(models, by_arm)), to_cells)

  rows <- resample$rows
  cells <- cells_of_rows(cases$cells, rows)
  held_out <- predictions(function(model) model$held_out)
  values <- action_values(held_out, cells)
  # Weak effects differ in their spread from one model to the next, so a limit is priced on the very model that it is
  # for. Nothing else is chosen on the other folds' values.
  values_for <- function(k) {
    if (is.null(problem$limits)) values else action_values(predictions(function(model) model$by_model(k)), cells)
  }
  trial <- trial_rows(arms, cases$observed, rownames(cells), rows)
  rewards <- experiment_rewards(held_out, cells, trial)
  boosters <- unlist(lapply(models, `[[`, "boosters"), recursive = FALSE)
  booster <- join_boosters(boosters)
  experiment <- c(
    stack_models(models, to_cells), arms["known"],
    describe_experiment(cases, trial, held_out, rewards, resample$fold)
  )
  model <- list(
    booster = booster, outcomes = cases$names, experiment = experiment, nrounds = booster$niter,
    most_rounds = problem$settings$nrounds
  )
  list(
    model = structure(model, class = c("costboost_experiment", "costboost")), rewards = rewards,
    scores = function(k) list(values = values_for(k), cells = cells), needs_evidence = TRUE,
    by_row = c(list(predictions = held_out), trial[c("action", "observed", "chance", "overlap")])
  )
}

#' @inheritParams check_arm_sizes
#' @inheritParams learn_values
#' @noRd
check_arms_in_folds <- function(arms, resample) {
  choosing <- lapply(resample$choosing, function(folds) resample$rows[resample$fold %in% folds])
  for (rows in c(lapply(resample$models, `[[`, "training"), choosing)) {
    absent <- tabulate(arms$arm[rows][arms$balanced[rows] > 0], length(arms$names)) == 0L
    if (any(absent)) fail("The arm {some_of(arms$names[absent])} is missing from too many of the folds or periods.")
  }
}

#' The `loading` and `intercept` from all models' learners to the cells
#' @param models List of values from `learn_effects()`.
#' @param to_cells List as for `linear_map()`, from the models' outputs side by side.
#' @noRd
stack_models <- function(models, to_cells) {
  model_of <- rep(seq_along(models), each = length(models[[1L]]$intercept))
  loadings <- lapply(seq_along(models), function(j) models[[j]]$loading %*% to_cells$loading[model_of == j, ])
  intercepts <- rbind(unlist(lapply(models, `[[`, "intercept")))
  list(loading = do.call(rbind, loadings), intercept = drop(linear_map(intercepts, to_cells)))
}

#' One booster with an output for each of several, which is what a model file holds
#' @param boosters List of boosters of the same features, each with one output and a base score of 0.
#' @noRd
join_boosters <- function(boosters) {
  model <- boosters[[1L]]$model
  # Every output has a tree in every round, so the shorter ones go on with a leaf of 0.
  empty <- lapply(model$nodes[names(model$nodes) != "categories"], function(field) vector(typeof(field), 1L))
  empty[c("tree_size", "left", "cover")] <- list(1L, -1L, 1)
  parts <- c(lapply(boosters, function(booster) booster$model$nodes), list(empty))
  nodes <- lapply(stats::setNames(nm = names(model$nodes)), function(field) unlist(lapply(parts, `[[`, field)))
  counts <- vapply(boosters, function(booster) length(booster$model$nodes$tree_size), 0L)
  round <- col(matrix(0L, length(counts), max(counts)))
  trees <- ifelse(round <= counts, cumsum(counts) - counts + round, sum(counts) + 1L)
  order <- array(trees, c(length(counts), model$parallel, max(counts) / model$parallel))
  model$nodes <- take_trees(nodes, as.vector(aperm(order, c(2L, 1L, 3L))))
  model[c("objective", "base_score")] <- list("custom", numeric(length(boosters)))
  new_booster(model, boosters[[1L]]$schema, boosters[[1L]]["nthread"])
}

#' @param predictions Matrix of rows by cells.
#' @param cells List matrix from `payoff_cells()`.
#' @return Matrix of rows by actions.
#' @noRd
action_values <- function(predictions, cells) {
  values <- matrix(0, nrow(predictions), nrow(cells), dimnames = list(NULL, rownames(cells)))
  action <- row(cells)
  for (cell in seq_along(cells)) values[, action[cell]] <- values[, action[cell]] + cells[[cell]] * predictions[, cell]
  values
}

#' What is known of some rows of an experiment
#' @param arms List from `settle_chances()`.
#' @param observed Matrix of all rows by the payoff's columns.
#' @param actions Character vector: the payoff's.
#' @param rows Integer vector.
#' @return List of each `row` and its `action`, `observed`, `chance`, `overlap`, `weight` and `cluster`.
#' @noRd
trial_rows <- function(arms, observed, actions, rows = seq_along(arms$arm)) {
  known <- c(
    list(action = match(arms$names, actions)[arms$arm], observed = observed),
    arms[c("chance", "overlap", "weight", "cluster")]
  )
  c(list(row = rows), lapply(known, take_rows, rows))
}

#' Doubly robust scores: each action's value, corrected for the rows that got it by the error over the chance.
#'
#' A row without overlap says nothing of the other actions, so all get what it earned and it shows no gain.
#' @param values Matrix of rows by actions, from a model that has not seen these rows.
#' @param realised Numeric vector: what each row earned.
#' @param trial List from `trial_rows()`.
#' @noRd
doubly_robust <- function(values, realised, trial) {
  own <- cbind(seq_along(realised), trial$action)
  values[own] <- values[own] + (realised - values[own]) / trial$chance
  values[!trial$overlap, ] <- realised[!trial$overlap]
  values
}

#' @inheritParams action_values
#' @inheritParams doubly_robust
#' @noRd
experiment_rewards <- function(predictions, cells, trial) {
  realised <- earned(action_values(trial$observed[, col(cells), drop = FALSE], cells), trial$action)
  doubly_robust(action_values(predictions, cells), realised, trial)
}
