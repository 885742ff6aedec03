#' What if the payoffs are wrong?
#'
#' Scores a fit's held-out rows under other payoffs. The rule is either kept, as it would be if nobody noticed the
#' error, or chosen anew for the other payoffs by the Bayes rule, within the fit's limits.
#'
#' A gain is over the fit's `baseline`, or else over the best rule that does not target under those other payoffs.
#' So a campaign that loses money shows a negative gain wherever doing nothing is one of the actions.
#'
#' @section Stating other payoffs:
#' Give a payoff with the fit's actions and outcomes, whose cells are numbers or the fit's own formulas. Or give a
#' named vector of factors on some cells, which suits formulas too: `c("coupon:yes" = 1.5)`. A cell's name is
#' `action:outcome`, or for [payoff()] that of its argument.
#'
#' @param fit A fit from [costboost()].
#' @param factors Numeric vector: each cell that is not zero is multiplied by each of these in turn.
#' @param payoffs Other payoffs to try: one, a named list of them, or `NULL`.
#' @param distribution What the payoffs may be, for the expected maximum profit: a function without arguments that
#'   draws other payoffs, or a list of such draws. With `NULL`, each cell is off by up to a third, evenly and
#'   independently.
#' @param draws Whole number: how many times to draw, unless `distribution` is a list.
#' @return A list of class `costboost_sensitivity`, with `print()` and `autoplot()` methods. All amounts are per row.
#'   * `by_cell`: for each `cell` and `factor`, the cell's mean `value`; the kept rule's `profit` and `gain`, with
#'     `lower` and `upper`; and the same for a rule chosen anew, in columns that end in `_anew`.
#'   * `together`: the same figures when all the earnings are smaller, and all the losses larger, by a share `error`.
#'   * `payoffs`: the same figures for each of `payoffs`, by `name`.
#'   * `break_even`: for each `cell`, its mean `value` and the nearest value `break_even` at which the kept rule
#'     gains nothing, with that `factor`. `below` and `above` are such values on each side. They are `NA` if there is
#'     none within a factor of 100, or no gain to begin with.
#'   * `margin`: the `error` in all cells together at which the kept rule gains nothing, or `NA`.
#'   * `emp`: over the distribution, the mean `profit` of rules chosen anew, which is the expected maximum profit
#'     (EMP), and their `gain`; the kept rule's `kept_profit` and `kept_gain`; and the `risk` that its gain is negative.
#' @examples
#' coupon <- payoff_table(coupon = c(no = 3, yes = -10), nothing = c(no = 0, yes = 0))
#' fit <- costboost(returned ~ recency + order_days, retail, coupon, eta = 0.1, seed = 1)
#' worse <- payoff_table(coupon = c(no = 2, yes = -13.3), nothing = c(no = 0, yes = 0))
#' profit_sensitivity(fit, payoffs = list(worse = worse))
#'
#' profit_sensitivity(fit, distribution = function() c("coupon:yes" = rlnorm(1, 0, 0.3)))$emp
#' @export
profit_sensitivity <- function(fit, factors = 3:9 / 6, payoffs = NULL, distribution = NULL, draws = 50) {
  fit <- as_assessed_fit(fit)
  if (!is.numeric(factors) || length(factors) == 0L || !isTRUE(all(abs(factors) <= 1e6))) {
    fail("{.arg factors} must be numbers between -1e6 and 1e6, not {describe(factors)}.")
  }
  if (!missing(draws) && is.list(distribution)) fail("{.arg draws} has no effect when {.arg distribution} is a list.")
  cells <- varied_cells(fit)
  scaled <- function(factors) scale_cells(fit$held_out$cells, cells$index, factors)
  one_cell <- function(i, factor) scaled(replace(rep(1, nrow(cells)), i, factor))
  all_cells <- function(error) scaled(1 - sign(cells$value) * error)
  as_stated <- score_payoffs(fit, fit$held_out$cells)
  table_of <- function(scenarios, cells_of) {
    figures <- lapply(scenarios, function(scenario) {
      cells <- cells_of(scenario)
      if (identical(cells, fit$held_out$cells)) as_stated else score_payoffs(fit, cells)
    })
    as.data.frame(do.call(rbind, unname(figures)))
  }

  factors <- sort(unique(as.double(factors)))
  grid <- expand.grid(factor = factors, i = seq_len(nrow(cells)))
  errors <- sort(unique(c(0, signif(abs(factors - 1), 12L))))
  if (inherits(payoffs, "costboost_payoff") || is.numeric(payoffs)) payoffs <- list(other = payoffs)
  if (!is.null(payoffs) && (!is.list(payoffs) || length(payoffs) == 0L || !rlang::is_dictionaryish(payoffs))) {
    fail("{.arg payoffs} must be a payoff, or a list of them with their own names.")
  }
  structure(class = "costboost_sensitivity", list(
    by_cell = cbind(
      cell = cells$cell[grid$i], factor = grid$factor, value = cells$value[grid$i] * grid$factor,
      table_of(seq_len(nrow(grid)), function(k) one_cell(grid$i[k], grid$factor[k]))
    ),
    together = cbind(error = errors, table_of(errors, all_cells)),
    payoffs = if (!is.null(payoffs)) {
      cbind(name = names(payoffs), table_of(payoffs, function(payoff) other_cells(fit, payoff, "payoffs")))
    },
    break_even = break_even_values(fit, cells, one_cell),
    margin = zero_of_gain(kept_gain_line(fit, all_cells), 0, 1),
    emp = expected_maximum_profit(fit, payoff_draws(distribution, check_count(draws, "draws"), cells$cell)),
    baseline = if (is.null(fit$held_out$today)) "the best rule that does not target" else fit$baseline
  ))
}

