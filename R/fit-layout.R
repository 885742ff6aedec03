#' The decision in a model file, as plain JSON
#'
#' A file that [xgb.save()] writes for a [costboost()] fit is an xgboost model. The string at
#' `learner.attributes.costboost_decision` is a JSON document of its own. With the margins of the file's trees, it is
#' all that a service in any language needs to decide as [predict.costboost()] does. It is written for such readers:
#' [xgb.load()] does not read it, so editing it does not change the fit.
#'
#' @section Fields:
#' | Field | Holds |
#' | --- | --- |
#' | `layout` | 1. A change that a reader must know of raises it. |
#' | `features` | In the trees' order, each with its `name` and `kind`, any `levels`, and what it is `computed` by |
#' | `actions`, `outcomes` | Arrays of names. Other arrays follow their order. |
#' | `model` | The trees' `objective`, and the `link` of their margins with the fields of step 3 |
#' | `payoff` | For each action by name, an array with a cell for each outcome |
#' | `limits` | Each with its `name`, amount `per_row` and `price`, and a `cost` cell for the actions that use it |
#' | `rule` | Its `type`, with the fields of step 5 |
#'
#' A cell is a number; or an object with a `formula` in R's notation, the `columns` that it reads and the `constants`
#' that it uses; or `null` if it was a vector for the training rows. Infinite numbers are `"Inf"` and `"-Inf"`.
#'
#' @section From a row to its action:
#' 1. **Features.** A `"date"` is in days since 1970 and a `"time"` in seconds. A `"category"` is the position of its
#'    trimmed text among the `levels`, counted from 0; any other text is missing.
#' 2. **Margins.** The trees give a margin for each output, with the base score, as xgboost's `output_margin` does.
#' 3. **Weights.** With the link `"logistic"`, the probabilities of the two outcomes are the softmax of 0 and the
#'    margin; with `"softmax"`, that of the margins. Then, rescaling to a sum of 1 after each step:
#'    * Divide by `class_weights`.
#'    * Apply the `curves` of `calibration`, if there are any: one for each outcome, or of two outcomes one for the
#'      second, the first taking the rest. A `line` is the intercept and slope on the log-odds of a probability that is
#'      kept 1e-7 from 0 and 1. Points `x` and `y` are joined by straight lines, and are level beyond their ends.
#'    * Multiply by `rate_factors`.
#'
#'    A cell's weight is the probability of its outcome. An experiment has the link `"linear"` instead: the weight of
#'    cell `k` of action `a` is `intercept[a][k]` plus the sum over the margins `m` of `loading[a][k][m]` times the
#'    margin. With a numeric outcome, its `outcomes` are the terms of the payoff, such as `1` and `spend`.
#' 4. **Values.** An action's value is the sum of its cells times their weights.
#' 5. **Scores.** Under the rule `"value"`, an action's score is its value. Under `"threshold"`, the action `below`
#'    scores 0, and the action `at_or_above` scores `slope` times the second outcome's probability less `threshold`.
#'    Under `"untargeted"`, an action scores its entry of `means` plus `tie_break` times its value.
#' 6. **The action** is that of the highest score less charge. Its charge is the sum over the limits of `price` times
#'    its `cost`. A tie goes to the lower charge; then to `at_or_above`, or with the link `"logistic"` to the action
#'    whose second cell is highest above its first; then to the first action. A row with a missing cell gets none.
#'
#' Where xgboost can serve the fit, the corrections of step 3 are already in the file's trees, and their fields are
#' neutral. Where it cannot, the file names an objective that xgboost refuses, so that nobody serves uncorrected
#' probabilities by mistake. To get the margins there, set `learner.objective.name` to `model.objective`.
#'
#' @seealso [decision_sql()]
#' @examplesIf rlang::is_installed("jsonlite")
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' fit <- costboost(returned ~ recency + order_days, retail, coupon, max_share = c(coupon = 0.3), eta = 0.1, seed = 1)
#' file <- tempfile(fileext = ".json")
#' xgb.save(fit, file)
#' cat(jsonlite::read_json(file)$learner$attributes$costboost_decision)
#' @name costboost-file-layout
NULL

#' How the margins of a fit's booster become the weights of its payoff's cells: step 3 above
#' @param fit A fit.
#' @noRd
value_layout <- function(fit) UseMethod("value_layout")

#' @export
value_layout.costboost <- function(fit) {
  list(
    link = if (length(fit$outcomes) == 2L) "logistic" else "softmax", class_weights = fit$class_weights,
    calibration = unclass(fit$calibration)[c("method", "curves")], rate_factors = fit$rate_factors
  )
}

#' @export
value_layout.costboost_experiment <- function(fit) c(list(link = "linear"), fit$experiment[c("intercept", "loading")])

#' Step 5 above
#' @inheritParams value_layout
#' @noRd
rule_layout <- function(fit) {
  rule <- fit$rule
  actions <- rownames(fit$payoff$cells)
  switch(rule$type,
    bayes = list(type = "value"),
    tuned = list(
      type = "threshold", below = actions[rule$sides[1L]], at_or_above = actions[rule$sides[2L]],
      # "Never" must be a number too.
      threshold = min(rule$tuned_threshold, 1 + 1e-15), slope = rule$slope
    ),
    untargeted = list(type = "untargeted", means = unname(rule$means), tie_break = tie_break)
  )
}

