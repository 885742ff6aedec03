# Every parameter's default, range, aliases and documentation. Checking, `xgb.params()` and its help
# page are all made from this table.

#' A row of the table
#' @param default The value when none is given.
#' @param check Function of `(value, arg)` that returns the value to use, or stops.
#' @param type,doc Strings for the help page.
#' @param alias Character vector of other names.
#' @noRd
param <- function(default, check, type, doc, alias = character()) {
  list(default = default, check = check, type = type, doc = doc, alias = alias)
}

#' @inheritParams param
#' @inheritParams check_number
#' @noRd
number_param <- function(default, doc, min = 0, max = if (whole) .Machine$integer.max else largest_float,
                         above = FALSE, whole = FALSE, alias = character()) {
  check <- function(value, arg) {
    # xgboost passes parameters as text, so scripts may quote their numbers.
    if (rlang::is_string(value)) value <- utils::type.convert(value, as.is = TRUE)
    check_number(value, arg, min, max, above, whole)
  }
  param(default, check, describe_range(min, max, above, whole), doc, alias)
}

#' @inheritParams param
#' @noRd
share_param <- function(doc) number_param(1, doc, max = 1, above = TRUE)

#' A parameter of xgboost's for a feature that we lack
#' @param ... The values that ask for what we do anyway.
#' @noRd
lacking_param <- function(...) {
  harmless <- as.character(c(...))
  param(NULL, type = "lacking", doc = "", check = function(value, arg) {
    if (!all(as.character(unlist(value)) %in% harmless)) {
      refuse(sprintf("`%s = %s`", arg, some_of(unlist(value))))
    }
    value
  })
}

inert_param <- param(NULL, function(value, arg) value, "inert", "")

