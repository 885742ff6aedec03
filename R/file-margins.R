# The trees of a file may differ from the booster's, in two ways that loading undoes. A fit's correction of its
# margins is multiplied into the leaves. And a file has one base score, since xgboost 3.0 and earlier silently
# misread a list of them, so what each output lacks is added to its first tree.

#' A model's base scores within the range in which every xgboost means the same by them
#'
#' xgboost 3.2, which we follow, keeps a probability 1e-6 away from 0 and 1. Earlier releases do not.
#' @param model List, as in a booster.
#' @noRd
portable_scores <- function(model) {
  logistic <- model$objective %in% c("binary:logistic", "reg:logistic")
  if (logistic) single_precision(pmin(pmax(model$base_score, 1e-6), 1 - 1e-6)) else model$base_score
}

#' The margins of a model before its first tree
#' @param model List, as in a booster.
#' @noRd
start_margins <- function(model) {
  model[c("nodes", "nfeatures")] <- list(lapply(model$nodes, `[`, 0L), 1L)
  as.vector(predict.costboost_booster(new_booster(model, list(kinds = "number"), list()), 0, outputmargin = TRUE))
}

#' Functions that take the values of nodes from the booster's trees `to_file`, and back `from_file`
#' @param model List, as in a booster, with the file's base score.
#' @param change List of the `slope` and `offset` of the margins, and the booster's `base_score`.
#' @noRd
value_maps <- function(model, change) {
  own_start <- start_margins(replace(model, "base_score", list(change$base_score)))
  by_output <- change$slope * own_start + change$offset - start_margins(model)
  by_tree <- numeric(length(model$nodes$tree_size))
  by_tree[(seq_along(by_output) - 1L) * model$parallel + 1L] <- by_output
  shift <- rep(by_tree, model$nodes$tree_size)
  list(
    to_file = function(values) single_precision(change$slope * values + shift),
    from_file = function(values) single_precision((values - shift) / change$slope)
  )
}

#' The model that xgboost is to see
#' @param booster A booster.
#' @param served As in `file_extras()`.
#' @return List of the `model`, the `change` that `unserved_model()` needs, and whether it `serves`.
#' @noRd
served_model <- function(booster, served) {
  model <- booster$model
  if (!all(is.finite(unlist(served)))) served <- NULL
  scores <- model$base_score
  shared <- portable_scores(model)[1L]
  # A base margin takes the place of the base scores, so they must then stay out of the trees. Expectiles must
  # start apart, and every release that knows them reads a list.
  starts_well <- all(scores == shared) || !is.null(booster$schema$needs_margin) ||
    model$objective == "reg:expectileerror"
  same <- is.null(served) || (served$slope == 1 && all(served$offset == 0) && starts_well)
  if (same || length(model$nodes$tree_size) == 0L) {
    return(list(model = model, serves = same && !is.null(served)))
  }
  change <- list(slope = served$slope, offset = rep_len(served$offset, length(scores)), base_score = scores)
  model$base_score[] <- shared
  maps <- value_maps(model, change)
  values <- model$nodes$value
  model$nodes$value <- maps$to_file(values)
  # Rounding loses the last bits of some values, which are therefore kept as well.
  back <- maps$from_file(model$nodes$value)
  change$nodes <- which(is.na(back) | back != values)
  change$values <- values[change$nodes]
  list(model = model, change = change, serves = TRUE)
}

#' The booster's model again; trees that xgboost has since added or rearranged keep their effect
#' @param model List, as in a booster: the file's.
#' @param change List from `served_model()`, not yet checked.
#' @noRd
unserved_model <- function(model, change) {
  outputs <- length(model$base_score)
  stopifnot("its change of margins does not fit" = is_record(change) && is_number(change[["slope"]]) &&
    all(lengths(change[c("offset", "base_score")]) == outputs) && length(model$nodes$tree_size) > 0L)
  maps <- value_maps(model, change)
  values <- maps$from_file(model$nodes$value)
  present <- change$nodes <= length(values)
  exact <- replace(values, change$nodes[present], change$values[present])
  model$nodes$value <- ifelse(maps$to_file(exact) == model$nodes$value, exact, values)
  replace(model, "base_score", list(change$base_score))
}
