# Runs the examples of the installed xgboost's help pages on costboost, for the functions that both have.
library(costboost)
pdf(NULL)

pages <- tools::Rd_db("xgboost")
ours <- c(getNamespaceExports("costboost"), "predict", "print", "dim", "dimnames", "variable.names", "coef")
data(list = c("agaricus.train", "agaricus.test"), package = "xgboost")

outcomes <- unlist(lapply(pages, function(page) {
  aliases <- unlist(page[vapply(page, attr, "", "Rd_tag") == "\\alias"])
  script <- tempfile()
  tools::Rd2ex(page, script, commentDonttest = FALSE)
  if (!file.exists(script) || !any(c(aliases, sub("\\.xgb.*", "", aliases)) %in% ours)) {
    return(NULL)
  }
  # The examples' own set-up: loading xgboost and its data, and capping threads through another package.
  code <- grep("library\\(xgboost\\)|data\\(agaricus|RhpcBLASctl", readLines(script), value = TRUE, invert = TRUE)
  scope <- new.env()
  faults <- lapply(parse(text = code), function(statement) {
    tryCatch(
      {
        capture.output(suppressWarnings(source(exprs = statement, local = scope, print.eval = TRUE)))
        NULL
      },
      error = function(error) sub("\n.*", "", conditionMessage(error))
    )
  })
  paste(unique(unlist(faults)), collapse = " / ")
}))
cat(sprintf("%d of %d pages run in full.\n", sum(!nzchar(outcomes)), length(outcomes)))
cat(sprintf("%s: %s\n", names(outcomes), outcomes)[nzchar(outcomes)], sep = "")
