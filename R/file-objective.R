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
  if (identical(block, "lambdarank_param")) {
    # xgboost 1.7 wants its own object, and unbiased ranking its biases, which start afresh when they are empty.
    objective$lambda_rank_param <- list(fix_list_weight = "0", num_pairsample = "1")
    if (params$lambdarank_unbiased) objective[c("ti+", "tj-")] <- list(list())
  }
  objective
}

#' The object `learner_model_param`
#' @param booster A booster.
#' @param base_score Numeric vector: the file's.
#' @noRd
document_sizes <- function(booster, base_score = booster$model$base_score) {
  outputs <- length(base_score)
  name <- booster$model$objective
  classes <- objective_facts(name)$label == "class" ||
    (name == "custom" && outputs > 1L && "num_class" %in% param_names(rlang::names2(booster$params)))
  scores <- sprintf("%.8E", base_score)
  list(
    base_score = stored_text(if (all(scores == scores[1L])) scores[1L] else scores),
    num_class = stored_text(if (classes) outputs else 0L), num_feature = stored_text(booster$nfeatures),
    num_target = stored_text(if (classes) 1L else outputs)
  )
}

#' The parameters that a document records, for training on
#' @param learner Part of a document.
#' @param model List, as in a booster.
#' @noRd
foreign_params <- function(learner, model) {
  # xgboost 1.7 ranked by other means, whose parameters have no successors.
  blocks <- learner$objective[names(learner$objective) %in% setdiff(names(objective_blocks), "lambda_rank_param")]
  params <- lapply(unlist(unname(blocks), recursive = FALSE), stored_param)
  if (isTRUE(params$scale_pos_weight == 1)) params$scale_pos_weight <- NULL
  params$objective <- if (model$objective != "custom") model$objective
  params$num_class <- if (as.numeric(learner$learner_model_param$num_class) > 1) length(model$base_score)
  params$num_parallel_tree <- if (model$parallel > 1L) model$parallel
  as.list(params)
}

#' Whether the release that wrote a file puts each row's quantiles in order
#' @param params List from `foreign_params()`.
#' @param version Number from `writer_version()`.
#' @noRd
sorts_quantiles <- function(params, version) {
  several <- length(params$quantile_alpha) > 1L
  # 3.2 does not and 3.4 does.
  if (several && version == 3.03) refuse("several quantiles from xgboost 3.3, which may or may not sort them")
  several && version >= 3.04
}

#' A parameter's value as it was typed: 0.7 for "0.699999988"
#' @param text String.
#' @noRd
stored_param <- function(text) {
  value <- utils::type.convert(stored_items(text), as.is = TRUE)
  if (!is.numeric(value) || all(value == round(value))) {
    return(value)
  }
  short <- signif(value, 7L)
  ifelse(single_precision(short) == single_precision(value), short, value)
}
