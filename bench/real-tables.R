# Thirty real tables: the files of real-data.R, and data sets of CRAN packages.
source("bench/real-data.R")

# A function that reads a package's data set as read_real() reads a file. `outcome` is an expression in its columns.
packaged <- function(package, name, outcome, drop = character()) {
  outcome <- substitute(outcome)
  function() {
    table <- as.data.frame(get(data(list = name, package = package, envir = environment())))
    y <- eval(outcome, table)
    x <- table[!is.na(y), setdiff(names(table), c(all.vars(outcome), drop))]
    x[] <- lapply(x, function(column) if (is.numeric(column)) as.numeric(column) else factor(column, ordered = FALSE))
    list(x = x, y = y[!is.na(y)], group = seq_len(nrow(x)))
  }
}

real_tables <- c(
  sapply(names(real_files), function(name) function() read_real(name)),
  arrests = packaged("carData", "Arrests", released == "No"),
  attrition = packaged("modeldata", "attrition", Attrition == "Yes"),
  beps = packaged("carData", "BEPS", vote),
  cells = packaged("modeldata", "cells", class == "WS", "case"),
  chem97 = packaged("mlmRev", "Chem97", score >= 8, c("student", "gcsecnt")),
  chile = packaged("carData", "Chile", vote),
  contraception = packaged("mlmRev", "Contraception", use == "Y", "woman"),
  credit_data = packaged("modeldata", "credit_data", Status == "bad"),
  health_insurance = packaged("AER", "HealthInsurance", insurance == "no"),
  hmda = packaged("AER", "HMDA", deny == "yes"),
  hpc_data = packaged("modeldata", "hpc_data", class),
  immunisation = packaged("mlmRev", "guImmun", immun == "Y", c("kid", "mom")),
  lending_club = packaged("modeldata", "lending_club", Class == "bad"),
  mlc_churn = packaged("modeldata", "mlc_churn", churn == "yes"),
  mpls_stops = packaged("carData", "MplsStops", problem == "traffic", c("idNum", "date", "citationIssued")),
  pima = packaged("mlbench", "PimaIndiansDiabetes2", diabetes == "pos"),
  satellite = packaged("mlbench", "Satellite", classes),
  spam = packaged("kernlab", "spam", type == "spam"),
  stackoverflow = packaged("modeldata", "stackoverflow", Remote == "Remote"),
  ticdata = packaged("kernlab", "ticdata", CARAVAN == "insurance"),
  vehicle = packaged("mlbench", "Vehicle", Class),
  wa_churn = packaged("modeldata", "wa_churn", churn == "Yes"),
  wells = packaged("carData", "Wells", switch == "yes"),
  wvs = packaged("carData", "WVS", poverty)
)
real_tables <- real_tables[sort(names(real_tables), method = "radix")]

# Every third table had no part in choosing costboost()'s defaults. Keep it so: tune on the others.
set_aside <- names(real_tables)[c(FALSE, FALSE, TRUE)]

# The table with `y` as whole numbers from 0, and its `splits`: the `train` and `test` rows of each. A third of the
# groups is held out, and in a small table each third in turn. The caps keep the peers' runs short.
split_table <- function(name) {
  table <- real_tables[[name]]()
  table$y <- as.integer(factor(table$y)) - 1L
  set.seed(1)
  place <- match(table$group, sample(unique(table$group)))
  shuffled <- order(place)
  table$splits <- lapply(if (length(place) < 4000L) 0:2 else 0L, function(third) {
    held_out <- place[shuffled] %% 3L == third
    list(train = sort(head(shuffled[!held_out], 6000L)), test = sort(head(shuffled[held_out], 12000L)))
  })
  table
}