#' What users call each of a payoff's cells here
#' @param payoff A payoff.
#' @noRd
cell_labels <- function(payoff) {
  cells <- payoff$cells
  if (payoff$positional) c("tn", "fp", "fn", "tp") else c(outer(rownames(cells), colnames(cells), paste, sep = ":"))
}

#' The `index`, name and mean `value` of the cells that a factor changes, by action
#' @inheritParams profit_sensitivity
#' @noRd
varied_cells <- function(fit) {
  cells <- fit$held_out$cells
  weight <- fit$held_out$sample$weight
  index <- which(vapply(cells, function(cell) any(cell != 0), NA))
  if (length(index) == 0L) fail("Every payoff of this fit is zero.")
  index <- index[order(row(cells)[index])]
  means <- vapply(cells[index], function(cell) if (length(cell) == 1L) cell else stats::weighted.mean(cell, weight), 0)
  data.frame(index = index, cell = cell_labels(fit$payoff)[index], value = means)
}

#' @param cells List matrix of numbers.
#' @param index Integer vector of some of them.
#' @param factors Numeric vector, as long.
#' @noRd
scale_cells <- function(cells, index, factors) {
  changed <- factors != 1
  cells[index[changed]] <- Map(`*`, cells[index[changed]], factors[changed])
  cells
}

#' The held-out rows' cells under other payoffs
#' @inheritParams profit_sensitivity
#' @param other A payoff, or a named vector of factors.
#' @param arg String: the argument that it came in.
#' @noRd
other_cells <- function(fit, other, arg) {
  cells <- fit$held_out$cells
  labels <- cell_labels(fit$payoff)
  if (!inherits(other, "costboost_payoff")) {
    named <- is.numeric(other) && rlang::is_dictionaryish(other) && all(names(other) %in% labels)
    if (!named || !isTRUE(all(abs(other) <= 1e6))) {
      fail("{.arg {arg}} must give payoffs, or factors that are named for the fit's cells: {some_of(labels)}.")
    }
    return(scale_cells(cells, match(names(other), labels), other))
  }
  actions <- match(rownames(cells), rownames(other$cells))
  if (anyNA(actions) || nrow(other$cells) != nrow(cells)) {
    fail("{.arg {arg}} must have the fit's actions: {some_of(rownames(cells))}.")
  }
  if (other$positional) other$positive <- other$positive %||% fit$payoff$positive
  stated <- other$cells[actions, outcome_columns(other, fit$outcomes %||% colnames(cells))]
  for (i in seq_along(cells)) {
    if (is_constant(stated[i])) {
      cells[[i]] <- stated[[i]]
    } else if (cell_text(stated[[i]]) != cell_text(fit$payoff$cells[[i]])) {
      fail(c(
        "{.arg {arg}} has another formula or vector for {.val {labels[i]}}, and a fit keeps no data to compute it on.",
        i = "Give a factor on that cell instead."
      ))
    }
  }
  cells
}

#' The held-out rows' `scores`, `rewards` and `baseline` under some cells, and their actions by the rule `kept` and
#' chosen `anew`
#' @inheritParams profit_sensitivity
#' @inheritParams scale_cells
#' @noRd
rules_under <- function(fit, cells) {
  held_out <- fit$held_out
  scores <- c(rescore_held_out(fit, cells), list(limits = held_out$limits))
  weight <- held_out$sample$weight
  rule <- if (fit$rule$type == "untargeted") untargeted_rule(scores$rewards, weight) else bayes_rule
  list(
    scores = scores, rewards = scores$rewards, kept = as.integer(held_out$action),
    anew = apply_policy(with_prices(rule, scores, weight), scores),
    baseline = if (is.null(held_out$today)) {
      best_baseline(scores$rewards, weight, held_out$limits)
    } else {
      given_baseline(scores$rewards, held_out$today)
    }
  )
}

