# costboost()'s defaults on thirty real tables, against release 0.1.0, CatBoost's defaults and an elastic net.
#
# `Rscript bench/earnings.R costboost CatBoost glmnet` runs those contestants and keeps their predictions in the folder
# CACHE. `0.1.0` is costboost under that name, for an R that has the release. The tables compare all that is kept.
source("bench/common.R")
source("bench/real-tables.R")

# Each is a function of the training rows and new rows, and gives a matrix with a column for each class.
as_columns <- function(prob) if (is.matrix(prob)) unname(prob) else cbind(1 - prob, prob, deparse.level = 0L)

with_costboost <- function(x, y, group, new) {
  classes <- as.character(sort(unique(y)))
  right <- lapply(setNames(nm = classes), function(class) setNames(as.numeric(classes == class), classes))
  group <- if (anyDuplicated(group)) group
  fit <- costboost::costboost(x, factor(y), do.call(costboost::payoff_table, right), group = group)
  as_columns(predict(fit, new, type = "prob"))
}

with_catboost <- function(x, y, group, new) {
  pool <- function(rows, ...) {
    rows[] <- lapply(rows, function(column) if (is.factor(column)) factor(paste(column)) else as.numeric(column))
    catboost::catboost.load_pool(rows, ...)
  }
  params <- list(
    loss_function = if (max(y) > 1L) "MultiClass" else "Logloss", logging_level = "Silent",
    allow_writing_files = FALSE, thread_count = 1L
  )
  model <- catboost::catboost.train(pool(x, label = y), params = params)
  as_columns(catboost::catboost.predict(model, pool(new), prediction_type = "Probability"))
}

# An elastic net on indicators of the levels, and on the median and a flag where a number is missing.
with_glmnet <- function(x, y, group, new) {
  training <- seq_len(nrow(x))
  encoded <- do.call(cbind, lapply(rbind(x, new), function(column) {
    if (is.factor(column)) return(Matrix::t(Matrix::fac2sparse(paste(column))))
    cbind(replace(column, is.na(column), median(column[training], na.rm = TRUE)), if (anyNA(column)) is.na(column))
  }))
  fit <- glmnet::cv.glmnet(
    encoded[training, ], y,
    family = if (max(y) > 1L) "multinomial" else "binomial", alpha = 0.5, nlambda = 40L, lambda.min.ratio = 1e-3,
    foldid = match(group, sample(unique(group))) %% 5L + 1L
  )
  as_columns(drop(predict(fit, encoded[-training, ], s = "lambda.min", type = "response")))
}

contestants <- list(
  costboost = with_costboost, "0.1.0" = with_costboost, CatBoost = with_catboost, glmnet = with_glmnet
)
cache <- Sys.getenv("CACHE", "build/earnings")
dir.create(cache, showWarnings = FALSE, recursive = TRUE)

run <- function(contestant, table) {
  seconds <- system.time(prob <- lapply(table$splits, function(split) {
    set.seed(1)
    rows <- split$train
    contestants[[contestant]](table$x[rows, ], table$y[rows], table$group[rows], table$x[split$test, ])
  }))
  list(prob = prob, seconds = seconds[["user.self"]] + seconds[["sys.self"]])
}

# Acting on a row earns 1 - t if it has the class and loses t if not, so the Bayes threshold is t. The gain over the
# better constant action is averaged over odds from half to twice the base rate's.
mean_gain <- function(prob, hit) {
  thresholds <- plogis(qlogis(mean(hit)) + log(2) * -2:2 / 2)
  mean(vapply(thresholds, function(t) mean((hit - t) * (prob >= t)) - max(0, mean(hit - t)), 0))
}

score <- function(result, table) {
  y <- table$y[unlist(lapply(table$splits, `[[`, "test"))]
  prob <- do.call(rbind, result$prob)
  classes <- if (ncol(prob) == 2L) 2L else seq_len(ncol(prob))
  c(
    loss = -mean(log(pmax(1e-7, prob[cbind(seq_along(y), y + 1L)]))),
    gain = mean(vapply(classes, function(k) mean_gain(prob[, k], y == k - 1L), 0)), seconds = result$seconds
  )
}

changes <- t(vapply(names(chosen(real_tables)), function(name) {
  table <- split_table(name)
  scores <- vapply(names(contestants), function(contestant) {
    path <- file.path(cache, sprintf("%s-%s.rds", name, contestant))
    if (contestant %in% commandArgs(TRUE)) saveRDS(run(contestant, table), path)
    if (file.exists(path)) score(readRDS(path), table) else rep(NA_real_, 3L)
  }, c(loss = 0, gain = 0, seconds = 0))
  against_peer <- scores["loss", "costboost"] / min(scores["loss", c("CatBoost", "glmnet")])
  c(scores[, "costboost"] / scores[, "0.1.0"], peer = against_peer)
}, numeric(4L)))

change_row <- function(name, ratios) {
  percent <- function(field) sprintf("%+.2f%%", 100 * (ratios[[field]] - 1))
  table_row(
    Table = name, "Gain against 0.1.0" = percent("gain"), "Log loss against 0.1.0" = percent("loss"),
    "Log loss against the better peer" = percent("peer"),
    "CPU time against 0.1.0" = sprintf("%.2f", ratios[["seconds"]])
  )
}

parts <- split(rownames(changes), ifelse(rownames(changes) %in% set_aside, "Tables set aside", "Tables tuned on"))
for (title in names(parts)) {
  part <- changes[parts[[title]], , drop = FALSE]
  rows <- lapply(rownames(part), function(name) change_row(name, part[name, ]))
  print_table(title, c(rows, list(change_row("Mean", colMeans(part)))))
}
print_table("All tables", list(change_row("Mean", colMeans(changes)), change_row("Median", apply(changes, 2L, median))))
