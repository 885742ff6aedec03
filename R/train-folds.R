#' The held-out rows of each fold: the user's, checked, or newly drawn
#' @param task List from `new_task()`.
#' @param data The DMatrix.
#' @param nfold,stratified,folds,train_folds As in `xgb.cv()`.
#' @noRd
settle_folds <- function(task, data, nfold, stratified, folds, train_folds) {
  if (!is.null(folds)) {
    return(lapply(check_folds(folds, nrow(data), "folds"), by_query, data))
  }
  if (!is.null(train_folds)) {
    fail("{.arg train_folds} needs {.arg folds}, to say which rows each model is scored on.")
  }
  if (!is.null(data$qid)) {
    return(with_task_seed(task, draw_query_folds(data$qid, nfold, stratified)))
  }
  nfold <- check_count(nfold, "nfold", min = 2, max = nrow(data))
  classifies <- objective_facts(task$params$objective)$classifies
  stratified <- if (identical(stratified, "auto")) classifies else check_flag(stratified, "stratified")
  strata <- if (stratified) outcome_strata(data, max(task$params$num_class, 10L))
  with_task_seed(task, draw_folds(nrow(data), nfold, strata))
}

#' Rows in an order that keeps each query's together
#' @param rows Integer vector.
#' @param data The DMatrix.
#' @noRd
by_query <- function(rows, data) if (!is.null(data$qid) && anyNA(whole_queries(data$qid, rows))) sort(rows) else rows

#' Deal whole queries into folds
#' @param qid Integer vector.
#' @inheritParams settle_folds
#' @noRd
draw_query_folds <- function(qid, nfold, stratified) {
  if (!identical(stratified, "auto") && check_flag(stratified, "stratified")) {
    cli::cli_warn("The folds keep queries whole, so they are not {.arg stratified}.")
  }
  if (check_count(nfold, "nfold", min = 2) > max(qid)) {
    fail("{.arg nfold} is {nfold}, but the data has {max(qid)} quer{?y/ies}.")
  }
  lapply(draw_folds(max(qid), nfold), function(queries) which(qid %in% queries))
}

#' The rows of a holdout: those given, or a share drawn at random
#' @param holdout Integer vector of rows, or a number between 0 and 1.
#' @param data The DMatrix.
#' @param stratified Flag: draw the share from each class, leaving it at least one row?
#' @inheritParams with_task_seed
#' @param arg String: the argument that `holdout` came in.
#' @noRd
holdout_rows <- function(holdout, data, stratified, task, arg) {
  if (nrow(data) == 0L) fail("The data has no rows.")
  if (is.logical(holdout)) holdout <- locate(holdout, nrow(data), arg)
  if (is.numeric(holdout) && length(holdout) == 1L && isTRUE(holdout > 0 && holdout < 1)) {
    draw <- function(rows) rows[sample.int(length(rows), min(length(rows) - 1L, round(holdout * length(rows))))]
    holdout <- with_task_seed(task, if (is.null(data$qid)) {
      unlist(lapply(split(seq_len(nrow(data)), if (stratified) outcome_strata(data, most_classes) else 1L), draw))
    } else {
      which(data$qid %in% draw(seq_len(max(data$qid))))
    })
  }
  sort(check_folds(list(holdout), nrow(data), arg)[[1L]])
}

#' Draw under the `seed` parameter, if there is one, leaving R's own stream alone
#' @param task List from `new_task()`.
#' @param code Expression that draws.
#' @noRd
with_task_seed <- function(task, code) {
  seed <- task$params$seed
  if (is.null(seed)) code else withr::with_seed(seed, code, .rng_kind = "default", .rng_sample_kind = "default")
}

#' Check that every fold can hold out some of every class
#' @param class Numeric vector of classes, counted from 0.
#' @param names Character vector of their names, or `NULL`.
#' @param nfold Whole number.
#' @noRd
check_rarest <- function(class, names, nfold) {
  counts <- tabulate(class + 1, max(2L, length(names)))
  rarest <- which.min(counts)
  if (counts[rarest] < nfold) {
    name <- some_of(names[rarest] %||% (rarest - 1L))
    fail(c(
      "The outcome {name} has {counts[rarest]} row{?s}, too few for {nfold} folds.",
      i = "Each fold needs at least one row of every outcome."
    ))
  }
}

