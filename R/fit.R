#' From data and payoffs to decisions, with an honest figure for the gain
#'
#' Trains a few kinds of boosted trees on log loss, picks their rounds and their blend by cross-validation, and refits
#' on all rows. It decides by the Bayes rule: the action of highest expected profit. It calibrates the
#' probabilities, or moves to a tuned threshold, only where held-out rows clearly favour that. The order of the
#' payoff's cells, of a factor's levels and of the columns changes nothing.
#'
#' @section The blend:
#' The model is a weighted mean of the margins of up to three members, stored as one booster.
#'
#' | Member | Trees | Tried up to |
#' | --- | --- | --- |
#' | smooth | depth 3, with thresholds drawn at random (`extra_trees`) | 300,000 rows |
#' | medium | depth 4 | any size |
#' | deep | depth 6, with small leaves | 100,000 rows |
#'
#' Learning rates rise with the rows past 5,000, and past 50,000 rows are sampled by their gradients. Splits on a
#' factor pay a `cat_penalty` for its levels, and a high one if those show no effect of their own. Parameters that you
#' give hold for every member. A `grid` replaces the members; what it leaves open is as in the medium one.
#'
#' @section The estimate:
#' Each fold's rows are scored by trees that were grown without them, under a rule that was chosen on the other
#' folds: the rounds, the blend, the calibration, the threshold and the prices of limits. The gain is the mean profit
#' per row over that of the `baseline`, or else of the best rule that needs no model and obeys the same limits.
#'
#' Its 95% interval counts each `group` once, includes the variance from refitting, and is wider where a few rows or
#' groups hold much of the money. With `time`, each period is scored by a rule from earlier periods alone, and the
#' interval also allows for drift between them.
#'
#' Rows that are copies of each other, as after upsampling, share a fold and count once. Rows that agree by chance,
#' as in a table of a few flags, do not.
#'
#' The estimate holds for new rows that are like these. It trusts your payoffs, and that neither they
#' nor the features contain anything that is learnt only after the decision. Payoffs assume what an action does;
#' to measure it from an A/B test, give `treatment` and see [costboost-experiments].
#'
#' @section Which columns are features:
#' The `.` of a formula, and likewise `x`, stand for all columns but the outcome and those that `group`, `time`,
#' `weights`, `treatment` and `propensity` use or that hold the `baseline`. The columns of a payoff are features too.
#' To learn from one that is left out, name it:
#' `y ~ . + day`, or with `x` pass it in `data` as well.
#'
#' @section Ids and dates:
#' A model can seem to gain by recognising a customer or a period, which new rows will not let it do.
#'
#' | A column of the `.` or of `x` that | is |
#' | --- | --- |
#' | has a different text or running number in each row | refused |
#' | holds dates, or is named like an id, and has a bearing on the outcome | left out |
#' | has values with up to 25 rows each and effects of their own | kept, but the gain is that for new values |
#'
#' The printout then gives the gain both ways. Settle it by giving the column as `group` or `time`; or, if new rows
#' will have the same values, by naming it in the formula or wrapping it in [I()]. A column that is named like a place,
#' such as `postcode`, is taken to be of that kind. With `time` or `folds`, your design is trusted.
#'
#' @section Limits:
#' With `max_share` or `budget`, the fit stores a price for each limit, and each row gets the action whose expected
#' profit less the price is highest. A row scored alone thus gets the action that it gets in a batch, and the limit
#' holds on average. To meet one exactly for a batch, give `capacity` or a `total` budget to [predict.costboost()].
#'
#' @param formula Formula: the outcome on the left, the features on the right. What a term such as `scale(x)` learns
#'   from the training rows is kept, as in a [payoff()].
#' @param data Data frame with the formula's columns. With `x`: an optional data frame for the columns
#'   that the payoff and other arguments use.
#' @param x Features, as for [xgb.DMatrix()].
#' @param y Factor, or a character, logical or numeric vector: the outcome of each row.
#' @param payoff A payoff; see [payoff()].
#' @param ... The arguments below, and parameters as in `params`.
#' @param params Named list of parameters for all members of the blend; see [xgb.params()].
#' @param grid Data frame with a row for each member to try instead of ours, or `NULL`. Its columns are parameters
#'   of the trees, such as `max_depth`, and perhaps `nrounds`.
#' @param nrounds Whole number: the most rounds of each member.
#' @param early_stopping_rounds Whole number: stop when the held-out log loss has not improved for this
#'   many rounds.
#' @param nfold Whole number from 3 to 20, or `NULL` for 5, and for 3 with over 50,000 rows or groups,
#'   unless there is a `time` or a `treatment`. Folds are stratified by outcome.
#' @param folds List of integer vectors to use as folds: test indices, with each row in exactly one; or `NULL`.
#' @param group A column's name, a one-sided formula, or a vector with a value for each row; or
#'   `NULL`. Rows of one group, such as a customer's, stay in one fold.
#' @param time Like `group`, for dates, times or numbers: the rows are cut into `nfold + 1` periods, and
#'   each fold trains on those before its own. With `group` too, it trains on none of the groups that it scores.
#' @param weights Like `group`, for numbers: how many cases each row stands for. They act in training, calibration,
#'   the rule and the estimate. The interval still counts each row once.
#' @param baseline Like `group`, for actions: the rule in use today, such as `~ ifelse(score > 600, "approve",
#'   "decline")`. The estimate is then the gain over it.
#' @param treatment Like `group`, for actions: the one that each row got in an experiment. The fit then learns what each
#'   action does; see [costboost-experiments].
#' @param propensity Like `group`, for numbers: each row's chance of the action that it got. Or a named numeric vector
#'   of the arms' shares; or `"estimate"`; or `NULL` for arms that were drawn at their observed shares.
#' @param max_share Named numeric vector, or `NULL`: the largest share of rows that may get each named action.
#' @param budget A [budget()] with an amount `per_row`, a list of them, or `NULL`.
#' @param calibration String; see `method` in [calibrate()].
#' @param base_rate The outcomes' shares where the model will be used, if they differ from the training data: a named
#'   numeric vector, in which one of two outcomes will do; a bare number for the positive outcome; or `NULL`. The
#'   probabilities and the estimate are both corrected.
#' @param class_weights Named numeric vector with a weight for each outcome in training, or `NULL`.
#'   Like `scale_pos_weight`, it is undone before deciding.
#' @param positive String or `NULL`: the positive one of two outcomes; see [payoff()].
#' @param verbose Flag: show a progress bar on long work in interactive use?
#' @return A list of class `costboost`, which [xgb.save()] or [saveRDS()] stores:
#'   * `estimate`: a list with the `gain` per row and its `lower` and `upper` limits; the `profit` per
#'     row; the `baseline` profit per row, and `baseline_action`, which names that rule; and the
#'     `lift`, which is `NA` unless the baseline is positive.
#'   * `rule`: its `type`, `"bayes"` or `"tuned"`; for two actions and outcomes the `bayes_threshold` and
#'     `tuned_threshold`; and the `prices` of any limits.
#'   * `payoff`, `calibration`, `nrounds` and the refitted `booster`.
#'   * `blend`: a data frame with each `member` that was tried, its `share`, held-out `log_loss` and `nrounds`.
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
costboost.formula <- function(formula, data, payoff, ..., group = NULL, time = NULL, weights = NULL, baseline = NULL,
                              treatment = NULL, propensity = NULL) {
  if (missing(data) || !is.data.frame(data)) fail("With a formula, {.arg data} must be a data frame.")
  read <- read_formula(formula, data, reserved_columns(mget(role_arguments)))
  x <- structure(recipe_features(read$recipe, data, "data"), formula = c(read, list(outcome = formula[-3L])))
  fit <- costboost.default(
    x, formula_outcome(formula, data), payoff, ...,
    data = data, group = group, time = time, weights = weights, baseline = baseline, treatment = treatment,
    propensity = propensity
  )
  read$recipe$columns <- intersect(read$recipe$columns, fit$booster$feature_names)
  fit[c("recipe", "left_out", "call")] <- list(read$recipe, as.character(read$left_out), call_text(sys.call()))
  fit
}

