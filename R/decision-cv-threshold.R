#' Cross-validate every threshold at once
#'
#' The classic recipe runs [xgb.cv()] once for each threshold, with an R function that scores the lift.
#' Trees do not depend on the threshold, so this function grows each fold once, scores all thresholds
#' after every round, and replays early stopping for each. Under the same [set.seed()] its curve and
#' best rounds equal those of the loop.
#'
#' A fold's lift is its profit over that of its best constant action. If that is not positive in some
#' fold, the lift is `NA`, and early stopping and the choice of threshold go by profit.
#'
#' The best point of the curve is optimistic, since the same folds choose it and score it. [costboost()]
#' gives a figure that is not. A DMatrix's weights count in the profit.
#'
#' @inheritParams xgb.cv
#' @param params Named list of parameters; see [xgb.params()]. The objective is `"binary:logistic"`.
#' @param payoff A payoff with two actions and two outcomes; see [payoff()].
#' @param thresholds Numeric vector. They apply to what [predict()] returns.
#' @param early_stopping_rounds Whole number, or `NULL` to take the best of all rounds.
#' @param label As in [xgb.DMatrix()], when `data` is not a DMatrix.
#' @param payoff_data Data frame for the payoff's formulas. By default they use the attributes and
#'   features of `data`.
#' @param verbose Flag: show a progress bar on long work in interactive use?
#' @return A list of class `costboost_cv_threshold`:
#'   * `curve`: a data frame with, for each `threshold` at its `best_iteration`, the mean `lift` and
#'     its `lift_sd` over the folds, and the total `profit` and its `profit_sd` over the folds.
#'   * `best_threshold` and its `best_iteration`.
#'   * `criterion`: `"lift"` or `"profit"`.
#'   * `folds` and `niter`.
#' @seealso [autoplot.costboost_cv_threshold()], [costboost-parallel]
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' customers <- xgb.DMatrix(retail[names(retail) != "returned"], label = retail$returned)
#' set.seed(1)
#' cv_threshold(list(eta = 0.03, max_depth = 4, subsample = 0.75), customers, coupon)
#' @export
cv_threshold <- function(params = list(), data, payoff, nrounds = 250, nfold = 5, folds = NULL,
                         thresholds = 1:99 / 100, early_stopping_rounds = 50, ..., stratified = TRUE,
                         train_folds = NULL, label = NULL, payoff_data = NULL, verbose = TRUE) {
  given <- gather_params(params, list(...), names(formals()))
  data <- cv_data(data, label, NULL, NA)
  thresholds <- check_thresholds(thresholds, "thresholds")
  grid <- sort(unique(thresholds))
  given <- override_params(list(objective = "binary:logistic"), without_params(given, "eval_metric"))
  task <- new_task(given, data, NULL, NULL)
  task$metrics <- list(profit_spec(check_payoff(payoff), grid, payoff_data, "payoff_data"))
  controls <- new_controls(early_stopping_rounds %||% nrounds, verbose = verbose, print_every = NULL)
  schedule <- settle_schedule(task, nrounds, controls)
  if (is.null(folds) && !is.null(data$label)) {
    check_rarest(data$label, data$label_levels, check_count(nfold, "nfold", min = 2))
  }
  folds <- settle_folds(task, data, nfold, stratified, folds, train_folds)
  plans <- lapply(fold_plans(folds, train_folds, nrow(data)), function(plan) {
    plan$evaluations$train <- NULL
    plan
  })

  run <- start_folds(task, data, plans, schedule, with_trees = FALSE)
  cells <- run$task$metrics[[1L]]$cells[[1L]]
  rewards <- realise(data$label + 1L, cells)
  baselines <- vapply(folds, function(rows) best_constant(rewards[rows, , drop = FALSE]), 0)
  by_lift <- !anyNA(vapply(baselines, lift_over, 0, profit = 1, size = sum(abs(rewards))))
  lifts_of <- function(profits) summarise_folds(profits / rep(if (by_lift) baselines else 1, each = length(grid)))
  watch <- new_watch(function(profits) lifts_of(profits)$mean, rep(schedule$nrounds, length(grid)))
  history <- run_rounds(run, schedule, watch)

  at <- match(thresholds, grid)
  best <- history$best$round[at]
  at_best <- function(summary) lapply(summary, `[`, cbind(best, at))
  lift <- at_best(lifts_of(history$scores))
  profit <- at_best(summarise_folds(history$scores))
  curve <- data.frame(
    threshold = thresholds, lift = if (by_lift) lift$mean else NA_real_, lift_sd = if (by_lift) lift$std else NA_real_,
    profit = profit$mean * length(folds), profit_sd = profit$std, best_iteration = best
  )
  top <- which.max(lift$mean)
  in_order <- cells[rownames(payoff$cells), ]
  about <- curve_facts(payoff, in_order, best_constant(rewards[unlist(folds), , drop = FALSE]))
  if (payoff$positional) about$outcome <- data$label_levels[2L] %||% "1"
  # On the scale of the predictions, which `scale_pos_weight` has shifted.
  if (isTRUE(about$bayes <= 1)) about$bayes <- rescale_odds(about$bayes, c(1, task$params$scale_pos_weight))
  structure(
    list(
      curve = curve, best_threshold = thresholds[top], best_iteration = curve$best_iteration[top],
      criterion = if (by_lift) "lift" else "profit", folds = folds, niter = history$niter, about = about
    ),
    class = "costboost_cv_threshold"
  )
}

#' @export
print.costboost_cv_threshold <- function(x, ...) {
  describe_at <- function(threshold) {
    row <- x$curve[which.min(abs(x$curve$threshold - threshold)), ]
    lift <- if (x$criterion == "lift") sprintf("lift %.3f (sd %.3f), ", row$lift, row$lift_sd) else ""
    sprintf("%s, with %sprofit %s, at round %d", signif(row$threshold, 3L), lift, money(row$profit), row$best_iteration)
  }
  cat(sprintf("%d thresholds, cross-validated on %d folds\n", nrow(x$curve), length(x$folds)))
  print_field("Best threshold", describe_at(x$best_threshold))
  if (isTRUE(x$about$bayes <= 1)) print_field("Nearest to Bayes", describe_at(x$about$bayes))
  if (x$criterion == "profit") {
    cat("Chosen by profit: lift is undefined, as no constant action earns money in every fold.\n")
  }
  cat("This score is optimistic: the same folds chose the threshold.\n")
  invisible(x)
}
