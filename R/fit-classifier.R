# Values from a classifier: boosted trees on log loss, with the class weights undone, calibrated, and corrected to
# the base rate in use. Rewards are the payoffs of the outcomes that were observed.

#' @export
learn_values.costboost_outcomes <- function(cases, problem, resample) {
  check_not_outcome(problem$features, cases$outcome)
  weight <- problem$weight * cases$class_weights[cases$outcome] / mean(problem$weight)
  dmatrix <- new_dmatrix(list(
    features = problem$features, label = cases$stratum - 1, label_levels = cases$strata,
    weight = if (any(weight != 1)) weight
  ))
  trees <- train_classifier(dmatrix, without_params(problem$given, "scale_pos_weight"), resample, problem$settings)
  order <- match(cases$names, cases$strata)
  rows <- resample$rows
  cells <- cells_of_rows(cases$cells, rows)

  corrected <- function(k) {
    prob <- margins_as_prob(trees$margins(k), order, cases$names)
    choosing <- resample$fold %in% resample$choosing[[k]]
    calibration <- fit_calibration(
      rescale_odds(take_rows(prob, choosing), 1 / cases$class_weights), cases$outcome[rows[choosing]], cases$names,
      problem$settings$calibration, rep_len(problem$weight, problem$rows)[rows[choosing]],
      problem$cluster[rows[choosing]]
    )
    corrections <- list(
      class_weights = cases$class_weights, calibration = calibration, rate_factors = cases$rate_factors
    )
    list(corrections = corrections, scores = list(prob = corrected_prob(corrections, prob), cells = cells))
  }
  last <- length(resample$choosing)
  final <- corrected(last)
  model <- c(
    list(booster = in_outcome_order(trees$booster, order), outcomes = cases$names, training_rate = cases$training_rate),
    final$corrections, trees$facts
  )
  list(
    model = structure(model, class = "costboost"), rewards = realise(cases$outcome[rows], cells),
    scores = function(k) (if (k == last) final else corrected(k))$scores
  )
}

#' A booster whose outputs are in the order of the payoff's outcomes
#' @param booster A booster.
#' @inheritParams margins_as_prob
#' @noRd
in_outcome_order <- function(booster, order) {
  if (!is.unsorted(order)) {
    return(booster)
  }
  model <- booster$model
  if (length(order) == 2L) {
    model$nodes$value <- -model$nodes$value
    model$base_score <- single_precision(1 - model$base_score)
  } else {
    trees <- array(seq_along(model$nodes$tree_size), c(model$parallel, length(order), booster$niter))
    model$nodes <- take_trees(model$nodes, as.vector(trees[, order, ]))
    model$base_score <- model$base_score[order]
  }
  booster$model <- model
  booster$label_levels <- booster$label_levels[order]
  booster
}

#' @param corrections A fit, or a list of its `class_weights`, `calibration` and `rate_factors`.
#' @param prob Vector or matrix of a booster's predictions.
#' @noRd
corrected_prob <- function(corrections, prob) {
  calibrated <- apply_calibration(corrections$calibration, rescale_odds(prob, 1 / corrections$class_weights))
  rescale_odds(calibrated, corrections$rate_factors)
}

#' @export
fit_predictions.costboost <- function(fit, features) {
  # Without its class, a fit's fields are read without a search for methods.
  fit <- unclass(fit)
  prob <- corrected_prob(fit, predict_row(fit$booster, features) %||% unname(stats::predict(fit$booster, features)))
  if (is.matrix(prob)) colnames(prob) <- fit$outcomes
  prob
}

#' @export
fit_scores.costboost <- function(fit, predictions, cells) list(prob = predictions, cells = cells)

#' @export
fit_rewards.costboost <- function(fit, newdata, scores, y = NULL) {
  y <- y %||% evaluate_formula(fit$roles$outcome, newdata, "The outcome", "newdata", lenient = TRUE)
  classes <- as_classes(y, NROW(scores$prob), "the outcome")
  outcome <- match(outcome_key(levels(classes)), outcome_key(fit$outcomes))[classes]
  if (anyNA(outcome)) {
    unknown <- unique(as.character(classes[is.na(outcome)]))
    fail("The outcome has values that the fit does not know: {some_of(unknown)}. Its own are {some_of(fit$outcomes)}.")
  }
  list(rewards = realise(outcome, scores$cells), stratum = outcome, outcome = outcome)
}

#' @export
describe_model.costboost <- function(fit) {
  rates <- sprintf("%s %s", fit$outcomes, percent(fit$training_rate * fit$rate_factors))
  longest <- if (is.null(fit$blend)) fit$nrounds else max(fit$blend$nrounds[fit$blend$share > 0])
  corrections <- c(
    if (any(fit$class_weights != 1)) "class weights undone",
    if (fit$calibration$method == "none") "not recalibrated" else paste(fit$calibration$method, "calibration"),
    if (any(fit$rate_factors != 1)) paste("corrected to", toString(rates))
  )
  c(
    Trees = if (!is.null(fit$blend)) describe_blend(fit$blend),
    Probabilities = paste0(paste(corrections, collapse = "; "), "."),
    Note = if (longest == fit$most_rounds) "the model was still improving at its last round; raise `nrounds`."
  )
}
