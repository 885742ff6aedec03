# A booster is plain R data, so saveRDS() stores it whole. CONTRIBUTING.md describes the format.
booster_format <- 1L

#' @param model List from `trained_model()`.
#' @param schema List from `feature_schema()`.
#' @param fields Named list: what else is known about the training.
#' @noRd
new_booster <- function(model, schema, fields) {
  rounds <- length(model$nodes$tree_size) / (length(model$base_score) * model$parallel)
  booster <- c(
    list(format = booster_format, model = model, schema = schema), fields,
    list(niter = as.integer(rounds), feature_names = schema$names, nfeatures = model$nfeatures)
  )
  structure(
    booster,
    call = fields$call, params = fields$params, evaluation_log = fields$evaluation_log,
    early_stop = fields$early_stop, class = "costboost_booster"
  )
}

#' @param x Value that must be a booster; a `costboost()` fit stands for its own.
#' @param arg String: its name as the user typed it.
#' @noRd
check_booster <- function(x, arg = "model") {
  if (inherits(x, "costboost")) x <- x$booster
  if (!inherits(x, "costboost_booster")) {
    fail(c(
      "{.arg {arg}} must be a costboost booster, not {describe(x)}.",
      i = if (inherits(x, "xgb.Booster")) "Convert it with `xgb.load.raw(xgboost::xgb.save.raw(model))`."
    ))
  }
  model_entry(x)
  x
}

#' @param found,current The format of a stored model, and the one that this version writes.
#' @noRd
check_format <- function(found, current) {
  if (!identical(found, current)) {
    fail(c(
      "The model is in format {describe(found)}, but this costboost reads format {current}.",
      i = "It is damaged, or was made by a newer costboost."
    ))
  }
}

#' What is known of a booster's model, which is checked the first time
#'
#' The last few are kept, so that scoring row by row does not pay for the checks and the layout each time.
#' `identical()` answers at once for the very same object.
#' @param booster A booster.
#' @return An environment.
#' @noRd
model_entry <- function(booster) {
  parts <- if (is.list(booster)) .subset(booster, booster_parts)
  for (entry in the$compiled) {
    if (identical(entry$parts, parts)) {
      return(entry)
    }
  }
  check_parts(parts)
  entry <- Find(function(entry) identical(entry$parts[["model"]], parts[["model"]]), the$compiled)
  if (is.null(entry)) {
    with_engine(model_check(parts[["model"]]))
    entry <- new.env(parent = emptyenv())
    the$compiled <- c(entry, the$compiled[seq_along(the$compiled) <= 3L])
  }
  entry$parts <- parts
  entry$row_query <- row_query(parts)
  entry
}

#' The engine's form of a booster's model
#' @param booster A booster.
#' @noRd
compiled_model <- function(booster) {
  entry <- model_entry(booster)
  if (is.null(entry$pointer)) entry$pointer <- with_engine(model_compile(booster$model))
  entry$pointer
}

#' @export
print.costboost_booster <- function(x, ...) {
  check_booster(x, "x")
  objective <- if (x$model$objective == "custom") "R objective" else x$model$objective
  size <- cli::pluralize("{x$niter} round{?s}, {x$nfeatures} feature{?s}")
  cat(sprintf("costboost booster: %s, %s\n", objective, size))
  writeLines(describe_label_levels(x$label_levels))
  print_params(x$params)
  print_log(x)
  invisible(x)
}

#' @param params Named list of parameters.
#' @noRd
print_params <- function(params) {
  if (length(params) > 0L) {
    values <- vapply(params, function(value) some_of(unlist(value)), "")
    writeLines(strwrap(paste("params:", toString(paste0(names(params), "=", values))), exdent = 2L))
  }
}

#' @param x A booster or the result of `xgb.cv()`.
#' @noRd
print_log <- function(x) {
  if (!is.null(x$evaluation_log)) print(x$evaluation_log, topn = 3L, nrows = 10L, row.names = FALSE)
  if (!is.null(x$best_iteration)) {
    score <- sprintf(", with %s %.6g", names(x$best_score) %||% "score", x$best_score)
    cat("best iteration: ", x$best_iteration, score, "\n", sep = "")
  }
}
