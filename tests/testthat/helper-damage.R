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

# What use(damaged) does for `most` pairs of a part and a damage: "works", "refused", or the text of an error that
# is not ours. COSTBOOST_ALL_DAMAGE=true tries all pairs, which takes minutes.
damage_outcomes <- function(x, use, paths = part_paths(x), most = 60L) {
  cases <- expand.grid(path = seq_along(paths), kind = names(damages), stringsAsFactors = FALSE)
  if (Sys.getenv("COSTBOOST_ALL_DAMAGE") != "true") cases <- cases[withr::with_seed(1, sample(nrow(cases), most)), ]
  outcome <- function(path, kind) {
    damaged <- tryCatch(suppressWarnings(damage_part(x, path, damages[[kind]])), error = function(error) x)
    tryCatch(
      {
        suppressWarnings(utils::capture.output(invisible(use(damaged))))
        "works"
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
