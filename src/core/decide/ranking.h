// What follows from sorting rows by a score: the profit curve and isotonic calibration.
#pragma once

#include "core/base/buffer.h"
#include "core/base/context.h"

namespace costboost {

// Rows that are next to each other in order of score.
struct ScoreBlock {
  double value;   // their mean score
  double total;   // of their weighted amounts
  double weight;  // of the rows
};

// Each row's amount: its value, less its baseline if there are any. Null weights are all 1.
struct Amounts {
  const double* values;
  const double* baselines;
  const double* weights;

  double weight(std::size_t row) const { return weights == nullptr ? 1 : weights[row]; }
  double weighted(std::size_t row) const {
    return weight(row) * (values[row] - (baselines == nullptr ? 0 : baselines[row]));
  }
};

struct ScoreBlocks {
  Buffer<ScoreBlock> items;
  std::size_t count = 0;
};

// One block for each distinct score, ascending. No score is NaN.
ScoreBlocks group_by_score(const double* scores, Amounts amounts, std::size_t count,
                           Context& context);

// Merges neighbours until the blocks' mean amounts rise: the least-squares monotone fit.
void pool_violators(ScoreBlocks& blocks);

// Arrays with room for a point for each block, and one more for an infinite threshold.
struct ProfitCurve {
  double* threshold;
  double* profit;
  double* share;  // of the weight at or above the threshold
};

// Rows below a threshold earn their value, and the others their baseline.
void trace_profit(const ScoreBlocks& blocks, Amounts amounts, std::size_t count, ProfitCurve out);

}  // namespace costboost
