# Rows that are ranked together. A DMatrix keeps `qid`: each row's query, numbered from 1 in the order of the rows.

#' @param group Numeric vector of the queries' sizes, or `NULL`.
#' @param rows Whole number: what they must add up to.
#' @noRd
queries_of_sizes <- function(group, rows) {
  if (is.null(group)) {
    return(NULL)
  }
  sizes <- as_numbers(group, "group")
  hint <- "`group` holds the number of rows of each query. For each row's query, use `qid`."
  # getinfo() gives the offsets.
  if (isTRUE(sizes[1L] == 0 && sizes[length(sizes)] == rows) && !is.unsorted(sizes, strictly = TRUE)) {
    sizes <- diff(sizes)
  }
  check_rows(sizes < 0 | sizes != trunc(sizes), sizes, "`group`", "negative or fractional", hint)
  if (sum(sizes) != rows) {
    fail(c("{.arg group} adds up to {sum(sizes)}, but the data has {rows} row{?s}.", i = "{hint}"))
  }
  rep.int(seq_len(sum(sizes > 0)), sizes[sizes > 0])
}

#' @param qid Vector with each row's query, or `NULL`.
#' @inheritParams queries_of_sizes
#' @noRd
queries_of_ids <- function(qid, rows) {
  if (is.null(qid)) {
    return(NULL)
  }
  # Large 64-bit ids would merge as doubles.
  ids <- if (inherits(qid, "integer64") && length(qid) == rows) qid else per_row(qid, rows, "qid")
  if (!is.atomic(ids)) fail("{.arg qid} must be a vector of numbers or names, not {describe(qid)}.")
  check_rows(is.na(ids), ids, "`qid`", "missing")
  starts <- run_starts(ids)
  firsts <- ids[starts]
  misplaced <- if (is.numeric(ids)) c(FALSE, firsts[-1L] < firsts[-length(firsts)]) else duplicated(firsts)
  if (any(misplaced)) {
    row <- which(starts)[which.max(misplaced)]
    fail(c(
      "{.arg qid} is not sorted: row {row} has {some_of(ids[row])} after {some_of(ids[row - 1L])}.",
      i = "Put the rows in the order of `order(qid)`."
    ))
  }
  cumsum(starts)
}

#' Whether each value differs from the one before
#' @param values Vector without `NA`.
#' @noRd
run_starts <- function(values) c(TRUE, values[-1L] != values[-length(values)])[seq_along(values)]

#' Give a DMatrix new queries
#' @param dmatrix A DMatrix.
#' @param qid Integer vector or `NULL`.
#' @noRd
set_queries <- function(dmatrix, qid) {
  if (isTRUE(dmatrix$weighs_queries)) {
    weight <- getinfo(dmatrix, "weight")
    if (length(weight) != max(0L, qid)) {
      fail(
        "The DMatrix has a {.arg weight} for each of its {length(weight)} queries. Clear that before you change them."
      )
    }
    dmatrix$weight <- weight[qid]
  }
  dmatrix$qid <- qid
}

#' The fields of a DMatrix that a value of `weight` sets. Weights are kept by row.
#' @param weight Numeric vector with a value for each row or query, or `NULL`.
#' @inheritParams set_queries
#' @noRd
weight_fields <- function(weight, dmatrix) {
  queries <- max(0L, dmatrix$qid)
  if (queries == 0L || is.null(weight) || NROW(weight) == nrow(dmatrix)) {
    return(list(weight = as_weight(weight, nrow(dmatrix)), weighs_queries = NULL))
  }
  if (NROW(weight) != queries) {
    fail(
      "{.arg weight} has {NROW(weight)} value{?s}, but the data has {queries} quer{?y/ies} and {nrow(dmatrix)} rows."
    )
  }
  list(weight = as_weight(weight, queries)[dmatrix$qid], weighs_queries = TRUE)
}

#' The queries of some rows, numbered anew; `NA` in a query that is not whole, or whose rows are apart
#' @param qid Integer vector.
#' @param rows Integer vector of positions. A query that is taken twice counts as two.
#' @noRd
whole_queries <- function(qid, rows) {
  taken <- qid[rows]
  sizes <- tabulate(qid)[taken]
  query <- cumsum((data.table::rowid(data.table::rleid(taken)) - 1L) %% sizes == 0L)
  distinct <- if (is.unsorted(rows, strictly = TRUE)) query[!duplicated(data.table::data.table(query, rows))] else query
  replace(query, tabulate(distinct)[query] != sizes, NA)
}

#' The `qid` of a slice
#' @inheritParams whole_queries
#' @param qid Integer vector or `NULL`.
#' @param where String that names the rows; or `NULL` to allow parts of queries, and drop scattered ones.
#' @param hint String of advice, or `NULL`.
#' @noRd
slice_queries <- function(qid, rows, where = NULL, hint = NULL) {
  if (is.null(qid) || length(rows) == 0L) {
    return(NULL)
  }
  query <- whole_queries(qid, rows)
  if (!anyNA(query)) {
    return(query)
  }
  if (!is.null(where)) {
    row <- rows[which.max(is.na(query))]
    fail(c(
      "Row {row}'s query is split in {where}.",
      x = "Rows {min(which(qid == qid[row]))} to {max(which(qid == qid[row]))} belong together.",
      i = if (!is.null(hint)) "{hint}"
    ))
  }
  starts <- run_starts(qid[rows])
  if (anyDuplicated(qid[rows][starts]) == 0L) cumsum(starts)
}

#' Check that some rows can be ranked within their queries
#' @inheritParams check_classes
#' @param needs_pair Flag: must some query hold two different labels?
#' @noRd
check_queries <- function(dmatrix, rows, needs_pair, user, where) {
  rows <- rows %||% seq_len(nrow(dmatrix))
  within <- !run_starts(dmatrix$qid[rows] %||% integer(length(rows)))
  weight <- dmatrix$weight[rows] %||% rep(1, length(rows))
  uneven <- which(within & run_starts(weight))
  if (length(uneven) > 0L) {
    fail(c(
      "{user} needs one {.arg weight} for each query.",
      x = "In {where} it changes within a query at row {rows[uneven[1L]]}.",
      i = if (is.null(dmatrix$qid)) "Without {.arg group} or {.arg qid}, all rows are one query."
    ))
  }
  if (needs_pair && !any(within & run_starts(dmatrix$label[rows]) & weight >= smallest_float)) {
    fail("No query in {where} has two different labels, which {user} needs.")
  }
}
