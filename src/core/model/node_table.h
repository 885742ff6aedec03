// A view of the table of nodes in which a booster keeps its trees; see CONTRIBUTING.md.
#pragma once

#include "core/model/tree.h"

#include <functional>

namespace costboost {

struct NodeTable {
  std::size_t trees = 0;
  std::int32_t* tree_size = nullptr;

  std::size_t nodes = 0;
  std::int32_t* left = nullptr;
  std::int32_t* feature = nullptr;
  double* threshold = nullptr;
  std::int32_t* default_left = nullptr;
  double* value = nullptr;
  double* gain = nullptr;
  double* cover = nullptr;
  std::int32_t* category_count = nullptr;

  std::size_t listed = 0;
  std::int32_t* categories = nullptr;
};

// A table with the sizes that the trees need, and as yet no columns.
NodeTable sized_for(const std::vector<Tree>& trees);
void store_trees(const std::vector<Tree>& trees, const NodeTable& table);

// Hands over each tree in turn, not yet validated. Throws if the table's counts do not add up.
void for_each_tree(const NodeTable& table, const std::function<void(const Tree&)>& visit);

}  // namespace costboost
