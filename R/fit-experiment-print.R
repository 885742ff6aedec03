# What an experiment showed, for the printout and the plots. All of it is measured on held-out rows with overlap.
# nolint start: object_length_linter. The names of methods are made of their generics and classes.

#' @param cases List from `experiment_cases()`.
#' @param trial List from `trial_rows()`, for the held-out rows.
#' @param predictions Matrix of those rows by cells.
#' @param rewards Matrix of those rows by actions.
#' @param fold Integer vector: each one's.
#' @return List of the `outcome`'s name; the `reference` action, which the others are compared with; the share of rows
#'   that were `trimmed`; and the data frames `effects`, `curve` and `groups`.
#' @noRd
describe_experiment <- function(cases, trial, predictions, rewards, fold) {
  cells <- cells_of_rows(cases$cells, trial$row)
  actions <- rownames(cells)
  reference <- reference_action(cases)
  others <- seq_along(actions)[-reference]
  kept <- which(trial$overlap)
  sample <- new_sample(length(kept), trial$weight[kept], trial$cluster[kept])
  against <- function(scores) scores[kept, others, drop = FALSE] - scores[kept, reference]
  columns <- learnt_columns(cases)
  by_column <- lapply(columns, function(column) {
    doubly_robust(predictions[, col(cells) == column], trial$observed[, column], trial)
  })
  measures <- if (is.null(cases$payoff$terms)) sprintf("P(%s)", cases$names[columns]) else cases$names[columns]
  effects <- Map(function(scores, measure) {
    data.frame(
      action = actions[others], measure = measure, t(unname(apply(against(scores), 2L, gain_interval, sample)))
    )
  }, c(list(rewards), by_column), c("profit", measures))
  predicted <- against(action_values(predictions, cells))
  list(
    outcome = cases$label, reference = actions[reference],
    trimmed = stats::weighted.mean(!trial$overlap, trial$weight),
    effects = stats::setNames(do.call(rbind, unname(effects)), c("action", "measure", "effect", "lower", "upper")),
    curve = treatment_curve(predicted, against(rewards), fold[kept], sample),
    groups = effect_groups(predicted, against(rewards), fold[kept], sample)
  )
}

#' The action that stands for no treatment: the one that earns most if no action changes the outcome
#' @inheritParams describe_experiment
#' @noRd
reference_action <- function(cases) {
  unchanged <- colSums(action_values(cases$observed[, col(cases$cells)], cases$cells) * cases$weight)
  # Between equals it is a matter of presentation only.
  tied <- intersect(cases$arms$levels, names(which(unchanged == max(unchanged))))
  match(tied[1L], names(unchanged))
}

#' Each row's place in its fold's queue, from 0 to 1, highest values first. Equal values share a place, since the order
#' of the rows may tell their outcomes.
#' @param values,weight Numeric vectors.
#' @inheritParams describe_experiment
#' @noRd
queue_places <- function(values, fold, weight) {
  for (rows in split(seq_along(fold), fold)) {
    rank <- data.table::frankv(values[rows], order = -1L, ties.method = "dense")
    sizes <- diff(c(0, cumsum(weight[rows][order(rank)])[cumsum(tabulate(rank))]))
    values[rows] <- ((cumsum(sizes) - sizes / 2) / sum(sizes))[rank]
  }
  values
}

#' The Qini curve in money: the gain over the reference as more rows get their most promising other action
#' @param predicted,measured Matrices of rows by the other actions: values and rewards less the reference's.
#' @inheritParams describe_experiment
#' @param sample List from `new_sample()`.
#' @noRd
treatment_curve <- function(predicted, measured, fold, sample) {
  best <- max.col(predicted, "first")
  step <- 1L + pmax(1L, as.integer(ceiling(40 * queue_places(earned(predicted, best), fold, sample$weight))))
  share <- cumsum(
    tapply(sample$weight, structure(step, levels = as.character(1:41), class = "factor"), sum, default = 0)
  )
  curve <- gain_curve(numeric(length(step)), earned(measured, best), step, 41L, sample, inflation = refit_inflation)
  cbind(share = unname(share) / sum(sample$weight), curve)
}

