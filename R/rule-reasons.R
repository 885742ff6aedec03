#' Why each row got its action, in money
#'
#' Takes the advantage of a row's action over the runner-up, in expected profit, and shares it out among the
#' features. The `base` is the advantage that the row would have at the model's average prediction, with the row's
#' own payoffs. The base and the contributions of all the features add up to the advantage.
#'
#' The contributions are the trees' SHAP values, times what a unit of margin is worth on the way from the average
#' prediction to the row's, through the calibration and the payoffs. They describe the model, not causes.
#'
#' Under a fit's limits, the advantage and the base are net of the limits' prices. Under a tuned threshold the
#' advantage can be negative, since that rule overrides the expected profit. Where an experiment gave no evidence that
#' targeting helps, the base is the difference of the arms' averages, and the features add next to nothing.
#'
#' @param fit A fit from [costboost()].
#' @param newdata,data As in [predict.costboost()].
#' @param n Whole number, or `Inf` for all: how many features to give for each row.
#' @return A data frame with `n` lines for each row, from the feature that most favours the action: the `row`'s
#'   number, its `action`, the `feature`, its `value` as text, and its `contribution`; then the row's `runner_up`,
#'   `base` and `advantage`. A contribution below zero speaks against the action. A row whose payoff is missing
#'   has one line of `NA`.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' fit <- costboost(returned ~ recency + order_days, retail, coupon, eta = 0.1, seed = 1)
#' decision_reasons(fit, head(retail, 3), n = 2)
#' @export
decision_reasons <- function(fit, newdata, n = 3, data = NULL) {
  fit <- as_fit(fit)
  check_new_rows(newdata)
  n <- min(check_number(n, "n", min = 1, whole = TRUE), fit$booster$nfeatures)
  scores <- score_rows(fit, newdata, data)
  action <- apply_policy(fit$rule, scores)
  features <- suppressWarnings(new_features(fit_features(fit, newdata), fit$booster$schema, NA))
  # The SHAP values of all rows at once could outgrow memory.
  size <- max(1, 4e6 %/% (fit$booster$nfeatures * length(fit$booster$model$base_score)))
  decided <- which(!is.na(action))
  parts <- lapply(split(decided, (seq_along(decided) - 1L) %/% size), function(rows) {
    reasons <- top_reasons(fit, subset_features(features, rows), scores_of_rows(scores, rows), action[rows], n)
    replace(reasons, "row", list(rows[reasons$row]))
  })
  undecided <- data.frame(row = which(is.na(action)))
  undecided[c("action", "feature", "runner_up")] <- list(rep(NA_integer_, nrow(undecided)))
  undecided[c("contribution", "base", "advantage")] <- list(rep(NA_real_, nrow(undecided)))
  reasons <- data.table::rbindlist(c(unname(parts), list(undecided)), use.names = TRUE)
  reasons <- lapply(reasons, `[`, order(reasons$row))
  list2DF(list(
    row = reasons$row, action = as_actions(reasons$action, scores$cells),
    feature = feature_labels(features)[reasons$feature],
    value = feature_text(fit_features(fit, newdata), features, reasons$row, reasons$feature),
    contribution = reasons$contribution, runner_up = as_actions(reasons$runner_up, scores$cells),
    base = reasons$base, advantage = reasons$advantage
  ))
}

#' The reasons for rows that all have an action, with numbers for actions and features
#' @inheritParams decision_reasons
#' @param features List from `align_features()`.
#' @param scores List; see decision-policy.R.
#' @param action Integer vector.
#' @noRd
top_reasons <- function(fit, features, scores, action, n) {
  net_values <- function(scores) {
    # A tuned threshold's values rank the actions, but are not money.
    values <- if (fit$rule$type == "tuned") values_of(scores) else rule_values(fit$rule, scores)
    priced_values(values, scores$limits, fit$rule$prices)
  }
  values <- net_values(scores)
  rows <- seq_along(action)
  runner_up <- max.col(replace(values, cbind(rows, action), -Inf), "first")
  lead <- function(values) earned(values, action) - earned(values, runner_up)
  advantage_at <- function(margins) {
    lead(net_values(c(fit_scores(fit, margin_predictions(fit, margins), scores$cells), scores["limits"])))
  }

  shap <- stats::predict(fit$booster, new_dmatrix(list(features = features)), predcontrib = TRUE, strict_shape = TRUE)
  count <- dim(shap)[3L] - 1L
  average <- matrix(shap[, , count + 1L], length(rows))
  base <- advantage_at(average)
  slopes <- margin_slopes(advantage_at, average, rowSums(shap, dims = 2L) - average, lead(values) - base)
  contribution <- Reduce(`+`, lapply(seq_len(ncol(slopes)), function(k) shap[, k, seq_len(count)] * slopes[, k]))
  dim(contribution) <- c(length(rows), count)

  top <- matrix(order(row(contribution), -contribution), count)[seq_len(n), ]
  row <- rep(rows, each = n)
  list(
    row = row, action = action[row], feature = as.vector((top - 1L) %/% length(rows) + 1L),
    contribution = contribution[as.vector(top)], runner_up = runner_up[row], base = base[row],
    advantage = lead(values)[row]
  )
}

#' What a unit of each margin is worth along a straight path, such that the whole path is worth `change`
#' @param advantage_at Function of a matrix of margins that gives a number for each row.
#' @param start,path Matrices of rows by margins.
#' @param change Numeric vector.
#' @noRd
margin_slopes <- function(advantage_at, start, path, change) {
  width <- 0.05
  points <- if (ncol(path) == 1L) 0.5 else c(1, 3, 5, 7) / 8
  slopes <- array(0, dim(path))
  for (k in seq_len(ncol(path))) {
    step <- width * (col(path) == k)
    for (along in points) {
      at <- start + along * path
      slopes[, k] <- slopes[, k] + (advantage_at(at + step) - advantage_at(at - step)) / (2 * width * length(points))
    }
  }
  # The least correction that makes the sum exact. On a very short path, what is left over is only rounding.
  squared <- rowSums(path^2)
  slopes + path * ifelse(squared > 1e-8, (change - rowSums(slopes * path)) / squared, 0)
}

#' Some cells of a table, as text
#' @param table What the booster scores.
#' @param features Its list from `align_features()`, in which levels that the model does not know are missing.
#' @param row,feature Integer vectors of the cells' positions.
#' @noRd
feature_text <- function(table, features, row, feature) {
  text <- rep(NA_character_, length(row))
  for (cells in split(seq_along(row), feature)) {
    j <- feature[cells[1L]]
    as_given <- if (is.data.frame(table) && is_categorical(features$kinds[j])) table[[feature_labels(features)[j]]]
    values <- if (is.null(as_given)) feature_column(features, j, row[cells]) else as_given[row[cells]]
    distinct <- unique(values)
    words <- if (is.double(values) && !is.object(values)) sprintf("%.10g", distinct) else as.character(distinct)
    text[cells] <- replace(words, is.na(distinct), NA)[match(values, distinct)]
  }
  text
}
