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

// Takes the steps in turn, and writes each row's leaf in the result. Margins are left alone.
Tree update_tree(Tree tree, const std::vector<Update>& steps, const TreeJob& job,
                 const Table& table, std::uint32_t* leaves, Context& context);

}  // namespace costboost