#' What folds are stratified by, or `NULL`
#' @param data The DMatrix.
#' @inheritParams label_strata
#' @noRd
outcome_strata <- function(data, most_classes) {
  label <- data$label
  if (is.matrix(label)) {
    return(data.table::frank(as.data.frame(apply(label, 2L, label_strata, most_classes)), ties.method = "dense"))
  }
  if (!is.null(label)) {
    label_strata(label, most_classes)
  } else if (!is.null(data$label_upper_bound)) {
    is.finite(data$label_upper_bound)
  }
}

#' Classes as they are, and other outcomes by quintile
#' @param label Numeric vector.
#' @param most_classes Whole number: more distinct values than this are not classes.
#' @noRd
label_strata <- function(label, most_classes) {
  if (length(unique(label)) <= most_classes) {
    return(label)
  }
  findInterval(label, stats::quantile(label, 1:4 / 5), left.open = TRUE)
}

#' Deal rows into folds, whose sizes, in all and within each stratum, differ by at most one
#' @param rows,nfold Whole numbers.
#' @param strata Numeric vector with a value for each row, or `NULL`.
#' @noRd
draw_folds <- function(rows, nfold, strata = NULL) {
  shuffled <- sample.int(rows)
  dealt <- rep_len(seq_len(nfold), rows)
  fold <- integer(rows)
  if (is.null(strata)) {
    # Runs of the shuffle, which are xgboost's folds under the same seed when they come out even.
    fold[shuffled] <- sort(dealt)
  } else {
    fold[shuffled[order(strata[shuffled])]] <- dealt
  }
  unname(split(seq_len(rows), fold))
}

#' @param folds Value that must be a list of row numbers.
#' @param rows Whole number: the rows of the data.
#' @param arg String: the argument that it came in.
#' @noRd
check_folds <- function(folds, rows, arg) {
  if (!is.list(folds) || length(folds) == 0L) {
    fail(c(
      "{.arg {arg}} must be a list with a vector of row numbers for each fold, not {describe(folds)}.",
      i = "`split(seq_along(fold), fold)` makes one from a fold number for each row."
    ))
  }
  for (k in seq_along(folds)) {
    fold <- folds[[k]]
    if (!is.numeric(fold) || length(fold) == 0L) {
      fail("Fold {k} of {.arg {arg}} must be one or more row numbers, not {describe(fold)}.")
    }
    bad <- is.na(fold) | fold < 1 | fold > rows | fold != trunc(fold)
    if (any(bad)) {
      fail("Fold {k} of {.arg {arg}} has {some_of(fold[bad])}, but the rows are numbered 1 to {rows}.")
    }
  }
  lapply(folds, as.integer)
}

#' What each fold's model trains on and is scored on
#' @param folds List from `settle_folds()`.
#' @param train_folds As in `xgb.cv()`.
#' @param rows Whole number: the rows of the data.
#' @noRd
fold_plans <- function(folds, train_folds, rows) {
  if (!is.null(train_folds)) {
    train_folds <- check_folds(train_folds, rows, "train_folds")
    if (length(train_folds) != length(folds)) {
      fail("{.arg train_folds} has {length(train_folds)} fold{?s}, but {.arg folds} has {length(folds)}.")
    }
  }
  # Rows that are in no fold were left out on purpose.
  in_use <- length(folds) == 1L | tabulate(unlist(folds), rows) > 0L
  lapply(seq_along(folds), function(k) {
    held_out <- replace(logical(rows), folds[[k]], TRUE)
    training <- train_folds[[k]] %||% which(in_use & !held_out)
    if (length(training) == 0L) fail("Fold {k} holds out every row of the folds, which leaves none to train on.")
    if (any(held_out[training])) {
      fail("Fold {k} would be scored on rows that it trains on: {some_of(training[held_out[training]])}.")
    }
    where <- sprintf("the training rows of fold %d", k)
    plan <- new_plan(training, list(train = training, test = folds[[k]]), where = where)
    plan$evaluations$train$where <- where
    plan$evaluations$test$where <- sprintf("the held-out rows of fold %d", k)
    plan
  })
}
