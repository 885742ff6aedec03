// Decisions, profits and calibration, on any classifier's probabilities.
#include <RcppArmadillo.h>

#include "bind_util.h"

#include "core/decide/capacity.h"
#include "core/decide/ranking.h"

namespace costboost {
namespace {

constexpr std::size_t kTaskRows = 65536;

Probabilities<double> as_probabilities(const Rcpp::NumericVector& prob, const Rcpp::List& cells) {
  // A stored fit may be damaged.
  if (std::max(2, Rf_ncols(prob)) != Rf_ncols(cells) || Rf_nrows(cells) == 0) {
    throw Error("The payoffs do not fit the probabilities.");
  }
  return {prob.begin(), static_cast<std::size_t>(Rf_nrows(prob)),
          static_cast<std::size_t>(Rf_ncols(prob))};
}

// A matrix of rows by actions, filled by value(row, action).
template <class Value>
Rcpp::NumericMatrix by_action(std::size_t rows, const Payoffs& payoffs, Value value) {
  Rcpp::NumericMatrix matrix(
      Rcpp::no_init(static_cast<int>(rows), static_cast<int>(payoffs.actions)));
  double* out = matrix.begin();
  for (std::size_t action = 0; action < payoffs.actions; ++action) {
    for (std::size_t row = 0; row < rows; ++row) *out++ = value(row, action);
  }
  return matrix;
}

}  // namespace

Payoffs as_payoffs(const Rcpp::List& cells, std::size_t rows) {
  Payoffs payoffs{
      static_cast<std::size_t>(Rf_nrows(cells)), static_cast<std::size_t>(Rf_ncols(cells)), {}};
  for (SEXP cell : cells) {
    const auto length = static_cast<std::size_t>(Rf_xlength(cell));
    if (TYPEOF(cell) != REALSXP || (length != 1 && length != rows))
      throw Error("The payoffs do not fit the rows.");
    payoffs.cells.push_back({REAL(cell), length == 1 ? 0U : 1U});
  }
  return payoffs;
}

}  // namespace costboost

// Each row's action, counted from one. `capacities` is empty, or has a value for each action.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector best_actions(const Rcpp::NumericVector& prob, const Rcpp::List& cells,
                                 const std::vector<std::size_t>& capacities,
                                 const Rcpp::List& resources) {
  using namespace costboost;
  const Probabilities<double> probabilities = as_probabilities(prob, cells);
  const Payoffs payoffs = as_payoffs(cells, probabilities.rows);
  std::vector<Row> actions(probabilities.rows);
  Resources usable = as_resources(resources);
  usable.threads = std::min(usable.threads, actions.size() / kTaskRows + 1);
  with_context(usable, [&](Context& context) {
    context.for_ranges(actions.size(), kTaskRows, [&](Range rows, Context&) {
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        actions[row] = static_cast<Row>(payoffs.best_action(row, probabilities.of_row(row)));
      }
    });
    if (!capacities.empty()) enforce_capacity(payoffs, probabilities, capacities, actions, context);
  });
  return {actions.begin(), actions.end(), [](Row action) { return static_cast<int>(action) + 1; }};
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix expected_profits(const Rcpp::NumericVector& prob, const Rcpp::List& cells) {
  using namespace costboost;
  const Probabilities<double> probabilities = as_probabilities(prob, cells);
  const Payoffs payoffs = as_payoffs(cells, probabilities.rows);
  return by_action(probabilities.rows, payoffs, [&](std::size_t row, std::size_t action) {
    return payoffs.expected(row, action, probabilities.of_row(row));
  });
}

// What each row would have earned under each action. Outcomes count from one.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix realised_profits(const Rcpp::IntegerVector& outcome, const Rcpp::List& cells) {
  using namespace costboost;
  const auto rows = static_cast<std::size_t>(outcome.size());
  const Payoffs payoffs = as_payoffs(cells, rows);
  return by_action(rows, payoffs,
                   [&, codes = outcome.begin()](std::size_t row, std::size_t action) {
                     return payoffs.at(row, action, static_cast<std::size_t>(codes[row] - 1));
                   });
}

// The `score`, `total` of `value` and number of `rows` of each block, by ascending score. With
// `monotone`, blocks are pooled until their mean values rise.
// [[Rcpp::export(rng = false)]]
Rcpp::List score_blocks(const Rcpp::NumericVector& score, const Rcpp::NumericVector& value,
                        bool monotone) {
  using namespace costboost;
  std::vector<ScoreBlock> blocks =
      group_by_score(score.begin(), value.begin(), static_cast<std::size_t>(score.size()));
  if (monotone) blocks = pool_violators(blocks);
  const auto column = [&](double ScoreBlock::*member) {
    return Rcpp::NumericVector(blocks.begin(), blocks.end(), std::mem_fn(member));
  };
  return Rcpp::List::create(Rcpp::Named("score") = column(&ScoreBlock::score),
                            Rcpp::Named("total") = column(&ScoreBlock::total),
                            Rcpp::Named("rows") = column(&ScoreBlock::rows));
}

// The intercept and slope of a logistic regression of `target` on `logit`, by damped Newton steps.
// A faint pull towards the identity keeps it defined when all the logits are equal.
// [[Rcpp::export(rng = false)]]
std::vector<double> logistic_line(const arma::vec& logit, const arma::vec& target) {
  constexpr double kPull = 1e-4;
  const arma::vec2 identity{0, 1};
  const arma::mat design = arma::join_rows(arma::ones(logit.n_elem), logit);
  const auto loss = [&](const arma::vec2& line) {
    const arma::vec margin = design * line;
    return arma::accu((margin + arma::abs(margin)) / 2 +
                      arma::log1p(arma::exp(-arma::abs(margin))) - target % margin) +
           kPull / 2 * arma::dot(line - identity, line - identity);
  };
  arma::vec2 line = identity;
  double current = loss(line);
  for (int iteration = 0; iteration < 100; ++iteration) {
    const arma::vec p = 1 / (1 + arma::exp(-design * line));
    const arma::mat22 hessian =
        design.t() * (design.each_col() % (p % (1 - p))) + kPull * arma::eye(2, 2);
    arma::vec2 step = arma::pinv(hessian) * (design.t() * (p - target) + kPull * (line - identity));
    double next = loss(line - step);
    for (; next > current && arma::norm(step) > 1e-7; next = loss(line - step)) step /= 2;
    line -= step;
    current = next;
    if (arma::norm(step) <= 1e-7) break;
  }
  return {line[0], line[1]};
}
