// A trained tree.
#pragma once

#include "core/base/types.h"

#include <vector>

namespace costboost {

// A row goes left when its value is below `threshold` or, at a categorical split, when its level is
// not among `categories`. A missing value follows `default_left`.
struct Node {
  static constexpr std::int32_t kLeaf = -1;

  std::int32_t left = kLeaf;  // the right child is the next node
  std::int32_t feature = 0;
  double threshold = 0;
  std::vector<std::int32_t> categories;  // ascending; empty at a numeric split
  bool default_left = false;
  float value = 0;  // the node's weight times the learning rate
  float gain = 0;
  float cover = 0;  // sum of hessians

  bool leaf() const { return left == kLeaf; }
};

// Nodes level by level from the root.
using Tree = std::vector<Node>;

// How trees follow each other: within a round, by output and then by member of its forest.
struct TreeOrder {
  std::size_t outputs = 1;
  std::size_t parallel = 1;

  std::size_t per_round() const { return outputs * parallel; }
  std::size_t output(std::size_t tree) const { return tree / parallel % outputs; }
};

// Throws unless the tree is safe to walk over `features` columns. Stored models are not trusted.
void validate(const Tree& tree, std::size_t features);

}  // namespace costboost
