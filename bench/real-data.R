# Public data sets, read from the folder in the environment variable DATA. README.md has their sources.

real_files <- list(
  online_shoppers = list(outcome = "Revenue", positive = TRUE, drop = "PageValues"),
  online_retail_lapsed = list(
    outcome = "returned30", positive = 1, drop = c("CustomerID", "cutoff", "next_spend"),
    group = "CustomerID"
  ),
  bank_marketing = list(outcome = "y", positive = "yes", drop = "duration"),
  taiwan_default = list(outcome = "default_payment_next_month", positive = 1, drop = "ID"),
  german_credit = list(outcome = "credit_risk", positive = "bad"),
  titanic_split = list(outcome = "Survived", positive = 1, drop = c("PassengerId", "test"))
)

real_path <- function(name) file.path(Sys.getenv("DATA"), paste0(name, ".csv"))

read_real <- function(name) {
  file <- real_files[[name]]
  table <- read.csv(real_path(name), stringsAsFactors = TRUE)
  list(
    x = table[setdiff(names(table), c(file$outcome, file$drop))],
    y = as.numeric(table[[file$outcome]] == file$positive),
    group = if (is.null(file$group)) seq_len(nrow(table)) else table[[file$group]]
  )
}

# Flags about a quarter of the rows, and whole groups only.
held_out_rows <- function(data, seed) {
  set.seed(seed)
  groups <- unique(data$group)
  data$group %in% sample(groups, length(groups) %/% 4L)
}
