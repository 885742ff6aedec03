#' Read and change a booster
#'
#' A booster is an ordinary R value, so the replacement functions change only the variable that they are
#' applied to. `xgb.copy.Booster()` and `xgb.Booster.complete()` therefore have nothing to do, and
#' `xgb.is.same.Booster()` is [identical()].
#'
#' Attributes are strings that [xgb.save()] keeps. Two of them are read as numbers: `best_score`, and
#' `best_iteration`, counted from 0 as in xgboost. Parameters take effect on `nthread` in prediction, and in further
#' training by `xgb_model`.
#'
#' @param object,model,x,obj1,obj2 A booster.
#' @param name String: an attribute's name.
#' @param value For an attribute, a value that becomes a string, or `NULL` or `""` to remove it; for several, a named
#'   list of those. For parameters, a named list. For the configuration, a list like `xgb.config()`'s.
#' @param start,end,step Whole numbers: the rounds to keep, counted from 1. An `end` of 0 is the last.
#' @param i Integer vector: the rounds to keep.
#' @param ... Not used.
#' @return `xgb.attr()` returns an attribute or `NULL`, `xgb.attributes()` a list of all, and `xgb.config()` the
#'   parameters as strings, in xgboost's nesting. `xgb.get.num.boosted.rounds()`, and likewise `length()`, is the
#'   number of rounds. A slice is a booster without a best round.
#' @examples
#' booster <- xgb.train(list(max_depth = 2), xgb.DMatrix(mtcars[-1], label = mtcars$mpg), 5)
#' xgb.attr(booster, "trained_on") <- "mtcars"
#' xgb.attributes(booster)
#' xgb.model.parameters(booster) <- list(nthread = 1)
#' xgb.config(booster)$learner$gradient_booster$tree_train_param$max_depth
#' xgb.get.num.boosted.rounds(xgb.slice.Booster(booster, 1, 3))
#' xgb.is.same.Booster(booster, xgb.copy.Booster(booster))
#' @export
xgb.attr <- function(object, name) xgb.attributes(object)[[check_name(name)]]

#' @param name Value that must be an attribute's name.
#' @noRd
check_name <- function(name) {
  if (!rlang::is_string(name) || name %in% c("", "costboost")) fail("{describe(name)} cannot name an attribute.")
  name
}

#' @rdname xgb.attr
#' @export
`xgb.attr<-` <- function(object, name, value) `xgb.attributes<-`(object, stats::setNames(list(value), check_name(name)))

#' @rdname xgb.attr
#' @export
xgb.attributes <- function(object) {
  object <- unclass(check_booster(object, "object"))
  best <- list(best_iteration = object$best_iteration - 1L, best_score = unname(object$best_score))
  all <- utils::modifyList(c(best[lengths(best) > 0L], as.list(object$attributes)), as.list(object$live$attributes))
  numbers <- names(all) %in% names(best)
  all[numbers] <- lapply(all[numbers], as.double)
  if (length(all) == 0L) list() else all[order(names(all), method = "radix")]
}

#' @rdname xgb.attr
#' @export
`xgb.attributes<-` <- function(object, value) {
  if (inherits(object, "costboost")) {
    xgb.attributes(object$booster) <- value
    return(object)
  }
  with_attributes(check_booster(object, "object"), value)
}

#' @param object A booster.
#' @param value Named list of attributes.
#' @noRd
with_attributes <- function(object, value) {
  for (name in lapply(rlang::names2(value), check_name)) {
    text <- if (!identical(value[[name]], "")) value[[name]]
    # 17 digits bring every double back.
    if (!is.null(text)) text <- if (is.numeric(text) && !anyNA(text)) format(text, digits = 17L) else as.character(text)
    if (length(text) > 1L || anyNA(text)) fail("The attribute {.val {name}} must be one value that is not NA.")
    number <- if (!is.null(text)) utils::type.convert(text, as.is = TRUE)
    if (!is.null(object$live)) object$live$attributes[name] <- list(text)
    if (name == "best_iteration") {
      object$best_iteration <- if (!is.null(text)) check_count(number, name, 0, object$niter - 1L) + 1L
    } else if (name == "best_score") {
      object$best_score <- if (is.numeric(number)) as.double(number)
    } else {
      object$attributes <- utils::modifyList(as.list(object$attributes), stats::setNames(list(text), name))
    }
  }
  object
}

#' @rdname xgb.attr
#' @export
`xgb.model.parameters<-` <- function(object, value) {
  changes <- gather_params(value, list(), character())
  params <- override_params(check_booster(object, "object")$params, changes)
  if (!is.null(object$live$set_params)) object$live$set_params(changes)
  resolved <- resolve_params(params)
  if (object$model$objective != "custom" && resolved$objective != object$model$objective) {
    fail("A trained model's {.arg objective} cannot change.")
  }
  object[c("params", "nthread")] <- list(params, resolved$nthread)
  structure(object, params = params)
}

