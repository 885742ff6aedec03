# The trainer whose models are on workers, while the round loop stays here.
#
# Models that stop early together need each other's scores, so none can be trained whole by itself. But a model's
# trees depend on nothing but its plan: workers may run ahead of the loop, and one that has lost its models can grow
# them again.

#' A trainer, as described in train-local.R
#' @inheritParams start_run
#' @param task List from `check_run()`.
#' @noRd
future_trainer <- function(task, datasets, plans, pool, nrounds, with_trees) {
  job_of <- function(fits) list(task = task, datasets = datasets, plans = plans[fits])
  shares <- assign_work(pool, length(plans), job_of)
  # All the models, once the work has turned out to belong in this process.
  here <- NULL
  run_ahead <- TRUE
  active <- rep(TRUE, length(plans))
  scores <- NULL
  trees <- list()
  fetched <- 0L
  done <- 0L

  fetch <- function(last) {
    ask <- function(share) list(fetched, last, which(!active[share]), with_trees)
    replies <- if (is.null(here)) {
      ask_workers(pool, boost_share, lapply(shares, ask))
    } else {
      list(do.call(boost_share, c(here, ask(shares[[1L]]))))
    }
    if (is.null(replies)) {
      shares <<- list(seq_along(plans))
      here <<- list2env(job_of(shares[[1L]]), parent = emptyenv())
      run_ahead <<- FALSE
      return()
    }
    scores <<- join_rounds(c(if (fetched > 0L) list(scores), list(join_shares(replies, shares, task))))
    grown <- unlist(lapply(replies, `[[`, "trees"), recursive = FALSE)[order(unlist(shares))]
    if (with_trees) trees[which(active)] <<- grown[active]
    fetched <<- last
  }
  advance <- function(rounds, sure = done + rounds) {
    # Running ahead saves round trips, each of which costs a new process all the earlier rounds.
    ahead <- as.integer(min(nrounds, sure * if (pool$persistent) 1.25 else 4))
    if (fetched < sure && run_ahead && ahead > sure) {
      tryCatch(fetch(ahead), error = function(error) {
        if (pool$busy) stop(error)
        # An error in training counts only in a round that the loop comes to.
        run_ahead <<- FALSE
      })
    }
    while (fetched < sure) fetch(as.integer(sure))
    done <<- done + rounds
    scores[, , done - rounds + seq_len(rounds), drop = FALSE]
  }
  list(
    advance = advance, trees = function(fit) trees[[fit]], retire = function(fits) active[fits] <<- FALSE,
    close = function() close_job(here)
  )
}

#' The workers' scores as one array of score by model by round
#' @param replies List of what `boost_share()` returned.
#' @param shares List of each worker's models.
#' @param task List from `check_run()`.
#' @noRd
join_shares <- function(replies, shares, task) {
  parts <- lapply(replies, `[[`, "scores")
  # A worker whose models have all retired has no scores.
  working <- which(!vapply(parts, is.null, NA))
  first <- parts[[working[1L]]]
  scores <- array(NA_real_, c(nrow(first), sum(lengths(shares)), dim(first)[3L]), dimnames(first))
  for (i in working) {
    if (!identical(rownames(parts[[i]]), rownames(first))) fail("{.arg {task$r_metric$arg}} changed its name.")
    scores[, shares[[i]], ] <- parts[[i]]
  }
  scores
}

#' A worker's `scores` for some rounds, and its `trees` so far
#' @param job Environment of the `task`, `datasets` and `plans`; it keeps the `trainer` for the next call.
#' @param done,last Whole numbers: the rounds after `done`, up to `last`.
#' @param retired Integer vector: those of its models that need no more rounds.
#' @param with_trees Flag.
#' @noRd
boost_share <- function(job, done, last, retired, with_trees) {
  if (length(retired) == length(job$plans)) {
    return(list(scores = NULL, trees = vector("list", length(retired))))
  }
  if (!isTRUE(job$at <= done)) {
    close_job(job)
    job$trainer <- local_trainer(job$task, job$datasets, job$plans)
    job$at <- 0L
  }
  at <- job$at
  # A trainer that fails part of the way is of no more use.
  job$at <- NA
  job$trainer$retire(retired)
  scores <- job$trainer$advance(last - at)
  job$at <- last
  list(
    scores = scores[, , (done - at + 1L):(last - at), drop = FALSE],
    trees = if (with_trees) lapply(seq_along(job$plans), job$trainer$trees)
  )
}

#' @param job Environment as in `boost_share()`, or `NULL`.
#' @noRd
close_job <- function(job) if (!is.null(job$trainer)) job$trainer$close()
