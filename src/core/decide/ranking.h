// What follows from sorting rows by a score: the profit curve and isotonic calibration.
#pragma once

#include "core/base/types.h"

#include <vector>

namespace costboost {

// Rows that are next to each other in order of score.
struct ScoreBlock {
  double score;  // their mean score
  double total;  // of their values
  double rows;
};

// One block for each distinct score, ascending. No score is NaN.
std::vector<ScoreBlock> group_by_score(const double* scores, const double* values,
                                       std::size_t count);

// Merges neighbours until the blocks' mean values rise: the least-squares monotone fit.
std::vector<ScoreBlock> pool_violators(const std::vector<ScoreBlock>& blocks);

}  // namespace costboost
