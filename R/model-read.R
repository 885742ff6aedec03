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
  if (identical(utils::head(buffer, 4L), charToRaw("binf"))) {
    refuse("xgboost's old binary format; save the model there under a name that ends in .json")
  }
  damaged <- function(condition) {
    if (!inherits(condition, "costboost_error")) {
      fail("The model file is damaged, or is not a model: {strtrim(encodeString(conditionMessage(condition)), 300L)}")
    }
  }
  withCallingHandlers(
    {
      # Both start with a brace; in UBJSON the type of a key's length follows.
      binary <- length(buffer) > 1L && buffer[1L] == charToRaw("{") && buffer[2L] %in% charToRaw("iUIlL#")
      document_model(if (binary) read_ubjson(buffer) else read_json(rawToChar(buffer)))
    },
    error = damaged, warning = damaged
  )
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
  objective <- check_objective(field(learner, "objective", "name"), "objective")
  outputs <- max(1L, stored_count(field(sizes, "num_class"), 0, 10000))
  score <- as.numeric(strsplit(gsub("[][ ]", "", field(sizes, "base_score")), ",")[[1L]])
  stopifnot("the base score does not fit the classes" = length(score) %in% c(1L, outputs))
  model <- c(
    list(objective = objective, nfeatures = stored_count(field(sizes, "num_feature"), 0, most_features)),
    document_trees(field(learner, "gradient_booster", "model"), outputs),
    list(base_score = single_precision(rep_len(score, outputs)))
  )

  attributes <- as.list(field(learner, "attributes"))
  ours <- if (!is.null(attributes[["costboost"]])) from_plain(read_json(attributes[["costboost"]]))
  if (!is.null(ours)) check_format(ours$format, file_format)
  if (identical(ours$objective, "custom") || (outputs > 1L && objective == "reg:squarederror")) {
    model$objective <- "custom"
  }
  model$nodes$threshold <- exact_thresholds(model$nodes$threshold, ours)
  booster <- new_booster(model, ours$schema %||% foreign_schema(learner, model$nfeatures), list(
    params = ours$params %||% foreign_params(learner$objective, model), label_levels = ours$label_levels
  ))
  if ("costboost_xgboost" %in% ours$class) class(booster) <- c("costboost_xgboost", class(booster))
  stopifnot("the features do not fit the trees" = length(booster$schema$kinds) == model$nfeatures)
  # xgboost leaves a stale best round in a model that was cut short.
  if (isTRUE(as.numeric(attributes[["best_iteration"]]) >= booster$niter)) attributes[["best_iteration"]] <- NULL
  xgb.attributes(booster) <- attributes[setdiff(names(attributes), c("costboost", ""))]
  if (is.null(ours$fit)) booster else structure(c(ours$fit, list(booster = booster)), class = "costboost")
}

#' The `parallel` trees of a forest, and the table of `nodes`
#' @param model Part of a document.
#' @param outputs Whole number.
#' @noRd
document_trees <- function(model, outputs) {
  trees <- field(model, "trees")
  settings <- field(model, "gbtree_model_param")
  parallel <- max(1L, stored_count(settings[["num_parallel_tree"]], 1, 10000))
  stopifnot("trees are missing" = length(trees) == stored_count(field(settings, "num_trees"), 0, Inf))
  expected <- (seq_along(trees) - 1L) %/% parallel %% outputs
  stopifnot("the trees are out of order" = identical(as.integer(unlist(field(model, "tree_info"))), expected))
  trees <- lapply(trees, document_tree)
  types <- c(
    tree_size = "integer", left = "integer", feature = "integer", threshold = "double", default_left = "logical",
    value = "double", gain = "double", cover = "double", category_count = "integer", categories = "integer"
  )
  nodes <- Map(function(name, type) as.vector(unlist(lapply(trees, `[[`, name)), type), names(types), types)
  list(parallel = parallel, nodes = nodes)
}

#' A tree's live nodes, level by level
#' @param tree Part of a document.
#' @noRd
document_tree <- function(tree) {
  if (stored_count(field(tree, "tree_param")[["size_leaf_vector"]], 1, Inf) > 1L) refuse("multi-output trees")
  numbers <- function(name) as.double(unlist(tree[[name]]))
  left <- numbers("left_children")
  by_node <- function(name) {
    values <- numbers(name)
    if (length(values) != length(left)) stop("a tree's ", name, " do not fit its nodes", call. = FALSE)
    values
  }
  live <- live_nodes(left, by_node("right_children"))
  leaf <- left[live] < 0
  listing <- match(live, numbers("categories_nodes") + 1)
  sizes <- replace(numbers("categories_sizes")[listing], is.na(listing) | leaf, 0)
  categories <- numbers("categories")
  stopifnot("a tree's categories do not add up" = all(sizes >= 0) && sum(sizes) <= length(categories))
  conditions <- single_precision(by_node("split_conditions")[live])
  threshold <- replace(float_thresholds(conditions), leaf | sizes > 0, 0)
  list(
    tree_size = length(live), left = ifelse(leaf, -1L, 2L * cumsum(!leaf) - 1L),
    feature = replace(by_node("split_indices")[live], leaf, 0),
    # A categorical split that lists no level sends all present values left.
    threshold = replace(threshold, !is.na(listing) & !leaf & sizes == 0, Inf),
    default_left = by_node("default_left")[live] != 0 & !leaf,
    value = ifelse(leaf, conditions, single_precision(by_node("base_weights")[live])),
    gain = replace(single_precision(by_node("loss_changes")[live]), leaf, 0),
    cover = single_precision(by_node("sum_hessian")[live]), category_count = sizes,
    categories = categories[sequence(sizes[sizes > 0], numbers("categories_segments")[listing[sizes > 0]] + 1)]
  )
}

#' The positions of the nodes that the root reaches; the exact method leaves pruned ones behind
#' @param left,right Numeric vectors of children, counted from 0.
#' @noRd
live_nodes <- function(left, right) {
  levels <- list(1)
  count <- 1
  repeat {
    level <- levels[[length(levels)]]
    stopifnot("a tree's nodes do not form a tree" = all(level >= 1 & level <= length(left)) && count <= length(left))
    splits <- level[left[level] >= 0]
    if (length(splits) == 0L) break
    stopifnot("a tree is over 1,000 levels deep" = length(levels) <= 1000L)
    levels[[length(levels) + 1L]] <- as.vector(rbind(left[splits], right[splits])) + 1
    count <- count + 2 * length(splits)
  }
  live <- unlist(levels)
  stopifnot("a tree's nodes do not form a tree" = !anyDuplicated(live))
  live
}

#' Restore the thresholds that no float stands for, unless xgboost has since rearranged the trees
#' @param thresholds Numeric vector, from the floats.
#' @param ours List from the attribute "costboost", or `NULL`.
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
