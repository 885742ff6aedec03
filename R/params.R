#' Collect training parameters
#'
#' Makes the list for the `params` argument of [xgb.train()] and [xgb.cv()]. A plain `list()` works
#' as well; this function adds completion in editors. Dots in names count as underscores. When a
#' parameter is given twice the last value holds, and a long name beats its alias.
#'
#' @eval param_tags()
#' @return A named list of the arguments that are not `NULL`.
#' @examples
#' xgb.params(objective = "binary:logistic", eta = 0.03, max_depth = 4)
#' @export
xgb.params <- rlang::new_function(
  lapply(param_spellings, function(name) NULL),
  quote(Filter(Negate(is.null), mget(names(param_spellings))))
)

#' The parameters that the user gave, as one named list without `NULL`s
#' @param params List: the `params` argument.
#' @param extra List of parameters that came as arguments.
#' @param arguments Character vector: the function's own arguments, for suggestions.
#' @noRd
gather_params <- function(params, extra, arguments) {
  if (!is.null(params) && !is.vector(params) && !is.data.frame(params)) {
    fail(c(
      "{.arg params} must be a named list, not {describe(params)}.",
      i = if (is_dmatrix(params)) "The data is the second argument: name it with `data =`."
    ))
  }
  given <- c(as.list(params), extra)
  typed <- rlang::names2(given)
  unknown <- typed[is.na(param_names(typed))]
  if (length(unknown) > 0L) {
    if (unknown[1L] %in% arguments) {
      fail("{.arg {unknown[1L]}} is an argument of the function, and does not go in {.arg params}.")
    }
    fail_unknown(unknown[1L], c(names(param_spellings), arguments), "parameter")
  }
  # expand.grid() turns strings into factors.
  lapply(given[lengths(given) > 0L], function(value) if (is.factor(value)) as.character(value) else value)
}

#' The table's names for what the user typed; `NA` where there is none
#' @param typed Character vector.
#' @noRd
param_names <- function(typed) unname(param_spellings[chartr(".", "_", typed)])

#' Given parameters without some, however those are spelt
#' @param given List from `gather_params()`.
#' @param names Character vector of parameters, in any spelling.
#' @noRd
without_params <- function(given, names) given[!param_names(rlang::names2(given)) %in% param_names(names)]

#' @param base,own Lists from `gather_params()`; `own` wins.
#' @noRd
override_params <- function(base, own) c(without_params(base, rlang::names2(own)), own)

#' @param value Value that the user gave.
#' @param name String: the parameter's name in the table.
#' @param typed String: its name as the user typed it.
#' @noRd
check_param <- function(value, name, typed) param_table[[name]]$check(value, typed)

#' Every parameter under its long name, checked, with defaults filled in
#' @param given List from `gather_params()`, without functions.
#' @noRd
resolve_params <- function(given) {
  typed <- rlang::names2(given)
  names <- param_names(typed)
  params <- lapply(param_table, `[[`, "default")
  # Aliases go first, so that long names overwrite them.
  for (i in order(chartr(".", "_", typed) == names)) {
    value <- check_param(given[[i]], names[i], typed[i])
    params[[names[i]]] <- if (names[i] == "eval_metric") c(params$eval_metric, value) else value
  }
  with_dependent_defaults(params, names)
}

# The parameters that may differ between the trees of one run.
tree_params <- c(
  "learning_rate", "max_depth", "min_child_weight", "min_split_loss", "reg_lambda", "reg_alpha", "subsample",
  "colsample_bytree", "colsample_bylevel", "colsample_bynode", "max_leaves", "grow_policy", "max_cat_to_onehot",
  "max_cat_threshold", "cat_penalty", "extra_trees", "sampling_method"
)

#' A task's parameters with some of the `tree_params` changed
#' @param params List of the task's parameters.
#' @param changes Named list, as the user typed it.
#' @noRd
with_tree_params <- function(params, changes) {
  changes <- gather_params(changes, list(), character())
  names <- param_names(names(changes))
  if (!all(names %in% tree_params)) {
    fail("{.arg {names(changes)[!names %in% tree_params]}} cannot change once training has begun.")
  }
  replace(params, names, resolve_params(changes)[names])
}
