# A backtest's figures by segment and by period.

# More different numbers or dates than this are grouped.
most_listed_values <- 12L

#' Each row's segment and period
#' @inheritParams backtest
#' @return Data frame of factors, or `NULL`.
#' @noRd
as_segments <- function(by, time, newdata, data) {
  rows <- nrow(newdata)
  columns_of <- function(names) side_columns(newdata, data, as.character(names), rows)
  names_columns <- is.character(by) && length(by) > 0L && (length(by) == 1L || length(by) != rows)
  segments <- if (names_columns) {
    check_columns(columns_of(by), by, "newdata")
    as.list(columns_of(by))[unique(by)]
  } else if (rlang::is_formula(by, lhs = FALSE)) {
    # In `~ sex + region`, a sum of columns could be meant, or both.
    if (rlang::is_call(by[[2L]], c("+", "*", ":"), n = 2L)) {
      fail("For several columns, give their names as {.arg by}. For arithmetic, use {.fn I}.")
    }
    values <- evaluate_formula(by, columns_of(role_columns(by)), "`by`", "newdata", lenient = TRUE)
    stats::setNames(list(values), cell_text(by))
  } else if (!is.null(by)) {
    list(segment = by)
  }
  segments <- lapply(segments, function(values) segment_factor(per_row(values, rows, "by")))
  if (!is.null(time)) segments <- c(list(period = period_factor(time, columns_of(role_columns(time)), rows)), segments)
  if (length(segments) > 0L) list2DF(segments)
}

#' @param values Vector.
#' @noRd
segment_factor <- function(values) {
  if (!is.atomic(values)) fail("{.arg by} must give a value for each row, not {describe(values)}.")
  if (is.numeric(values) && length(unique(values)) > most_listed_values) {
    breaks <- unique(stats::quantile(values, 0:5 / 5, na.rm = TRUE, names = FALSE, type = 1L))
    # Where one value fills four fifths, it is set against the rest.
    if (length(breaks) < 3L) breaks <- c(-Inf, stats::median(values, na.rm = TRUE), Inf)
    values <- cut(values, breaks, include.lowest = TRUE, dig.lab = 5L)
  }
  addNA(if (is.character(values)) text_as_factor(values) else as.factor(values), ifany = TRUE)
}

#' @inheritParams backtest
#' @param side Data frame of the columns that `time` uses.
#' @param rows Whole number.
#' @return Ordered factor.
#' @noRd
period_factor <- function(time, side, rows) {
  values <- row_values(time, side, rows, "time")
  order <- as_times(values, NULL, rows)
  first <- which(!duplicated(order))
  first <- first[order(order[first])]
  period <- match(order, order[first])
  values <- values[first]
  if (length(first) > most_listed_values && !is.ordered(values)) {
    values <- if (is.numeric(values)) segment_factor(values) else calendar_periods(values)
  }
  labels <- as.character(values)
  structure(first_seen(labels)[period], levels = unique(labels), class = c("ordered", "factor"))
}

#' The day, week, month or year of each of some times, as text
#' @param times Ascending dates or times, or a factor of their text.
#' @noRd
calendar_periods <- function(times) {
  if (is.factor(times)) {
    text <- sub("^([0-9]{4}-[0-9]{2})$", "\\1-01", as.character(times))
    kind <- text_kind(text)
    times <- .POSIXct(parse_times(text, kind) * if (kind == "date") 86400 else 1, "UTC")
  }
  days <- as.Date(as.POSIXlt(times))
  span <- as.double(diff(range(days)))
  if (span > 62) {
    return(format(days, if (span > 3 * 366) "%Y" else "%Y-%m"))
  }
  if (span > 14) paste("week of", days - (as.POSIXlt(days)$wday + 6L) %% 7L) else format(days)
}

