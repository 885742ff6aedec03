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

#' @inheritParams param
#' @param choices Character vector; the first is the default.
#' @inheritParams check_choice
#' @noRd
choice_param <- function(choices, doc, lacking = character()) {
  param(choices[1L], function(value, arg) check_choice(value, arg, choices, lacking), "a string", doc)
}

#' @inheritParams param
#' @noRd
flag_param <- function(default, doc) {
  check <- function(value, arg) {
    check_flag(if (rlang::is_string(value)) utils::type.convert(toupper(value), as.is = TRUE) else value, arg)
  }
  param(default, check, "`TRUE` or `FALSE`", doc)
}

#' Numbers from 0 to 1, each of which gets an output
#' @inheritParams param
#' @param ascending Flag: must they be in order?
#' @noRd
levels_param <- function(doc, ascending = FALSE) {
  check <- function(value, arg) {
    check_limit(length(value), most_classes, sprintf("`%s`", arg), "values")
    value <- vapply(unname(as.list(value)), check_number, 0, arg, 0, 1)
    if (ascending && is.unsorted(value)) fail("{.arg {arg}} must be in ascending order, not {some_of(value)}.")
    value
  }
  param(NULL, check, "a vector of numbers from 0 to 1", doc)
}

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

#' @param value Value of the parameter `updater`.
#' @param arg String: its name as the user typed it.
#' @noRd
check_updater <- function(value, arg) {
  steps <- trimws(unlist(strsplit(as.character(value), ",", fixed = TRUE)))
  lacking <- c("grow_gpu_hist", "grow_gpu_approx", "sync", "shotgun", "coord_descent")
  vapply(steps, check_choice, "", arg, c("refresh", "prune", names(growing_updaters)), lacking, USE.NAMES = FALSE)
}