#' @rdname costboost
#' @export
costboost.default <- function(x, y, payoff, ..., data = NULL, params = list(), nrounds = 2000,
                              early_stopping_rounds = 25, nfold = NULL, folds = NULL, group = NULL,
                              time = NULL, weights = NULL, baseline = NULL, max_share = NULL, budget = NULL,
                              calibration = "auto", base_rate = NULL, class_weights = NULL, positive = NULL,
                              treatment = NULL, propensity = NULL, grid = NULL, verbose = TRUE) {
  if (missing(x) || missing(y) || rlang::is_formula(y) || is_dmatrix(x)) {
    fail("Call {.fn costboost} with a formula and then the data, or with a table {.arg x} and then {.arg y}.")
  }
  given <- gather_params(params, list(...), names(formals()))
  settings <- list(
    nrounds = check_count(nrounds, "nrounds"), patience = early_stopping_rounds, verbose = verbose,
    calibration = check_choice(calibration, "calibration", calibration_methods),
    nfold = count_folds(nfold, folds), folds = folds, grid = grid
  )
  payoff <- with_positive(check_payoff(payoff, numeric = !is.null(treatment)), positive)
  limits <- new_limits(rownames(payoff$cells), max_share, budget)
  roles <- mget(role_arguments)
  formula <- attr(x, "formula", exact = TRUE)
  outcome <- formula$outcome[[2L]] %||% quote(y)
  # A payoff with one formula for each action says what a numeric outcome is worth.
  deciding <- union(
    setdiff(cell_variables(payoff$cells), if (ncol(payoff$cells) == 1L) all.vars(outcome)),
    cell_variables(c(limit_cells(limits), list(baseline)))
  )
  check_known_when_deciding(deciding, intersect(spec_columns(formula$outcome), names(data)))

  table <- split_columns(x, data, reserved_columns(roles))
  side <- side_columns(x, data, c(deciding, unlist(lapply(roles, spec_columns))), table$features$rows)
  problem <- new_problem(table$features, side, payoff, roles, limits, given, settings, c(formula$named, deciding))
  cases <- if (is.null(treatment)) {
    refuse_idle(c(propensity = !is.null(propensity)), "without")
    outcome_cases(y, payoff, problem, base_rate, class_weights, deparse1(outcome))
  } else {
    refuse_idle(c(
      calibration = calibration != "auto", base_rate = !is.null(base_rate), class_weights = !is.null(class_weights),
      grid = !is.null(grid)
    ), "with")
    experiment_cases(y, payoff, problem, roles, outcome)
  }
  fit <- fit_cautiously(problem, cases)
  roles <- c(list(outcome = storable_role(formula$outcome, data)), lapply(roles, storable_role, side))
  fit[c("roles", "left_out", "call")] <- list(roles, table$left_out, call_text(sys.call()))
  fit
}

