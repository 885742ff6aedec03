#' Calibrate probabilities
#'
#' The Bayes rule earns most only if rows given 20% are positive 20% of the time. `calibrate()` learns
#' a monotone correction from probabilities that were predicted for held-out rows, and `predict()`
#' applies it to others. With more than two outcomes, each is corrected against the rest and the rows
#' are rescaled to add up to one. [costboost()] does all this by itself.
#'
#' @param prob Numeric vector of one outcome's probabilities, as in [decide()]; or a matrix with a column for each
#'   level, matched by name if it has names.
#' @param label Factor, or a character, logical or numeric vector: the outcome of each row.
#' @param weights Numeric vector: how many cases each row stands for; or `NULL`.
#' @param positive String or `NULL`: the outcome that a plain vector `prob` is of; see [payoff()].
#' @param method String. `"logistic"` fits a straight line to the log-odds. `"isotonic"` fits any
#'   rising shape, and needs more rows. `"auto"` takes one only if it clearly lowers the log loss of
#'   rows that it was not fitted on, and else `"none"`.
#' @param object A calibration from `calibrate()`.
#' @param ... Must be empty.
#' @return `calibrate()` returns an object of class `costboost_calibration`, whose `method` says what
#'   was fitted. `predict()` returns probabilities in the shape of `prob`.
#' @seealso [reliability_plot()], [adjust_base_rate()]
#' @examples
#' set.seed(1)
#' truth <- runif(2000)
#' label <- rbinom(2000, 1, truth)
#' overconfident <- plogis(2 * qlogis(truth))
#' calibration <- calibrate(overconfident, label)
#' calibration
#' predict(calibration, c(0.01, 0.5, 0.99))
#' @export
calibrate <- function(prob, label, method = c("auto", "logistic", "isotonic", "none"), weights = NULL,
                      positive = NULL) {
  rows <- labelled_prob(prob, label, weights, positive)
  method <- check_choice(method[1L], "method", calibration_methods)
  fit_calibration(rows$prob, rows$outcome, rows$names, method, rows$weight)
}

calibration_methods <- c("auto", "logistic", "isotonic", "none")

#' Plain probabilities, their outcomes' `names`, and each row's `outcome` among those and its `weight`
#' @inheritParams calibrate
#' @noRd
labelled_prob <- function(prob, label, weights, positive) {
  prob <- as_prob(prob)
  classes <- as_classes(label, NROW(prob))
  levels <- if (is.matrix(prob)) levels(classes) else levels(droplevels(classes))
  names <- colnames(prob) %||% prob_outcomes(prob) %||% levels
  outcome <- match(outcome_key(levels(classes)), outcome_key(names))[classes]
  if (anyNA(outcome) || length(names) != max(2L, NCOL(prob)) || length(unique(outcome)) < 2L) {
    fail(c(
      "{.arg prob} must be a vector for a label with its two values, or have a column for each value.",
      x = "The label has the values {some_of(levels(droplevels(classes)))}."
    ))
  }
  stated <- if (is.matrix(prob)) NA else match_name(attr(prob, "outcome") %||% NA, names)
  if (!is.null(positive) && (is.matrix(prob) || isTRUE(stated != positive_index(names, positive)))) {
    fail("{.arg positive} is for a plain vector, but {.arg prob} says itself what it is the probability of.")
  }
  if (!is.matrix(prob)) {
    if (is.na(stated)) stated <- positive_index(names, positive)
    if (is.na(stated)) fail_no_positive("A plain vector `prob`", names)
    prob <- as.vector(prob)
    outcome <- 1L + (outcome == stated)
    names <- names[c(3L - stated, stated)]
  }
  list(prob = prob, outcome = outcome, names = names, weight = row_weights(weights, NULL, length(outcome)))
}

#' @param prob Vector or matrix of probabilities.
#' @param outcome Integer vector, counted from 1.
#' @param names Character vector of the outcomes; a vector is the second one's.
#' @param method String.
#' @param weight Numeric vector, or 1.
#' @param cluster Integer vector: rows that share a value are not independent.
#' @noRd
fit_calibration <- function(prob, outcome, names, method, weight = 1, cluster = seq_along(outcome)) {
  weight <- rep_len(weight / mean(weight), length(outcome))
  if (method == "auto") {
    rows <- evenly_spaced(seq_along(outcome), most_rows_to_choose)
    method <- helpful_calibration(take_rows(prob, rows), outcome[rows], weight[rows], cluster[rows])
  }
  curves <- if (method == "none") {
    list()
  } else if (is.matrix(prob)) {
    lapply(seq_len(ncol(prob)), function(k) fit_curve(prob[, k], outcome == k, method, weight))
  } else {
    list(fit_curve(prob, outcome == 2L, method, weight))
  }
  structure(
    list(method = method, curves = curves, columns = NCOL(prob), outcomes = names),
    class = "costboost_calibration"
  )
}

#' @param prob Numeric vector.
#' @param hit Logical vector: did the outcome happen?
#' @inheritParams fit_calibration
#' @noRd
fit_curve <- function(prob, hit, method, weight) {
  # Platt's targets: finitely many rows never justify a probability of 0 or 1.
  target <- c(1 / (sum(weight[!hit]) + 2), 1 - 1 / (sum(weight[hit]) + 2))[1L + hit]
  if (method == "logistic") {
    return(list(line = with_engine(logistic_line(safe_logit(prob), target, weight, engine_resources()))))
  }
  blocks <- with_engine(monotone_blocks(prob, target, weight, engine_resources()))
  y <- blocks$total / blocks$weight
  # A faint rise beyond the outer blocks keeps their rows ranked, for a limit to go by.
  ends <- c(y[1L] * (1 - 1e-4), y[length(y)] + (1 - y[length(y)]) * 1e-4)
  x <- c(0, blocks$score, 1)
  kept <- c(x[2L] > 0, rep(TRUE, length(y)), x[length(y) + 1L] < 1)
  list(x = x[kept], y = c(ends[1L], y, ends[2L])[kept])
}

