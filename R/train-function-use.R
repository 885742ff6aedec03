# xgboost's releases give an R function different things: predictions or margins, a matrix or a flat vector. A
# function that gets the wrong one runs and scores wrongly, so its code is read for what it does with `preds`.
#
# The function is not called. The reader follows `preds` through assignments and the user's own helpers, and knows
# this of each value:
#   value     a list of the value itself, where `pure_functions` can compute it; else NULL
#   derived   it depends on `preds`
#   same      it holds the numbers of `preds`, perhaps some of them or in another shape
#   linear    it holds them scaled, or shifted by their maximum
#   whole     it has one element for each of `preds`, in their order
#   outer     it depends on a variable outside the function, such as a loop's threshold
#   strided   it is made by multiplying or stepping, as positions in a flat vector are
#   logit     it comes from qlogis()
#   fields    for a list or a table: what is known of each element
#   code      for a function: its `formals`, `body` and `scope`

#' Refuse a function that expects other values than it would get
#' @param user List of the function `fn`, the `arg` that it came in, and whether its `preds` are `transformed`.
#' @param params List of the task's parameters.
#' @param preds,dmatrix What the function is about to get.
#' @return Flag: does it expect xgboost 1.7's flat vector?
#' @noRd
check_function_use <- function(user, params, preds, dmatrix) {
  signs <- if (user$transformed) margin_signs(params$objective)
  if (length(signs) == 0L && !is.matrix(preds)) {
    return(FALSE)
  }
  uses <- read_uses(user$fn, preds, dmatrix)
  # A test against 0 may only guard a logarithm, or be one of two bounds.
  if (!is.null(uses$probability)) uses$sign <- NULL
  margin_use <- unlist(unname(uses[intersect(signs, names(uses))]))
  if (length(margin_use) > 0L) {
    fail(c(
      "{.arg feval} gets what {.fn predict} returns, but {.code {margin_use[1L]}} expects margins.",
      i = "Pass the function as {.arg custom_metric}, which gets margins."
    ))
  }
  if (is.null(uses$flat) && !is.null(uses$unclear)) {
    fail(c(
      "{.arg {user$arg}} gets a matrix of rows by classes, but {.code {uses$unclear}} may expect a flat vector.",
      i = "Use the matrix as it is, or start with `matrix(preds, ncol = {ncol(preds)}, byrow = TRUE)`."
    ))
  }
  !is.null(uses$flat)
}

#' The uses from `read_uses()` that make no sense for an objective's predictions
#' @param objective String.
#' @noRd
margin_signs <- function(objective) {
  facts <- objective_facts(objective)
  if (objective == "multi:softmax") {
    c("link", "scaled_link", "by_class")
  } else if (facts$label %in% c("probability", "class")) {
    c("link", "scaled_link", if (facts$probabilities) "sign")
  } else if (facts$label %in% c("positive", "count") || startsWith(objective, "survival:")) {
    "link"
  }
}

#' What a function does with its first argument: a named list with the code of the first use of each kind
#' @param fn Function of `(preds, dtrain)`.
#' @inheritParams check_function_use
#' @noRd
read_uses <- function(fn, preds, dmatrix) {
  reader <- list2env(list(uses = list(), size = dim(preds), depth = 0L), parent = emptyenv())
  given <- list(value = list(preds), derived = TRUE, same = TRUE, linear = TRUE, whole = TRUE)
  read_function(closure_code(fn), list(given, list(value = list(dmatrix))), reader)
  reader$uses
}

#' @param reader Environment from `read_uses()`.
#' @param kind String.
#' @param code Call.
#' @noRd
note_use <- function(reader, kind, code) {
  if (is.null(reader$uses[[kind]])) reader$uses[[kind]] <- toString(deparse1(code), width = 60L)
}

#' A user's function as the reader follows it; `NULL` for those of packages
#' @param fn Any object.
#' @noRd
closure_code <- function(fn) {
  if (rlang::is_closure(fn) && !isNamespace(environment(fn))) {
    scope <- list2env(list(.outside = environment(fn)), parent = emptyenv())
    list(formals = formals(fn), body = body(fn), scope = scope)
  }
}

#' What is known of a function's result
#' @param code List from `closure_code()`, or `NULL`.
#' @param args List of what is known of its arguments.
#' @inheritParams note_use
#' @noRd
read_function <- function(code, args, reader) {
  if (is.null(code) || reader$depth > 4L) {
    return(list(derived = any_is(args, "derived")))
  }
  reader$depth <- reader$depth + 1L
  on.exit(reader$depth <- reader$depth - 1L)
  scope <- new.env(parent = code$scope)
  formals <- as.list(code$formals)
  typed <- rlang::names2(args)
  typed[!nzchar(typed)] <- c(setdiff(names(formals), typed), character(length(args)))[seq_len(sum(!nzchar(typed)))]
  for (name in names(formals)) {
    scope[[name]] <- if (name %in% typed) args[[match(name, typed)]] else read_code(formals[[name]], scope, reader)
  }
  read_code(code$body, scope, reader)
}

