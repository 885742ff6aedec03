# The experiments of experiments.R. A task has `rows` (features, `arm` and `y`), `test` (features), the
# true `effect` of each arm over the first on `test`, and whether the arms were `randomised`.

arm_names <- c("control", "small", "large")

# draw(n) gives features `x`, the first arm's `mean`, each other arm's `effect`, and `chance`: of the second
# arm for each row, or nothing for equal arms.
simulated_task <- function(draw, n, seed, binary = FALSE) {
  set.seed(seed)
  train <- draw(n)
  effect <- cbind(0, train$effect)
  arms <- arm_names[seq_len(ncol(effect))]
  arm <- if (is.null(train$chance)) sample(length(arms), n, TRUE) else 1L + rbinom(n, 1L, train$chance)
  expected <- train$mean + effect[cbind(seq_len(n), arm)]
  y <- if (binary) rbinom(n, 1L, expected) else expected + rnorm(n)
  test <- draw(5000L)
  list(
    rows = data.frame(train$x, arm = factor(arms[arm], arms), y = y), test = data.frame(test$x),
    effect = cbind(test$effect), randomised = is.null(train$chance), binary = binary
  )
}

# Nie and Wager (2021), "Quasi-oracle estimation of heterogeneous treatment effects", with six features.
# Their baseline lies midway between the arms.
nie_wager <- local({
  set_up <- function(x, baseline, effect, chance = NULL) {
    list(x = x, mean = baseline - effect / 2, effect = effect, chance = chance)
  }
  softplus <- function(x) log1p(exp(x))
  list(
    A = function(n) {
      x <- matrix(runif(6L * n), n)
      wave <- sin(pi * x[, 1] * x[, 2])
      baseline <- wave + 2 * (x[, 3] - 0.5)^2 + x[, 4] + 0.5 * x[, 5]
      set_up(x, baseline, (x[, 1] + x[, 2]) / 2, pmin(pmax(wave, 0.1), 0.9))
    },
    B = function(n) {
      x <- matrix(rnorm(6L * n), n)
      set_up(x, pmax(0, x[, 1] + x[, 2], x[, 3]) + pmax(0, x[, 4] + x[, 5]), x[, 1] + softplus(x[, 2]))
    },
    C = function(n) {
      x <- matrix(rnorm(6L * n), n)
      set_up(x, 2 * softplus(x[, 1] + x[, 2] + x[, 3]), rep(1, n), plogis(-x[, 2] - x[, 3]))
    },
    D = function(n) {
      x <- matrix(rnorm(6L * n), n)
      first <- pmax(0, x[, 1] + x[, 2] + x[, 3])
      second <- pmax(0, x[, 4] + x[, 5])
      set_up(x, (first + second) / 2, first - second, 1 / (1 + exp(-x[, 1]) + exp(-x[, 2])))
    }
  )
})

# Customers of whom about 4% buy. Five of the twelve features matter.
customers <- function(n) {
  x <- data.frame(
    recency = rexp(n, 1 / 90), orders = rpois(n, 3), basket = rlnorm(n, 3.5, 0.7), age = runif(n, 18, 80),
    app = rbinom(n, 1L, 0.35), other = matrix(rnorm(7L * n), n)
  )
  list(x = x, mean = plogis(-3.4 - x$recency / 150 + 0.15 * x$orders + 0.3 * (log(x$basket) - 3.5) + 0.4 * x$app))
}

with_effect <- function(effect) {
  function(n) {
    drawn <- customers(n)
    c(drawn, list(effect = effect(drawn$x, drawn$mean)))
  }
}

marketing <- list(
  # A coupon wins back lapsed app users and the young, and puts off regulars.
  Segments = with_effect(function(x, p) {
    0.04 * (x$recency > 60 & x$app == 1) + 0.02 * (x$age < 35) - 0.4 * p * (x$orders > 4)
  }),
  Smooth = with_effect(function(x, p) 0.03 * (80 - x$age) / 62 + 0.015 * plogis(2 * (3.5 - log(x$basket)))),
  Proportional = with_effect(function(x, p) 0.5 * p * (1 - p)),
  `Three arms` = with_effect(function(x, p) {
    shared <- 0.025 * (x$age < 45) + 0.2 * p
    cbind(0.6 * shared, shared + 0.025 * (x$basket > 45))
  })
)

data_file <- function(name) file.path(Sys.getenv("DATA"), name)

# The effect is scored on the training rows, as in the challenge.
acic_task <- function(set) {
  x <- read.csv(data_file("acic16_x.csv"), stringsAsFactors = TRUE)
  outcomes <- read.csv(data_file("acic16_zymu.csv"))
  outcomes <- outcomes[outcomes$rep == set, ]
  arm <- factor(arm_names[outcomes$z + 1L], arm_names[1:2])
  list(
    rows = data.frame(x, arm = arm, y = ifelse(outcomes$z == 1, outcomes$y1, outcomes$y0)), test = x,
    effect = cbind(outcomes$mu1 - outcomes$mu0), randomised = FALSE, binary = FALSE
  )
}

effect_tasks <- c(
  lapply(nie_wager, function(draw) list(runs = 6L, make = function(run) simulated_task(draw, 2000L, run))),
  lapply(marketing, function(draw) list(runs = 3L, make = function(run) simulated_task(draw, 20000L, run, TRUE))),
  list(`ACIC 2016` = list(runs = 10L, make = acic_task))
)

# Real experiments have no true effect: a rule is scored on held-out rows, which keep `arm` and `y`.
# Each arm's `cost` is near its average effect, so that whom to treat is an open question.
real_task <- function(rows, group, training, cost, seed) {
  set.seed(seed)
  train <- group %in% sample(unique(group), training)
  list(
    rows = rows[train, ], test = rows[!train, ], group = group[train], test_group = group[!train], cost = cost,
    randomised = TRUE, binary = all(rows$y %in% 0:1)
  )
}

policy_tasks <- list(
  Schools = list(runs = 3L, make = function(run) {
    table <- read.csv(data_file("schoolrct.csv"))
    rows <- data.frame(table[-(1:3)], arm = factor(arm_names[table$treatment + 1L], arm_names[1:2]), y = table[[1L]])
    real_task(rows, table$school, length(unique(table$school)) %/% 2L, c(control = 0, small = 4), run)
  }),
  Voters = list(runs = 2L, make = function(run) {
    table <- read.csv(data_file("social.csv.gz"), stringsAsFactors = TRUE)
    cost <- c(Control = 0, `Civic Duty` = 0.02, Hawthorne = 0.025, Neighbors = 0.08)
    features <- table[c("sex", "yearofbirth", "primary2004", "hhsize")]
    rows <- data.frame(features, arm = factor(table$messages, names(cost)), y = table$primary2006)
    real_task(rows, seq_len(nrow(rows)), 40000L, cost, run)
  })
)
