# All that serves the spellings, shapes and callbacks of xgboost 1.7.

renamed_arguments <- c(
  print.every.n = "print_every_n", early.stop.round = "early_stopping_rounds", training.data = "data", dtrain = "data",
  with.stats = "with_stats", n_first_tree = "trees", numberOfClusters = "n_clusters", features.keep = "features_keep",
  plot.height = "plot_height", plot.width = "plot_width"
)

#' Give the calling function those of its arguments that came in its dots under other names
#'
#' xgboost still takes some former names. And R completes a shortened name only before the dots, where 1.7 has the
#' arguments that we have after them.
#' @param ... The calling function's dots.
#' @param .env Its frame.
#' @return List of the other dots.
#' @noRd
take_old_arguments <- function(..., .env = parent.frame()) {
  dots <- list(...)
  arguments <- rlang::fn_fmls_names(rlang::frame_fn(.env))
  meaning <- c(
    stats::setNames(nm = arguments[-seq_len(match("...", arguments))]),
    renamed_arguments[renamed_arguments %in% arguments]
  )
  typed <- rlang::names2(dots)
  meant <- meaning[pmatch(typed, names(meaning), duplicates.ok = TRUE)]
  taken <- !is.na(meant) & is.na(param_names(typed))
  for (i in which(taken)) {
    if (!eval(call("missing", as.name(meant[[i]])), .env) && !is.null(.env[[meant[[i]]]])) {
      fail("{.arg {typed[i]}} and {.arg {meant[[i]]}} are the same thing. Give only one.")
    }
    assign(meant[[i]], dots[[i]], .env)
  }
  dots[!taken]
}

#' As `take_old_arguments()`, for a function whose dots take nothing else
#' @inheritParams take_old_arguments
#' @noRd
take_only_old_arguments <- function(..., .env = parent.frame()) {
  unknown <- if (...length() > 0L) rlang::names2(take_old_arguments(..., .env = .env))
  if (length(unknown) > 0L) fail_unknown(unknown[1L], rlang::fn_fmls_names(rlang::frame_fn(.env)), "argument")
}

#' Whether a call to `xgboost()` is in 1.7's form
#' @param by_old_names Flag: does it have `data` or `params`, or no `y`?
#' @param outcome,objective As `y` and `objective` in `xgboost()`.
#' @noRd
is_old_form <- function(by_old_names, outcome, objective) {
  by_old_names || (is.numeric(outcome) && rlang::is_string(objective) && objective_facts(objective)$classifies)
}

#' @param evals,watchlist As in `xgb.train()`.
#' @return String: the one of these arguments that holds the evaluation sets.
#' @noRd
evals_argument <- function(evals, watchlist) {
  if (length(evals) > 0L && length(watchlist) > 0L) {
    fail("{.arg evals} and {.arg watchlist} are the same thing. Give only one.")
  }
  if (length(watchlist) > 0L) "watchlist" else "evals"
}

#' The first and last round that a number of trees stands for
#' @inheritParams predict.costboost_booster
#' @noRd
rounds_of_trees <- function(object, ntreelimit) {
  parallel <- object$model$parallel
  last <- ceiling(check_count(ntreelimit, "ntreelimit", min = 0, max = object$niter * parallel) / parallel)
  c(1L, if (last == 0L) object$niter else last)
}

# A booster from a call that only 1.7 accepts belongs to a script that expects 1.7's shapes and names.
old_class <- "costboost_xgboost17"

#' @param booster A booster.
#' @noRd
as_old_booster <- function(booster) structure(booster, class = union(old_class, class(booster)))

#' @export
predict.costboost_xgboost17 <- function(object, newdata, ..., iterationrange = NULL) {
  if (is.numeric(iterationrange) && length(iterationrange) == 2L) {
    # The range leaves out its end, and 1 to 1 is all rounds.
    iterationrange <- if (isTRUE(all(iterationrange == 1))) "all" else iterationrange - 0:1
  }
  predict.costboost_booster(replace(object, "old_shapes", TRUE), newdata, ..., iterationrange = iterationrange)
}

#' @param booster A booster without its class.
#' @inheritParams predict.costboost_booster
#' @inheritParams old_layout
#' @noRd
wants_old_layout <- function(booster, kind, ntreelimit, reshape) {
  !is.null(booster$old_shapes) || !is.null(ntreelimit) || (!is.null(reshape) && !reshape && is.null(kind))
}

#' Predictions or explanations as 1.7 lays them out
#' @param values Vector, matrix or array, as for xgboost 3.2.
#' @param kind String from `explanation_kind()`, or `NULL` for predictions.
#' @param strict_shape Flag.
#' @param reshape Flag or `NULL`.
#' @noRd
old_layout <- function(values, kind, strict_shape, reshape) {
  if (is.array(values)) rownames(values) <- NULL else names(values) <- NULL
  if (is.null(unlist(dimnames(values)))) dimnames(values) <- NULL
  if (strict_shape) {
    values <- aperm(values)
  } else if (is.null(kind)) {
    return(if (isTRUE(reshape) || !is.matrix(values)) values else flat_by_row(values))
  }
  if (is.null(kind) || kind == "leaves") {
    return(values)
  }
  sides <- if (kind == "interactions") 2L else 1L
  for (side in if (strict_shape) seq_len(sides) else length(dim(values)) + 1L - seq_len(sides)) {
    names <- dimnames(values)[[side]]
    if (!is.null(names)) dimnames(values)[[side]] <- replace(names, length(names), "BIAS")
  }
  by_class <- !strict_shape && length(dim(values)) > sides + 1L
  if (by_class) unname(c(asplit(values, 2L))) else values
}

