// Decisions, profits and calibration, on any classifier's probabilities.
#include <RcppArmadillo.h>

#include "bind_util.h"

#include <numeric>

#include "core/decide/capacity.h"
#include "core/decide/ranking.h"

namespace costboost {
namespace {

constexpr std::size_t kTaskRows = 65536;

Resources resources_for(std::size_t rows, const Rcpp::List& resources) {
  Resources usable = as_resources(resources);
  usable.threads = std::min(usable.threads, rows / kTaskRows + 1);
  return usable;
}

ScoreBlocks blocks_of(const Rcpp::NumericVector& score, Amounts amounts,
                      const Rcpp::List& resources) {
  const auto rows = static_cast<std::size_t>(score.size());
  ScoreBlocks blocks;
  with_context(resources_for(rows, resources), [&](Context& context) {
    blocks = group_by_score(score.begin(), amounts, rows, context);
  });
  return blocks;
}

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
  with_context(resources_for(actions.size(), resources), [&](Context& context) {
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

// The `score`, `total` of `value` and number of `rows` of blocks whose mean values rise with the
// score.
// [[Rcpp::export(rng = false)]]
Rcpp::List monotone_blocks(const Rcpp::NumericVector& score, const Rcpp::NumericVector& value,
                           const Rcpp::List& resources) {
  using namespace costboost;
  ScoreBlocks blocks = blocks_of(score, {value.begin(), nullptr}, resources);
  pool_violators(blocks);
  const auto column = [&](double ScoreBlock::*member) {
    return Rcpp::NumericVector(blocks.items.data(), blocks.items.data() + blocks.count,
                               std::mem_fn(member));
  };
  return Rcpp::List::create(Rcpp::Named("score") = column(&ScoreBlock::value),
                            Rcpp::Named("total") = column(&ScoreBlock::total),
                            Rcpp::Named("rows") = column(&ScoreBlock::rows));
}

// The `profit` and `share` at or above each distinct `threshold`, and at Inf. `sides` are the
// columns of `realised` that rows earn below and above it, counted from one.
// [[Rcpp::export(rng = false)]]
Rcpp::List threshold_curve(const Rcpp::NumericVector& prob, const Rcpp::NumericMatrix& realised,
                           const std::vector<int>& sides, const Rcpp::List& resources) {
  using namespace costboost;
  const auto side = [&](std::size_t which) {
    return realised.begin() + prob.size() * (sides.at(which) - 1);
  };
  const ScoreBlocks blocks = blocks_of(prob, {side(0), side(1)}, resources);
  const auto points = static_cast<R_xlen_t>(blocks.count + 1);
  Rcpp::NumericVector threshold(Rcpp::no_init(points));
  Rcpp::NumericVector profit(Rcpp::no_init(points));
  Rcpp::NumericVector share(Rcpp::no_init(points));
  // As precise as R's own sums.
  long double total = std::accumulate(side(1), side(1) + prob.size(), 0.0L);
  const auto rows = static_cast<double>(prob.size());
  double above = rows;
  for (R_xlen_t i = 0; i < points; ++i) {
    const ScoreBlock block =
        i + 1 < points ? blocks.items[static_cast<std::size_t>(i)] : ScoreBlock{kInfinity, 0, 0};
    threshold[i] = block.value;
    profit[i] = static_cast<double>(total);
    share[i] = above / rows;
    total += block.total;
    above -= block.rows;
  }
  return Rcpp::List::create(Rcpp::Named("threshold") = threshold, Rcpp::Named("profit") = profit,
                            Rcpp::Named("share") = share);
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