# The arguments that may refer to columns.
role_arguments <- c("group", "time", "weights", "baseline", "treatment", "propensity")

#' @param given Logical vector, named by argument.
#' @param when String: "with" or "without".
#' @noRd
refuse_idle <- function(given, when) {
  if (any(given)) fail("{.arg {names(which(given))[1L]}} has no effect {when} {.arg treatment}.")
}

#' The columns that must not become features by accident
#' @param roles Named list of `costboost()`'s arguments that may refer to columns.
#' @noRd
reserved_columns <- function(roles) {
  # A rule's formula reads features, whereas a column of actions is known only for the past.
  if (!is.character(roles$baseline)) roles$baseline <- NULL
  as.character(unlist(lapply(roles, spec_columns)))
}

#' @param deciding,outcome Character vectors: the columns that decisions need, and those of the outcome.
#' @noRd
check_known_when_deciding <- function(deciding, outcome) {
  both <- intersect(deciding, outcome)
  if (length(both) > 0L) {
    fail(
      "The payoff, a cost or the baseline uses the outcome's column {some_of(both)}, which is not known when deciding."
    )
  }
}

#' @param nfold,folds As in `costboost()`.
#' @noRd
count_folds <- function(nfold, folds) {
  if (!is.list(folds)) {
    return(if (!is.null(nfold)) check_count(nfold, "nfold", 3, 20))
  }
  if (!is.null(nfold) && !isTRUE(nfold == length(folds))) {
    fail("{.arg nfold} is {nfold}, but {.arg folds} has {length(folds)}.")
  }
  check_count(length(folds), "length(folds)", 3, 20)
}

