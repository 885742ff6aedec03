#include "core/model/tree.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace costboost {
namespace {

void require(bool holds, const char* fault) {
  if (!holds) throw Error(std::string("The model is damaged: ") + fault + ".");
}

}  // namespace

void validate(const Tree& tree, std::size_t features) {
  require(!tree.empty(), "a tree has no nodes");
  std::size_t next_child = 1;
  std::size_t depth = 0;
  std::size_t level_end = 1;
  for (std::size_t i = 0; i < tree.size(); ++i) {
    const Node& node = tree[i];
    require(i < next_child, "a node has no parent");
    if (i == level_end) {
      level_end = next_child;
      require(++depth <= kMostDepth, "a tree is over 1,000 levels deep");
    }
    require(std::isfinite(node.value) && std::isfinite(node.cover),
            "a node's value or cover is not finite");
    if (node.leaf()) continue;
    require(static_cast<std::size_t>(node.left) == next_child && next_child + 1 < tree.size(),
            "a node's children are out of place");
    next_child += 2;
    require(static_cast<std::size_t>(node.feature) < features, "a split uses an unknown feature");
    require(!std::isnan(node.threshold), "a threshold is not a number");
    require(std::all_of(
                node.categories.begin(), node.categories.end(),
                [](std::int32_t level) { return static_cast<std::size_t>(level) < kMostLevels; }),
            "a split lists an impossible level");
  }
}

}  // namespace costboost