#' The document that is described above, as a string
#' @inheritParams value_layout
#' @param corrected Flag: are the corrections of the margins in the file's trees?
#' @noRd
decision_json <- function(fit, corrected) {
  cells <- fit$payoff$cells
  by_action <- function(entry) {
    lapply(stats::setNames(seq_len(nrow(cells)), rownames(cells)), function(a) lapply(which(row(cells) == a), entry))
  }
  model <- c(list(objective = document_objective(fit$booster)$name), value_layout(fit))
  if (model$link == "linear") {
    model$intercept <- unname(by_action(function(cell) model$intercept[[cell]]))
    model$loading <- unname(by_action(function(cell) as.list(unname(model$loading[, cell]))))
  } else {
    factors <- c("class_weights", "rate_factors")
    model[factors] <- lapply(model[factors], function(x) if (corrected) rep(1, length(x)) else unname(x))
    if (corrected) model$calibration <- list(method = "none", curves = list())
    model$calibration$curves <- lapply(model$calibration$curves, lapply, function(numbers) as.list(unname(numbers)))
  }
  limits <- Map(function(limit, name, price) {
    list(name = name, per_row = limit$per_row, price = price, cost = lapply(limit$cost, cell_layout))
  }, fit$limits, names(fit$limits), unname(fit$rule$prices %||% numeric(length(fit$limits))))
  readable_json(list(
    layout = 1L, features = feature_layout(fit), actions = rownames(cells), outcomes = unname(fit$outcomes),
    model = model, payoff = by_action(function(cell) cell_layout(cells[[cell]])), limits = unname(limits),
    rule = rule_layout(fit)
  ))
}

#' @inheritParams value_layout
#' @noRd
feature_layout <- function(fit) {
  schema <- fit$booster$schema
  recipe <- upgrade_recipe(fit$recipe)
  lapply(seq_along(schema$kinds), function(j) {
    feature <- list(name = schema$names[j], kind = if (is_categorical(schema$kinds[j])) "category" else schema$kinds[j])
    if (feature$kind == "category") feature$levels <- as.list(tidy_text(as.character(schema$levels[[j]])))
    label <- computed_label(recipe, feature$name)
    if (!is.null(label)) feature$computed <- cell_layout(recipe$computed[[label]])
    feature
  })
}

#' The term of a recipe that a feature comes from; `NULL` for a plain column
#' @param recipe List, or `NULL`.
#' @param name String: the feature's.
#' @noRd
computed_label <- function(recipe, name) {
  labels <- names(recipe$computed)
  # The features of a term with several columns have the names of those after its own.
  if (length(labels) > 0L && !name %in% recipe$columns) labels[which.max(startsWith(name, labels) * nchar(labels))]
}

#' @param cell Numeric vector or frozen formula.
#' @noRd
cell_layout <- function(cell) {
  if (!rlang::is_formula(cell)) {
    return(if (length(cell) == 1L) unname(cell))
  }
  # This refuses what a file cannot hold.
  to_plain(cell)
  code <- deparse1(cell[[2L]], backtick = TRUE)
  if (!identical(str2lang(code), cell[[2L]])) {
    code <- deparse1(cell[[2L]], backtick = TRUE, control = c("niceNames", "digits17"))
  }
  constants <- as.list(environment(cell), all.names = TRUE, sorted = TRUE)
  # With names, even none, it is an object.
  names(constants) <- rlang::names2(constants)
  list(formula = code, columns = as.list(formula_variables(cell)), constants = constants)
}

#' Indented JSON. Names make an object, a list or several values an array, and a matrix an array of rows.
#' @param x Any object.
#' @param indent String.
#' @noRd
readable_json <- function(x, indent = "") {
  if (is.matrix(x)) x <- lapply(stats::setNames(seq_len(nrow(x)), rownames(x)), function(i) x[i, ])
  if (!is.list(x) && !is.atomic(x)) x <- NULL
  if (is.null(x) || (!is.list(x) && length(x) == 1L && is.null(names(x)))) {
    return(json_value(x))
  }
  inner <- paste0(indent, "  ")
  items <- vapply(seq_along(x), function(i) readable_json(if (is.list(x)) x[[i]] else unname(x[i]), inner), "")
  ends <- c("[", "]")
  if (!is.null(names(x))) {
    items <- sprintf("%s: %s", vapply(names(x), json_text, ""), items)
    ends <- c("{", "}")
  }
  if (sum(nchar(items, "bytes") + 2L) < 90L || (ends[1L] == "[" && !any(grepl("^[[{]", items)))) {
    return(paste0(ends[1L], toString(items), ends[2L]))
  }
  paste0(ends[1L], "\n", paste0(inner, items, collapse = ",\n"), "\n", indent, ends[2L])
}

#' @param x `NULL`, or one value.
#' @noRd
json_value <- function(x) {
  if (is.null(x) || is.na(x)) {
    "null"
  } else if (column_kind(x) != "number" || is.infinite(x)) {
    json_text(if (inherits(x, "POSIXt")) format(x, "%Y-%m-%dT%H:%M:%OS3Z", tz = "UTC") else as.character(x))
  } else if (is.logical(x)) {
    tolower(x)
  } else {
    exact_digits(as.double(unclass(x)))
  }
}

#' Numbers in as few digits as read back the same
#' @param x Numeric or logical vector.
#' @noRd
exact_digits <- function(x) {
  x <- as.double(x)
  short <- sprintf("%.15g", x)
  ifelse(is.na(x) | suppressWarnings(as.double(short)) == x, short, sprintf("%.17g", x))
}
