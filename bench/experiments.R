# costboost(treatment =) beside grf and maq: the error of the effects, the value of the rules, and the time.
# DATA is the folder of the real data, CACHE keeps grf's results, and ONLY picks among the tables:
#   ONLY='effects|rules|speed|million' Rscript bench/experiments.R

library(costboost)
source("bench/common.R")
source("bench/experiments-data.R")
source("bench/experiments-grf.R")

# Each arm earns the outcome, less its cost.
net_payoff <- function(cost) do.call(payoff_table, lapply(cost, function(amount) eval(bquote(~ y - .(amount)))))

fit_task <- function(task, seed, ...) {
  arms <- levels(task$rows$arm)
  costboost(
    y ~ ., task$rows, net_payoff(if (is.null(task$cost)) sapply(arms, function(arm) 0) else task$cost), ...,
    treatment = "arm", propensity = if (!task$randomised) "estimate", group = task$group, seed = seed, nthread = 1L
  )
}

# grf's default leaves take minutes on 20,000 rows and did worse there; on ACIC's data they do better.
settings_for <- function(name) {
  names(grf_settings)[if (name %in% names(nie_wager)) 1:2 else if (name == "ACIC 2016") 1L else 2L]
}

effects_table <- function() {
  rows <- Map(function(name, entry) {
    errors <- sapply(seq_len(entry$runs), function(run) {
      task <- entry$make(run)
      value <- predict(fit_task(task, run), task$test, type = "value")[, levels(task$rows$arm)]
      theirs <- lapply(settings_for(name), function(setting) grf_effects(name, run, task, setting)$effect)
      vapply(c(list(value[, -1L] - value[, 1L]), theirs), function(effect) sqrt(mean((effect - task$effect)^2)), 0)
    })
    message(name, ": ", toString(signif(errors[1L, ] / errors[2L, ], 2L)))
    mean <- rowMeans(errors)
    table_row(
      Task = name, Runs = entry$runs, costboost = figure(mean[1L]), grf = figure(min(mean[-1L])),
      Ratio = round(mean[1L] / min(mean[-1L]), 2L)
    )
  }, names(effect_tasks), effect_tasks)
  print_table("RMSE of the effect, against grf's best setting", rows)
  cat(sprintf("\nMean ratio: %.2f\n", mean(vapply(rows, `[[`, 0, "Ratio"))))
}

# What each test row says that each arm earns, by inverse weighting around the arms' means.
test_scores <- function(task) {
  got <- outer(as.integer(task$test$arm), seq_along(task$cost), `==`)
  means <- colSums(got * task$test$y) / colSums(got)
  t((t(got) / colMeans(got)) * outer(-means, task$test$y, `+`) + means - task$cost)
}

# Without a budget, and with one that pays the dearest arm for a fifth of the rows.
rule_values <- function(name, run, task) {
  scores <- test_scores(task)
  earned <- function(arm) scores[cbind(seq_along(arm), arm)]
  net <- t(t(grf_effects(name, run, task, settings_for(name))$effect) - task$cost[-1L])
  per_row <- max(task$cost) / 5
  queue <- maq::maq(net, task$cost[-1L], scores[, -1L] - scores[, 1L])
  limited <- fit_task(task, run, budget = budget(task$cost[-1L], per_row = per_row))
  fit <- fit_task(task, run)
  theirs <- max.col(cbind(0, net), "first")
  pairs <- list(
    none = list(as.integer(predict(fit, task$test)), theirs),
    `none, and no test for evidence` = list(max.col(predict(fit, task$test, type = "value"), "first"), theirs),
    `a fifth` = list(as.integer(predict(limited, task$test)), 1L + predict(queue, per_row, type = "vector"))
  )
  sapply(pairs, function(pair) {
    difference <- earned(pair[[1L]]) - earned(pair[[2L]])
    over_first <- vapply(pair, function(arm) mean(earned(arm) - scores[, 1L]), 0)
    c(over_first, sqrt(sum(rowsum(difference - mean(difference), task$test_group)^2)) / length(difference))
  })
}

rules_table <- function() {
  rows <- Map(function(name, entry) {
    runs <- lapply(seq_len(entry$runs), function(run) rule_values(name, run, entry$make(run)))
    mean <- signif(Reduce(`+`, runs) / length(runs), 3L)
    table_row(
      Experiment = name, Budget = colnames(mean), costboost = mean[1L, ], `grf and maq` = mean[2L, ],
      `Standard error of one split's difference` = signif(mean[3L, ], 2L)
    )
  }, names(policy_tasks), policy_tasks)
  print_table("Profit per held-out row over treating nobody", rows)
}

speed_table <- function() {
  task <- effect_tasks$Segments$make(1L)
  ours <- median(replicate(3L, cpu_seconds(fit_task(task, 1L))))
  theirs <- c(
    `500 trees, leaves of 100` = grf_effects("Segments", 1L, task, "500 trees, leaves of 100")$seconds,
    defaults = cached("defaults seconds", cpu_seconds(grf_forest(task, list())))
  )
  print_table("CPU seconds on one thread, 20,000 rows by 12", list(table_row(
    `grf's setting` = names(theirs), costboost = figure(ours), grf = figure(theirs), Ratio = round(theirs / ours, 1L)
  )))
}

million_table <- function(rows = as.numeric(Sys.getenv("ROWS", "1e6"))) {
  task <- simulated_task(marketing$Segments, rows, 1L, binary = TRUE)
  data <- data.frame(task$rows, more = matrix(rnorm(18L * rows), rows))
  offer <- payoff_table(small = c(`0` = -0.5, `1` = 34.5), control = c(`0` = 0, `1` = 40))
  elapsed <- function(code) system.time(code)[["elapsed"]]
  plain <- elapsed(costboost(y ~ . - arm, data, payoff(tp = 10, fp = -0.5), seed = 1L))
  ours <- elapsed(costboost(y ~ ., data, offer, treatment = "arm", seed = 1L))
  print_table(sprintf("Seconds for %s rows by 30", format(rows, big.mark = ",", scientific = FALSE)), list(table_row(
    `With treatment` = figure(ours), Plain = figure(plain), Ratio = round(ours / plain, 1L)
  )))
}

tables <- list(effects = effects_table, rules = rules_table, speed = speed_table, million = million_table)
for (table in chosen(tables)) table()
