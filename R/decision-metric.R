#' Profit as a training metric
#'
#' Makes a metric for the `feval` or `custom_metric` argument of [xgb.train()] and [xgb.cv()]. Under
#' either it runs inside the engine, gets probabilities, and needs no `maximize`. Its value is the
#' total [profit()] of the evaluation set, in which a DMatrix's weights count.
#'
#' Payoffs that differ by row follow their rows into folds. A formula finds its columns in `data`, or
#' else among the DMatrix's attributes and features. The Bayes rule first undoes any
#' `scale_pos_weight`. A `threshold` applies to what [predict()] returns, unless it is named for an outcome.
#'
#' @inheritParams decide
#' @param threshold Number, or `NULL` to decide by the Bayes rule.
#' @param data Data frame for the payoff's formulas, with the rows of the data that is scored; for
#'   several evaluation sets, a list of them under the sets' names; or `NULL`.
#' @return A function of `(preds, dtrain)`, of class `costboost_metric`. Called directly, it takes
#'   probabilities.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' customers <- xgb.DMatrix(retail[names(retail) != "returned"], label = retail$returned)
#' set.seed(1)
#' xgb.cv(
#'   list(objective = "binary:logistic", eta = 0.1, max_depth = 3), customers,
#'   nrounds = 100, nfold = 5, feval = profit_metric(coupon),
#'   early_stopping_rounds = 20, verbose = FALSE
#' )
#' @export
profit_metric <- function(payoff, threshold = NULL, data = NULL) {
  check_payoff(payoff)
  if (!is.null(threshold)) check_number(threshold, "threshold", 0, 1)
  metric <- function(preds, dtrain) {
    prob <- as_prob(preds)
    cells <- dmatrix_cells(payoff, check_dmatrix(dtrain, "dtrain"), NCOL(prob), data, "data")
    label <- per_row(dtrain$label, NROW(prob), "label")
    action <- if (is.null(threshold)) {
      choose_actions(bare_prob(prob), cells)
    } else {
      threshold_actions(payoff, cells)[1L + (prob >= dmatrix_thresholds(threshold, payoff, dtrain))]
    }
    list(metric = "profit", value = sum(earned(realise(label + 1L, cells), action)))
  }
  structure(metric, spec = profit_spec(payoff, threshold, data, "data"), class = c("costboost_metric", "function"))
}

#' @export
print.costboost_metric <- function(x, ...) {
  spec <- attr(x, "spec")
  cat("Profit metric,", if (is.null(spec$thresholds)) "by the Bayes rule" else paste("at", spec$thresholds), "\n")
  print(spec$payoff)
  invisible(x)
}

#' A profit metric in the form of `parse_metric()`
#' @inheritParams profit_metric
#' @param thresholds Ascending numeric vector, or `NULL` for the Bayes rule.
#' @param arg String: the argument that `data` came in.
#' @noRd
profit_spec <- function(payoff, thresholds, data, arg) {
  list(
    name = rep("profit", max(1L, length(thresholds))), family = "profit", maximize = TRUE,
    payoff = payoff, thresholds = thresholds, data = data, arg = arg, bind = bind_profit
  )
}

#' Give a profit metric the payoffs of every dataset that it scores
#' @param metric List from `profit_spec()`.
#' @param datasets List of DMatrix objects.
#' @param sets Named list of the row sets that one model is scored on.
#' @param params List of the task's parameters.
#' @noRd
bind_profit <- function(metric, datasets, sets, params) {
  if (!objective_facts(params$objective)$probabilities) {
    fail("Profit needs probabilities. Set {.arg objective} to \"binary:logistic\" or \"multi:softprob\".")
  }
  scored <- vapply(sets, `[[`, 0L, "dataset")
  by_set <- is.list(metric$data) && !is.data.frame(metric$data)
  tied_to_rows <- has_vectors(metric$payoff$cells) || (!is.null(metric$data) && !by_set)
  if (tied_to_rows && length(unique(scored)) > 1L) {
    fail(c(
      "The payoffs belong to the rows of one data set, but {length(unique(scored))} are scored.",
      i = "Use formulas, and give {.fn profit_metric} a list of data frames under the sets' names."
    ))
  }
  metric$cells <- rep(list(matrix(list(), 0L, 0L)), length(datasets))
  for (name in names(scored)[!duplicated(scored)]) {
    data <- if (by_set) metric$data[[name]] else metric$data
    cells <- dmatrix_cells(metric$payoff, datasets[[scored[[name]]]], params$num_class, data, metric$arg)
    if (!is.null(metric$thresholds)) {
      if (params$num_class > 1L) fail("A threshold needs the objective \"binary:logistic\".")
      cells <- cells[threshold_actions(metric$payoff, cells), ]
    }
    metric$cells[[scored[[name]]]] <- cells
  }
  metric$largest <- max(0, abs(unlist(metric$cells, use.names = FALSE)))
  metric$thresholds <- as.double(dmatrix_thresholds(metric$thresholds, metric$payoff, datasets[[1L]]))
  # Formulas would take their environments along to workers.
  metric[c("payoff", "data", "bind")] <- NULL
  metric
}

#' Thresholds on the probability of a DMatrix's second class
#' @inheritParams profit_spec
#' @param dmatrix A DMatrix.
#' @noRd
dmatrix_thresholds <- function(thresholds, payoff, dmatrix) {
  levels <- (dmatrix$label_levels %||% c("0", "1"))[1:2]
  if (!is.null(thresholds)) align_threshold(thresholds, payoff, levels, match_outcomes(payoff, levels)[2L])
}

#' A payoff's numbers for the rows of a DMatrix, times their weights, with the outcomes in the order of its labels
#' @param payoff A payoff.
#' @param dmatrix A DMatrix.
#' @param outputs Whole number: the model's outputs.
#' @param data Data frame for the formulas, or `NULL`.
#' @param arg String: the argument that `data` came in.
#' @noRd
dmatrix_cells <- function(payoff, dmatrix, outputs, data, arg) {
  classes <- max(2L, outputs)
  check_label_kind(dmatrix, "class", classes, "Profit", "data")
  levels <- (dmatrix$label_levels %||% as.character(seq_len(classes) - 1L))[seq_len(classes)]
  outcomes <- if (!anyNA(levels)) match_outcomes(payoff, levels)
  if (is.null(outcomes)) fail("The model has {classes} classes, but the label has {sum(!is.na(levels))} levels.")
  data <- data %||% dmatrix_columns(dmatrix, cell_variables(payoff$cells))
  cells <- payoff_cells(payoff, nrow(dmatrix), data, arg)[, outcomes]
  if (!is.null(dmatrix$weight)) cells[] <- lapply(cells, `*`, dmatrix$weight)
  cells
}

#' Those of some columns that a DMatrix has as attributes or features
#' @param dmatrix A DMatrix.
#' @param names Character vector.
#' @noRd
dmatrix_columns <- function(dmatrix, names) {
  wanted <- which(colnames(dmatrix) %in% names)
  features <- subset_features(dmatrix$features, seq_len(nrow(dmatrix)), wanted)
  values <- if (is.list(features$values)) features$values else asplit(as.matrix(features$values), 2L)
  columns <- stats::setNames(lapply(values, c), features$names)
  list2DF(utils::modifyList(columns, pick_columns(attributes(dmatrix), names)), nrow(dmatrix))
}
