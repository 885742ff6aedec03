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

#' A field that must be there
#' @param object Part of a document.
#' @param ... Strings: the path to the field.
#' @noRd
field <- function(object, ...) {
  for (name in c(...)) object <- (if (is.list(object)) object[[name]]) %||% stop("it has no ", name, call. = FALSE)
  object
}

#' A count, which a document holds as a string
#' @param text String, or `NULL`.
#' @param default Number for `NULL`.
#' @param most Number.
#' @noRd
stored_count <- function(text, default, most) {
  count <- as.numeric(text %||% default)
  if (length(count) != 1L || !isTRUE(count >= 0 && count <= most)) stop("a count is impossible", call. = FALSE)
  as.integer(count)
}

#' @param document A document.
#' @noRd
document_model <- function(document) {
  learner <- field(document, "learner")
  check_choice(field(learner, "gradient_booster", "name"), "booster", "gbtree", c("dart", "gblinear"))
  sizes <- field(learner, "learner_model_param")
  if (stored_count(sizes[["num_target"]], 1, Inf) > 1L) refuse("models with several targets")
  attributes <- as.list(field(learner, "attributes"))
  ours <- if (!is.null(attributes[["costboost"]])) from_plain(document_read(charToRaw(attributes[["costboost"]])))
  if (!is.null(ours) && !identical(ours$format, 1L)) check_format(ours$format, file_format)
  objective <- field(learner, "objective", "name")
  if (identical(objective, unserved_objective)) objective <- sub("^custom$", "reg:squarederror", ours$objective)
  objective <- check_objective(objective, "objective")
  outputs <- max(1L, stored_count(field(sizes, "num_class"), 0, 10000))
  score <- as.numeric(strsplit(chartr("[]", "  ", field(sizes, "base_score")), ",", fixed = TRUE)[[1L]])
  if (!length(score) %in% c(1L, outputs)) stop("the base score does not fit the classes", call. = FALSE)
  model <- c(
    list(objective = objective, nfeatures = stored_count(field(sizes, "num_feature"), 0, most_features)),
    document_trees(field(learner, "gradient_booster", "model"), outputs),
    list(base_score = single_precision(rep_len(score, outputs)))
  )

  if (identical(ours$objective, "custom") || (outputs > 1L && objective == "reg:squarederror")) {
    model$objective <- "custom"
  }
  if (!is.null(ours$change)) model <- unserved_model(model, ours$change)
  if (length(ours$exact_nodes) > 0L) model$nodes$threshold <- exact_thresholds(model$nodes$threshold, ours)
  booster <- new_booster(model, ours$schema %||% foreign_schema(learner, model$nfeatures), list(
    params = ours$params %||% foreign_params(learner$objective, model), label_levels = ours$label_levels
  ))
  if ("costboost_xgboost" %in% ours$class) class(booster) <- c("costboost_xgboost", class(booster))
  check_parts(unclass(booster))
  with_engine(model_check(model))
  # A fit's attributes are taken out, and any of the booster's that they hid come back.
  attributes <- utils::modifyList(attributes, as.list(ours$own_attributes))
  # xgboost leaves a stale best round in a model that was cut short.
  if (isTRUE(as.numeric(attributes[["best_iteration"]]) >= booster$niter)) attributes[["best_iteration"]] <- NULL
  booster <- with_attributes(booster, attributes[!names(attributes) %in% c("costboost", "")])
  if (is.null(ours$fit)) booster else restore_fit(structure(list(ours$fit), class = "costboost_stored"), booster)
}

#' The `parallel` trees of a forest, and the table of `nodes`
#' @param model Part of a document.
#' @param outputs Whole number.
#' @noRd
document_trees <- function(model, outputs) {
  nodes <- field(model, "trees")
  count <- length(nodes$tree_size)
  settings <- field(model, "gbtree_model_param")
  parallel <- max(1L, stored_count(settings[["num_parallel_tree"]], 1, 10000))
  if (count != stored_count(field(settings, "num_trees"), 0, Inf)) stop("trees are missing", call. = FALSE)
  if (!identical(field(model, "tree_info"), (seq_len(count) - 1) %/% parallel %% outputs)) {
    stop("the trees are out of order", call. = FALSE)
  }
  list(parallel = parallel, nodes = nodes)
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

#' @param learner Part of a document.
#' @param features Whole number.
#' @noRd
foreign_schema <- function(learner, features) {
  types <- as.character(unlist(learner[["feature_types"]]))
  list(
    names = as_feature_names(unlist(learner[["feature_names"]]), features),
    kinds = replace(rep("number", features), which(types == "c"), "code"), foreign = TRUE
  )
}

#' The parameters that a document records, for training on
#' @param objective Part of a document.
#' @param model List, as in a booster.
#' @noRd
foreign_params <- function(objective, model) {
  facts <- objective_facts(model$objective)
  shape <- if (!is.null(facts$shape)) objective[[facts$block]][[facts$shape]]
  c(
    if (model$objective != "custom") list(objective = model$objective),
    if (length(model$base_score) > 1L) list(num_class = length(model$base_score)),
    if (model$parallel > 1L) list(num_parallel_tree = model$parallel),
    if (!is.null(shape)) stats::setNames(list(as.numeric(gsub("[][() ]", "", shape))), facts$shape)
  )
}
