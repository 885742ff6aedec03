# Ways to damage a nested list, one part at a time.

damages <- list(
  dropped = function(x) NULL,
  emptied = function(x) x[0L],
  shorter = function(x) utils::head(x, -1L),
  longer = function(x) c(x, x),
  text = function(x) "a",
  nested = function(x) list(x),
  missing = function(x) replace(x, 1L, NA),
  negative = function(x) replace(x, 1L, if (is.character(x)) "-2" else -2L),
  huge = function(x) replace(x, 1L, if (is.character(x)) "2000000000" else 2000000000L),
  zero = function(x) replace(x, 1L, if (is.character(x)) "0" else 0L),
  fraction = function(x) 0.5
)

# The positions of all parts; of an unnamed list, only the first item's.
part_paths <- function(x) {
  if (!is.list(x)) {
    return(list())
  }
  x <- unclass(x)
  items <- if (is.null(names(x))) utils::head(seq_along(x), 1L) else seq_along(x)
  unlist(lapply(items, function(i) c(list(i), lapply(part_paths(x[[i]]), function(path) c(i, path)))), FALSE)
}

damage_part <- function(x, path, damage) {
  parts <- unclass(x)
  part <- parts[[path[1L]]]
  parts[[path[1L]]] <- if (length(path) > 1L) damage_part(part, path[-1L], damage) else damage(part)
  `oldClass<-`(parts, oldClass(x))
}

# What use(damaged), which returns predictions, does for `most` pairs of a part and a damage: they are the "same" as
# before, "changed" or "invalid"; or it is "refused"; or the text of an error that is not ours.
# COSTBOOST_ALL_DAMAGE=true tries all pairs, which takes minutes.
damage_outcomes <- function(x, use, paths = part_paths(x), most = 60L) {
  cases <- expand.grid(path = seq_along(paths), kind = names(damages), stringsAsFactors = FALSE)
  if (Sys.getenv("COSTBOOST_ALL_DAMAGE") != "true") cases <- cases[withr::with_seed(1, sample(nrow(cases), most)), ]
  quietly <- function(x) {
    suppressWarnings(utils::capture.output(predictions <- use(x)))
    predictions
  }
  sound <- as.vector(quietly(x))
  outcome <- function(path, kind) {
    damaged <- tryCatch(suppressWarnings(damage_part(x, path, damages[[kind]])), error = function(error) x)
    tryCatch(
      {
        predictions <- as.vector(quietly(damaged))
        valid <- length(predictions) == length(sound) && all(is.finite(predictions))
        if (!valid) "invalid" else if (isTRUE(all.equal(predictions, sound))) "same" else "changed"
      },
      costboost_error = function(error) "refused", error = conditionMessage
    )
  }
  name <- function(path) {
    parts <- lapply(seq_along(path), function(n) Reduce(function(part, i) unclass(part)[[i]], path[seq_len(n - 1L)], x))
    paste(Map(function(part, i) names(part)[i] %||% i, parts, path), collapse = "$")
  }
  stats::setNames(
    unlist(Map(outcome, paths[cases$path], cases$kind)), paste(vapply(paths, name, "")[cases$path], cases$kind)
  )
}

# Damage is refused or changes no prediction, unless it leaves another sound value in one of the `free` parts.
expect_no_silent_damage <- function(outcomes, free) {
  testthat::expect_true(all(c("same", "refused") %in% outcomes))
  harmless <- outcomes %in% c("same", "refused") | (outcomes == "changed" & grepl(free, names(outcomes)))
  testthat::expect_identical(outcomes[!harmless], outcomes[0])
}
