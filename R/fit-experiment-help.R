#' Learn what each action does from an experiment
#'
#' With `treatment`, [costboost()] measures what each action does to the outcome, and targets by it: it skips those
#' who would buy anyway and those whom nothing moves. The result is an ordinary fit, with limits, a `baseline`, groups
#' and weights.
#'
#' @section Arms and payoffs:
#' The values of `treatment` match the payoff's actions by name; there may be any number. Each arm needs four rows and
#' one group for each fold. If whole schools or households were randomised, give them as `group`.
#'
#' A cell of the payoff is what the action earns when that outcome follows it. With a numeric outcome, each action is
#' one formula that may use the outcome's column, or `y` where there is no model formula. It need not be linear:
#' `~ 0.3 * spend - 5 * (spend > 0)` gets a model of `spend` and one of `spend > 0`.
#'
#' @section Chances:
#' | `propensity` | The arms were |
#' | --- | --- |
#' | `NULL` | drawn at their observed shares |
#' | `c(coupon = 0.2, nothing = 0.8)` | drawn at these shares |
#' | a column, formula or vector | drawn with these chances: each row's, of the action that it got |
#' | `"estimate"` | not drawn at random, so their chances are fitted |
#'
#' It is an error if the features predict arms that were said to have fixed shares, or if the arms' sizes contradict
#' the chances. Estimated chances give right figures only if nothing besides the features had a part in both the arm and
#' the outcome. A row with a chance of 1, or with an estimated chance of any arm below a tenth of that arm's share,
#' has no overlap. The rule still decides such rows, but they count as no gain and are left out of the average effects.
#'
#' @section When targeting does not help:
#' The rule targets only if its gain over the best untargeted rule has a 95% interval above zero. Otherwise the printout
#' says so, and the fit acts as that untargeted rule does: all rows get the same action, or where a limit leaves room
#' for only some, those that the model ranks first. `$estimate` is always that of the rule in use, and `$targeting` is
#' the gain that was tested. `predict(type = "value")` gives the model's values either way.
#'
#' @section Method:
#' Boosted trees fit the outcome over all arms. Trees of depth 3, and up to 300,000 rows also of depth 1, then fit each
#' arm's effect on the loss of Nie and Wager's R-learner. A regression on held-out rows weighs those, and shrinks them
#'   towards an effect that is
#' the same for all rows. Tree parameters that you give act on all these models. Held-out rows are scored by doubly
#' robust estimates, which hold even if the models are poor, provided that the chances are right.
#'
#' @section The fit:
#' * `predict(type = "value")` has a column for each action.
#' * `predict(type = "prob")` has the positive outcome's probability under each action; without a positive outcome, a
#'   column for each `action:outcome`.
#' * `$experiment$effects` is a data frame of each `action`'s average `effect` on each `measure`, with `lower` and
#'   `upper`. It is against `$experiment$reference`: the action that would earn most if none changed the outcome.
#' * `$booster` has an output for each model of the method, before they are weighed. To see what drives a decision, use
#'   [decision_reasons()].
#' * [backtest()] needs a later experiment with the same columns.
#' * [xgb.save()] stores the fit in a file that xgboost refuses, since its trees alone are not the model.
#'
#' @references Nie and Wager (2021). Quasi-oracle estimation of heterogeneous treatment effects. *Biometrika* 108(2).
#' @seealso [autoplot.costboost_experiment()], `vignette("experiments")`
#' @examples
#' course <- payoff_table(course = ~ 10 * score - 30, nothing = ~ 10 * score)
#' fit <- costboost(score ~ ., schools, course, treatment = "arm", group = "school", seed = 1)
#' fit
#' predict(fit, head(schools), type = "value")
#' @name costboost-experiments
NULL