#' @param known List of what is known of some values.
#' @param flags Character vector.
#' @noRd
any_is <- function(known, flags) any(unlist(lapply(known, `[`, flags)))

#' What is known of an expression's value
#' @param code Expression.
#' @param scope Environment of what is known of each variable.
#' @inheritParams note_use
#' @noRd
read_code <- function(code, scope, reader) {
  if (rlang::is_missing(code)) {
    return(list())
  }
  if (is.symbol(code)) {
    return(get0(as.character(code), scope) %||% outer_variable(as.character(code), get(".outside", scope)))
  }
  if (!is.call(code)) {
    return(list(value = list(code)))
  }
  # Of `stats::plogis` or `family$linkinv`, the last part.
  name <- c("", all.names(code[[1L]]))
  name <- if (is.symbol(code[[1L]]) || rlang::is_call(code[[1L]], c("::", "$"))) name[length(name)] else ""
  read <- function(part) read_code(part, scope, reader)
  switch(name,
    "function" = list(code = list(formals = code[[2L]], body = code[[3L]], scope = scope)),
    "(" = ,
    "{" = Reduce(function(last, part) read(part), as.list(code)[-1L], list()),
    "<-" = ,
    "=" = read_assignment(code, scope, reader),
    "for" = ,
    "while" = ,
    "repeat" = read_loop(name, code, scope, reader),
    "if" = read_if(code, scope, reader),
    "%>%" = {
      step <- if (is.call(code[[3L]]) && !rlang::is_call(code[[3L]], "::")) as.list(code[[3L]]) else list(code[[3L]])
      scope$. <- read(code[[2L]])
      read(as.call(if (any(vapply(step, identical, NA, quote(.)))) step else append(step, quote(.), 1L)))
    },
    "$" = read_call("[[", code, list(read(code[[2L]]), list(value = list(as.character(code[[3L]])))), scope, reader),
    read_call(name, code, read_arguments(name, code, scope, reader), scope, reader)
  )
}

#' @inheritParams read_arguments
#' @noRd
read_loop <- function(name, code, scope, reader) {
  if (name == "for") scope[[as.character(code[[2L]])]] <- read_code(code[[3L]], scope, reader)["strided"]
  body <- code[[length(code)]]
  # What the loop changes has more values than its first.
  for (changed in assigned_in(body)) scope[[changed]] <- replace(as.list(get0(changed, scope)), "value", list(NULL))
  read_code(body, scope, reader)
}

#' The variables that some code assigns to
#' @inheritParams read_code
#' @noRd
assigned_in <- function(code) {
  if (is.call(code)) {
    c(if (rlang::is_call(code, c("<-", "="))) utils::head(all.vars(code[[2L]]), 1L), unlist(lapply(code, assigned_in)))
  }
}

#' @inheritParams read_code
#' @noRd
read_if <- function(code, scope, reader) {
  signed <- reader$uses$sign
  test <- read_code(code[[2L]], scope, reader)$value[[1L]]
  branches <- as.list(code)[-(1:2)]
  # A function may look at what it got, to refuse it or to serve both conventions.
  if (rlang::is_bool(test)) {
    if ("sum" %in% all.names(code[[2L]])) reader$uses$sign <- signed
    branches <- branches[seq_along(branches) == 2L - test]
  }
  results <- lapply(branches, read_code, scope, reader)
  if (length(results) == 1L) results[[1L]] else list(derived = any_is(results, "derived"))
}

#' @param name String: the function that is called.
#' @inheritParams read_code
#' @noRd
read_arguments <- function(name, code, scope, reader) {
  signed <- reader$uses$sign
  # A test of all values at once checks their range, and decides nothing about a row.
  if (name %in% c("any", "all", "stopifnot")) on.exit(reader$uses$sign <- signed)
  args <- lapply(as.list(code)[-1L], read_code, scope, reader)
  if (name == "matrix") args[order(rlang::names2(args) != "data")] else args
}

#' @param name String.
#' @param env Environment of the user's function.
#' @noRd
outer_variable <- function(name, env) {
  # It may be an argument that was left out, which the function itself never comes to.
  value <- tryCatch(list(get(name, env)), error = function(error) NULL)
  list(value = value, outer = TRUE, code = closure_code(value[[1L]]))
}

#' @inheritParams read_code
#' @noRd
read_assignment <- function(code, scope, reader) {
  known <- read_code(code[[3L]], scope, reader)
  target <- code[[2L]]
  if (!is.call(target)) {
    return(scope[[as.character(target)]] <- known)
  }
  name <- all.vars(target)[1L]
  old <- read_code(as.name(name), scope, reader)
  if (rlang::is_call(target, "dim")) {
    read_layout("array", code, list(old, known), reader)
    old$whole <- NULL
  } else {
    read_code(target, scope, reader)
  }
  # Clamping or naming `preds` leaves their shape; any other value is no longer known.
  scope[[name]] <- if (isTRUE(old$whole)) old else old[names(old) != "value"]
  known
}
