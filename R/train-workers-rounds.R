# A run whose models are on workers, while the round loop stays here.
#
# A model's trees depend on nothing but its plan, so workers may run ahead of the loop, and a worker that has
# lost its models can grow them again.

#' Check the rows, and start models on one DMatrix: on the crew if there is one, or else here
#' @param task List from `new_task()`.
#' @param data The DMatrix.
#' @param plans List, as for `start_run()`.
#' @param crew Environment from `hire_crew()`, or `NULL`.
#' @param with_trees Flag: will the models be read?
#' @return List like those from `start_run()`. The caller ends it with `end_run()`.
#' @noRd
start_folds <- function(task, data, plans, crew, with_trees = FALSE) {
  spread_run(check_run(task, list(data = data), plans), data, plans, crew, with_trees)
}

#' @inheritParams start_folds
#' @param task List from `check_run()`.
#' @noRd
spread_run <- function(task, data, plans, crew, with_trees = FALSE) {
  if (is.null(crew)) {
    return(start_trainer(task, list(data = data), plans))
  }
  plans <- complete_plans(plans, task$params)
  remote <- list2env(list(crew = crew, with_trees = with_trees, done = 0L, eager = TRUE), parent = emptyenv())
  remote$shares <- deal_work(crew, length(plans), function(fits) list(task = task, data = data, plans = plans[fits]))
  c(task, list(datasets = list(data = data), plans = plans, remote = remote))
}

#' See that the workers have done some rounds
#' @inheritParams round_stepper
#' @param needed,most Whole numbers: the rounds that the loop is sure to take, and the most that it may.
#' @noRd
reach_round <- function(run, needed, most) {
  remote <- run$remote
  if (remote$done >= needed) {
    return(invisible())
  }
  # Running ahead saves round trips, each of which costs a new process all the earlier rounds.
  ahead <- as.integer(min(most, needed * if (remote$crew$lasting) 1.25 else 4))
  if (remote$eager && ahead > needed) {
    tryCatch(fetch_rounds(run, ahead), error = function(error) {
      if (remote$crew$busy) stop(error)
      # An error in training counts only in a round that the loop comes to.
      remote$eager <- FALSE
    })
  }
  while (remote$done < needed) fetch_rounds(run, as.integer(needed))
}

#' Add later rounds to those that have come in, or else move the models to this process
#' @inheritParams round_stepper
#' @param last Whole number: the last round to do.
#' @noRd
fetch_rounds <- function(run, last) {
  remote <- run$remote
  replies <- if (is.null(remote$desk)) {
    ask_crew(remote$crew, boost_share, remote$done, last, remote$with_trees)
  } else {
    list(boost_share(remote$desk, remote$done, last, remote$with_trees))
  }
  if (is.null(replies)) {
    remote$desk <- list2env(replace(remote$crew$parcels[[1L]], "plans", list(run$plans)), parent = emptyenv())
    remote$shares <- list(seq_along(run$plans))
    remote$eager <- FALSE
    return(invisible())
  }
  labels <- rownames(replies[[1L]]$scores)
  scores <- array(0, c(length(labels), length(run$plans), last - remote$done), list(labels, NULL, NULL))
  for (i in seq_along(replies)) {
    if (!identical(rownames(replies[[i]]$scores), labels)) fail("{.arg {run$r_metric$arg}} changed its name.")
    scores[, remote$shares[[i]], ] <- replies[[i]]$scores
  }
  remote$scores <- join_rounds(c(if (remote$done > 0L) list(remote$scores), list(scores)), last)
  remote$trees[unlist(remote$shares)] <- unlist(lapply(replies, `[[`, "trees"), recursive = FALSE)
  remote$done <- last
}

#' A worker's `scores` for some rounds, and its `trees` so far
#' @param desk Environment of the `task`, `data` and `plans`; it keeps the run for the next call.
#' @param done,last Whole numbers: the rounds after `done`, up to `last`.
#' @param with_trees Flag.
#' @noRd
boost_share <- function(desk, done, last, with_trees) {
  if (!isTRUE(desk$at <= done)) {
    end_run(desk$run)
    desk$run <- start_trainer(desk$task, list(data = desk$data), desk$plans)
    desk$step <- round_stepper(desk$run)
    desk$at <- 0L
  }
  at <- desk$at
  # A trainer that fails part of the way is of no more use.
  desk$at <- NA
  scores <- desk$step(at, last - at)
  desk$at <- last
  list(
    scores = scores[, , (done - at + 1L):(last - at), drop = FALSE],
    trees = if (with_trees) lapply(seq_along(desk$plans), run_trees, run = desk$run)
  )
}
