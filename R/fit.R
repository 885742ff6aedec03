#' From data and payoffs to decisions, with an honest figure for the gain
#'
#' Trains boosted trees on log loss, picks the number of rounds by cross-validation, and refits on all
#' rows. It decides by the Bayes rule: the action of highest expected profit. It calibrates the
#' probabilities, or moves to a tuned threshold, only where held-out rows clearly favour that.
#'
#' @section The estimate:
#' The cross-validation is nested. For each fold, the trees, the number of rounds, the calibration and
#' the threshold all come from the other folds, and only then are the fold's rows scored. The gain is
#' the mean profit per row over that of the best constant action. Its 95% interval treats each `group`
#' as one observation, and allows for the luck of the refit. With `time`, each period is scored by a
#' rule from earlier periods alone, and the interval also allows for drift between them.
#'
#' The estimate holds for new rows that are like these. It trusts your payoffs, and that neither they
#' nor the features contain anything that is learnt only after the decision.
#'
#' @section Which columns are features:
#' The `.` of a formula, and likewise `x`, leave out the columns that `payoff`, `group` or `time` use.
#' To learn from such a column too, name it: `y ~ . + amount`, or with `x` pass it in `data` as well.
#'
#' @param formula Formula: the outcome on the left, the features on the right.
#' @param data Data frame with the formula's columns. With `x`: an optional data frame for the columns
#'   that `payoff`, `group` and `time` use.
#' @param x Features, as for [xgb.DMatrix()].
#' @param y Factor, or a character, logical or numeric vector: the outcome of each row.
#' @param payoff A payoff; see [payoff()].
#' @param ... The arguments below, and parameters as in `params`.
#' @param params Named list of parameters; see [xgb.params()]. The defaults here are `max_depth = 4`,
#'   `subsample = 0.75` and a `learning_rate` of 0.03, which rises with the
#'   square root of the rows past 20,000, up to 0.2.
#' @param nrounds Whole number: the most rounds to try.
#' @param early_stopping_rounds Whole number: stop when the held-out log loss has not improved for this
#'   many rounds.
#' @param nfold Whole number from 3 to 20. Folds are stratified by outcome.
#' @param folds List of integer vectors that share out the rows, to use as folds; or `NULL`.
#' @param group A column's name, a one-sided formula, or a vector with a value for each row; or
#'   `NULL`. Rows of one group, such as a customer's, stay in one fold.
#' @param time Like `group`, for dates, times or numbers: the rows are cut into `nfold + 1` periods, and
#'   each fold trains on those before its own.
#' @param calibration String; see `method` in [calibrate()].
#' @param base_rate The positive outcome's share where the model will be used, or a named numeric vector
#'   of all outcomes' shares, if that differs from the training data; or `NULL`. The probabilities and
#'   the estimate are both corrected.
#' @param class_weights Named numeric vector with a weight for each outcome in training, or `NULL`.
#'   Like `scale_pos_weight`, it is undone before deciding.
#' @param positive String or `NULL`: the positive one of two outcomes; see [payoff()].
#' @param verbose Flag: show a progress bar on long work in interactive use?
#' @return A list of class `costboost`, which [xgb.save()] or [saveRDS()] stores:
#'   * `estimate`: a list with the `gain` per row and its `lower` and `upper` limits; the `profit` per
#'     row; the `baseline` profit per row of the best constant action, `baseline_action`; and the
#'     `lift`, which is `NA` unless the baseline is positive.
#'   * `rule`: its `type`, `"bayes"` or `"tuned"`, and for two actions and outcomes the
#'     `bayes_threshold` and `tuned_threshold`.
#'   * `payoff`, `calibration`, `nrounds` and the refitted `booster`.
#'   * `held_out`: a list of each scored `row`, its `fold`, and the `prob` and `action` that it got there.
#' @seealso [predict.costboost()], [summary.costboost()], [autoplot.costboost()], [costboost-parallel],
#'   `vignette("coupons")`
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' set.seed(1)
#' fit <- costboost(returned ~ ., data = retail, payoff = coupon)
#' fit
#' predict(fit, head(retail))
#' @export
costboost <- function(x, ...) UseMethod("costboost", if (missing(x)) list(...)$formula else x)

#' @rdname costboost
#' @export
costboost.formula <- function(formula, data, payoff, ..., group = NULL, time = NULL) {
  if (missing(data) || !is.data.frame(data)) fail("With a formula, {.arg data} must be a data frame.")
  recipe <- formula_recipe(formula, data, reserved_columns(payoff, group, time))
  fit <- costboost.default(
    recipe_features(recipe, data, "data"), formula_outcome(formula, data, payoff), payoff, ...,
    data = data, group = group, time = time
  )
  fit[c("recipe", "left_out")] <- list(recipe, recipe$left_out)
  fit
}

