# Worlds whose true chances are known. A scenario has:
#   draw(rows, new)  training rows or, with `new`, a population of later rows, whose `mass` weights them
#   fit(data)        the call, with default settings
#   backtest         flag: also check the fit on as many new rows
source("tests/testthat/helper-decisions.R")

scenario <- function(rows, ..., rows_per_group = 1, payoff = coupon_payoff(), change = function(data, new) data,
                     backtest = FALSE,
                     fit = function(data, payoff) costboost(returned ~ . - truth, data, payoff, group = "id")) {
  list(
    rows = rows, backtest = backtest, fit = function(data) fit(data, payoff),
    draw = function(rows, new = FALSE) {
      data <- simulate_customers(if (new) rows * rows_per_group else rows, ..., rows_per_group = rows_per_group)
      change(if (new) data[!duplicated(data$id), ] else data, new)
    }
  )
}

ungrouped <- function(...) function(data, payoff) costboost(returned ~ . - truth - id, data, payoff, ...)

# Moves the log-odds, and draws the outcomes again.
shifted <- function(data, shift) {
  data$truth <- plogis(qlogis(data$truth) + shift)
  data$returned[] <- ifelse(runif(nrow(data)) < data$truth, "yes", "no")
  data
}

# Two years with a shock each month. Later rows come from many further months.
with_months <- function(data, new) {
  day <- if (new) 730 + sample(36500, nrow(data), TRUE) else sort(sample(730, nrow(data), TRUE))
  cbind(shifted(data, rnorm(1300, sd = 0.8)[1 + day %/% 30]), day = as.Date("2023-01-01") + day)
}

# 200 groups whose sizes fall as 1 / rank. Later rows are each from a group of their own.
with_uneven_groups <- function(data, new) {
  if (!new) data$id <- sample(200, nrow(data), TRUE, 1 / 1:200)
  shifted(data, rnorm(max(data$id))[data$id])
}

# Half of the population is drawn where the money is, and weighted back, or its mean would be as noisy as a sample's.
with_amounts <- function(sdlog) {
  function(data, new) {
    size <- rnorm(nrow(data), if (new) c(0, sdlog^2) else 0, sdlog)
    data$amount <- exp(size - sdlog^2 / 2)
    if (new) data$mass <- 2 / (1 + exp(size - sdlog^2 / 2))
    data
  }
}

upsampled <- function(data, new) {
  rare <- which(data$returned == "yes")
  if (new) data else data[c(seq_len(nrow(data)), sample(rare, nrow(data) - 2 * length(rare), TRUE)), ]
}

three_actions <- payoff_table(coupon = c(no = 3, yes = -10), email = c(no = 1, yes = -1), none = c(no = 0, yes = 0))
with_ids <- function(data, payoff) costboost(returned ~ . - truth, data, payoff)

scenarios <- list(
  "300 rows" = scenario(300),
  "1,000 rows" = scenario(1000, backtest = TRUE),
  "5,000 rows" = scenario(5000),
  "Weak signal" = scenario(1000, signal = 0.3),
  "Strong signal" = scenario(1000, signal = 3),
  "Rare outcome, 3,000 rows" = scenario(3000, intercept = -4.5, payoff = payoff(tp = 30, fp = -1)),
  "Skewed payoffs by row" = scenario(1000, payoff = payoff(tn = 3, fn = ~ -6 * amount)),
  "Three actions" = scenario(1000, payoff = three_actions),
  "400 groups of five" = scenario(2000, rows_per_group = 5, backtest = TRUE),
  "Noise" = scenario(1000, signal = 0),
  "Noise, actions tied" = scenario(1000, signal = 0, intercept = qlogis(3 / 13)),
  "Noise in groups" = scenario(2000, signal = 0, intercept = -2, rows_per_group = 5),
  "500 rows, each twice" = scenario(
    500,
    change = function(data, new) if (new) data else rbind(data, data), fit = ungrouped()
  ),
  "Upsampled noise" = scenario(600, signal = 0, change = upsampled, fit = ungrouped(base_rate = plogis(-1.5))),
  "An id of 100 customers, as a feature" = scenario(
    1200, signal = 0, intercept = -2, rows_per_group = 12, fit = with_ids
  ),
  "A date with monthly shocks, as a feature" = scenario(1000, change = with_months, fit = ungrouped()),
  "The same, in time order" = scenario(1500, change = with_months, fit = ungrouped(time = "day")),
  "200 uneven groups, 2,000 rows" = scenario(2000, change = with_uneven_groups),
  "Rare outcome with skewed amounts, 3,000 rows" = scenario(
    3000,
    intercept = -4.5, change = with_amounts(1.5), backtest = TRUE, payoff = payoff(tp = ~ 30 * amount, fp = -1)
  ),
  "Very skewed stakes" = scenario(
    1000, change = with_amounts(2.5), payoff = payoff(tn = ~ 3 * amount, fn = ~ -10 * amount)
  ),
  "At most 20% treated" = scenario(1000, backtest = TRUE, fit = ungrouped(max_share = c(coupon = 0.2))),
  "Three actions and a budget" = scenario(
    1000,
    payoff = three_actions, fit = ungrouped(budget = budget(c(coupon = 2, email = 0.5), per_row = 0.6))
  ),
  "100,000 rows" = scenario(1e5)
)

# What a fit's rule gains per row over the best rule that needs no model and obeys the same limits.
population_gain <- function(fit, population) {
  cells <- costboost:::payoff_cells(fit$payoff, nrow(population), population)
  expected <- costboost:::expected_profits(population$truth, cells)
  colnames(expected) <- rownames(cells)
  mass <- if (is.null(population$mass)) rep(1, nrow(population)) else population$mass
  baseline <- if (is.null(fit$limits)) {
    expected[, which.max(colSums(expected * mass))]
  } else {
    costboost:::best_baseline(expected, mass, fit$limits)$reward
  }
  weighted.mean(chosen_values(expected, predict(fit, population)) - baseline, mass)
}
