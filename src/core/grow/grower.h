// What the boosting loop asks of a tree method.
#pragma once

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/grow/tree_params.h"
#include "core/model/tree.h"

namespace costboost {

// Each array has one entry for every row of the data.
struct TreeJob {
  const TreeParams& params;
  Gradient* gradients;              // overwritten; zero for rows that are not in training
  const std::uint8_t* in_training;  // null: all rows are
  float* margins;                   // the new tree is added for all rows, in training or not
  Seed seed;
  std::uint32_t* leaves =
      nullptr;            // if set, it gets each row's leaf, and the margins stay as they are
  std::size_t index = 0;  // among the trees of this run
};

// A grower owns scratch space, so it grows one tree at a time. It only reads the data.
class Grower {
 public:
  virtual ~Grower() = default;
  virtual Tree grow(const TreeJob& job, Context& context) = 0;

  // One tree for each job.
  virtual std::vector<Tree> grow_together(const std::vector<TreeJob>& jobs, Context& context) {
    std::vector<Tree> trees(jobs.size());
    for (std::size_t i = 0; i < jobs.size(); ++i) trees[i] = grow(jobs[i], context);
    return trees;
  }
};

}  // namespace costboost