#' One line of the tables
#' @inheritParams rules_under
#' @noRd
score_payoffs <- function(fit, cells) {
  under <- rules_under(fit, cells)
  figures <- lapply(under[c("kept", "anew")], function(action) {
    estimate <- estimate_gain(under$rewards, action, fit$held_out$sample, under$baseline, refit_inflation, under$scores)
    unlist(estimate[c("profit", "gain", "lower", "upper")])
  })
  c(figures$kept, stats::setNames(figures$anew, paste0(names(figures$anew), "_anew")))
}

#' The kept rule's gain as a function of a number in which the cells are linear
#' @inheritParams profit_sensitivity
#' @param cells_at Function from that number to the cells.
#' @noRd
kept_gain_line <- function(fit, cells_at) {
  held_out <- fit$held_out
  share <- held_out$sample$weight / sum(held_out$sample$weight)
  # Means are linear too, so two points give them everywhere.
  ends <- lapply(0:1, function(at) {
    rewards <- rescore_held_out(fit, cells_at(at))$rewards
    list(
      profit = sum(share * earned(rewards, as.integer(held_out$action))), actions = crossprod(share, rewards),
      today = if (!is.null(held_out$today)) sum(share * earned(rewards, held_out$today))
    )
  })
  limits <- map_costs(held_out$limits, function(cell, subject) sum(cell * share))
  function(at) {
    means <- Map(function(from, to) from + at * (to - from), ends[[1L]], ends[[2L]])
    baseline <- means$today
    if (is.null(held_out$today)) baseline <- sum(means$actions * baseline_shares(means$actions, limits))
    # Rounding must not pass for a gain.
    means$profit - baseline - 1e-12 * max(abs(means$actions))
  }
}

#' Where a concave function that starts above zero falls to it, or `NA`
#' @param gain Function of a number.
#' @param from,to Numbers.
#' @noRd
zero_of_gain <- function(gain, from, to) {
  if (gain(from) <= 0 || gain(to) > 0) NA_real_ else stats::uniroot(gain, sort(c(from, to)), tol = 1e-10)$root
}

#' @inheritParams profit_sensitivity
#' @param cells Data frame from `varied_cells()`.
#' @param one_cell Function of one of its rows and a factor, that gives all the cells.
#' @noRd
break_even_values <- function(fit, cells, one_cell) {
  factors <- vapply(seq_len(nrow(cells)), function(i) {
    gain <- kept_gain_line(fit, function(factor) one_cell(i, factor))
    sides <- c(zero_of_gain(gain, 1, -100), zero_of_gain(gain, 1, 100))
    c(sides[order(abs(sides - 1))[1L]], if (cells$value[i] < 0) rev(sides) else sides)
  }, numeric(3L))
  data.frame(
    cells[c("cell", "value")],
    break_even = factors[1L, ] * cells$value, factor = factors[1L, ], below = factors[2L, ] * cells$value,
    above = factors[3L, ] * cells$value, row.names = NULL
  )
}

#' A list of other payoffs
#' @inheritParams profit_sensitivity
#' @param labels Character vector: the cells that are not zero.
#' @noRd
payoff_draws <- function(distribution, draws, labels) {
  if (is.function(distribution)) {
    return(lapply(seq_len(draws), function(draw) distribution()))
  }
  if (is.null(distribution)) {
    # A Latin hypercube with a fixed seed, in an order that typing has no part in.
    labels <- sort(labels, method = "radix")
    even <- 1 + (2 * (seq_len(draws) - 0.5) / draws - 1) / 3
    factors <- withr::with_seed(1L, .rng_kind = "Mersenne-Twister", .rng_sample_kind = "Rejection", {
      matrix(replicate(length(labels), even[sample.int(draws)]), draws)
    })
    return(lapply(seq_len(draws), function(draw) stats::setNames(factors[draw, ], labels)))
  }
  if (!is.list(distribution) || is.object(distribution) || length(distribution) == 0L) {
    fail("{.arg distribution} must be a function that draws payoffs, or a list of draws, not {describe(distribution)}.")
  }
  distribution
}

#' @inheritParams profit_sensitivity
#' @param others List from `payoff_draws()`.
#' @noRd
expected_maximum_profit <- function(fit, others) {
  share <- fit$held_out$sample$weight / sum(fit$held_out$sample$weight)
  means <- vapply(others, function(other) {
    under <- rules_under(fit, other_cells(fit, other, "distribution"))
    profits <- vapply(under[c("anew", "kept")], function(action) sum(share * earned(under$rewards, action)), 0)
    c(profits, profits - sum(share * under$baseline$reward))
  }, numeric(4L))
  list(
    profit = mean(means[1L, ]), gain = mean(means[3L, ]), kept_profit = mean(means[2L, ]),
    kept_gain = mean(means[4L, ]), risk = mean(means[4L, ] < -1e-12 * abs(means[2L, ])), draws = length(others)
  )
}
