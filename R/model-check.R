# A booster may come from a file, or have been edited. The engine checks its trees, and this file the rest.

booster_parts <- c(
  "format", "model", "schema", "niter", "nfeatures", "feature_names", "best_iteration", "best_score", "params",
  "label_levels", "attributes"
)

#' @param x Any object.
#' @noRd
is_number <- function(x) is.numeric(x) && length(x) == 1L

#' @param x Any object.
#' @param min,max Numbers.
#' @noRd
is_count <- function(x, min, max = min) is_number(x) && !is.na(x) && x >= min && x <= max && x == round(x)

#' @param x Any object.
#' @param count Whole number.
#' @noRd
are_strings <- function(x, count = length(x)) is.character(x) && length(x) == count && !anyNA(x)

#' @param x Any object.
#' @noRd
is_record <- function(x) is.list(x) && !is.object(x) && (length(x) == 0L || are_strings(names(x)))

#' @param holds Flag.
#' @param part String: the field of a booster that is at fault otherwise.
#' @noRd
check_part <- function(holds, part) {
  if (!holds) fail("The model is damaged: its {.code {part}} is missing, or does not fit the rest.")
}

#' @param parts List: the `booster_parts` of a booster.
#' @noRd
check_parts <- function(parts) {
  check_format(parts[["format"]], booster_format)
  model <- parts[["model"]]
  check_model_fields(model)
  features <- model[["nfeatures"]]
  check_schema(parts[["schema"]], features)
  rounds <- length(model$nodes[["tree_size"]]) / (length(model$base_score) * model$parallel)
  check_part(is_count(parts[["niter"]], rounds), "niter")
  check_part(is_count(parts[["nfeatures"]], features), "nfeatures")
  optional <- function(part, test, ...) check_part(is.null(parts[[part]]) || test(parts[[part]], ...), part)
  optional("feature_names", are_strings, features)
  optional("best_iteration", is_count, 1, rounds)
  optional("best_score", is_number)
  optional("params", is_record)
  optional("label_levels", function(x) are_strings(x) && anyDuplicated(x) == 0L)
  optional("attributes", function(x) is_record(x) && all(vapply(x, are_strings, NA, 1L)))
}

#' @param model Value that must be a booster's `model`.
#' @noRd
check_model_fields <- function(model) {
  check_part(is_record(model), "model")
  objective <- model[["objective"]]
  check_part(are_strings(objective, 1L) && objective %in% c("custom", names(objectives)), "model$objective")
  check_part(is_count(model[["nfeatures"]], 0, .Machine$integer.max), "model$nfeatures")
  check_part(is_count(model[["parallel"]], 1, .Machine$integer.max), "model$parallel")
  check_part(is.numeric(model[["base_score"]]) && length(model$base_score) > 0L, "model$base_score")
  check_part(is_record(model[["nodes"]]), "model$nodes")
}

#' @param schema Value that must be a list from `feature_schema()` or `foreign_schema()`.
#' @param features Whole number.
#' @noRd
check_schema <- function(schema, features) {
  check_part(is_record(schema), "schema")
  kinds <- schema[["kinds"]]
  known <- c("number", "date", "time", "factor", "text", "code")
  check_part(are_strings(kinds, features) && all(kinds %in% known), "schema$kinds")
  check_part(is.null(schema[["names"]]) || are_strings(schema[["names"]], features), "schema$names")
  check_part(is.null(schema[["types"]]) || are_strings(schema[["types"]], features), "schema$types")
  check_part(is.null(schema[["missing"]]) || is_number(schema[["missing"]]), "schema$missing")
  levels <- schema[["levels"]]
  named <- kinds == "factor" | kinds == "text"
  check_part(
    !any(named) || (is.list(levels) && length(levels) == features && all(vapply(levels[named], is.character, NA))),
    "schema$levels"
  )
}