#' @param curve List from `fit_curve()`.
#' @param prob Numeric vector.
#' @noRd
apply_curve <- function(curve, prob) {
  if (!is.null(curve$line)) {
    stats::plogis(curve$line[1L] + curve$line[2L] * safe_logit(prob))
  } else if (length(curve$x) == 1L) {
    rep(curve$y, length(prob))
  } else {
    # Joining the blocks' centres, rather than stepping, keeps rows ranked for a capacity limit.
    x <- curve$x
    y <- curve$y
    prob <- pmin.int(pmax.int(prob, x[1L]), x[length(x)])
    left <- .bincode(prob, x, right = FALSE, include.lowest = TRUE)
    y[left] + (y[left + 1L] - y[left]) * ((prob - x[left]) / (x[left + 1L] - x[left]))
  }
}

#' @param prob Numeric vector.
#' @noRd
safe_logit <- function(prob) stats::qlogis(pmin.int(pmax.int(prob, 1e-7), 1 - 1e-7))

#' @param calibration A calibration.
#' @param prob Vector or matrix of probabilities in its order.
#' @noRd
apply_calibration <- function(calibration, prob) {
  if (calibration$method == "none") {
    return(prob)
  }
  if (!is.matrix(prob)) {
    return(apply_curve(calibration$curves[[1L]], prob))
  }
  for (k in seq_len(ncol(prob))) prob[, k] <- apply_curve(calibration$curves[[k]], prob[, k])
  prob / rowSums(prob)
}

#' The simplest method that no other clearly beats on rows that it was not fitted on
#' @inheritParams fit_calibration
#' @noRd
helpful_calibration <- function(prob, outcome, weight, cluster) {
  log_score <- function(method) {
    cross_fit(cluster, function(fitting, scoring) {
      calibration <- fit_calibration(take_rows(prob, fitting), outcome[fitting], NULL, method, weight[fitting])
      calibrated <- apply_calibration(calibration, take_rows(prob, scoring))
      log(pmax(1e-7, earned(if (is.matrix(prob)) calibrated else cbind(1 - calibrated, calibrated), outcome[scoring])))
    })
  }
  best <- list(method = "none", score = log_score("none"))
  for (method in c("logistic", "isotonic")) {
    score <- log_score(method)
    if (clearly_positive(score - best$score, cluster, weight)) best <- list(method = method, score = score)
  }
  best$method
}

#' @rdname calibrate
#' @export
predict.costboost_calibration <- function(object, prob, ...) {
  check_no_dots(...)
  prob <- as_prob(prob)
  if (!is.matrix(prob) && object$columns == 1L) {
    stated <- match_name(attr(prob, "outcome") %||% NA, object$outcomes)
    names <- prob_outcomes(prob)
    if (!is.null(names) && is.na(stated)) {
      fail("{.arg prob} is of {.val {names[2L]}}, but the calibration's outcomes are {some_of(object$outcomes)}.")
    }
    prob <- as.vector(prob)
    prob <- if (stated %in% 1L) 1 - apply_calibration(object, 1 - prob) else apply_calibration(object, prob)
    return(if (is.null(names)) prob else new_prob(prob, names))
  }
  by_name <- !is.null(object$outcomes) && !is.null(colnames(prob))
  if (NCOL(prob) != object$columns || (by_name && !setequal(colnames(prob), object$outcomes))) {
    fail("{.arg prob} must have the {object$columns} column{?s} that the calibration was fitted on.")
  }
  if (by_name && object$method != "none") object$curves <- object$curves[match(colnames(prob), object$outcomes)]
  apply_calibration(object, prob)
}

#' @export
print.costboost_calibration <- function(x, ...) {
  line <- if (x$method == "logistic" && x$columns == 1L) {
    sprintf(", new log-odds = %.3f + %.3f * old", x$curves[[1L]]$line[1L], x$curves[[1L]]$line[2L])
  }
  cat("Calibration: ", x$method, line, "\n", sep = "")
  invisible(x)
}

#' Each bin's `predicted` and `observed` share, with Wilson's interval
#' @param prob Vector or matrix of probabilities.
#' @param outcome Integer vector, counted from 1.
#' @param names Character vector of the outcomes.
#' @param weight Numeric vector, or one number for all rows.
#' @noRd
reliability_bins <- function(prob, outcome, names, weight = 1) {
  z <- stats::qnorm(0.975)
  bins <- lapply(if (is.matrix(prob)) seq_along(names) else 2L, function(k) {
    p <- if (is.matrix(prob)) prob[, k] else prob
    bin <- findInterval(p, unique(stats::quantile(p, 1:9 / 10)))
    sums <- rowsum(weight * cbind(1, p, outcome == k, weight), bin)
    rows <- sums[, 1L]^2 / sums[, 4L]
    observed <- sums[, 3L] / sums[, 1L]
    centre <- (observed * rows + z^2 / 2) / (rows + z^2)
    reach <- z * sqrt(rows * observed * (1 - observed) + z^2 / 4) / (rows + z^2)
    data.frame(
      outcome = names[k], predicted = sums[, 2L] / sums[, 1L], observed, lower = centre - reach, upper = centre + reach
    )
  })
  do.call(rbind, bins)
}