#' A call as text, without any data that do.call() has put into it
#' @param call Call.
#' @noRd
call_text <- function(call) deparse1(without_data(replace(call, 1L, list(quote(costboost)))))

#' The fit whose figure does not lean on recognising copies, ids or dates
#' @inheritParams learn_values
#' @noRd
fit_cautiously <- function(problem, cases) {
  copies <- find_copies(problem$features, c(list(cases$stratum, cases$target, problem$times), cases$cells))
  if (is.null(problem$group)) problem$cluster <- copies
  originals <- which(!duplicated(copies))
  doubtful <- screen_features(problem, originals)
  check_row_numbers(problem, doubtful$single, originals)
  found <- find_identifiers(problem, doubtful$repeated, originals, cases$target)
  fit <- fit_problem(problem, cases)
  if (nrow(found) > 0L) {
    cautious <- fit_problem(without_identifiers(problem, found), cases)
    identifiers <- list(
      names = feature_labels(problem$features)[found$column], kinds = found$kind, estimate = fit$estimate
    )
    if (any(found$kind %in% c("id", "date")) || "untargeted" %in% c(fit$rule$type, cautious$rule$type)) {
      fit <- cautious
    } else {
      # These may well be segments that recur, so the model keeps what they are worth.
      fit[assessed_fields] <- unclass(cautious)[assessed_fields]
    }
    fit$identifiers <- identifiers
  }
  fit$copies <- problem$rows - length(originals)
  fit
}

assessed_fields <- c(
  "estimate", "baseline", "untargeted", "rule_gains", "curves", "constants", "confusion", "reliability", "held_out",
  "folds", "targeting"
)

#' Compose the stages
#' @inheritParams learn_values
#' @noRd
fit_problem <- function(problem, cases) {
  resample <- new_resample(problem, cases)
  learnt <- learn_values(cases, problem, resample)
  assessed <- function(targeted) {
    validated <- cross_validate_rule(learnt, cases, problem, resample, targeted)
    fit <- learnt$model
    fit[c("format", "payoff", "limits")] <- list(costboost_format, cases$payoff, problem$frozen_limits)
    held_out <- validated$held_out
    refitted <- take_rows(fit_predictions(fit, new_dmatrix(list(features = problem$features))), held_out$row)
    scores <- c(fit_scores(fit, refitted, held_out$cells), held_out["limits"])
    # The refit's values are spread and tied otherwise than the folds', so the folds' prices would miss the limits.
    fit$rule <- with_prices(validated$rule, scores, held_out$sample$weight)
    assessment <- assess_fit(fit, held_out, apply_policy(fit$rule, scores), problem, resample)
    replace(fit, assessed_fields, assessment[assessed_fields])
  }
  fit <- assessed(TRUE)
  if (isTRUE(learnt$needs_evidence)) {
    targeting <- fit$untargeted %||% c(fit$estimate, list(phrase = fit$baseline))
    if (targeting$lower <= 0) {
      fit <- assessed(FALSE)
      # Under a limit the model still picks the rows, and that must not be a second chance to claim a gain.
      if (is.null(problem$today)) fit$estimate$lower <- min(fit$estimate$lower, 0)
    }
    fit$targeting <- targeting
  }
  fit$training <- summarise_training(problem$features, cases$weight, problem$cluster, cases$outcome)
  fit$booster <- in_user_order(fit$booster, problem$columns)
  fit
}
