// Decisions, profits and calibration, on any classifier's probabilities.
#include <RcppArmadillo.h>

#include "bind_util.h"

#include "core/decide/calibration.h"
#include "core/decide/ranking.h"
#include "core/decide/row_hash.h"

namespace costboost {
namespace {

constexpr std::size_t kTaskRows = 65536;

Resources resources_for(std::size_t rows, const Rcpp::List& resources) {
  Resources usable = as_resources(resources);
  usable.threads = std::min(usable.threads, rows / kTaskRows + 1);
  return usable;
}

// Null unless there is a weight for each row.
const double* weights_of(const ReadOnly<double>& weights, std::size_t rows) {
  return weights.size() == rows ? weights.data() : nullptr;
}

ScoreBlocks blocks_of(const ReadOnly<double>& score, Amounts amounts, const Rcpp::List& resources) {
  ScoreBlocks blocks;
  with_context(resources_for(score.size(), resources), [&](Context& context) {
    blocks = group_by_score(score.data(), amounts, score.size(), context);
  });
  return blocks;
}

Probabilities<double> as_probabilities(SEXP prob, const ReadOnly<double>& values,
                                       const Rcpp::List& cells) {
  // A stored fit may be damaged.
  if (std::max(2, Rf_ncols(prob)) != Rf_ncols(cells) || Rf_nrows(cells) == 0) {
    throw Error("The payoffs do not fit the probabilities.");
  }
  return {values.data(), static_cast<std::size_t>(Rf_nrows(prob)),
          static_cast<std::size_t>(Rf_ncols(prob))};
}

// A matrix of rows by actions, filled by value(row, action).
template <class Value>
Rcpp::NumericMatrix by_action(std::size_t rows, const Payoffs& payoffs, Value value) {
  Rcpp::NumericMatrix matrix(
      Rcpp::no_init(static_cast<int>(rows), static_cast<int>(payoffs.actions)));
  arma::mat view(matrix.begin(), matrix.nrow(), matrix.ncol(), false, true);
  for (arma::uword action = 0; action < view.n_cols; ++action) {
    for (arma::uword row = 0; row < view.n_rows; ++row) view.at(row, action) = value(row, action);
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
    const ReadOnly<double> values(cell);
    payoffs.cells.push_back({values.data(), length == 1 ? 0U : 1U, values.owner()});
  }
  return payoffs;
}

}  // namespace costboost

// Each row's action by the Bayes rule, counted from one.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector best_actions(SEXP prob, const Rcpp::List& cells, const Rcpp::List& resources) {
  using namespace costboost;
  const ReadOnly<double> values(prob);
  const Probabilities<double> probabilities = as_probabilities(prob, values, cells);
  const Payoffs payoffs = as_payoffs(cells, probabilities.rows);
  Rcpp::IntegerVector actions(Rcpp::no_init(static_cast<R_xlen_t>(probabilities.rows)));
  int* out = actions.begin();
  with_context(resources_for(probabilities.rows, resources), [&](Context& context) {
    context.for_ranges(probabilities.rows, kTaskRows, [&](Range rows, Context&) {
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        out[row] = static_cast<int>(payoffs.best_action(row, probabilities.of_row(row))) + 1;
      }
    });
  });
  return actions;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix expected_profits(SEXP prob, const Rcpp::List& cells) {
  using namespace costboost;
  const ReadOnly<double> values(prob);
  const Probabilities<double> probabilities = as_probabilities(prob, values, cells);
  const Payoffs payoffs = as_payoffs(cells, probabilities.rows);
  return by_action(probabilities.rows, payoffs, [&](std::size_t row, std::size_t action) {
    return payoffs.expected(row, action, probabilities.of_row(row));
  });
}

