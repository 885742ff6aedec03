# How often the interval of costboost(treatment =) covers the true gain of the rule that it returns, and how often
# it claims a gain. RUNS is the number of runs of each scenario, and ONLY picks among the scenarios.

library(costboost)
source("bench/common.R")

# A coupon costs 0.5 and a sale earns 10, so an effect of 0.05 is the hardest case: neither arm is better.
offer <- payoff_table(coupon = c(no = -0.5, yes = 9.5), nothing = c(no = 0, yes = 10))

# effect(x) is on the chance of a sale, chance(x) is that of a coupon, and `rate` scales the sales without one.
scenario <- function(effect, rows = 2000L, chance = function(x) rep(0.5, nrow(x)), group_size = 1L, rate = 1, ...) {
  list(effect = effect, rows = rows, chance = chance, group_size = group_size, rate = rate, arguments = list(...))
}
flat <- function(x) rep(0.05, nrow(x))
step <- function(size) function(x) 0.05 + size * sign(x$X2)
confounded <- function(x) plogis(0.7 * x$X1)

scenarios <- list(
  `Nothing to gain` = scenario(flat),
  `Nothing to gain, groups` = scenario(flat, group_size = 10L, group = "id"),
  `Nothing to gain, logged chances` = scenario(flat, chance = confounded, propensity = "chance"),
  `Nothing to gain, estimated chances` = scenario(flat, chance = confounded, propensity = "estimate"),
  `Nothing to gain, rare sales, a tenth as control` = scenario(flat, chance = function(x) 0.9, rate = 0.1),
  `A weak gain` = scenario(step(0.06)),
  `A clear gain` = scenario(function(x) 0.05 + 0.2 * tanh(x$X2 + x$X3 * x$X4), rows = 4000L),
  `A clear gain, limited` = scenario(step(0.15), max_share = c(coupon = 0.25))
)

features <- function(rows) data.frame(matrix(rnorm(5L * rows), rows))

one_run <- function(run, case, population) {
  set.seed(run)
  trial <- features(case$rows)
  id <- (seq_len(case$rows) - 1L) %/% case$group_size + 1L
  chance <- case$chance(trial)
  treated <- (runif(case$rows) < chance)[match(id, id)]
  shared <- if (case$group_size > 1L) runif(max(id), -0.1, 0.1)[id] else 0
  sale <- runif(case$rows) < case$rate * (0.2 + 0.4 * plogis(2 * trial$X1)) + shared + treated * case$effect(trial)
  trial[c("id", "chance")] <- list(id, ifelse(treated, chance, 1 - chance))
  trial[c("arm", "sale")] <- list(ifelse(treated, "coupon", "nothing"), ifelse(sale, "yes", "no"))
  fit <- do.call(costboost, c(
    list(sale ~ X1 + X2 + X3 + X4 + X5, trial, offer, treatment = "arm", nthread = 1L), case$arguments
  ))
  advantage <- 10 * case$effect(population) - 0.5
  untargeted <- max(0, min(1, case$arguments$max_share) * mean(advantage))
  truth <- mean(advantage * (predict(fit, population) == "coupon")) - untargeted
  c(unlist(fit$estimate[c("gain", "lower", "upper")]), truth = truth)
}

set.seed(0)
population <- features(10000L)
population <- rbind(population, -population)
runs <- seq_len(as.integer(Sys.getenv("RUNS", "400")))
percent <- function(flags) sprintf("%.1f%%", 100 * mean(flags))
print_table("The interval of an experiment", Map(function(name, case) {
  got <- data.frame(t(vapply(runs, one_run, numeric(4L), case, population)))
  high <- got$lower > got$truth + 1e-9
  low <- got$upper < got$truth - 1e-9
  table_row(
    Scenario = name, Runs = length(runs), `Gain claimed` = percent(got$lower > 0), Covers = percent(!high & !low),
    `Too high` = percent(high), `Too low` = percent(low), Estimate = round(mean(got$gain), 3L),
    Truth = round(mean(got$truth), 3L)
  )
}, names(chosen(scenarios)), chosen(scenarios)))
