# A report's first page. `facts` is the list that profit_report() makes.

#' @param facts List.
#' @noRd
director_page <- function(facts) {
  list(
    verdict(facts),
    html_pair(rule_section(facts), html_section("Against the alternatives", html_plot(director_plot(facts), 220))),
    certainty_section(facts), html_pair(drivers_section(facts), risks_section(facts))
  )
}

#' Amounts per row as totals for the campaign, in words
#' @inheritParams director_page
#' @param per_row Numeric vector.
#' @noRd
in_total <- function(facts, per_row) facts$amount(per_row * facts$cases)

#' @param fit A fit.
#' @noRd
alternative <- function(fit) if (is.null(fit$untargeted)) "the best rule without a model" else fit$baseline

#' @inheritParams director_page
#' @noRd
verdict <- function(facts) {
  estimate <- facts$fit$estimate
  total <- function(x) in_total(facts, x)
  measured <- facts$later$estimate
  warning <- if (estimate$lower <= 0) {
    if (estimate$upper < 0) "It is clearly worse." else "There is no clear gain."
  } else if (isTRUE(facts$later$change$upper < 0) || isTRUE(measured$upper < 0)) {
    "But on later cases it did clearly worse than that; see below."
  }
  headline <- paste(collapse = " ", c(sprintf(
    "On %s cases, the rule should earn %s %s than %s.", money(facts$cases), total(abs(estimate$gain)),
    if (estimate$gain < 0) "less" else "more", alternative(facts$fit)
  ), warning))
  if (facts$fit$rule$type == "untargeted" && is.null(facts$fit$untargeted)) {
    headline <- sprintf("There is no evidence that choosing among cases pays. The best rule is %s.", facts$fit$baseline)
  }
  html(
    "div",
    class = c("verdict", if (!is.null(warning)) "doubt"),
    html("p", html("strong", headline)),
    html("p", sprintf(
      "The gain is between %s and %s, with 95%% confidence. The profit is %s with the rule, and %s under %s.",
      total(estimate$lower), total(estimate$upper), total(estimate$profit),
      total(zapsmall(c(estimate$baseline, estimate$upper), 9L)[1L]), facts$fit$baseline
    )),
    lapply(measured_effects(facts), html, .tag = "p")
  )
}

#' Sentences on what each action of an experiment earns if all get it
#' @inheritParams director_page
#' @noRd
measured_effects <- function(facts) {
  experiment <- facts$fit[["experiment"]]
  effects <- experiment$effects[experiment$effects$measure == "profit", ]
  if (!is.null(effects)) {
    sprintf(
      "In the experiment, \"%s\" for all changes the profit by %s (%s to %s) against \"%s\".", effects$action,
      in_total(facts, effects$effect), in_total(facts, effects$lower), in_total(facts, effects$upper),
      experiment$reference
    )
  }
}

#' @inheritParams director_page
#' @noRd
rule_section <- function(facts) {
  fit <- facts$fit
  rows <- rowSums(fit$confusion$rows)
  share <- unname(facts$later$actions$share %||% (rows / sum(rows)))
  rule <- sub("^each row", "Each case", describe_fitted_rule(fit))
  html_section(
    "The rule", html("p", rule),
    if (grepl("P(", rule, fixed = TRUE) && length(fit$outcomes) == 2L) {
      html_note(sprintf("P is the model's probability that %s.", outcome_label(fit, fit$outcomes[2L])))
    },
    if (!is.null(fit$limits)) html("p", paste("Limits:", describe_fitted_limits(fit))),
    html_table(
      list(Action = payoff_words(fit$payoff)$actions, Share = percent(share), Cases = round(share * facts$cases)),
      numbers = 2L
    )
  )
}

#' @inheritParams director_page
#' @noRd
director_plot <- function(facts) {
  round_totals <- function(limits) pretty(limits * facts$cases, 3L) / facts$cases
  actions_plot(facts$fit) +
    ggplot2::scale_x_continuous(breaks = round_totals, labels = function(x) money(round(x * facts$cases, 6L))) +
    ggplot2::labs(x = sprintf("Profit on %s cases", money(facts$cases))) +
    ggplot2::theme(plot.title = ggplot2::element_blank(), plot.subtitle = ggplot2::element_blank()) +
    ggplot2::theme(axis.text = ggplot2::element_text(size = 11), plot.margin = ggplot2::margin(4, 30, 4, 4))
}

