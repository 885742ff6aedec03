#' Any label as a factor of its classes: the one place where labels are encoded
#'
#' A factor keeps its order. Strings are sorted regardless of case, and by value if they are numbers. Numbers and
#' logical values get the levels that they print as.
#' @param label Numeric, logical or character vector, or factor.
#' @param rows Whole number: how many values there must be.
#' @param arg String: the argument that it came in.
#' @noRd
as_classes <- function(label, rows, arg = "label") {
  label <- per_row(label, rows, arg)
  if (!is.atomic(label)) fail("{.arg {arg}} must be a vector of outcomes, not {describe(label)}.")
  classes <- if (is.character(label) || is.factor(label)) named_classes(label, arg) else numbered_classes(label)
  if (anyNA(classes)) check_rows(is.na(classes), classes, sprintf("`%s`", arg), "missing")
  classes
}

#' @inheritParams as_classes
#' @noRd
named_classes <- function(label, arg) {
  was_text <- is.character(label)
  classes <- if (was_text) text_as_factor(label) else label
  tidy <- tidy_text(levels(classes))
  levels <- setdiff(tidy, NA)
  if (was_text) {
    # In xgboost's functions the order says which class is 1, so "no" must come before "Yes", and "2" before "10".
    numbers <- suppressWarnings(as.numeric(levels))
    levels <- levels[order(if (anyNA(numbers)) tolower(levels) else numbers, method = "radix")]
  }
  classes <- structure(match(tidy, levels)[classes], levels = levels, class = "factor")
  fault <- if (!inherits(label, "AsIs")) category_fault(classes, codes = TRUE)
  if (!is.null(fault)) report_categories(sprintf("`%s` %s", arg, fault), was_text)
  classes
}

#' @inheritParams as_classes
#' @noRd
numbered_classes <- function(label) {
  values <- sort(unique(as.vector(label)))
  if (all(values %in% 0:1)) values <- if (is.logical(label)) c(FALSE, TRUE) else 0:1
  structure(match(label, values), levels = as.character(values), class = "factor")
}

#' A DMatrix's labels as numbers, with the levels that they stand for
#' @param label As in `as_classes()`, or `NULL`.
#' @param rows Whole number: how many there must be.
#' @noRd
as_label <- function(label, rows) {
  if (is.null(label)) {
    return(list(label = NULL, label_levels = NULL))
  }
  label <- per_row(label, rows, "label")
  if (is.character(label) || is.factor(label)) label <- as_classes(label, rows)
  codes <- if (is.factor(label)) as.integer(label) - 1L else label
  list(label = as_numbers(codes, "label"), label_levels = levels(label))
}

#' How levels are numbered, as a line to print
#' @param levels Character vector or `NULL`.
#' @noRd
describe_label_levels <- function(levels) {
  if (length(levels) == 2L) {
    sprintf("label: %s = 0, %s = 1 (positive)", some_of(levels[1L]), some_of(levels[2L]))
  } else {
    sprintf("label: %s, numbered from 0", some_of(levels))[!is.null(levels)]
  }
}

#' An evaluation set whose labels are numbered as the training labels are
#' @param dmatrix The evaluation set.
#' @param levels Character vector of the training labels' levels, or `NULL`.
#' @param arg String: the argument that the set came in.
#' @noRd
align_label <- function(dmatrix, levels, arg) {
  own <- dmatrix$label_levels
  if (is.null(own)) check_label_numbering(dmatrix$label, levels, arg)
  if (is.null(own) || identical(own, levels)) {
    return(dmatrix)
  }
  numbers <- if (is.null(levels)) level_numbers(own) else match(outcome_key(own), outcome_key(levels)) - 1
  label <- numbers[dmatrix$label + 1]
  if (anyNA(label)) {
    unknown <- unique(own[dmatrix$label[is.na(label)] + 1])
    fail("The label of {.arg {arg}} has values that the training label lacks: {some_of(unknown)}.")
  }
  list2env(list(label = label, label_levels = levels), copy_dmatrix(dmatrix))
}

#' The numbers that levels spell, or `NA`
#' @param levels Character vector.
#' @noRd
level_numbers <- function(levels) suppressWarnings(as.numeric(outcome_key(levels)))

#' Refuse numbers that could be either the training label's levels or their positions
#' @param label Numeric vector or `NULL`.
#' @inheritParams align_label
#' @noRd
check_label_numbering <- function(label, levels, arg) {
  numbers <- level_numbers(levels)
  if (length(numbers) > 0L && !anyNA(numbers) && isTRUE(any(match(label, numbers) - 1 != label))) {
    fail(c(
      "The label of {.arg {arg}} is not a factor, but the training label has the levels {some_of(levels)}.",
      i = "Give both labels as factors, or both as numbers from 0."
    ))
  }
}

