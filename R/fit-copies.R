# Rows that are copies of each other, as after upsampling or a repeated join. Apart, a copy would be held out while
# the model trains on its twin. Rows that agree by chance, as in a table of a few flags, are not copies.

#' A number for each row, counted from 1, that copies share
#' @param features List from `align_features()`.
#' @param others List of vectors with a value for each row, or one for all, that copies share too; the first is the
#'   outcome.
#' @noRd
find_copies <- function(features, others) {
  rows <- features$rows
  hashes <- with_engine(row_hashes(features, engine_resources()))
  if (anyDuplicated(hashes) == 0L) {
    return(seq_len(rows))
  }
  pattern <- first_seen(hashes)
  alike <- first_seen(data.table::frankv(c(list(pattern), others[lengths(others) == rows]), ties.method = "dense"))
  size <- tabulate(alike)
  first <- match(seq_along(size), alike)
  outcome <- others[[1L]][first]
  pattern_size <- tabulate(pattern)[pattern[first]]
  repeated <- pattern_size > 1L
  expected <- numeric(length(size))
  expected[repeated] <- chance_matches(features, first[repeated], pattern_size[repeated])

  # Copies cannot differ in their outcomes. Where many like rows do, the features are coarser than they look.
  disagree <- outcome != outcome[match(pattern[first], pattern[first])]
  mixed <- pattern[first] %in% pattern[first][disagree]
  one_each <- repeated & !duplicated(pattern[first])
  coarse <- max(pattern) < 30L || mean(mixed[one_each]) > 0.05 + mean(1 - exp(-expected[one_each]))
  # Copying treats an outcome's rows alike, whereas a pile of idle accounts dwarfs the rest.
  typical <- stats::ave(size, outcome, FUN = stats::median)
  copied <- !coarse & size > 1L & expected < 1 & stats::ppois(size - 2L, expected, lower.tail = FALSE) < 0.05 &
    (!mixed | expected > 0.01) & size <= 5 * typical + 5

  # Where every row occurs a multiple of some number of times, the whole table was repeated.
  times <- if (length(size) >= 8L) Reduce(common_divisor, unique(size)) else 1L
  occurrence <- (data.table::rowid(alike) - 1L) %/% times
  first_seen(alike + as.double(length(size)) * occurrence * !copied[alike])
}

#' How many other rows would equal each of some rows by chance, if the features were independent
#' @inheritParams find_copies
#' @param rows Integer vector.
#' @param equal Integer vector: how many rows do equal each, itself included.
#' @noRd
chance_matches <- function(features, rows, equal) {
  columns <- seq_along(features$positions)
  if (isS4(features$values)) {
    # The fullest columns tell most, and leaving the others out errs towards chance.
    columns <- utils::head(order(-diff(features$values@p)[features$positions]), 200L)
  }
  expected <- rep(as.double(features$rows), length(rows))
  for (j in columns) {
    values <- unclass(feature_column(features, j))
    distinct <- unique(values[rows])
    counts <- tabulate(match(values, distinct), length(distinct))[match(values[rows], distinct)]
    expected <- expected * pmax(0, counts - equal) / pmax(1, features$rows - equal)
    if (max(expected) == 0) break
  }
  expected
}

#' @param a,b Whole numbers.
#' @noRd
common_divisor <- function(a, b) if (b == 0L) a else common_divisor(b, a %% b)