#' @inheritParams director_page
#' @noRd
certainty_section <- function(facts) {
  fit <- facts$fit
  later <- facts$later
  span <- function(estimate) {
    do.call(sprintf, c("%s (%s to %s)", as.list(facts$amount(unlist(estimate[c("gain", "lower", "upper")])))))
  }
  html_section("How sure is it?", html_list(c(
    sprintf("The gain is %s per case, measured %s", span(fit$estimate), describe_folds(fit)),
    if (!is.null(fit$untargeted)) sprintf("Over %s, it is %s per case.", fit$untargeted$phrase, span(fit$untargeted)),
    if (is.null(later$estimate)) {
      "It has not yet been checked against the outcomes of later cases."
    } else {
      sprintf(
        "On %s later cases, the rule gained %s per case over %s%s.", money(later$rows[["scored"]]),
        span(later$estimate), later$baseline, against_promise(later$change)
      )
    },
    Caution = describe_identifiers(fit),
    if (inherits(fit, "costboost_experiment")) describe_model(fit)
  )))
}

#' @param change A backtest's, or `NULL`.
#' @noRd
against_promise <- function(change) {
  if (is.null(change)) {
    return("")
  }
  how <- if (change$upper < 0) "clearly less than" else if (change$lower > 0) "clearly more than" else "in line with"
  sprintf(": %s the promise", how)
}

#' @inheritParams director_page
#' @noRd
drivers_section <- function(facts) {
  in_money <- !is.null(facts$drivers)
  sizes <- utils::head(facts$drivers %||% stats::setNames(facts$importance$Gain, facts$importance$Feature), 6L)
  if (!any(sizes > 0) || facts$fit$rule$type == "untargeted") {
    return(html_section("What drives it?", html("p", "The rule does not rely on any feature.")))
  }
  bars <- lapply(sprintf("width: %.0fpx", 130 * sizes / max(sizes)), function(x) html("span", class = "bar", style = x))
  columns <- list(names(sizes), if (in_money) facts$amount(sizes, 2L) else percent(sizes), bars)
  names(columns) <- c("Feature", if (in_money) "Per case" else "Share", "")
  html_section(
    "What drives it?", html_table(columns, 2L),
    html_note(paste(
      if (in_money) {
        "How far each feature moves the advantage of a case's action, on average."
      } else {
        "Each feature's share in what the model learnt about the outcome."
      },
      "These are not causes."
    ))
  )
}

#' @inheritParams director_page
#' @noRd
risks_section <- function(facts) {
  later <- facts$later
  html_section("What would break it?", html_list(c(
    payoff_risks(facts),
    if (length(later$drifted) > 0L) {
      sprintf("The new cases differ from those of training, in %s.", toString(utils::head(later$drifted, 6L)))
    } else {
      "The figures hold while new cases are like those of training."
    },
    if (!inherits(facts$fit, "costboost_experiment")) "What an action earns was stated in the payoffs, not measured."
  )))
}

#' Sentences on how wrong the payoffs may be
#' @inheritParams director_page
#' @noRd
payoff_risks <- function(facts) {
  sensitivity <- facts$sensitivity
  if (is.null(sensitivity)) {
    return(NULL)
  }
  worse <- sensitivity$together[which.min(abs(sensitivity$together$error - 1 / 3)), ]
  cells <- sensitivity$break_even
  edges <- data.frame(cell = cells$cell, value = cells$value, edge = c(cells$below, cells$above))
  # Nobody mistakes a loss for an earning.
  edges <- edges[which(edges$edge / edges$value > 0), ]
  edges <- utils::head(edges[order(abs(log(edges$edge / edges$value))), ], 3L)
  c(
    sprintf(
      "If all earnings are a third smaller and all losses a third larger, the profit is %s: %s %s than %s.",
      in_total(facts, worse$profit), in_total(facts, abs(worse$gain)), if (worse$gain < 0) "less" else "more",
      alternative(facts$fit)
    ),
    if (!is.na(sensitivity$margin)) {
      sprintf("The gain is gone if they are all off by %s.", percent(signif(sensitivity$margin, 2L)))
    },
    sprintf(
      "The gain is gone if the payoff \"%s\" alone is %s, not %s.", edges$cell, facts$amount(edges$edge),
      facts$amount(edges$value)
    )
  )
}