#' @rdname xgb.attr
#' @export
xgb.get.num.boosted.rounds <- function(model) check_booster(model)$niter

#' @rdname xgb.attr
#' @export
xgb.slice.Booster <- function(model, start, end = xgb.get.num.boosted.rounds(model), step = 1L) {
  model <- check_booster(model)
  start <- check_count(start, "start", max = model$niter)
  model[seq(start, check_last_round(end, "end", start, model$niter), check_count(step, "step"))]
}

#' @rdname xgb.attr
#' @export
`[.costboost_booster` <- function(x, i) {
  if (missing(i)) {
    return(x)
  }
  if (is.character(i)) {
    return(unclass(x)[i])
  }
  slice <- keep_rounds(check_booster(x, "x"), locate(i, x$niter, "i"))
  slice[c("best_iteration", "best_ntreelimit", "best_score", "early_stop", "evaluation_log")] <- NULL
  structure(slice, early_stop = NULL, evaluation_log = NULL)
}

#' @param booster A booster.
#' @param rounds Integer vector.
#' @noRd
keep_rounds <- function(booster, rounds) {
  per_round <- length(booster$model$base_score) * booster$model$parallel
  booster$model$nodes <- take_trees(
    booster$model$nodes, rep((rounds - 1L) * per_round, each = per_round) + seq_len(per_round)
  )
  booster$niter <- length(rounds)
  booster
}

#' Some trees of a table of nodes
#' @param nodes List, as in a booster's model.
#' @param trees Integer vector.
#' @noRd
take_trees <- function(nodes, trees) {
  pieces <- function(sizes, which) sequence(sizes[which], (cumsum(sizes) - sizes + 1L)[which])
  kept <- pieces(nodes$tree_size, trees)
  by_node <- setdiff(names(nodes), c("tree_size", "categories"))
  nodes$categories <- nodes$categories[pieces(nodes$category_count, kept)]
  nodes$tree_size <- nodes$tree_size[trees]
  replace(nodes, by_node, lapply(nodes[by_node], `[`, kept))
}

#' @rdname xgb.attr
#' @export
xgb.copy.Booster <- function(model) check_booster(model)

#' @rdname xgb.attr
#' @export
xgb.is.same.Booster <- function(obj1, obj2) identical(check_booster(obj1, "obj1"), check_booster(obj2, "obj2"))

#' @export
length.costboost_booster <- function(x) x$niter

#' @export
as.list.costboost_booster <- function(x, ...) unclass(x)[names(x)]

#' @export
summary.costboost_booster <- function(object, ...) summary(as.list(object), ...)

#' @importFrom stats variable.names coef
#' @export
variable.names.costboost_booster <- function(object, ...) object$feature_names

#' @export
coef.costboost_booster <- function(object, ...) fail("Trees have no coefficients; see {.fn xgb.importance}.")

#' @export
getinfo.costboost_booster <- function(object, name) {
  switch(check_choice(name, "name", c("feature_name", "feature_type")),
    feature_name = object$feature_names,
    feature_type = type_codes(object$schema)
  )
}

#' @export
setinfo.costboost_booster <- function(object, name, info) {
  fail("A booster is a value, and cannot be changed in place. Name the features in the training data.")
}

#' The type codes that a model was trained with, or `NULL`. Text that was read as dates is no category.
#' @param schema A model's schema.
#' @noRd
type_codes <- function(schema) {
  categorical <- is_categorical(schema$kinds)
  types <- schema$types %||% if (any(categorical)) rep("float", length(categorical))
  if (!is.null(types)) ifelse(categorical, "c", sub("^c$", "float", types))
}

#' Settings for the whole R process
#'
#' @param ... Named settings. `nthread` sets the option `costboost.threads`, or with 0 clears it. `verbosity`
#'   and `use_rmm` are kept for xgboost's sake and have no effect.
#' @return `xgb.get.config()` returns the settings as a list, and `xgb.set.config()` `TRUE` invisibly.
#' @examples
#' xgb.set.config(verbosity = 0)
#' xgb.get.config()
#' @export
xgb.set.config <- function(...) {
  settings <- list(...)
  known <- names(xgb.get.config())
  for (name in setdiff(rlang::names2(settings), known)) fail_unknown(name, known, "setting")
  if (!is.null(settings$nthread)) {
    options(costboost.threads = if (check_count(settings$nthread, "nthread", min = 0) > 0L) settings$nthread)
  }
  the$config <- utils::modifyList(as.list(the$config), settings[names(settings) != "nthread"])
  invisible(TRUE)
}

#' @rdname xgb.set.config
#' @export
xgb.get.config <- function() {
  defaults <- list(nthread = getOption("costboost.threads", 0L), use_rmm = FALSE, verbosity = 1L)
  utils::modifyList(defaults, as.list(the$config))
}