// What each row would have earned under each action. Outcomes count from one.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix realised_profits(SEXP outcome, const Rcpp::List& cells) {
  using namespace costboost;
  const ReadOnly<int> codes(outcome);
  const Payoffs payoffs = as_payoffs(cells, codes.size());
  if (std::any_of(codes.begin(), codes.end(),
                  [outcomes = Rf_ncols(cells)](int code) { return code < 1 || code > outcomes; })) {
    throw Error("The outcomes do not fit the payoffs.");
  }
  return by_action(codes.size(), payoffs, [&](std::size_t row, std::size_t action) {
    return payoffs.at(row, action, static_cast<std::size_t>(codes[row] - 1));
  });
}

// The `score`, weighted `total` of `value` and `weight` of blocks whose mean values rise with the
// score.
// [[Rcpp::export(rng = false)]]
Rcpp::List monotone_blocks(SEXP score, SEXP value, SEXP weight, const Rcpp::List& resources) {
  using namespace costboost;
  const ReadOnly<double> scores(score);
  const ReadOnly<double> values(value);
  const ReadOnly<double> weights(weight);
  ScoreBlocks blocks =
      blocks_of(scores, {values.data(), nullptr, weights_of(weights, scores.size())}, resources);
  pool_violators(blocks);
  const auto column = [&](double ScoreBlock::*member) {
    return Rcpp::NumericVector(blocks.items.data(), blocks.items.data() + blocks.count,
                               std::mem_fn(member));
  };
  return Rcpp::List::create(Rcpp::Named("score") = column(&ScoreBlock::value),
                            Rcpp::Named("total") = column(&ScoreBlock::total),
                            Rcpp::Named("weight") = column(&ScoreBlock::weight));
}

// The `profit` and `share` at or above each distinct `threshold`, and at Inf. `sides` are the
// columns of `rewards` that rows earn below and above it, counted from one.
// [[Rcpp::export(rng = false)]]
Rcpp::List threshold_curve(SEXP prob, SEXP rewards, const std::vector<std::size_t>& sides,
                           SEXP weight, const Rcpp::List& resources) {
  using namespace costboost;
  const ReadOnly<double> scores(prob);
  const ReadOnly<double> earned(rewards);
  const ReadOnly<double> weights(weight);
  const std::size_t rows = scores.size();
  const auto side = [&](std::size_t which) { return earned.data() + rows * (sides.at(which) - 1); };
  const Amounts amounts{side(0), side(1), weights_of(weights, rows)};
  const ScoreBlocks blocks = blocks_of(scores, amounts, resources);
  const auto points = static_cast<R_xlen_t>(blocks.count + 1);
  Rcpp::NumericVector threshold(Rcpp::no_init(points));
  Rcpp::NumericVector profit(Rcpp::no_init(points));
  Rcpp::NumericVector share(Rcpp::no_init(points));
  trace_profit(blocks, amounts, rows, {threshold.begin(), profit.begin(), share.begin()});
  return Rcpp::List::create(Rcpp::Named("threshold") = threshold, Rcpp::Named("profit") = profit,
                            Rcpp::Named("share") = share);
}

// The intercept and slope of a logistic regression of `target` on `logit`.
// [[Rcpp::export(rng = false)]]
std::vector<double> logistic_line(SEXP logit, SEXP target, SEXP weight,
                                  const Rcpp::List& resources) {
  using namespace costboost;
  const ReadOnly<double> logits(logit);
  const ReadOnly<double> targets(target);
  const ReadOnly<double> weights(weight);
  const std::size_t rows = logits.size();
  Line line;
  with_context(resources_for(rows, resources), [&](Context& context) {
    line = fit_logistic_line(logits.data(), {targets.data(), nullptr, weights_of(weights, rows)},
                             rows, context);
  });
  return {line.intercept, line.slope};
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector row_hashes(const Rcpp::List& features, const Rcpp::List& resources) {
  using namespace costboost;
  const Table table = as_table(features);
  Rcpp::NumericVector hashes(Rcpp::no_init(static_cast<R_xlen_t>(table.rows())));
  double* out = hashes.begin();
  with_context(resources_for(table.rows(), resources),
               [&](Context& context) { hash_rows(table, out, context); });
  return hashes;
}
