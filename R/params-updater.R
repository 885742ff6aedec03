# Where a round's trees come from: grown one by one, grown together, or refitted from an earlier model.

growing_updaters <- c(grow_colmaker = "exact", grow_histmaker = "hist", grow_quantile_histmaker = "hist")

# They say what one run does, so a later run does not inherit them from its `xgb_model`.
update_params <- c("process_type", "updater", "refresh_leaf")

#' @param params List from `resolve_params()`.
#' @noRd
drops_trees <- function(params) (params$rate_drop > 0 || params$one_drop) && params$skip_drop < 1

#' Parameters that say where trees come from: the `tree_method`, whether outputs are `joint`, or the `updates`
#' @inheritParams drops_trees
#' @param earlier A booster or `NULL`.
#' @return `params`, in which `updates` counts from 0 in the order of the engine's `Update`.
#' @noRd
with_updater <- function(params, earlier) {
  steps <- params$updater
  params$updates <- integer()
  if (params$process_type == "update") {
    if (is.null(earlier)) {
      fail("`process_type = \"update\"` needs a model to update, as {.arg xgb_model} of {.fn xgb.train}.")
    }
    if (length(steps) == 0L || !all(steps %in% c("refresh", "prune"))) {
      fail("`process_type = \"update\"` needs an {.arg updater} of \"refresh\", \"prune\" or \"refresh,prune\".")
    }
    if (drops_trees(params)) {
      fail("Trees cannot be dropped while they are updated. Set `rate_drop = 0, one_drop = FALSE`.")
    }
    params$updates <- ifelse(steps == "prune", 2L, as.integer(!params$refresh_leaf))
    params$tree_method <- "hist"
  } else if (length(steps) > 0L) {
    if (!steps[1L] %in% names(growing_updaters) || !all(steps[-1L] == "prune")) {
      fail("The {.arg updater} {some_of(steps)} works on trees that exist, so it needs `process_type = \"update\"`.")
    }
    params$tree_method <- growing_updaters[[steps[1L]]]
  }
  params$joint <- params$multi_strategy == "multi_output_tree" && params$outputs > 1L && length(params$updates) == 0L
  if (params$joint) check_joint_use(params)
  params
}

#' Refuse the settings that look at one output's gradients, or that trees with shared splits lack
#' @inheritParams drops_trees
#' @noRd
check_joint_use <- function(params) {
  clashes <- c(
    "`tree_method = \"exact\"`" = params$tree_method == "exact",
    "`monotone_constraints`" = !is.null(params$monotone_constraints),
    "`sampling_method = \"gradient_based\"`" = params$sampling_method == "gradient_based",
    "`extra_trees`" = params$extra_trees
  )
  if (any(clashes)) refuse(paste(names(which(clashes))[1L], "with `multi_strategy = \"multi_output_tree\"`"))
}
