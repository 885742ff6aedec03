# A booster from xgboost's document. Nothing in a file is trusted: sizes are checked against what is there, any
# error means damage, and the engine validates the trees before they are used.

most_features <- 1e7

#' @rdname xgb.save
#' @export
xgb.load <- function(modelfile) {
  if (is.raw(modelfile)) {
    return(xgb.load.raw(modelfile))
  }
  if (!rlang::is_string(modelfile) || !utils::file_test("-f", modelfile)) {
    fail("{.arg modelfile} must be the path of a file, not {describe(modelfile)}.")
  }
  xgb.load.raw(readBin(modelfile, "raw", file.size(modelfile)))
}

#' @rdname xgb.save
#' @export
xgb.load.raw <- function(buffer, as_booster = TRUE) {
  if (!is.raw(buffer)) fail("{.arg buffer} must be a raw vector, not {describe(buffer)}.")
  if (identical(buffer[1:4], charToRaw("binf"))) {
    refuse("xgboost's old binary format; save the model there under a name that ends in .json")
  }
  damaged <- function(condition) {
    if (inherits(condition, "costboost::Unsupported")) refuse(conditionMessage(condition))
    if (inherits(condition, "std::bad_alloc")) fail("There is not enough memory for this model.")
    if (!inherits(condition, "costboost_error")) {
      fail("The model file is damaged, or is not a model: {strtrim(encodeString(conditionMessage(condition)), 300L)}")
    }
  }
  withCallingHandlers(document_model(document_read(buffer)), error = damaged, warning = damaged)
}

#' @param document A document.
#' @noRd
document_model <- function(document) {
  learner <- field(document, "learner")
  check_choice(field(learner, "gradient_booster", "name"), "booster", c("gbtree", "dart"), "gblinear")
  attributes <- as.list(field(learner, "attributes"))
  ours <- if (!is.null(attributes[["costboost"]])) from_plain(document_read(charToRaw(attributes[["costboost"]])))
  if (!is.null(ours) && !identical(ours$format, 1L)) check_format(ours$format, file_format)
  objective <- field(learner, "objective", "name")
  if (identical(objective, unserved_objective)) objective <- sub("^custom$", "reg:squarederror", ours$objective)
  objective <- check_objective(objective, "objective")
  check_fields(document, known_fields)

  ensemble <- document_ensemble(learner$gradient_booster)
  version <- writer_version(document)
  model <- restored_model(stored_model(objective, field(learner, "learner_model_param"), ensemble, version), ours)
  schema <- ours$schema %||% foreign_schema(learner, ensemble[["cats"]], model$nfeatures, version)
  params <- ours$params %||% foreign_params(learner, model)
  if (isTRUE(ours$sorted) || (is.null(ours) && sorts_quantiles(params, version))) model$sorted <- TRUE
  booster <- new_booster(
    model, schema, list(params = params, label_levels = ours$label_levels, label_names = ours$label_names)
  )
  class(booster) <- c(intersect(ours$class, c(old_class, "costboost_xgboost")), class(booster))
  check_parts(unclass(booster))
  with_engine(model_check(model))
  # A fit's attributes are taken out, and any of the booster's that they hid come back.
  attributes <- utils::modifyList(attributes, as.list(ours$own_attributes))
  # xgboost leaves a stale best round in a model that was cut short.
  if (isTRUE(as.numeric(attributes[["best_iteration"]]) >= booster$niter)) attributes[["best_iteration"]] <- NULL
  booster <- with_attributes(booster, attributes[!names(attributes) %in% c("costboost", "")])
  if (is.null(ours$fit)) booster else restore_fit(structure(list(ours$fit), class = "costboost_stored"), booster)
}

#' The object `model`, with the weights of dropout inside it, where xgboost 3.4 has them
#' @param booster Part of a document: `gradient_booster`.
#' @noRd
document_ensemble <- function(booster) {
  nested <- booster$name == "dart"
  stopifnot("it has two sets of trees" = is.null(booster[[if (nested) "model" else "gbtree"]]))
  ensemble <- field(booster, if (nested) "gbtree", "model")
  if (nested || !is.null(booster[["weight_drop"]])) {
    stopifnot("it has two sets of weights" = is.null(ensemble[["weight_drop"]]))
    ensemble$weight_drop <- field(booster, "weight_drop")
  }
  ensemble
}

