#' What differs from xgboost
#'
#' costboost takes the arguments of xgboost 3.2 and of xgboost 1.7, without warnings. Where their
#' meanings clash, 3.2 wins: `iterationrange` includes its last round, several classes give a matrix,
#' the spread over folds divides by one less than their number, and `base_score` is estimated.
#'
#' @section On purpose:
#' | xgboost | costboost |
#' | --- | --- |
#' | `feval` and `custom_metric` both get margins | `feval` gets what [predict()] returns |
#' | Columns count by position, factors by code | Columns are matched by name, levels by text |
#' | An absent sparse entry is missing | It is a zero; `missing = 0` gives xgboost's reading |
#' | Features are rounded to single precision | Values that it cannot tell apart still split |
#' | Infinite features and factor labels are errors | Both work |
#' | Stratified folds are uneven | Class counts differ by at most one |
#' | Results vary with the threads | They are identical for any threads and instruction set |
#' | `xgb.cv()` samples regardless of `set.seed()` | `set.seed()` governs all, unless `seed` is given |
#' | An unknown parameter prints a notice | It is an error that names the nearest one |
#' | `maximize` is guessed from the metric's name | Each metric knows its direction |
#' | A restored DMatrix crashes R | It works |
#' | Classes `xgb.Booster`, `xgb.DMatrix` | Classes of our own, so both packages can be loaded |
#'
#' Sampled rows and columns are not those that xgboost draws. Without sampling, the exact method grows
#' xgboost's trees, and so does the histogram method until a column has more distinct values than
#' eight times `max_bin`, or has missing values and over 255 distinct ones. Then the bins differ a
#' little. A split that parts present values from missing ones keeps even unseen large values with the
#' present ones.
#'
#' @section Not supported:
#' These are refused by name: objectives and metrics other than those in [xgb.params()]; the boosters
#' `gblinear` and `dart`; `grow_policy = "lossguide"`; constraints; forests; callbacks; continuing
#' from `xgb_model`; leaf indices and SHAP values; ranking and survival fields; GPUs; and reading
#' data from files. xgboost's functions for model files, importance and plots are absent; store
#' boosters with [saveRDS()].
#'
#' @name xgboost-differences
NULL
