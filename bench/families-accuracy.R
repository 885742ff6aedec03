# Held-out metrics of the other families on real data, beside xgboost's: means over random splits.
source("bench/common.R")
preload("costboost", "xgboost", "survival")

features <- function(table) model.matrix(~ . - 1, model.frame(~., table, na.action = na.pass))

# Cox's model, and each distribution of times in years and in days.
survival_tasks <- function(name, table, days, status, columns) {
  table <- table[table[[days]] > 0, ]
  seen <- table[[status]] == max(table[[status]])
  task <- function(fields, ...) list(x = features(table[columns]), fields = fields, params = list(...))
  aft <- function(noise, unit) {
    time <- table[[days]] / c(years = 365.25, days = 1)[[unit]]
    bounds <- list(label_lower_bound = time, label_upper_bound = ifelse(seen, time, Inf))
    task(bounds, objective = "survival:aft", aft_loss_distribution = noise)
  }
  grid <- expand.grid(noise = c("normal", "logistic", "extreme"), unit = c("years", "days"), stringsAsFactors = FALSE)
  cox <- task(list(label = ifelse(seen, 1, -1) * table[[days]]), objective = "survival:cox")
  names <- c("Cox", paste("AFT", grid$noise, grid$unit, sep = ", "))
  setNames(c(list(cox), Map(aft, grid$noise, grid$unit)), paste0(name, ": ", names))
}

customers <- costboost::retail
task <- function(x, label, ..., qid = NULL, update = NULL) {
  list(x = features(x), fields = Filter(length, list(label = label, qid = qid)), params = list(...), update = update)
}
returns <- function(...) {
  task(customers[names(customers) != "returned"], as.numeric(as.factor(customers$returned)) - 1, ...)
}

# Residents of the same age are ranked by one light chain, from the other.
serum <- survival::flchain[order(survival::flchain$age), ]
ranked <- function(label, ...) {
  task(serum[c("sex", "sample.yr", "kappa", "creatinine", "mgus")], label, qid = serum$age, ...)
}
grades <- findInterval(serum$lambda, quantile(serum$lambda, c(0.5, 0.75, 0.9)))
chains <- function(label, ...) task(serum[c("age", "sex", "sample.yr", "creatinine", "mgus")], label, ...)

tasks <- c(
  survival_tasks(
    "flchain", survival::flchain, "futime", "death", c("age", "sex", "kappa", "lambda", "creatinine", "mgus")
  ),
  survival_tasks(
    "rotterdam", survival::rotterdam, "dtime", "death",
    c("age", "meno", "size", "grade", "nodes", "pgr", "er", "hormon", "chemo")
  ),
  survival_tasks(
    "gbsg", survival::gbsg, "rfstime", "status", c("age", "meno", "size", "grade", "nodes", "pgr", "er", "hormon")
  ),
  list(
    "flchain: NDCG" = ranked(grades, objective = "rank:ndcg"),
    "flchain: pairwise, drawn" = ranked(grades, objective = "rank:pairwise", lambdarank_pair_method = "mean"),
    "flchain: MAP" = ranked(as.numeric(grades > 1), objective = "rank:map"),
    "flchain: two targets" = chains(cbind(serum$kappa, serum$lambda)),
    "flchain: two targets in one tree" = chains(cbind(serum$kappa, serum$lambda), multi_strategy = "multi_output_tree"),
    "flchain: three quantiles" = chains(
      serum$kappa, objective = "reg:quantileerror", quantile_alpha = c(0.1, 0.5, 0.9)
    ),
    "retail: dropout" = returns(objective = "binary:logistic", booster = "dart", rate_drop = 0.1, skip_drop = 0.5),
    "retail: approx" = returns(objective = "binary:logistic", tree_method = "approx"),
    "retail: refresh and prune" = returns(
      objective = "binary:logistic", update = list(updater = "refresh,prune", gamma = 1)
    )
  )
)

# Thirds of the rows, or of the queries: to train on, to update on, and to score.
held_out_score <- function(task, package, split) {
  api <- asNamespace(package)
  unit <- as.integer(factor(task$fields$qid %||% seq_len(nrow(task$x))))
  third <- withr::with_seed(split, sample(rep_len(1:3, max(unit))))[unit]
  part <- function(rows) {
    fields <- lapply(task$fields, function(field) if (is.matrix(field)) field[rows, ] else field[rows])
    do.call(api$xgb.DMatrix, c(list(task$x[rows, ], nthread = 1L), fields))
  }
  params <- c(task$params, max_depth = 3L, eta = 0.1, nthread = 1L, seed = split)
  train <- function(params, rows, ...) {
    api$xgb.train(params, part(rows), 60L, list(test = part(third == 3L)), verbose = 0, ...)
  }
  model <- train(params, third <= if (is.null(task$update)) 2L else 1L)
  if (!is.null(task$update)) {
    model <- train(c(params, process_type = "update", task$update), third == 2L, xgb_model = model)
  }
  tail(attr(model, "evaluation_log")[[2L]], 1L)
}

splits <- seq_len(as.integer(Sys.getenv("SPLITS", "10")))
print_table("Held-out metrics", Map(function(name, task) {
  scores <- sapply(
    c("costboost", "xgboost"), function(package) vapply(splits, held_out_score, 0, task = task, package = package)
  )
  means <- colMeans(scores)
  table_row(
    Task = name, costboost = signif(means[[1L]], 5L), xgboost = signif(means[[2L]], 5L),
    Difference = sprintf("%+.2f%%", 100 * (means[[1L]] / means[[2L]] - 1)),
    "Standard error" = sprintf("%.2f%%", 100 * sd(scores[, 1L] - scores[, 2L]) / sqrt(length(splits)) / means[[2L]])
  )
}, names(chosen(tasks)), chosen(tasks)))
