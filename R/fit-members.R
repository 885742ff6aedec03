# The members of a classifier's blend: a few well-separated settings of the trees, or the rows of the user's grid.

# The more rows, the less a further member adds and the more it costs.
most_rows_for_member <- c(smooth = 300000, medium = Inf, deep = 100000)

#' Our settings for a number of rows, as a named list of lists of parameters; bench/earnings.R measures them
#' @param rows Whole number.
#' @noRd
default_members <- function(rows) {
  members <- list(
    smooth = list(
      max_depth = 3, learning_rate = 0.12, reg_lambda = 10, subsample = 0.6, colsample_bynode = 0.5,
      cat_penalty = 0.2, extra_trees = TRUE
    ),
    medium = list(
      max_depth = 4, learning_rate = 0.06, reg_lambda = 2, min_child_weight = 0.5, subsample = 0.75,
      colsample_bynode = 0.7, cat_penalty = 0.3
    ),
    deep = list(
      max_depth = 6, learning_rate = 0.07, reg_lambda = 2, min_child_weight = 0.1, subsample = 0.8,
      colsample_bynode = 0.35, cat_penalty = 0.6
    )
  )
  lapply(members[rows <= most_rows_for_member[names(members)]], function(member) {
    member$learning_rate <- min(0.3, member$learning_rate * min(3.3, max(1, rows / 5000)^(1 / 3)))
    if (rows > 50000) {
      # A tree needs only so many rows, if they are the ones with large gradients.
      share <- max(0.25, min(member$subsample, 70000 / rows))
      member[c("sampling_method", "subsample", "reg_lambda")] <- list("gradient_based", share, 20)
    }
    # Few rows cannot tell close thresholds apart, and the search among them is most of the time.
    c(member, max_bin = min(256, max(32, rows %/% 16)), max_cat_threshold = most_levels, default_direction = "bulk")
  })
}

#' Each member's `params`, its most `nrounds`, and whether it `screens` factors: the user's settings, over ours
#' @param given List from `gather_params()`.
#' @param dmatrix A DMatrix whose label is the outcome.
#' @param settings List with `costboost()`'s `grid` and `nrounds`.
#' @noRd
classifier_members <- function(given, dmatrix, settings) {
  names <- param_names(names(given))
  fixed <- names(given)[names %in% c("objective", "eval_metric", "num_class", "disable_default_eval_metric")]
  if (length(fixed) > 0L) {
    fail("{.fn costboost} trains and stops on log loss, to get probabilities, so it takes no {.arg {fixed[1L]}}.")
  }
  objective <- if (length(dmatrix$label_levels) > 2L) "multi:softprob" else "binary:logistic"
  new_member <- function(defaults, own = list()) {
    chosen <- c(given, own[names(own) != "nrounds"])
    typed <- param_names(rlang::names2(chosen))
    # Ours give way where the user's method lacks them, and a share of rows that the user gives is a uniform one.
    method <- resolve_params(chosen)
    joint <- method$multi_strategy == "multi_output_tree"
    if (method$tree_method == "exact" || joint) defaults[c("extra_trees", "default_direction")] <- NULL
    if ("subsample" %in% typed || joint) defaults$sampling_method <- NULL
    list(
      params = override_params(c(list(objective = objective), defaults), chosen),
      screens = !"cat_penalty" %in% typed,
      nrounds = min(settings$nrounds, check_count(own[["nrounds"]] %||% settings$nrounds, "grid$nrounds"))
    )
  }
  defaults <- default_members(nrow(dmatrix))
  members <- if (is.null(settings$grid)) {
    lapply(defaults, new_member)
  } else {
    lapply(grid_settings(settings$grid, names), new_member, defaults = defaults$medium)
  }
  members[!duplicated(lapply(members, function(member) list(resolve_params(member$params), member$nrounds)))]
}

#' The rows of a grid, as a named list of lists of parameters and perhaps `nrounds`
#' @param grid The user's value.
#' @param shared Character vector: the parameters that were given for all members.
#' @noRd
grid_settings <- function(grid, shared) {
  if (!is.data.frame(grid) || min(dim(grid)) == 0L) {
    fail("{.arg grid} must be a data frame of parameters, such as {.fn expand.grid} makes, not {describe(grid)}.")
  }
  rows <- lapply(seq_len(nrow(grid)), function(i) {
    row <- lapply(as.list(grid), `[[`, i)
    c(gather_params(row[names(row) != "nrounds"], list(), character()), row[names(row) == "nrounds"])
  })
  typed <- setdiff(names(grid), "nrounds")
  twice <- typed[param_names(typed) %in% shared]
  if (length(twice) > 0L) fail("{.arg {twice[1L]}} is given both in {.arg grid} and as a parameter. Give it once.")
  common <- typed[!param_names(typed) %in% c(tree_params, "max_bin", "tree_method")]
  if (length(common) > 0L) {
    fail("{.arg {common[1L]}} cannot differ within a blend, so it goes in {.arg params} and not in {.arg grid}.")
  }
  stats::setNames(rows, paste("grid row", seq_along(rows)))
}

# Noise seldom outweighs this `cat_penalty`, but a strong interaction does.
noise_cat_penalty <- 1

#' Flags the categorical features whose levels show no effect of their own on some training rows
#' @param rows Integer vector.
#' @inheritParams classifier_members
#' @noRd
looks_like_noise <- function(rows, dmatrix) {
  rows <- evenly_spaced(rows, 2L * most_rows_to_choose)
  classes <- length(dmatrix$label_levels)
  hits <- lapply(if (classes == 2L) 1L else seq_len(classes) - 1L, `==`, dmatrix$label[rows])
  flags <- is_categorical(dmatrix$features$kinds)
  for (j in which(flags)) {
    key <- first_seen(feature_column(dmatrix$features, j, rows))
    flags[j] <- max(vapply(hits, shared_effect, 0, key = key)) < 3
  }
  flags
}

#' A member's `cat_penalty` for each feature
#' @param member List from `classifier_members()`, with its `task`.
#' @param noise Logical vector from `looks_like_noise()`.
#' @noRd
screened_penalty <- function(member, noise) {
  ifelse(noise & member$screens, noise_cat_penalty, member$task$params$cat_penalty)
}