label_kinds <- c(
  probability = "labels from 0 to 1, or two levels", positive = "labels above 0", count = "labels of 0 or more",
  above_minus_one = "labels above -1", nonzero = "labels other than 0", binary = "labels of 0 or 1",
  grade = "labels from 0 to 31, or `ndcg_exp_gain = FALSE`", relevance = "labels of 0 or more"
)

#' Check that labels are of the kind that an objective or metric needs
#' @param dmatrix A DMatrix.
#' @param kind String: "number", "class", "time", "bounds", or a name in `label_kinds`.
#' @param classes Whole number: the model's classes, or 1.
#' @param user String that names the objective or metric.
#' @param arg String: the argument that the labels came in.
#' @noRd
check_label_kind <- function(dmatrix, kind, classes, user, arg) {
  if (kind == "bounds") {
    return(check_bounds(dmatrix, user, arg))
  }
  check_label_shape(dmatrix, kind, user, arg)
  label <- dmatrix$label
  levels <- dmatrix$label_levels
  fits <- switch(kind,
    number = ,
    time = TRUE,
    binary = all(label %in% 0:1),
    grade = min(label) >= 0 && max(label) <= 31,
    probability = min(label) >= 0 && max(label) <= 1,
    positive = min(label) > 0,
    relevance = ,
    count = min(label) >= 0,
    above_minus_one = min(label) > -1,
    nonzero = all(label != 0),
    class = min(label) >= 0 && max(label) < classes && all(label == trunc(label))
  )
  if (!fits) {
    needed <- if (kind == "class") sprintf("the classes 0 to %d", classes - 1L) else label_kinds[[kind]]
    found <- paste(if (is.null(levels)) "values" else "levels", some_of(levels %||% sort(unique(c(label)))))
    fail(c(
      "{user} needs {needed}.",
      x = "The label of {.arg {arg}} has the {found}.",
      i = if (length(unique(label)) < length(levels)) "{.fn droplevels} removes levels that no row has."
    ))
  }
}

#' @inheritParams check_label_kind
#' @noRd
check_label_shape <- function(dmatrix, kind, user, arg) {
  censoring <- dmatrix$censoring
  if (!is.null(censoring) && !(kind == "time" && censoring == "right")) {
    fail(c(
      "The label of {.arg {arg}} holds {censoring}-censored times, which {user} does not take.",
      i = "\"survival:aft\" takes any censored times, and \"survival:cox\" right-censored ones."
    ))
  }
  if (is.null(dmatrix$label)) fail("{.arg {arg}} has no label, which {user} needs.")
  if (kind == "class" && is.matrix(dmatrix$label)) {
    fail("The label of {.arg {arg}} has {ncol(dmatrix$label)} columns, but {user} needs one class for each row.")
  }
}

#' Check that rows have weight and, where it matters, enough classes
#' @param dmatrix A DMatrix.
#' @param rows Integer vector of its rows, or `NULL` for all.
#' @param needs String: "any" label, an "event", "two" classes or more, or "all" of `classes`.
#' @param classes Whole number: the model's classes, or 1.
#' @param user String that names the objective or metric.
#' @param where String that names the rows.
#' @noRd
check_classes <- function(dmatrix, rows, needs, classes, user, where) {
  take <- function(values) if (is.null(rows)) values else take_rows(values, rows)
  label <- take(dmatrix$label)
  if (!is.null(dmatrix$weight)) {
    counted <- take(dmatrix$weight) >= smallest_float
    if (!any(counted)) fail("Every weight in {where} is zero, or below {smallest_float}.")
    label <- take_rows(label, counted)
  }
  name <- function(codes) some_of(dmatrix$label_levels[codes + 1] %||% codes)
  hint <- c(i = if (!is.null(rows)) "Use fewer folds, or stratified ones.")
  if (needs == "event" && max(label) <= 0) {
    fail(c("Every time in {where} is censored; {user} needs an event, which has a label above 0.", hint))
  }
  constant <- if (needs == "all" && is.matrix(label)) which(apply(label, 2L, min) == apply(label, 2L, max))
  if (length(constant) > 0L) {
    fail(c("Column {constant[1L]} of the label has one class in {where}; {user} needs two.", hint))
  }
  if (needs %in% c("two", "all") && min(label) == max(label)) {
    fail(c("The label has one class, {name(label[1L])}, in {where}; {user} needs two.", hint))
  }
  absent <- if (needs == "all" && classes > 1L) setdiff(seq_len(classes) - 1, label)
  if (length(absent) > 0L) {
    fail(c("The label lacks class {name(absent)} in {where}; {user} needs every class.", hint))
  }
}

#' Names as outcomes are matched: labels lose their outer spaces, and a DMatrix turns logical ones into numbers
#' @param names Character vector.
#' @noRd
outcome_key <- function(names) {
  names <- trim_text(as.character(names))
  logical <- names %in% c("FALSE", "TRUE")
  replace(names, logical, as.integer(names[logical] == "TRUE"))
}
