# The fields of xgboost's document that the reader uses, or knows not to change a prediction. A later release may add
# one that does, so any other stops the load. src/core/file/trees.cpp has those of a tree.

#' A part of a document with these fields
#' @param ... Strings: fields whose contents are not listed here. And named lists from `field_set()`: those that are.
#' @noRd
field_set <- function(...) {
  parts <- list(...)
  nested <- nzchar(rlang::names2(parts))
  c(parts[nested], sapply(unlist(parts[!nested], use.names = FALSE), function(name) NULL, simplify = FALSE))
}

# The parameters in each object of an objective.
objective_blocks <- list(
  reg_loss_param = "scale_pos_weight",
  softmax_multiclass_param = "num_class",
  poisson_regression_param = "max_delta_step",
  tweedie_regression_param = "tweedie_variance_power",
  pseudo_huber_param = "huber_slope",
  quantile_loss_param = "quantile_alpha",
  expectile_loss_param = "expectile_alpha",
  aft_loss_param = c("aft_loss_distribution", "aft_loss_distribution_scale"),
  lambdarank_param = c(
    "lambdarank_bias_norm", "lambdarank_normalization", "lambdarank_num_pair_per_sample", "lambdarank_pair_method",
    "lambdarank_score_normalization", "lambdarank_unbiased", "ndcg_exp_gain"
  ),
  lambda_rank_param = c("fix_list_weight", "num_pairsample")
)

known_fields <- local({
  model <- field_set(
    "iteration_indptr", "tree_info", "trees", "weight_drop",
    cats = field_set("enc", "feature_segments", "sorted_idx"),
    gbtree_model_param = field_set("num_parallel_tree", "num_trees", "size_leaf_vector")
  )
  field_set("version", learner = field_set(
    "attributes", "feature_names", "feature_types",
    gradient_booster = field_set("name", "weight_drop", model = model, gbtree = field_set("name", model = model)),
    learner_model_param = field_set("base_score", "boost_from_average", "num_class", "num_feature", "num_target"),
    # "ti+" and "tj-" are the position biases of unbiased ranking, which only its training uses.
    objective = c(field_set("name", "ti+", "tj-"), lapply(objective_blocks, field_set))
  ))
})

#' Refuse any field that is not known
#' @param object Part of a document.
#' @param known List from `field_set()`.
#' @param path Character vector: the fields that lead to it.
#' @noRd
check_fields <- function(object, known, path = character()) {
  # xgboost would take the last, and `[[` takes the first.
  stopifnot("it has a field twice" = anyDuplicated(names(object)) == 0L)
  for (name in names(object)) {
    if (!name %in% names(known)) {
      place <- describe(paste(c(path, name), collapse = "/"))
      refuse(sprintf("the field %s, which may change what the model predicts", place))
    }
    if (!is.null(known[[name]])) check_fields(object[[name]], known[[name]], c(path, name))
  }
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

#' The items of a string such as "5E-1" or "[1,2]"
#' @param text String.
#' @noRd
stored_items <- function(text) strsplit(gsub("[][() ]", "", text), ",", fixed = TRUE)[[1L]]

#' One string for some values
#' @param values Atomic vector.
#' @param digits Whole number: 9 brings every float back, and 17 every double.
#' @noRd
stored_text <- function(values, digits = 9L) {
  items <- if (is.character(values)) values else sprintf("%.*g", digits, as.double(values))
  if (length(items) == 1L) items else paste0("[", paste(items, collapse = ","), "]")
}

#' The release of xgboost that wrote a document, as a number such as 3.02 for 3.2
#' @param document A document.
#' @noRd
writer_version <- function(document) {
  version <- as.double(document[["version"]] %||% c(0, 0))
  (100 * version[[1L]] + version[[2L]]) / 100
}
