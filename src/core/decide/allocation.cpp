#include "core/decide/allocation.h"

#include <algorithm>

namespace costboost {

Room::Room(const Allocation& problem, const std::vector<Row>& actions) : Room(problem) {
  // Sums of blocks keep the rounding of many millions of rows within rounding().
  constexpr std::size_t kBlock = 1024;
  std::vector<double> used(problem.limits());
  for (std::size_t begin = 0; begin < problem.rows; begin += kBlock) {
    for (std::size_t row = begin; row < std::min(problem.rows, begin + kBlock); ++row) {
      for (const Use& use : problem.uses[actions[row]]) {
        used[use.limit] += problem.weight(row) * use.of(row);
      }
    }
    for (std::size_t limit = 0; limit < used.size(); ++limit) left_[limit] -= used[limit];
    std::fill(used.begin(), used.end(), 0);
  }
}

bool Room::any_exceeded() const {
  for (std::size_t limit = 0; limit < left_.size(); ++limit) {
    if (exceeded(limit)) return true;
  }
  return false;
}

bool Room::fits(std::size_t row, std::size_t from, std::size_t to) const {
  return std::all_of(problem_->uses[to].begin(), problem_->uses[to].end(), [&](const Use& use) {
    const double more = problem_->weight(row) * (use.of(row) - problem_->use(row, from, use.limit));
    return more <= left(use.limit) + rounding(use.limit);
  });
}

void fail_impossible_limits() {
  throw Error("The limits cannot all be met: they leave some rows without an action.");
}

}  // namespace costboost