#' A matrix as 1.7's flat vector, in which each row's values are adjacent
#' @param values Matrix.
#' @noRd
flat_by_row <- function(values) as.vector(t(values))

#' A flat vector as a matrix again; anything else as it is
#' @param values Any object.
#' @param size Integer vector: the rows and columns.
#' @noRd
unflatten <- function(values, size) {
  is_flat <- is.numeric(values) && length(values) == prod(size) && !identical(dim(values), size)
  if (is_flat) matrix(values, size[1L], byrow = TRUE) else values
}

#' The `model`, `feature_names` and `trees` of a call that may be in 1.7's form: names first, and trees from 0
#' @param model,feature_names,trees The arguments as R matched them.
#' @noRd
names_or_model_first <- function(model, feature_names, trees) {
  given <- list(model = model, feature_names = feature_names, trees = trees)
  at <- Position(function(x) inherits(x, c("costboost_booster", "costboost")), given, nomatch = 1L)
  if (at > 1L || is.character(trees)) {
    rest <- Filter(Negate(is.null), given[-at])
    given <- list(model = given[[at]], feature_names = Find(is.character, rest), trees = Find(is.numeric, rest))
  }
  if (is.numeric(given$trees) && (at > 1L || inherits(given$model, old_class))) given$trees <- given$trees + 1L
  given
}

#' @param table A data.table of trees.
#' @param model Their booster.
#' @noRd
with_old_names <- function(table, model) {
  if (inherits(model, old_class)) data.table::setnames(table, "Gain", "Quality")
  table
}

#' @rdname xgb.attr
#' @export
`xgb.parameters<-` <- function(object, value) `xgb.model.parameters<-`(object, value)

#' @rdname xgb.attr
#' @export
xgb.Booster.complete <- function(object, ...) check_booster(object, "object")

#' @rdname xgb.QuantileDMatrix
#' @export
slice <- function(object, ...) {
  if (!missing(object) && is_dmatrix(object)) {
    return(xgb.slice.DMatrix(object, ...))
  }
  # Attaching this package must not break a script that uses dplyr's function of the same name.
  others <- setdiff(utils::find("slice", mode = "function"), c(".GlobalEnv", "package:costboost"))
  if (length(others) == 0L) check_dmatrix(object, "object")
  masked <- get("slice", others[1L])
  if (missing(object)) masked(...) else masked(object, ...)
}

#' @param callback A callback.
#' @noRd
as_old_callback <- function(callback) replace(callback, "old", TRUE)

#' @rdname xgb.Callback
#' @export
cb.early.stop <- function(...) as_old_callback(xgb.cb.early.stop(...))

#' @rdname xgb.Callback
#' @export
cb.evaluation.log <- function() as_old_callback(xgb.cb.evaluation.log())

#' @rdname xgb.Callback
#' @export
cb.print.evaluation <- function(...) as_old_callback(xgb.cb.print.evaluation(...))

#' @rdname xgb.Callback
#' @export
cb.cv.predict <- function(...) as_old_callback(xgb.cb.cv.predict(...))

#' @rdname xgb.Callback
#' @export
cb.reset.parameters <- function(...) as_old_callback(xgb.cb.reset.parameters(...))

#' @rdname xgb.Callback
#' @export
cb.save.model <- function(...) as_old_callback(xgb.cb.save.model(...))

#' A callback from a function in xgboost 1.7's style, which works on its parent frame
#' @param fn Function.
#' @noRd
frame_callback <- function(fn) {
  call_in <- function(env, model, iteration, scores, ...) {
    in_folds <- is.matrix(scores)
    list2env(envir = env, list(
      iteration = iteration, bst_evaluation = if (in_folds) rowMeans(scores) else scores,
      bst_evaluation_err = if (in_folds) apply(scores, 1L, stats::sd)
    ))
    delayedAssign(if (env$cross_validating) "bst_folds" else "bst", model, assign.env = env)
    do.call(fn, list(...), envir = env)
    isTRUE(env$stop_condition)
  }
  early <- isTRUE(attr(fn, "is_pre_iteration"))
  as_old_callback(xgb.Callback(
    attr(fn, "name") %||% "callback", new.env(parent = globalenv()),
    function(env, model, data, evals, begin_iteration, end_iteration) {
      list2env(envir = env, list(
        begin_iteration = begin_iteration, end_iteration = end_iteration, dtrain = data, watchlist = evals,
        stop_condition = FALSE, cross_validating = !inherits(model, "costboost_booster")
      ))
    },
    if (early) function(env, model, data, evals, iteration) call_in(env, model, iteration, NULL),
    if (!early) function(env, model, data, evals, iteration, scores) call_in(env, model, iteration, scores),
    function(env, model, data, evals, iteration, scores, earlier) {
      if ("finalize" %in% names(formals(fn))) call_in(env, model, iteration, scores, finalize = TRUE)
      NULL
    }
  ))
}
