# A booster as xgboost's document. What xgboost has no field for rides in the attribute "costboost".

# The version of that attribute's contents.
file_format <- 2L
xgboost_version <- c(3L, 2L, 0L)

#' Store a model in xgboost's format
#'
#' The files are xgboost's own, so xgboost can serve a model that was trained here, in any language, and
#' `xgb.load()` reads xgboost's JSON and UBJSON files. A file is written beside its target and then renamed, so a
#' failed write leaves the old one whole.
#'
#' Factor levels, label levels, parameters and attributes are kept, and so are a [costboost()] fit's payoff,
#' rule, calibration and estimate. So is a hash of each training row; see [backtest()].
#' The evaluation log, the call and a fit's `held_out` rows are not;
#' [saveRDS()] keeps those. Formulas in a file may use arithmetic, comparisons and functions such as `pmin()`,
#' `ifelse()` and `log()`, and nothing else, so that opening a file cannot run its author's code.
#'
#' @section Which versions cross:
#' Files cross in both directions with xgboost 1.7, 2.1, 3.0, 3.2 and 3.4. They give the same predictions, margins
#' and SHAP values within 1e-5, or are refused. An objective's parameters are kept for further training. The
#' weights of dropout are multiplied into the leaves, and a tree with several outputs becomes one for each.
#'
#' `xgb.load()` refuses, by name:
#' * any field that it does not know, since a later release may add one that changes predictions;
#' * `gblinear`, and the old binary format;
#' * levels that are blank or differ only in outer spaces, and levels that are not ASCII from before 3.4, which
#'   garbled them;
#' * trees with several outputs from before 3.2, which lack gains and covers; and several quantiles from 3.3;
#' * a logistic `base_score` within 1e-6 of 0 or 1 from before 3.2.
#'
#' xgboost refuses an objective that is newer than itself, and a fit whose calibration trees cannot hold. For any
#' other fit it gives the fit's probabilities.
#'
#' @section Serving in xgboost:
#' * xgboost 3.2 and 3.4 for Python match a pandas category by its name, or by its value where all levels are whole
#'   numbers. Names that are not ASCII need 3.4. Earlier releases, and the R package, take a factor by its codes, so
#'   the levels must be those of training, in their order.
#' * Where a model has factors, the R package wants a data frame inside its `xgb.DMatrix()`; or use [as_xgboost()].
#' * xgboost 3.4 sorts each row's quantiles, and earlier releases do not, so their predictions differ where quantiles
#'   cross. Ours are sorted only for a model from 3.4.
#' * xgboost takes an absent sparse entry as missing, and cannot tell apart values that share a float.
#' * A fit's corrections, and the differences between the base scores of several outputs, are in the first round's
#'   leaves. Serve with that round, and without a `base_margin` that training did not have.
#' * A model that stopped early keeps its later rounds, which Python's `Booster.predict()` uses unless it is given an
#'   `iteration_range`.
#'
#' @param model A booster, or a [costboost()] fit.
#' @param fname String: a file's path. One that ends in `.json` gets JSON, and any other UBJSON.
#' @param raw_format String: `"ubj"` or `"json"`.
#' @param modelfile String: a file's path; or a raw vector.
#' @param buffer Raw vector from `xgb.save.raw()`.
#' @param as_booster Accepted for xgboost 1.7's sake and not used.
#' @return `xgb.save()` returns `TRUE` invisibly, `xgb.save.raw()` a raw vector, and the others the model.
#' @examples
#' booster <- xgboost(mtcars[-1], mtcars$mpg, nrounds = 3)
#' file <- tempfile(fileext = ".json")
#' xgb.save(booster, file)
#' predict(xgb.load(file), head(mtcars))
#' xgb.load.raw(xgb.save.raw(booster))
#' @export
xgb.save <- function(model, fname) {
  json <- rlang::is_string(fname) && endsWith(tolower(fname), ".json")
  write_whole(xgb.save.raw(model, if (json) "json" else "ubj"), fname)
}

#' @rdname xgb.save
#' @export
xgb.save.raw <- function(model, raw_format = "ubj") {
  json <- check_choice(raw_format, "raw_format", c("ubj", "json"), "deprecated") == "json"
  with_engine(document_write(model_document(model), json))
}

#' @inheritParams xgb.save
#' @noRd
model_document <- function(model) {
  booster <- check_booster(model)
  extras <- file_extras(model)
  served <- served_model(booster, extras$served)
  nodes <- booster$model$nodes
  count <- length(nodes$tree_size)
  parallel <- as.integer(booster$model$parallel)
  outputs <- length(booster$model$base_score)
  attributes <- lapply(xgb.attributes(booster), stored_text, digits = 17L)
  ours <- list(
    format = file_format, class = class(booster), objective = booster$model$objective, schema = booster$schema,
    sorted = booster$model$sorted, label_levels = booster$label_levels, label_names = booster$label_names,
    params = without_params(booster$params, "nthread"),
    fit = extras$fit, change = served$change,
    own_attributes = sapply(names(extras$attributes), function(name) attributes[[name]], simplify = FALSE),
    exact_nodes = fine_nodes(nodes) + 1L
  )
  ours$exact_thresholds <- nodes$threshold[ours$exact_nodes]
  attributes[c(names(extras$attributes), "costboost")] <- c(extras$attributes, json_text(to_plain(ours)))
  trees <- list(
    gbtree_model_param = list(num_parallel_tree = sprintf("%d", parallel), num_trees = sprintf("%d", count)),
    iteration_indptr = as.list(0:booster$niter * (outputs * parallel)),
    tree_info = as.list((seq_len(count) - 1L) %/% parallel %% outputs),
    trees = `class<-`(served$model, "costboost_trees")
  )
  trees$cats <- document_cats(booster$schema)
  learner <- list(
    attributes = attributes, feature_names = as.list(booster$feature_names),
    feature_types = as.list(getinfo(booster, "feature_type")), gradient_booster = list(model = trees, name = "gbtree"),
    learner_model_param = document_sizes(booster, served$model$base_score), objective = document_objective(booster)
  )
  if (!served$serves) learner$objective$name <- unserved_objective
  list(learner = learner, version = as.list(xgboost_version))
}