#' @param value Value that the user gave.
#' @param arg String: its name.
#' @noRd
check_cat_penalty <- function(value, arg) {
  if (!is.numeric(value) || !is.null(names(value)) || !isTRUE(all(value >= 0 & value <= largest_float))) {
    fail("{.arg {arg}} must be numbers of 0 or more, without names, not {describe(value)}.")
  }
  as.double(value)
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
        "`\"ndcg@10\"`, `\"map@10\"` and `\"pre@10\"` look at each query's top 10 rows, and without a number",
        "at the top 32, as in xgboost. A query with no relevant row scores 1, or 0 with a minus, as in `\"ndcg@10-\"`.",
        "With queries, `\"auc\"` and `\"aucpr\"` are means over them. By default, the objective's own."
      )
    ),
    learning_rate = number_param(0.3, "Each leaf's weight is multiplied by this.", alias = "eta"),
    max_depth = number_param(6, "The most splits from root to leaf; 0 for the most.", max = most_depth, whole = TRUE),
    min_child_weight = number_param(1, "The least sum of hessians in a leaf."),
    min_split_loss = number_param(0, "The least gain of a split.", alias = "gamma"),
    reg_lambda = number_param(1, "The L2 penalty on leaf weights.", alias = "lambda"),
    reg_alpha = number_param(0, "The L1 penalty on leaf weights.", alias = "alpha"),
    max_delta_step = number_param(
      0, paste(
        "The largest leaf weight, before the learning rate. 0.7 for `\"count:poisson\"`. 0 sets no limit, except that",
        "with log loss on bins, where a few rows hold much of the weight, a round moves a margin by at most 3."
      )
    ),
    max_leaves = number_param(0, "The most leaves of a tree; 0 for no limit.", whole = TRUE),
    grow_policy = choice_param(
      c("depthwise", "lossguide"),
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
    quantile_alpha = levels_param("The quantiles that `\"reg:quantileerror\"` predicts, each by its own trees."),
    expectile_alpha = levels_param(
      "The expectiles that `\"reg:expectileerror\"` predicts, in ascending order. They never cross.", ascending = TRUE
    ),
    aft_loss_distribution = choice_param(
      c("normal", "logistic", "extreme"),
      "The noise in the log times of `\"survival:aft\"`: `\"normal\"`, `\"logistic\"` or `\"extreme\"` (Weibull)."
    ),
    aft_loss_distribution_scale = number_param(1, "The scale of that noise.", min = 1e-6),
    lambdarank_pair_method = choice_param(c("topk", "mean"), paste(
      "The pairs that the `rank:` objectives learn from. `\"topk\"` pairs each of a query's best-scored rows with all",
      "others; `\"mean\"` draws partners with another label for every row."
    )),
    lambdarank_num_pair_per_sample = number_param(
      NULL, "How many best-scored rows, by default 32; or how many partners, by default 1.",
      min = 1, max = most_pairs, whole = TRUE
    ),
    lambdarank_normalization = flag_param(TRUE, "Damps the gradients of queries with many pairs."),
    lambdarank_score_normalization = flag_param(TRUE, "Damps the gradients of pairs whose scores are far apart."),
    lambdarank_unbiased = flag_param(
      FALSE, "Takes labels for clicks on rows in the order shown, and corrects for the bias of their positions."
    ),
    lambdarank_bias_norm = number_param(1, "Shrinks the estimates of that bias."),
    ndcg_exp_gain = flag_param(TRUE, "In NDCG a label gains `2^label - 1`; or else its own value."),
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
      NULL, function(value, arg) as_numbers(value, arg), "a number, or one for each output",
      paste(
        "The prediction before the first tree; a margin with several classes. By default it is",
        "estimated from the labels, and is 0.5 with an R objective. As in xgboost it is 0.5 for `\"survival:aft\"`",
        "too, unless logistic or extreme times lie too far from there to be learnt."
      )
    ),
    num_class = number_param(
      0, "The number of classes for the `multi:` objectives; 0 takes it from a factor label.",
      max = most_classes, whole = TRUE
    ),
    num_target = number_param(
      NULL, "The number of outputs of an R objective; by default, that of the label's columns.",
      min = 1, max = most_classes, whole = TRUE
    ),
    tree_method = param(
      "hist", function(value, arg) check_choice(value, arg, c("hist", "exact", "auto", "approx"), "gpu_hist"),
      "a string",
      paste(
        "`\"hist\"` (or `\"auto\"` or `\"approx\"`) splits between bins and is the fast one. `\"exact\"` tries",
        "every split and prunes by `min_split_loss` from the bottom up; it takes no factors."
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
    cat_penalty = param(
      0, check_cat_penalty, "a number of 0 or more, or one for each column in order",
      paste(
        "Sorting a factor's levels finds a gain even in noise. Such a split loses this much gain for each level past",
        "the second, in units of the mean gain of a random split. At 1, noise seldom gains anything. Not in xgboost."
      )
    ),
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
    disable_default_eval_metric = flag_param(FALSE, "Leaves out the objective's own metric."),
    booster = choice_param(
      c("gbtree", "dart"), "`\"gbtree\"` or `\"dart\"`, which are the same: `rate_drop` and `one_drop` act on both.",
      "gblinear"
    ),
    rate_drop = number_param(
      0, "Dropout: the share of the earlier trees that each round is fitted without, and then shrinks.", max = 1
    ),
    one_drop = flag_param(FALSE, "Drops at least one tree in each round that is not skipped."),
    skip_drop = number_param(0, "The chance that a round drops nothing.", max = 1),
    sample_type = choice_param(c("uniform", "weighted"), paste(
      "Trees are dropped alike, or with `\"weighted\"` in proportion to their weights.",
      "Those of an `xgb_model` start with a weight of 1."
    )),
    normalize_type = choice_param(
      c("tree", "forest"), "New trees weigh as much as each dropped `\"tree\"`, or as their `\"forest\"` together."
    ),
    process_type = choice_param(c("default", "update"), paste(
      "`\"update\"` grows nothing: it passes the first `nrounds` rounds of `xgb_model` through `updater` on",
      "the new data, and the result has only those."
    )),
    updater = param(NULL, check_updater, "a string of steps, parted by commas", paste(
      "`\"refresh\"` refits the nodes' values, gains and covers. `\"prune\"` undoes splits by `min_split_loss` and",
      "`max_depth`. Outside an update, xgboost's `\"grow_colmaker,prune\"` and its kin choose the `tree_method`."
    )),
    refresh_leaf = flag_param(TRUE, "With `FALSE`, `\"refresh\"` leaves the predictions as they are."),
    device = lacking_param("cpu"),
    feature_selector = lacking_param(),
    top_k = lacking_param(),
    multi_strategy = choice_param(c("one_output_per_tree", "multi_output_tree"), paste(
      "With `\"multi_output_tree\"` the outputs or classes share each round's splits. The model holds a tree of that",
      "shape for each of them. A factor then splits off one level at a time."
    ))
  ),
  sapply(simplify = FALSE, FUN = function(name) inert_param, c(
    "verbosity", "silent", "validate_parameters", "use_rmm", "seed_per_iteration",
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