#' Each action's predicted and measured effect, in fifths of the rows by the predicted one
#' @inheritParams treatment_curve
#' @noRd
effect_groups <- function(predicted, measured, fold, sample) {
  do.call(rbind, lapply(seq_len(ncol(predicted)), function(action) {
    fifth <- as.integer(5 * (1 - queue_places(predicted[, action], fold, sample$weight)))
    groups <- vapply(split(seq_along(fifth), pmin(fifth, 4L)), function(rows) {
      part <- lapply(sample, `[`, rows)
      c(stats::weighted.mean(predicted[rows, action], part$weight), gain_interval(measured[rows, action], part))
    }, c(predicted = 0, measured = 0, lower = 0, upper = 0))
    data.frame(action = colnames(predicted)[action], t(groups), row.names = NULL)
  }))
}

#' @export
print.costboost_experiment <- function(x, ...) {
  fit <- as_fit(x)
  facts <- fit$experiment
  arms <- nrow(fit$payoff$cells)
  writeLines(cli::pluralize("costboost model of an experiment: {arms} arms, {fit$booster$nfeatures} feature{?s}"))
  cat(sprintf("Average effect per row against %s (95%% interval):\n", dQuote(facts$reference, FALSE)))
  effects <- facts$effects[order(first_seen(facts$effects$action)), ]
  writeLines(sprintf(
    "  %s on %s %s (%s to %s)", format(effects$action), format(paste0(effects$measure, ":")),
    format(money(effects$effect, 3L), justify = "right"), money(effects$lower, 3L), money(effects$upper, 3L)
  ))
  lines <- fit_lines(fit)
  verdict <- if (fit$rule$type == "untargeted") "No evidence that targeting helps. It gains" else "gains"
  gain <- paste(verdict, describe_gain(fit$targeting, fit$targeting$phrase))
  # Without a baseline of the user's, the gain is that of targeting.
  repeated <- c("Without a rule", if (is.null(fit$untargeted)) c("Gain", if (fit$rule$type == "untargeted") "Profit"))
  print_lines(c(Targeting = paste0(gain, "."), lines[!names(lines) %in% repeated]))
  invisible(x)
}

#' @export
describe_fitted_rule.costboost_experiment <- function(fit) {
  rows <- rowSums(fit$confusion$rows)
  shares <- sort(rows[rows > 0] / sum(rows), decreasing = TRUE)
  given <- toString(sprintf("\"%s\" for %s", names(shares), percent(shares)))
  limited <- any(fit$rule$prices > 0)
  if (fit$rule$type != "untargeted") {
    priced <- if (limited) " after the price of the limits" else ""
    sprintf("each row gets the action that is expected to earn most%s: %s.", priced, given)
  } else if (limited) {
    sprintf("%s. The model picks the rows, but a random draw may do as well.", given)
  } else {
    sprintf("always \"%s\".", names(which.max(fit$rule$means)))
  }
}

known_chances <- c(
  randomised = "the arms were drawn at fixed shares.",
  logged = "as logged for each row.",
  estimated = paste(
    "estimated from the features. These figures rest on the assumption that nothing else had a part in both the arm",
    "and the outcome."
  )
)

#' @export
describe_model.costboost_experiment <- function(fit) {
  trimmed <- fit$experiment$trimmed
  c(
    Chances = known_chances[[fit$experiment$known]],
    Trimmed = if (trimmed > 0) {
      sprintf("%s of the rows had little or no chance of some arm, so they count as no gain.", percent(trimmed))
    },
    Note = if (fit$nrounds == fit$most_rounds) "a model was still improving at its last round; raise `nrounds`."
  )
}
# nolint end
