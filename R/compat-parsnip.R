#' The engine "costboost" for parsnip's boost_tree()
#'
#' With costboost loaded, `boost_tree() |> set_engine("costboost")` classifies or regresses, and parsnip calls
#' this function. Factors need no dummy columns, and rows with missing values are kept. Case weights work. All values
#' of `trees` in a grid are scored from one fit, through `multi_predict()`. For a sparse matrix, use [xgb.train()].
#'
#' tune knows ranges for the main arguments, and for the engine arguments `lambda`, `alpha` (also as `reg_lambda`
#' and `reg_alpha`), `max_leaves` and `scale_pos_weight`.
#'
#' @param formula Formula whose outcome is a factor or numbers.
#' @param data Data frame.
#' @param weights Numeric vector of case weights, or `NULL`.
#' @param trees Whole number: the most rounds.
#' @param tree_depth,learn_rate,min_n,loss_reduction,sample_size Numbers or `NULL`: `max_depth`, `learning_rate`,
#'   `min_child_weight`, `min_split_loss` and `subsample` in [xgb.params()].
#' @param mtry Number: the most columns to try at a split; or `NULL` for all.
#' @param counts Flag: is `mtry` a count? Otherwise it is a share.
#' @param stop_iter Whole number: stop when the `validation` rows have not scored better for this many rounds,
#'   and keep the rounds up to the best. `NULL` runs all.
#' @param validation Number: the share of the rows to hold out and score, drawn from each class.
#' @param event_level String: which of two levels is the event, `"first"` or `"second"`. Predictions are right
#'   either way. It is the level that `scale_pos_weight`, constraints, SHAP values and the booster's own
#'   [predict()] are about.
#' @param ... Parameters as in [xgb.params()], and other arguments of [xgb.train()], such as `feval`.
#' @return A booster, which parsnip's `extract_fit_engine()` gives back.
#' @seealso [profit_metric_set()], `vignette("frameworks")`
#' @examplesIf rlang::is_installed("parsnip")
#' model <- parsnip::boost_tree("classification", "costboost", trees = 50, tree_depth = 3)
#' fit <- parsnip::fit(model, returned ~ ., retail)
#' predict(fit, head(retail), type = "prob")
#' @export
fit_boost_tree <- function(formula, data, weights = NULL, trees = 100, tree_depth = NULL, learn_rate = NULL,
                           min_n = NULL, loss_reduction = NULL, sample_size = NULL, mtry = NULL, counts = TRUE,
                           stop_iter = NULL, validation = if (is.null(stop_iter)) 0 else 0.2,
                           event_level = "first", ...) {
  # Left to parsnip, the formula would drop every row that has a missing value.
  recipe <- read_formula(formula, data)$recipe
  dmatrix <- framework_dmatrix(
    recipe_features(recipe, data, "data"), formula_outcome(formula, data), weights,
    check_choice(event_level, "event_level", c("first", "second"))
  )
  validation <- check_number(validation, "validation", 0, 0.99, above = !is.null(stop_iter))
  if (!is.null(mtry)) {
    # The engine rounds the share times the columns down, and the half keeps rounding error from losing one.
    counts <- check_flag(counts, "counts")
    mtry <- if (counts) min(1, (check_count(mtry, "mtry") + 0.5) / ncol(dmatrix)) else mtry
  }
  main <- list(
    max_depth = tree_depth, learning_rate = learn_rate, min_child_weight = min_n, min_split_loss = loss_reduction,
    subsample = sample_size, colsample_bynode = mtry, early_stopping_rounds = stop_iter
  )
  extra <- list(...)
  sets <- split_eval_set(dmatrix, if (validation > 0) validation, extra[["seed"]] %||% extra[["params"]][["seed"]])
  structure(framework_train(sets, check_count(trees, "trees"), c(main, extra)), recipe = recipe)
}

#' The features that a parsnip fit's formula makes
#' @param new_data Data frame.
#' @param object A parsnip fit.
#' @noRd
parsnip_features <- function(new_data, object) recipe_features(attr(object$fit, "recipe"), new_data, "new_data")

