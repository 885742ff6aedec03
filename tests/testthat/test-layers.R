# The prefixes of the files in R/, from the bottom up. A file may use its own layer and those below it.
layers <- c(
  "RcppExports", "base", "data", "params", "model", "file", "train", "decision", "fit", "rule", "plot", "report",
  "compat", "package"
)

# The names that code takes from outside itself, also in the braces of a message.
names_used <- function(code) {
  strings <- function(x) if (is.character(x)) x else if (is.call(x) || is.pairlist(x)) unlist(lapply(x, strings))
  text <- as.character(strings(code))
  in_messages <- unlist(regmatches(text, gregexpr("(?<=[{(])[\\w.]+(?=\\()", text, perl = TRUE)))
  union(suppressWarnings(codetools::findGlobals(rlang::new_function(NULL, code))), in_messages)
}

names_defined <- function(code) unlist(lapply(code, function(x) if (rlang::is_call(x, "<-")) as.character(x[[2]])))

upward_references <- function(sources) {
  layer <- match(sub("[-.].*", "", names(sources)), layers)
  defined <- lapply(sources, names_defined)
  as.character(unlist(lapply(seq_along(sources), function(i) {
    used <- unlist(lapply(sources[[i]], names_used))
    if (is.na(layer[i])) {
      paste(names(sources)[i], "is in no layer")
    } else {
      sprintf("%s uses %s", names(sources)[i], intersect(used, unlist(defined[which(layer > layer[i])])))
    }
  })))
}

test_that("an upward reference is found, in code and in a message", {
  sources <- list(
    "base-a.R" = expression(low <- function(top) c(high(), top, fail("{higher(1)}"))),
    "fit.R" = expression(high <- function() low(), higher <- high, top <- 1),
    "misc.R" = expression()
  )
  expect_setequal(
    upward_references(sources), c("base-a.R uses high", "base-a.R uses higher", "misc.R is in no layer")
  )
})

test_that("no file in R/ uses a layer above its own", {
  files <- list.files(test_path("..", "..", "R"), "[.]R$", full.names = TRUE)
  skip_if(length(files) == 0, "the sources are not here")
  sources <- lapply(setNames(files, basename(files)), parse, keep.source = FALSE)
  expect_identical(upward_references(sources), character())
})

test_that("no name is defined twice in R/", {
  files <- list.files(test_path("..", "..", "R"), "[.]R$", full.names = TRUE)
  skip_if(length(files) == 0, "the sources are not here")
  names <- unlist(lapply(lapply(files, parse, keep.source = FALSE), names_defined))
  expect_identical(names[duplicated(names)], character())
})
