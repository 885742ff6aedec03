// Refits the trees of an earlier model to new data, without growing new splits.
#pragma once

#include "core/data/table.h"
#include "core/grow/grower.h"

#include <vector>

namespace costboost {

enum class Update {
  kRefresh,            // each node's cover, gain and value, from the new gradients
  kRefreshStatistics,  // the same, but the leaves keep their values
  kPrune               // undoes the splits that gain too little or lie too deep, from the bottom up
};

// In place of growing a tree, takes the given one at the job's index through the steps.
class Updater : public Grower {
 public:
  Updater(const Table& table, const std::vector<Tree>& trees, const std::vector<Update>& steps)
      : table_(table), trees_(trees), steps_(steps), leaves_(table.rows()) {}

  Tree grow(const TreeJob& job, Context& context) override;

 private:
  const Table& table_;
  const std::vector<Tree>& trees_;
  const std::vector<Update>& steps_;
  Buffer<std::uint32_t> leaves_;
};

}  // namespace costboost