#' @rdname costboost
#' @export
costboost.default <- function(x, y, payoff, ..., data = NULL, params = list(), nrounds = 2000,
                              early_stopping_rounds = 50, nfold = 5, folds = NULL, group = NULL,
                              time = NULL, calibration = "auto", base_rate = NULL,
                              class_weights = NULL, positive = NULL, verbose = TRUE) {
  if (missing(x) || missing(y) || rlang::is_formula(y) || is_dmatrix(x)) {
    fail("Call {.fn costboost} with a formula and then the data, or with a table {.arg x} and then {.arg y}.")
  }
  given <- gather_params(params, list(...), names(formals()))
  calibration <- check_choice(calibration, "calibration", calibration_methods)
  table <- split_columns(x, data, reserved_columns(payoff, group, time))
  cases <- new_cases(y, table$features$rows, with_positive(payoff, positive), table$side, base_rate)
  cases$cluster <- as_clusters(group, table$side, length(cases$outcome))
  cases$class_weights <- as_class_weights(class_weights, given, cases$names)
  dmatrix <- training_dmatrix(table$features, cases)
  task <- new_task(costboost_params(given, cases), dmatrix, NULL, NULL)
  schedule <- new_schedule(task, nrounds, early_stopping_rounds %||% nrounds, NULL, verbose, 1L)
  design <- nested_design(cases, task, nfold, folds, as_times(time, table$side, nrow(dmatrix)))

  crew <- hire_crew(task)
  held_out <- nested_cv(task, dmatrix, design, schedule, crew)
  rules <- lapply(held_out$choices, function(choice) choose_rule(choice, cases, calibration))
  final <- rules[[length(rules)]]
  seed <- task$params$seed %||% draw_seed()
  booster <- if (is.null(crew)) {
    refit(list(task = task, data = dmatrix), final$nrounds, seed, schedule$progress)
  } else {
    ask_crew(crew, refit, final$nrounds, seed, FALSE, shares = 1L)[[1L]]
  }
  structure(
    c(
      list(format = costboost_format, payoff = frozen_payoff(cases$payoff, table$side), booster = booster),
      final, assess_rules(rules, held_out, cases, design, stats::predict(booster, dmatrix)),
      list(
        outcomes = cases$names, training_rate = cases$training_rate, left_out = table$left_out,
        learning = held_out$learning, most_rounds = schedule$nrounds
      )
    ),
    class = "costboost"
  )
}

costboost_format <- 1L

#' The booster of all rows
#' @param desk List or environment of the `task` and its `data`.
#' @param nrounds,seed Whole numbers.
#' @param verbose Flag: show a progress bar?
#' @noRd
refit <- function(desk, nrounds, seed, verbose) {
  # A worker still holds its nested models.
  end_run(desk$run)
  task <- desk$task
  task$params$seed <- seed
  run <- start_run(task, list(data = desk$data), list(list(training = row_set(1L, "data"), evaluations = list())))
  on.exit(end_run(run))
  run_rounds(run, new_schedule(task, nrounds, NULL, NULL, verbose, 1L, watched = FALSE))
  run_booster(run, 1L)
}

#' The parameters to train with: the user's, over our defaults
#' @param given List from `gather_params()`.
#' @param cases List from `new_cases()`.
#' @noRd
costboost_params <- function(given, cases) {
  names <- param_names(names(given))
  fixed <- names(given)[names %in% c("objective", "eval_metric", "num_class", "disable_default_eval_metric")]
  if (length(fixed) > 0L) {
    fail("{.fn costboost} trains and stops on log loss, to get probabilities, so it takes no {.arg {fixed[1L]}}.")
  }
  defaults <- list(
    objective = if (length(cases$names) > 2L) "multi:softprob" else "binary:logistic",
    learning_rate = min(0.2, 0.03 * sqrt(max(1, length(cases$outcome) / 20000))),
    max_depth = 4, subsample = 0.75
  )
  # `scale_pos_weight` has become a class weight.
  override_params(defaults, without_params(given, "scale_pos_weight"))
}

#' @param features List from `as_features()`.
#' @param cases List from `new_cases()`, with `class_weights`.
#' @noRd
training_dmatrix <- function(features, cases) {
  check_not_outcome(features, cases$outcome)
  weight <- if (any(cases$class_weights != 1)) cases$class_weights[cases$outcome]
  new_dmatrix(list(features = features, label = cases$outcome - 1, label_levels = cases$names, weight = weight))
}
