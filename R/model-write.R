# A booster as xgboost's document. What xgboost has no field for rides in the attribute "costboost".

# The version of that attribute's contents.
file_format <- 1L
xgboost_version <- c(3L, 2L, 0L)

#' Store a model in xgboost's format
#'
#' The files are xgboost's own, so xgboost can serve a model that was trained here, in any language, and
#' `xgb.load()` reads the JSON and UBJSON files of xgboost 1.7 and 3.2. A file is written beside its target and
#' then renamed, so a failed write leaves the old one whole.
#'
#' Factor levels, label levels, parameters and attributes are kept, and so are a [costboost()] fit's payoff,
#' rule, calibration and estimate. The evaluation log, the call and a fit's `held_out` rows are not;
#' [saveRDS()] keeps those. Formulas in a file may use arithmetic, comparisons and functions such as `pmin()`,
#' `ifelse()` and `log()`, and nothing else, so that opening a file cannot run its author's code.
#'
#' xgboost reads only the trees. It takes a factor by its codes, and an absent sparse entry as missing; it cannot
#' tell apart values that share a float; and it gives a fit's probabilities before any calibration or correction.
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
  document <- model_document(model)
  if (json) charToRaw(enc2utf8(write_json(document))) else write_ubjson(document)
}

#' Replace a file by these bytes, or leave it as it was
#' @param bytes Raw vector.
#' @param path String.
#' @noRd
write_whole <- function(bytes, path) {
  if (!rlang::is_string(path)) fail("{.arg fname} must be a file's path, not {describe(path)}.")
  force(bytes)
  # A link's target is replaced, not the link.
  target <- normalizePath(path, mustWork = FALSE)
  partial <- tempfile("costboost-partial-", dirname(target))
  on.exit(unlink(partial))
  failed <- function(condition) fail("Cannot write {.file {path}}: {conditionMessage(condition)}")
  tryCatch(
    {
      writeBin(bytes, partial)
      stopifnot("the disk is full" = file.size(partial) == length(bytes))
      if (file.exists(target)) Sys.chmod(partial, file.mode(target), use_umask = FALSE)
      file.rename(partial, target)
    },
    error = failed, warning = failed
  )
  invisible(TRUE)
}

#' @param x Numeric vector.
#' @noRd
finite_floats <- function(x) pmin(pmax(x, -0x1.fffffep127), 0x1.fffffep127)

#' The objects `learner_model_param` and `objective`
#' @param booster A booster.
#' @noRd
model_header <- function(booster) {
  model <- booster$model
  # An R objective's model predicts its margins, as squared error's does.
  name <- if (model$objective == "custom") "reg:squarederror" else model$objective
  params <- resolve_params(override_params(booster$params, list(objective = name)))
  outputs <- length(model$base_score)
  params$num_class <- if (outputs > 1L) outputs else 0L
  facts <- objective_facts(name)
  objective <- list(name = name)
  if (!is.null(facts$block)) {
    field <- facts$shape %||% if (facts$label == "class") "num_class" else "scale_pos_weight"
    objective[[facts$block]] <- stats::setNames(list(as.character(params[[field]] %||% 0.5)), field)
  }
  # xgboost 1.7 silently misreads a list of scores, so one that all outputs share is written alone.
  scores <- sprintf("%.8E", model$base_score)
  list(
    learner_model_param = list(
      base_score = if (all(scores == scores[1L])) scores[1L] else paste0("[", paste(scores, collapse = ","), "]"),
      num_class = as.character(params$num_class), num_feature = sprintf("%d", model$nfeatures), num_target = "1"
    ),
    objective = objective
  )
}

#' @inheritParams xgb.save
#' @noRd
model_document <- function(model) {
  booster <- check_booster(model)
  nodes <- booster$model$nodes
  count <- length(nodes$tree_size)
  parallel <- booster$model$parallel
  outputs <- length(booster$model$base_score)
  nodes$threshold_float <- single_precision(finite_floats(nodes$threshold))
  numeric_split <- nodes$left >= 0L & nodes$category_count == 0L
  ours <- list(
    format = file_format, class = class(booster), objective = booster$model$objective, schema = booster$schema,
    label_levels = booster$label_levels, params = without_params(booster$params, "nthread"),
    fit = if (inherits(model, "costboost")) model[setdiff(names(model), c("booster", "held_out"))],
    exact_nodes = which(numeric_split & float_thresholds(nodes$threshold_float) != nodes$threshold)
  )
  ours$exact_thresholds <- nodes$threshold[ours$exact_nodes]
  attributes <- c(
    xgb.attributes(booster), costboost = jsonlite::toJSON(to_plain(ours), auto_unbox = TRUE, null = "null", na = "null")
  )
  trees <- list(
    gbtree_model_param = list(
      num_parallel_tree = sprintf("%d", as.integer(parallel)), num_trees = sprintf("%d", count)
    ),
    iteration_indptr = as.list(seq(0L, count, by = outputs * parallel)),
    tree_info = as.list((seq_len(count) - 1L) %/% parallel %% outputs), trees = tree_documents(nodes, booster$nfeatures)
  )
  learner <- list(
    attributes = lapply(attributes, as.character), feature_names = as.list(booster$feature_names),
    feature_types = as.list(getinfo(booster, "feature_type")), gradient_booster = list(model = trees, name = "gbtree")
  )
  list(learner = c(learner, model_header(booster)), version = as.list(xgboost_version))
}

#' @param nodes List, as in a booster's model, with `threshold_float`.
#' @param features Whole number.
#' @noRd
tree_documents <- function(nodes, features) {
  ends <- cumsum(nodes$tree_size)
  category_starts <- cumsum(nodes$category_count) - nodes$category_count
  lapply(seq_along(ends), function(tree) {
    at <- seq(to = ends[tree], length.out = nodes$tree_size[tree])
    left <- nodes$left[at]
    leaf <- left < 0L
    sizes <- nodes$category_count[at]
    listing <- which(sizes > 0L)
    list(
      base_weights = typed(nodes$value[at], "d"),
      categories = typed(nodes$categories[category_starts[at[1L]] + seq_len(sum(sizes))], "l"),
      categories_nodes = typed(listing - 1L, "l"), categories_segments = typed((cumsum(sizes) - sizes)[listing], "L"),
      categories_sizes = typed(sizes[listing], "L"), default_left = typed(nodes$default_left[at], "U"), id = tree - 1L,
      left_children = typed(left, "l"), loss_changes = typed(nodes$gain[at], "d"),
      parents = typed(c(.Machine$integer.max, rep(which(!leaf) - 1L, each = 2L)), "l"),
      right_children = typed(left + !leaf, "l"),
      split_conditions = typed(ifelse(leaf, nodes$value[at], nodes$threshold_float[at]), "d"),
      split_indices = typed(nodes$feature[at], "l"), split_type = typed(sizes > 0L, "U"),
      sum_hessian = typed(nodes$cover[at], "d"),
      tree_param = list(
        num_deleted = "0", num_feature = sprintf("%d", features), num_nodes = sprintf("%d", length(at)),
        size_leaf_vector = "1"
      )
    )
  })
}
