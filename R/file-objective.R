# The objective and its parameters, to and from xgboost's document.

# Every xgboost stops at an objective that it does not know, and shows its name.
unserved_objective <- "costboost: the trees alone would predict wrongly, so use costboost::xgb.load()"

#' The object `objective`
#' @param booster A booster.
#' @noRd
document_objective <- function(booster) {
  model <- booster$model
  # An R objective's model predicts its margins, as squared error's does.
  name <- if (model$objective == "custom") "reg:squarederror" else model$objective
  objective <- list(name = name)
  # xgboost 2.1 and earlier want this object for the squared log error too.
  block <- if (name == "reg:squaredlogerror") "reg_loss_param" else objective_facts(name)$block
  if (!is.null(block)) {
    names <- objective_blocks[[block]]
    # Resolving every parameter would be a fifth of saving a small model.
    given <- booster$params[param_names(rlang::names2(booster$params)) %in% names]
    params <- resolve_params(c(given, objective = name))
    params$num_class <- length(model$base_score)
    objective[[block]] <- lapply(params[names], function(value) stored_text(value %||% 0.5))
  }
  objective
}

#' The parameters that a document records, for training on
#' @param objective Part of a document.
#' @param model List, as in a booster.
#' @noRd
foreign_params <- function(objective, model) {
  blocks <- objective[names(objective) %in% names(objective_blocks)]
  params <- lapply(unlist(unname(blocks), recursive = FALSE), stored_param)
  if (isTRUE(params$scale_pos_weight == 1)) params$scale_pos_weight <- NULL
  params$objective <- if (model$objective != "custom") model$objective
  params$num_class <- if (length(model$base_score) > 1L) length(model$base_score)
  params$num_parallel_tree <- if (model$parallel > 1L) model$parallel
  as.list(params)
}

#' A parameter's value as it was typed: 0.7 for "0.699999988"
#' @param text String.
#' @noRd
stored_param <- function(text) {
  value <- utils::type.convert(stored_items(text), as.is = TRUE)
  if (!is.numeric(value)) {
    return(value)
  }
  short <- signif(value, 7L)
  ifelse(single_precision(short) == single_precision(value), short, value)
}
