// What follows from sorting rows by a score: the profit curve and isotonic calibration.
#pragma once

#include "core/base/buffer.h"
#include "core/base/context.h"

namespace costboost {

// Rows that are next to each other in order of score.
struct ScoreBlock {
  double value;  // their mean score
  double total;  // of their amounts
  double rows;
};

// Each row's amount: its value, less its baseline if there are any.
struct Amounts {
  const double* values;
  const double* baselines;

  double operator[](std::size_t row) const {
    return values[row] - (baselines == nullptr ? 0 : baselines[row]);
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

}  // namespace costboost
