# Features by which a model may recognise a customer or a period, and so seem to gain what new rows will not.

# Names are cut into lower-case words, joined by "_", before these are tried.
id_names <- paste0(
  "(^|_)(id|key|uuid|guid)$|^id_|^(order|row|loan|policy)_?(id|no|nr|num|number)$|",
  "^(cust(omer)?|client|account|acct|user|member|patient|subject|household)_?(id|no|nr|num|number|code)?$"
)
# New customers come from the same places as the old ones.
place_names <- "(^|_)(post_?code|postal|zip|zipcode|region|district|county|state|province|country|city|town)(_|$)"

# With more rows for each value than this, an unnamed column is taken for a segment that new rows will belong to.
most_rows_per_id <- 25

#' Whether names match a pattern, word by word
#' @param names Character vector.
#' @param pattern String.
#' @noRd
is_named_like <- function(names, pattern) {
  grepl(pattern, tolower(gsub("[^[:alnum:]]+", "_", gsub("([a-z])([A-Z])", "\\1_\\2", enc2utf8(names)))))
}

#' The features that the user has not vouched for, and for which a quick look leaves a doubt
#' @param problem List from `new_problem()`.
#' @param rows Integer vector: one row of each set of copies.
#' @return List of those in which no value may repeat, `single`, and those in which some do, `repeated`.
#' @noRd
screen_features <- function(problem, rows) {
  features <- problem$features
  columns <- which(!feature_labels(features) %in% problem$believed)
  if (isS4(features$values) || length(rows) < many_levels) columns <- integer()
  # Among this many rows, some 200 pairs share a value if two rows have each.
  probe <- withr::with_seed(1L, rows[sample.int(length(rows), min(length(rows), 20 * sqrt(length(rows))))])
  distinct <- vapply(columns, function(j) length(unique(feature_column(features, j, probe))), 0L)
  list(single = columns[distinct > 0.95 * length(probe)], repeated = columns[distinct < length(probe) & distinct > 1L])
}

#' @param features List from `as_features()`.
#' @noRd
feature_labels <- function(features) features$names %||% as.character(seq_along(features$kinds))

#' Refuse whole numbers that number the rows, as training refuses ids in text
#' @inheritParams screen_features
#' @param columns Integer vector of features.
#' @noRd
check_row_numbers <- function(problem, columns, rows) {
  features <- problem$features
  numbers_rows <- function(j) {
    top <- feature_column(features, j, utils::head(rows, 100L))
    if (features$kinds[j] != "number" || !isTRUE(all(top == trunc(top)))) {
      return(FALSE)
    }
    values <- as.double(feature_column(features, j, rows))
    # A measurement that is packed so closely would have ties.
    isTRUE(all(values == trunc(values))) && length(unique(values)) > 0.98 * length(values) &&
      (diff(range(values)) < 5 * length(values) || !is.unsorted(values) || !is.unsorted(-values) ||
        is_named_like(feature_labels(features)[j], id_names))
  }
  ids <- Filter(numbers_rows, columns)
  if (length(ids) > 0L) {
    subjects <- vapply(features$names[ids] %||% ids, column_subject, "")
    report_categories(paste(subjects, "has a different whole number in nearly every row, like an id"), TRUE)
  }
}

#' The features that may let a model recognise rows
#' @inheritParams check_row_numbers
#' @param target Numeric vector: each row's outcome.
#' @return Data frame of each one's `column`, `evidence` and `kind`: a "date", an "id" by its name, or a "code" or
#'   "number" whose values each have few rows and an effect of their own.
#' @noRd
find_identifiers <- function(problem, columns, rows, target) {
  features <- problem$features
  dates <- which(features$kinds %in% c("date", "time") & !feature_labels(features) %in% problem$believed)
  columns <- if (is.null(problem$times) && is.null(problem$folds)) union(dates, columns) else integer()
  found <- lapply(columns, function(j) {
    values <- feature_column(features, j, rows)
    known <- !is.na(values)
    if (j %in% dates) {
      date_evidence(as.double(values[known]), target[rows][known])
    } else {
      id_evidence(values[known], target[rows][known], feature_labels(features)[j], problem$group[rows][known])
    }
  })
  table <- data.frame(
    column = columns, kind = vapply(found, function(one) names(one) %||% "", ""),
    evidence = vapply(found, function(one) unname(one %||% 0), 0)
  )
  table[which(table$evidence > 1), ]
}

