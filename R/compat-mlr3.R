#' Learners for mlr3
#'
#' With costboost loaded, mlr3's `lrn()` knows `"classif.costboost"` and `"regr.costboost"`. They take every kind
#' of feature, missing values and weights, and have `$importance()`, which is the share of the gain, and
#' `$selected_features()`. `$model` is a booster; of two classes, it predicts the task's positive one.
#'
#' @section Parameters:
#' Those of [xgb.params()], in either spelling, and these:
#'
#' | Parameter | Meaning |
#' | --- | --- |
#' | `nrounds` | The most rounds, at first 100. `to_tune(upper = , internal = TRUE)` tunes it by early stopping. |
#' | `early_stopping_rounds` | As in [xgb.train()]. It needs the learner's field `validate`. |
#' | `feval`, `custom_metric`, `maximize` | As in [xgb.train()]; `feval` may be a [profit_metric()]. |
#' | `nthread` | At first 1, as is mlr3's custom; `set_threads()` raises it. |
#'
#' @seealso `vignette("frameworks")`
#' @examplesIf rlang::is_installed("mlr3")
#' task <- mlr3::as_task_classif(retail, target = "returned", positive = "yes")
#' learner <- mlr3::lrn(
#'   "classif.costboost",
#'   predict_type = "prob", validate = 0.2, early_stopping_rounds = 10
#' )
#' learner$train(task)
#' learner$internal_tuned_values
#' head(learner$importance())
#' @name mlr_learners_costboost
#' @aliases mlr_learners_classif.costboost mlr_learners_regr.costboost
NULL

utils::globalVariables(c("self", "private", "super"))

#' Enter the learners in mlr3's dictionary; their classes are made when one is asked for
#' @noRd
register_mlr3 <- function() {
  mlr3::mlr_learners$add("classif.costboost", function() mlr3_class("Classif")$new())
  mlr3::mlr_learners$add("regr.costboost", function() mlr3_class("Regr")$new())
}

#' @param kind String: "Classif" or "Regr".
#' @noRd
mlr3_class <- function(kind) {
  parent <- getExportedValue("mlr3", paste0("Learner", kind))
  # R6 gives the methods this as their surroundings, so a stored learner loads the package and carries no more.
  rlang::exec(
    R6::R6Class, paste0("Learner", kind, "Costboost"),
    inherit = parent, public = mlr3_public, active = mlr3_active, private = mlr3_private, parent_env = topenv()
  )
}

mlr3_public <- list(
  initialize = function() {
    type <- if (inherits(self, "LearnerClassif")) "classif" else "regr"
    properties <- c(
      "twoclass", "multiclass", "weights", "missings", "new_levels", "importance", "selected_features",
      "validation", "internal_tuning"
    )
    super$initialize(
      id = paste0(type, ".costboost"), param_set = mlr3_params(), packages = "costboost",
      predict_types = c("response", if (type == "classif") "prob"),
      feature_types = unname(mlr3::mlr_reflections$task_feature_types),
      properties = intersect(properties, mlr3::mlr_reflections$learner_properties[[type]]),
      label = "Gradient Boosting", man = "costboost::mlr_learners_costboost"
    )
  },
  importance = function() {
    if (is.null(self$model)) fail("The learner has no model yet. Train it first.")
    table <- importance_of_all(self$model)
    stats::setNames(table$gain, table$feature)
  },
  selected_features = function() names(which(self$importance() > 0))
)

mlr3_active <- list(
  validate = function(value) {
    if (!missing(value)) private$.validate <- mlr3::assert_validate(value)
    private$.validate
  },
  internal_valid_scores = function() self$state$internal_valid_scores,
  internal_tuned_values = function() self$state$internal_tuned_values
)

mlr3_private <- list(
  .validate = NULL,
  .train = function(task) {
    values <- self$param_set$get_values(tags = "train")
    tasks <- c(list(train = task), eval = task$internal_valid_task)
    if (!is.null(values$early_stopping_rounds) && length(tasks) == 1L) {
      fail("{.arg early_stopping_rounds} needs rows to score. Set the learner's {.field validate}, such as to 0.2.")
    }
    sets <- lapply(tasks, function(part) {
      framework_dmatrix(part$data(cols = task$feature_names), part$truth(), private$.get_weights(part))
    })
    framework_train(sets, values$nrounds, values[names(values) != "nrounds"])
  },
  .predict = function(task) {
    classes <- if (self$task_type == "classif") task$class_names
    values <- framework_predict(self$model, task$data(cols = self$model$feature_names), classes)
    if (self$predict_type == "prob") {
      list(response = likeliest_class(values), prob = values)
    } else {
      list(response = if (is.matrix(values)) likeliest_class(values) else values)
    }
  },
  .extract_internal_valid_scores = function() {
    log <- as.list(self$model$evaluation_log)[-1L]
    stats::setNames(lapply(log, `[[`, self$model$niter), sub("^eval_", "", names(log)))
  },
  .extract_internal_tuned_values = function() {
    if (!is.null(self$model$best_iteration)) list(nrounds = self$model$best_iteration)
  }
)

#' The table of parameters as a paradox set
#' @noRd
mlr3_params <- function() {
  rows <- Filter(function(row) !row$type %in% c("lacking", "inert"), param_table)
  spellings <- param_spellings[param_spellings %in% setdiff(names(rows), c("nthread", "num_class"))]
  domains <- lapply(rows[spellings], function(row) {
    # A number's range is held by its check. Training checks the other kinds.
    range <- environment(row$check)
    if (!isTRUE(exists("whole", range, inherits = FALSE))) {
      return(paradox::p_uty(tags = "train"))
    }
    domain <- if (range$whole) paradox::p_int else paradox::p_dbl
    upper <- if (range$whole && range$max > .Machine$integer.max) Inf else range$max
    rlang::exec(domain, range$min, upper, default = row$default %||% paradox::NO_DEF, tags = "train")
  })
  rlang::exec(
    paradox::ps, !!!stats::setNames(domains, names(spellings)),
    nrounds = paradox::p_int(
      1L,
      init = 100L, tags = c("train", "required", "internal_tuning"), aggr = mean_rounds,
      in_tune_fn = most_tuned_rounds, disable_in_tune = list(early_stopping_rounds = NULL)
    ),
    early_stopping_rounds = paradox::p_int(1L, special_vals = list(NULL), tags = "train"),
    feval = paradox::p_uty(tags = "train"), custom_metric = paradox::p_uty(tags = "train"),
    maximize = paradox::p_lgl(tags = "train"), nthread = paradox::p_int(0L, init = 1L, tags = c("train", "threads"))
  )
}

#' The rounds for the final model of a search
#' @param x List of each resample's best round.
#' @noRd
mean_rounds <- function(x) as.integer(ceiling(mean(unlist(x))))

#' The rounds to allow while early stopping tunes them
#' @param domain The paradox domain of the search.
#' @param param_vals Named list of the learner's parameters.
#' @noRd
most_tuned_rounds <- function(domain, param_vals) {
  if (is.null(param_vals$early_stopping_rounds)) fail("Tuning {.arg nrounds} needs {.arg early_stopping_rounds}.")
  check_count(domain$upper, "upper")
}