#' The model that xgboost sees, as a list like a booster's
#' @param objective String.
#' @param sizes,ensemble Parts of a document: `learner_model_param`, and the result of `document_ensemble()`.
#' @param version Number from `writer_version()`.
#' @noRd
stored_model <- function(objective, sizes, ensemble, version) {
  classes <- max(1L, stored_count(field(sizes, "num_class"), 0, most_classes))
  targets <- max(1L, stored_count(sizes[["num_target"]], 1, most_classes))
  if (min(classes, targets) > 1L) refuse("models with both classes and several targets")
  outputs <- classes * targets
  score <- as.numeric(stored_items(field(sizes, "base_score")))
  stopifnot("the base score does not fit the outputs" = length(score) %in% c(1L, outputs))
  model <- c(
    list(
      objective = if (classes > 1L && objective == "reg:squarederror") "custom" else objective,
      nfeatures = stored_count(field(sizes, "num_feature"), 0, most_features)
    ),
    document_trees(ensemble, outputs), list(base_score = single_precision(rep_len(score, outputs)))
  )
  if (version < 3.02 && any(portable_scores(model) != model$base_score)) {
    refuse("a `base_score` within 1e-6 of 0 or 1 in a file from before xgboost 3.2")
  }
  model
}

#' The `parallel` trees of a forest, and the table of `nodes`
#' @inheritParams stored_model
#' @param outputs Whole number.
#' @noRd
document_trees <- function(ensemble, outputs) {
  nodes <- field(ensemble, "trees")
  settings <- field(ensemble, "gbtree_model_param")
  count <- stored_count(field(settings, "num_trees"), 0, .Machine$integer.max)
  parallel <- max(1L, stored_count(settings[["num_parallel_tree"]], 1, 10000))
  # A tree with several outputs has been read as one for each.
  width <- if (length(nodes$tree_size) == count) 1L else outputs
  weights <- ensemble[["weight_drop"]]
  stopifnot(
    "trees are missing" = length(nodes$tree_size) == count * width,
    "the weights of dropout do not fit the trees" = length(weights) %in% c(0L, count)
  )
  regular <- identical(field(ensemble, "tree_info"), (seq_len(count) - 1) %/% parallel %% (outputs / width)) &&
    all(diff(ensemble[["iteration_indptr"]]) * width == outputs * parallel)
  if (!regular) refuse("rounds that differ in their number of trees, or trees out of order")
  if (length(weights) > 0L) {
    nodes$value <- single_precision(nodes$value * rep(rep(single_precision(weights), each = width), nodes$tree_size))
  }
  if (width > 1L && parallel > 1L) {
    # A round's trees must go by output first.
    trees <- seq_along(nodes$tree_size) - 1L
    nodes <- take_trees(nodes, order(trees %/% (width * parallel), trees %% width))
  }
  list(parallel = parallel, nodes = nodes)
}

#' A model with what only the attribute "costboost" says about it
#' @param model List from `stored_model()`.
#' @param ours List from that attribute, or `NULL`.
#' @noRd
restored_model <- function(model, ours) {
  if (identical(ours$objective, "custom")) model$objective <- "custom"
  if (!is.null(ours$change)) model <- unserved_model(model, ours$change)
  if (length(ours$exact_nodes) > 0L) model$nodes$threshold <- exact_thresholds(model$nodes$threshold, ours)
  model
}

#' Restore the thresholds that no float stands for, unless xgboost has since rearranged the trees
#' @param thresholds Numeric vector, from the floats.
#' @param ours List from the attribute "costboost".
#' @noRd
exact_thresholds <- function(thresholds, ours) {
  exact <- as.double(ours$exact_thresholds)
  fits <- which(thresholds[as.integer(ours$exact_nodes)] == float_thresholds(finite_floats(exact)))
  replace(thresholds, ours$exact_nodes[fits], exact[fits])
}