#' How far the evidence goes that outcomes differ by period, where 1 is enough; under the name of its kind
#' @param values Vector without missing values.
#' @param target Numeric vector.
#' @noRd
date_evidence <- function(values, target) {
  z <- vapply(list(first_seen(values), time_blocks(values, 8L), time_blocks(values, 40L)), shared_effect, 0, target)
  c(date = max(z) / 3)
}

#' @inheritParams date_evidence
#' @param name String: the column's.
#' @param group Integer vector or `NULL`: the user's groups.
#' @noRd
id_evidence <- function(values, target, name, group) {
  count <- data.table::uniqueN(values)
  named <- is_named_like(name, id_names) && isTRUE(all(unclass(values) %% 1 == 0))
  segments <- is_named_like(name, place_names) || (!named && length(values) > most_rows_per_id * count)
  if (count < many_levels || segments) {
    return(NULL)
  }
  key <- data.table::frankv(unclass(values), ties.method = "dense")
  if (max(tabulate(key)) > length(key) / 3) {
    # No customer has so many of the rows; this is a count or an amount that is often zero.
    NULL
  } else if (!is.null(group) && (all(group == group[match(key, key)]) || !(named || is.factor(values)))) {
    # The user's folds hold these values out already.
    NULL
  } else if (named) {
    c(id = shared_effect(key, target) / 2)
  } else if (is.factor(values)) {
    c(code = shared_effect(key, target) / 4)
  } else {
    c(number = jagged_effect(key, target) / 4)
  }
}

#' Periods of about equal numbers of rows, counted from 1
#' @param times Numeric vector.
#' @param count Whole number.
#' @noRd
time_blocks <- function(times, count) {
  first_seen(findInterval(times, stats::quantile(times, seq_len(count - 1L) / count, na.rm = TRUE, names = FALSE)))
}

#' The z-score of the correlation between the outcomes of rows that share a key
#' @param key Integer vector, counted from 1.
#' @inheritParams date_evidence
#' @noRd
shared_effect <- function(key, target) {
  residual <- target - mean(target)
  pairs <- sum(as.double(tabulate(key))^2) - length(key)
  z <- (sum(rowsum(residual, key)^2) - sum(residual^2)) / (sqrt(2 * pairs) * mean(residual^2))
  if (is.finite(z)) z else 0
}

#' The t-score of the differences between neighbouring values' mean outcomes, beyond what their noise explains
#'
#' A measurement that predicts does so smoothly, and so scores about zero.
#' @inheritParams shared_effect
#' @noRd
jagged_effect <- function(key, target) {
  sums <- rowsum(cbind(1, target, target^2), key)
  sums <- sums[sums[, 1L] > 1, , drop = FALSE]
  if (nrow(sums) < many_levels) {
    return(0)
  }
  size <- sums[, 1L]
  mean <- sums[, 2L] / size
  noise <- (sums[, 3L] / size - mean^2) / (size - 1)
  neighbours <- function(x) x[-1L] + x[-length(x)]
  excess <- (diff(mean)^2 - neighbours(noise)) / neighbours(1 / size)
  t <- mean(excess) / stats::sd(excess) * sqrt(length(excess))
  if (is.finite(t)) t else 0
}

#' The problem whose gain holds for new customers and periods
#' @inheritParams screen_features
#' @param found Data frame from `find_identifiers()`.
#' @noRd
without_identifiers <- function(problem, found) {
  features <- problem$features
  strongest <- function(which) feature_column(features, found$column[which][which.max(found$evidence[which])])
  is_date <- found$kind == "date"
  if (any(is_date)) problem$period <- time_blocks(as.double(strongest(is_date)), 8L)
  if (!all(is_date) && is.null(problem$group)) {
    id <- strongest(if (any(found$kind == "id")) found$kind == "id" else !is_date)
    problem$cluster <- first_seen(ifelse(is.na(id), -problem$cluster, first_seen(id)))
  }
  # A number may also predict by its size, which folds of whole values leave intact.
  dropped <- found$column[found$kind != "number"]
  if (length(dropped) < length(features$kinds)) {
    problem$features <- take_features(features, !seq_along(features$kinds) %in% dropped)
  } else if (any(is_date)) {
    fail(c(
      "No feature is left besides {some_of(feature_labels(features))}, by which a model could only recognise rows.",
      i = "Give {.arg time} or {.arg group}, or name the columns in the formula."
    ))
  }
  problem
}
