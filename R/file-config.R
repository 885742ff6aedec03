# A booster's parameters in the nesting of xgboost's documents.

#' @rdname xgb.attr
#' @export
xgb.config <- function(object) {
  object <- check_booster(object, "object")
  params <- resolve_params(object$params)
  text <- function(names) lapply(params[names], function(value) as.character(value %||% 0))
  tree <- c(text(c(tree_params, "max_delta_step", "max_bin")))
  tree[c("eta", "gamma", "lambda", "alpha")] <- tree[c("learning_rate", "min_split_loss", "reg_lambda", "reg_alpha")]
  objective <- document_objective(object)
  forest <- lapply(
    list(num_parallel_tree = object$model$parallel, num_trees = length(object$model$nodes$tree_size)), sprintf,
    fmt = "%d"
  )
  list(
    learner = list(
      generic_param = c(list(device = "cpu"), text(c("nthread", "seed"))),
      gradient_booster = list(
        gbtree_model_param = forest, gbtree_train_param = text("tree_method"), name = "gbtree", tree_train_param = tree
      ),
      learner_model_param = document_sizes(object),
      learner_train_param = list(booster = "gbtree", objective = objective$name),
      metrics = lapply(params$eval_metric, function(name) list(name = name)), objective = objective
    ),
    version = xgboost_version
  )
}

#' @rdname xgb.attr
#' @export
`xgb.config<-` <- function(object, value) {
  if (rlang::is_string(value)) value <- with_engine(document_read(charToRaw(enc2utf8(value))))
  settings <- function(config) c(config$learner$generic_param, config$learner$gradient_booster$tree_train_param)
  new <- settings(value)
  old <- settings(xgb.config(object))
  shared <- intersect(names(new), names(old))
  `xgb.model.parameters<-`(object, new[shared[as.character(new[shared]) != as.character(old[shared])]])
}
