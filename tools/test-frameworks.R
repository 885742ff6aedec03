# The R half of tools/test-frameworks. Everything is installed here, so a skipped test is a failure.

results <- as.data.frame(testthat::test_local(load_package = "installed", reporter = "check", filter = "^compat-"))
if (any(results$skipped)) stop("Skipped: ", toString(results$test[results$skipped]), call. = FALSE)

vignette <- normalizePath("vignettes/frameworks.Rmd")
setwd("build/frameworks")
knitr::opts_chunk$set(error = FALSE)
invisible(knitr::knit(vignette, quiet = TRUE, envir = new.env()))

# R CMD check runs these only where their framework is installed.
topics <- c(
  "fit_boost_tree", "profit_metric_set", "mlr_learners_costboost", "caret_model", "costboost-shapviz",
  "costboost-explainers", "as_xgboost"
)
for (topic in topics) {
  utils::capture.output(example(topic, "costboost", character.only = TRUE, local = TRUE, run.donttest = TRUE))
}