param_table <- c(
  list(
    objective = param(
      "reg:squarederror", check_objective, "a string or a function",
      paste(
        "The loss: an R function as described in [xgb.train()], or one of",
        paste0(toString(sprintf("`\"%s\"`", names(objectives))), "."),
        "`\"multi:softprob\"` predicts probabilities, and `\"multi:softmax\"` the class."
      )
    ),
    eval_metric = param(
      NULL, function(value, arg) as.character(unlist(value)), "a character vector",
      paste(
        "Any of", paste0(toString(sprintf("`\"%s\"`", names(metric_families))), "."),
        "`\"error\"` counts a prediction above 0.5 as positive, and `\"error@0.3\"` one above 0.3.",
        "By default, the objective's own."
      )
    ),
    learning_rate = number_param(0.3, "Each leaf's weight is multiplied by this.", alias = "eta"),
    max_depth = number_param(6, "The most splits from root to leaf; 0 for the most.", max = most_depth, whole = TRUE),
    min_child_weight = number_param(1, "The least sum of hessians in a leaf."),
    min_split_loss = number_param(0, "The least gain of a split.", alias = "gamma"),
    reg_lambda = number_param(1, "The L2 penalty on leaf weights.", alias = "lambda"),
    reg_alpha = number_param(0, "The L1 penalty on leaf weights.", alias = "alpha"),
    max_delta_step = number_param(
      0, "The largest leaf weight, before the learning rate; 0 for no limit. 0.7 for `\"count:poisson\"`."
    ),
    max_leaves = number_param(0, "The most leaves of a tree; 0 for no limit.", whole = TRUE),
    grow_policy = param(
      "depthwise", function(value, arg) check_choice(value, arg, c("depthwise", "lossguide")), "a string",
      "Which splits `max_leaves` keeps: the shallowest, or with `\"lossguide\"` those that gain most."
    ),
    num_parallel_tree = number_param(1, "Trees averaged in each round: a forest.", min = 1, max = 10000, whole = TRUE),
    monotone_constraints = param(
      NULL, function(value, arg) value, "a vector of -1, 0 and 1, for each column or named for some",
      "Makes predictions fall or rise with a numeric feature."
    ),
    interaction_constraints = param(
      NULL, function(value, arg) value, "a list of vectors of column names, or of positions counted from 0",
      "Features share a path in a tree only if they share a group."
    ),
    tweedie_variance_power = number_param(1.5, "The power of `\"reg:tweedie\"`, below 2.", min = 1, max = 2),
    huber_slope = number_param(1, "Where `\"reg:pseudohubererror\"` turns from square to linear.", above = TRUE),
    quantile_alpha = param(
      NULL,
      function(value, arg) if (length(value) > 1L) refuse("several quantiles") else check_number(value, arg, 0, 1),
      "a number from 0 to 1", "The quantile that `\"reg:quantileerror\"` predicts."
    ),
    subsample = share_param("The share of rows drawn for each tree."),
    sampling_method = param(
      "uniform", function(value, arg) check_choice(value, arg, c("uniform", "gradient_based")), "a string",
      paste(
        "How `subsample` draws. `\"gradient_based\"` favours rows with large gradients and reweighs them,",
        "so that a smaller share does as well."
      )
    ),
    colsample_bytree = share_param("The share of columns drawn for each tree."),
    colsample_bylevel = share_param("The share of the tree's columns drawn for each level."),
    colsample_bynode = share_param("The share of the level's columns drawn for each node."),
    scale_pos_weight = number_param(
      1, "Multiplies the weight of rows labelled 1. Predictions are then no longer calibrated.",
      above = TRUE
    ),
    base_score = param(
      NULL, function(value, arg) as_numbers(value, arg), "a number, or one for each class",
      paste(
        "The prediction before the first tree; a margin with several classes. By default it is",
        "estimated from the labels, and is 0.5 with an R objective."
      )
    ),
    num_class = number_param(
      0, "The number of classes for the `multi:` objectives; 0 takes it from a factor label.",
      max = most_classes, whole = TRUE
    ),
    tree_method = param(
      "hist", function(value, arg) check_choice(value, arg, c("hist", "exact", "auto"), c("approx", "gpu_hist")),
      "a string",
      paste(
        "`\"hist\"` (or `\"auto\"`) splits between bins and is the fast one. `\"exact\"` tries every",
        "split and prunes by `min_split_loss` from the bottom up; it takes no factors."
      )
    ),
    max_bin = number_param(256, "The most bins for a numeric column.", min = 2, max = 65535, whole = TRUE),
    default_direction = param(
      "learn", function(value, arg) check_choice(value, arg, c("learn", "bulk"), c("left", "right")), "a string",
      paste(
        "Where missing values go at a numeric split that met none in training: `\"learn\"` where xgboost sends them,",
        "or `\"bulk\"` with most of the rows, as at a factor. In a sparse matrix without any, they go with the zeros."
      )
    ),
    max_cat_to_onehot = number_param(
      4, "A factor with fewer levels than this splits off one level at a time.",
      min = 1, whole = TRUE
    ),
    max_cat_threshold = number_param(
      64, "One side of a split on a factor has fewer levels than this.",
      min = 1, whole = TRUE
    ),
    cat_penalty = number_param(0, paste(
      "Sorting a factor's levels finds a gain even in noise. Such a split loses this much gain for each level past the",
      "second, in units of the mean gain of a random split. At 0.6 noise gains about nothing. Not in xgboost."
    )),
    extra_trees = param(
      FALSE, function(value, arg) check_flag(value, arg), "`TRUE` or `FALSE`",
      paste(
        "Each numeric column offers a node one threshold, drawn at random, so that many trees add up to smooth curves.",
        "Only for `tree_method = \"hist\"`. Not in xgboost."
      )
    ),
    nthread = number_param(
      0, "The most threads to use; 0 or less for the default in [costboost-package].",
      min = -.Machine$integer.max, whole = TRUE, alias = c("nthreads", "n_jobs")
    ),
    seed = number_param(
      NULL, "Fixes the sampling and the folds. By default [set.seed()] does.",
      min = -.Machine$integer.max, whole = TRUE, alias = "random_state"
    ),
    disable_default_eval_metric = param(
      FALSE, function(value, arg) check_flag(value, arg), "`TRUE` or `FALSE`",
      "Leaves out the objective's own metric."
    ),
    booster = lacking_param("gbtree"),
    device = lacking_param("cpu"),
    multi_strategy = lacking_param("one_output_per_tree"),
    process_type = lacking_param("default")
  ),
  sapply(simplify = FALSE, FUN = function(name) lacking_param(), c(
    "updater", "sample_type", "normalize_type", "rate_drop", "one_drop", "skip_drop", "feature_selector", "top_k",
    "aft_loss_distribution", "aft_loss_distribution_scale", "ndcg_exp_gain",
    paste0("lambdarank_", c("pair_method", "num_pair_per_sample", "unbiased", "bias_norm")),
    "lambdarank_normalization", "lambdarank_score_normalization"
  )),
  sapply(simplify = FALSE, FUN = function(name) inert_param, c(
    "verbosity", "silent", "validate_parameters", "use_rmm", "seed_per_iteration", "refresh_leaf",
    "max_cached_hist_node", "opt_dense_col", "predictor"
  ))
)

# The table's name for each spelling.
param_spellings <- unlist(lapply(names(param_table), function(name) {
  spellings <- c(name, param_table[[name]]$alias)
  stats::setNames(rep(name, length(spellings)), spellings)
}))

#' The `@param` tags of `xgb.params()`
#' @noRd
param_tags <- function() {
  types <- vapply(param_table, `[[`, "", "type")
  described <- Map(function(name, row) {
    default <- if (!is.null(row$default)) sprintf(" Default: `%s`.", deparse(row$default))
    type <- sub("^(.)", "\\U\\1", row$type, perl = TRUE)
    paste0("@param ", paste(c(name, row$alias), collapse = ","), " ", type, ". ", row$doc, default)
  }, names(param_table), param_table)
  group <- function(type, text) {
    paste("@param", paste(names(types)[types == type], collapse = ","), text)
  }
  c(
    unlist(described[!types %in% c("lacking", "inert")], use.names = FALSE),
    group("lacking", "Not supported: an error unless `NULL` or xgboost's value for \"off\"."),
    group("inert", "Any value. Accepted for xgboost's sake and not used.")
  )
}
