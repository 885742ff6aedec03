# What a fit remembers of its training rows, which is no feature of any row. `fit$training` is a list of:
#   cuts, shares  each feature's histogram, in the order of the features' names
#   size          the number of independent rows behind the histograms
#   hashes        a number for each row, that only rows with the same features share
#   repeated      the rows whose features another row has too, not counting their copies and their group
#   chance        the chance that a new row has the features of a row that is not repeated
#   outcome       each row's, as a column of the payoff; or NULL

#' @param features List from `align_features()`.
#' @param weight Numeric vector, or 1.
#' @param cluster Integer vector.
#' @param outcome Integer vector or `NULL`.
#' @noRd
summarise_training <- function(features, weight, cluster, outcome) {
  features <- in_name_order(features)
  cuts <- with_engine(histogram_cuts(features, engine_resources()))
  hashes <- with_engine(row_hashes(features, engine_resources()))
  counts <- 1L
  if (anyDuplicated(hashes) > 0L) {
    pattern <- first_seen(hashes)
    counts <- tabulate(pattern[!duplicated(pattern + as.double(max(pattern)) * cluster)])[pattern]
  }
  list(
    cuts = cuts, shares = histogram_shares(features, cuts, weight), size = effective_size(weight, cluster),
    hashes = hashes, repeated = which(counts > 1L),
    # As in Good and Turing's estimate: leaving out a row of a pair makes the other one single.
    chance = (sum(counts == 2L) + 1) / features$rows, outcome = outcome
  )
}

#' @inheritParams summarise_training
#' @noRd
in_name_order <- function(features) {
  named <- rlang::is_dictionaryish(stats::setNames(nm = features$names))
  if (named) take_features(features, order(features$names, method = "radix")) else features
}

#' @inheritParams summarise_training
#' @param cuts List from `histogram_cuts()`.
#' @noRd
histogram_shares <- function(features, cuts, weight) {
  weight <- rep_len(weight, features$rows)
  with_engine(histogram_weights(features, cuts, weight, engine_resources()))$values / sum(weight)
}

#' The number of equal, independent rows that would tell as much
#' @inheritParams summarise_training
#' @noRd
effective_size <- function(weight, cluster) {
  totals <- cluster_sums(rep_len(weight, length(cluster)), cluster)
  sum(totals)^2 / sum(totals^2)
}

#' New rows' features, as a fit's summaries see them
#' @param fit A fit.
#' @param newdata Data frame or matrix.
#' @noRd
summarised_features <- function(fit, newdata) {
  # Scoring the rows has warned already.
  features <- suppressWarnings(new_features(fit_features(fit, newdata), fit$booster$schema, NA))
  in_name_order(features)
}

#' Each feature's population stability index against the training rows
#' @param training List from `summarise_training()`.
#' @inheritParams summarise_training
#' @return Data frame of `feature`, `psi`, and whether it is `clear` that chance did not make it; largest first.
#' @noRd
feature_drift <- function(training, features, weight, cluster) {
  feature <- rep(seq_along(training$cuts$sizes), training$cuts$sizes + 2L)
  shares <- cbind(training$shares, histogram_shares(features, training$cuts, weight))
  # Rare levels and thin bins are pooled, since each bin adds its own noise to the index.
  bin <- ifelse(training$shares < 0.01, match(feature, feature) - 0.5, seq_along(feature))
  shares <- rowsum(shares, bin, reorder = FALSE)
  feature <- feature[!duplicated(bin)]
  sizes <- c(training$size, effective_size(weight, cluster))
  # Half a row on both sides keeps an empty bin finite, and equal shares equal.
  padded <- shares + 0.5 / min(sizes)
  terms <- cbind((shares[, 2L] - shares[, 1L]) * log(padded[, 2L] / padded[, 1L]), rowSums(shares) > 1e-9)
  sums <- unname(rowsum(terms, feature))
  by_chance <- stats::qchisq(0.01 / nrow(sums), pmax(1, sums[, 2L] - 1), lower.tail = FALSE) * sum(1 / sizes)
  drift <- data.frame(feature = feature_labels(features), psi = sums[, 1L], clear = sums[, 1L] > by_chance)
  `rownames<-`(drift[order(-drift$psi), ], NULL)
}

#' The training row that each of some rows is, or `NA`
#'
#' In a table of a few flags, new rows equal training rows by chance. Matches count only where there are clearly
#' more than chance would give.
#' @inheritParams feature_drift
#' @param outcome Integer vector, with `NA` where it is not known; or `NULL`.
#' @noRd
training_rows <- function(training, features, outcome = NULL) {
  none <- rep(NA_integer_, features$rows)
  if (is.null(training)) {
    return(none)
  }
  hashes <- with_engine(row_hashes(features, engine_resources()))
  found <- if (identical(hashes, training$hashes)) seq_along(hashes) else reordered_rows(training, hashes, outcome)
  telling <- TRUE
  if (is.null(found)) {
    found <- match(hashes, training$hashes)
    telling <- !is.na(found) & !found %in% training$repeated
    if (stats::ppois(sum(telling) - 1L, 2 * training$chance * length(found), lower.tail = FALSE) > 0.001) {
      return(none)
    }
    found[!telling & !is_mostly_training(sum(telling), length(found), training)] <- NA
  }
  # The same customers with other outcomes are new observations.
  changed <- (outcome != training$outcome[found])[telling]
  if (isTRUE(mean(changed, na.rm = TRUE) > 0.02)) none else found
}

#' The training row of each row, if the rows are the whole training table in any order; else `NULL`
#' @param hashes Numeric vector.
#' @inheritParams training_rows
#' @noRd
reordered_rows <- function(training, hashes, outcome) {
  if (length(hashes) != length(training$hashes)) {
    return(NULL)
  }
  now <- order(hashes, outcome %||% hashes)
  before <- order(training$hashes, training$outcome %||% training$hashes)
  if (identical(hashes[now], training$hashes[before])) replace(now, now, before)
}

#' Whether rows hit the single training rows about as often as the training rows themselves do
#' @param hits,rows Whole numbers.
#' @inheritParams feature_drift
#' @noRd
is_mostly_training <- function(hits, rows, training) {
  hits / rows > 0.9 * (1 - length(training$repeated) / length(training$hashes))
}