# The dials function of each argument that can be tuned, with its range where dials' own suits boosting badly.
parsnip_main_dials <- list(
  trees = list(fun = "trees"), tree_depth = list(fun = "tree_depth"), mtry = list(fun = "mtry"),
  learn_rate = list(fun = "learn_rate", range = c(-3, -0.5)), min_n = list(fun = "min_n"),
  loss_reduction = list(fun = "loss_reduction"), sample_size = list(fun = "sample_prop", range = c(0.5, 1)),
  stop_iter = list(fun = "stop_iter")
)
parsnip_engine_dials <- list(
  lambda = list(fun = "penalty_L2"), reg_lambda = list(fun = "penalty_L2"), alpha = list(fun = "penalty_L1"),
  reg_alpha = list(fun = "penalty_L1"), max_leaves = list(fun = "num_leaves"),
  scale_pos_weight = list(fun = "scale_pos_weight")
)

#' Enter the engine in parsnip's tables
#' @noRd
register_parsnip <- function() {
  model <- "boost_tree"
  engine <- "costboost"
  # parsnip refuses a second entry, as when this package is loaded again.
  if (engine %in% parsnip::get_from_env(model)$engine) {
    return(invisible())
  }
  types <- list(classification = c("class", "prob", "raw"), regression = c("numeric", "raw"))
  for (mode in names(types)) {
    parsnip::set_model_engine(model, mode, engine)
    parsnip::set_dependency(model, engine, "costboost", mode)
    parsnip::set_fit(model, mode, engine, list(
      interface = "formula", protect = c("formula", "data", "weights"),
      func = c(pkg = "costboost", fun = "fit_boost_tree"), defaults = list()
    ))
    # Were sparse data allowed, a recipe would make sparse dummies unasked, which parsnip cannot mix with factors.
    parsnip::set_encoding(model, mode, engine, list(
      predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE, allow_sparse_x = FALSE
    ))
    for (type in types[[mode]]) parsnip::set_pred(model, mode, engine, type, parsnip_prediction(type))
  }
  dials <- c(parsnip_main_dials, parsnip_engine_dials)
  for (name in names(dials)) {
    # set_engine() drops an argument that is some entry's `original`, so an engine argument's entry has another.
    original <- if (name %in% names(parsnip_main_dials)) name else sprintf("set_engine(%s)", name)
    parsnip::set_model_arg(model, engine, name, original, c(pkg = "dials", dials[[name]]), name == "trees")
  }
}

#' How parsnip gets one type of prediction
#' @param type String.
#' @noRd
parsnip_prediction <- function(type) {
  post <- function(values, object) {
    values <- by_level(values, object$fit, object$lvl)
    switch(type, class = likeliest_class(values), prob = as.data.frame(values), values)
  }
  list(
    pre = parsnip_features, post = if (type != "raw") post, func = c(pkg = "stats", fun = "predict"),
    args = list(object = quote(object$fit), newdata = quote(new_data))
  )
}

#' @rawNamespace S3method(parsnip::multi_predict, "_costboost_booster")
multi_predict._costboost_booster <- function(object, new_data, type = NULL, trees = NULL, ...) {
  check_no_dots(...)
  types <- if (is.null(object$lvl)) "numeric" else c("class", "prob")
  type <- check_choice(type %||% types[1L], "type", types)
  trees <- sort(unique(trees %||% object$fit$most_rounds), na.last = TRUE)
  features <- xgb.DMatrix(parsnip_features(parsnip::prepare_data(object, new_data), object))
  tables <- lapply(trees, function(count) {
    values <- framework_predict(object$fit, features, object$lvl, count)
    tibble::tibble(trees = rep(count, nrow(features)), !!!prediction_columns(values, type))
  })
  rows <- rep(seq_len(nrow(features)), length(trees))
  tibble::tibble(.pred = vctrs::vec_split(vctrs::vec_rbind(!!!tables), rows)$val)
}
