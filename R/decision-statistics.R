# Means, standard errors and tests for values whose rows come in clusters, such as a customer's.

#' A weighted mean, with its cluster-robust standard error and degrees of freedom
#' @param values Numeric vector.
#' @param cluster Integer vector: rows that share a value are not independent.
#' @param weight Numeric vector, or one number for all rows.
#' @noRd
cluster_mean <- function(values, cluster, weight = 1) {
  share <- rep_len(weight, length(values))
  share <- share / sum(share)
  mean <- sum(share * values)
  residuals <- share * (values - mean)
  residuals <- cluster_sums(residuals, cluster)
  df <- max(1, length(residuals) - 1)
  list(mean = mean, se = sqrt(sum(residuals^2) * (df + 1) / df), df = df)
}

#' The sums of a vector's values or a matrix's rows, for each cluster in the order in which they first occur
#' @inheritParams cluster_mean
#' @noRd
cluster_sums <- function(values, cluster) {
  # Rising numbers are all different, which spares ungrouped rows the grouping.
  if (is.unsorted(cluster, strictly = TRUE)) unname(rowsum(values, cluster, reorder = FALSE)) else values
}

#' Whether paired differences are above zero at the one-sided 0.5% level
#'
#' The bar is high because the simpler choice is nearly always as good, and a wrong move costs money.
#' @inheritParams cluster_mean
#' @noRd
clearly_positive <- function(values, cluster, weight = 1) {
  test <- cluster_mean(values, cluster, weight)
  test$mean > stats::qt(0.995, test$df) * test$se
}

#' A value for each row from something that was fitted without the row's cluster
#' @inheritParams cluster_mean
#' @param score Function of two logical vectors, the rows to fit on and the rows to score, that
#'   returns a value for each of the latter.
#' @noRd
cross_fit <- function(cluster, score) {
  part <- match(cluster, unique(cluster)) %% 5L
  values <- numeric(length(part))
  if (any(part != part[1L])) {
    for (held_out in unique(part)) values[part == held_out] <- score(part != held_out, part == held_out)
  }
  values
}

# More rows than this change no choice of a few numbers, such as a blend's shares or a calibration's kind.
most_rows_to_choose <- 50000L

#' At most some number of a vector's values
#' @param x Vector.
#' @param most Whole number.
#' @noRd
evenly_spaced <- function(x, most) if (length(x) > most) x[seq(1, length(x), length.out = most)] else x