#' Each action's share in each segment, with Wilson's 95% interval
#' @param action Factor.
#' @param sample List from `new_sample()`.
#' @param segment Integer vector, with every value from 1 up.
#' @return Data frame with a row for each `segment` and `action`.
#' @noRd
action_shares <- function(action, sample, segment) {
  # A cluster's rows in one segment are one observation.
  unit <- sample$cluster
  if (anyDuplicated(unit) > 0L) unit <- first_seen(unit + as.double(max(unit)) * segment)
  weight <- as.vector(cluster_sums(sample$weight, unit))
  segment <- segment[!duplicated(unit)]
  totals <- rowsum(cbind(weight, weight^2, 1), segment)
  z <- stats::qnorm(0.975)
  shares <- lapply(seq_len(nlevels(action)), function(code) {
    given <- as.vector(cluster_sums(sample$weight * (as.integer(action) == code), unit))
    share <- as.vector(rowsum(given, segment)) / totals[, 1L]
    variance <- as.vector(rowsum((given - share[segment] * weight)^2, segment)) / totals[, 1L]^2
    # The number of independent rows that would give this variance.
    size <- ifelse(variance > 1e-20, share * (1 - share) / variance, totals[, 1L]^2 / totals[, 2L])
    centre <- (share * size + z^2 / 2) / (size + z^2)
    reach <- z * sqrt(pmax(0, size * share * (1 - share)) + z^2 / 4) / (size + z^2)
    list(
      segment = seq_along(share), action = rep(code, length(share)), share = share,
      lower = pmin(share, pmax(0, centre - reach)), upper = pmax(share, pmin(1, centre + reach))
    )
  })
  shares <- as.data.frame(data.table::rbindlist(shares))
  shares$action <- structure(shares$action, levels = levels(action), class = "factor")
  `rownames<-`(shares[order(shares$segment), ], NULL)
}

#' A backtest's `by` and `shares`
#' @param segments Data frame from `as_segments()`.
#' @inheritParams action_shares
#' @param judged List from `judge_rows()`, or `NULL`.
#' @param scored Integer vector: the rows that it is about.
#' @noRd
segment_tables <- function(segments, action, sample, judged, scored) {
  segment <- data.table::frankv(unname(lapply(segments, as.integer)), ties.method = "dense")
  labels <- lapply(segments, function(values) factor(values[match(seq_len(max(segment)), segment)]))
  shares <- action_shares(action, sample, segment)
  by <- c(labels, list(rows = tabulate(segment)), split(shares$share, shares$action))
  figures <- c(profit = NA_real_, gain = NA, lower = NA, upper = NA)
  if (!is.null(judged)) {
    parts <- split(seq_along(scored), factor(segment[scored], seq_len(max(segment))))
    gains <- vapply(unname(parts), function(rows) {
      if (length(rows) == 0L) figures else unlist(segment_gain(judged, rows, action[scored[rows]])[names(figures)])
    }, figures)
    by <- c(by, as.data.frame(t(gains)))
  }
  # The fixed columns keep their names if a user's column or action has one of them.
  is_fixed <- seq_along(by) == length(labels) + 1L | seq_along(by) > length(labels) + 1L + nlevels(action)
  names(by)[!is_fixed] <- free_names(names(by)[!is_fixed], c("rows", names(figures)))
  names(labels) <- free_names(names(labels), names(shares)[-1L])
  list(by = list2DF(by), shares = list2DF(c(lapply(labels, `[`, shares$segment), shares[-1L])))
}

#' The gain of some rows over the baseline of all
#' @inheritParams segment_tables
#' @param rows Integer vector: some of the rows of `judged`.
#' @param action Factor of their actions.
#' @noRd
segment_gain <- function(judged, rows, action) {
  rewards <- take_rows(judged$rewards, rows)
  sample <- lapply(judged$sample, `[`, rows)
  baseline <- if (is.null(judged$today)) {
    replace(judged$reference, c("reward", "rivals"), list(judged$reference$reward[rows], integer()))
  } else {
    given_baseline(rewards, judged$today[rows])
  }
  estimate <- estimate_gain(rewards, as.integer(action), sample, baseline, scores = scores_of_rows(judged$scores, rows))
  # One observation shows no spread.
  if (all(sample$cluster == sample$cluster[1L])) estimate[c("lower", "upper")] <- NA
  estimate
}

#' Names, changed where they repeat or are taken
#' @param names,taken Character vectors.
#' @noRd
free_names <- function(names, taken) make.unique(c(taken, names))[-seq_along(taken)]
