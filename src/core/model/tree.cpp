#include "core/model/tree.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace costboost {
namespace {

[[noreturn]] void damaged(const char* fault) {
  throw Error(std::string("The model is damaged: ") + fault + ".");
}

COSTBOOST_INLINE void require(bool holds, const char* fault) {
  if (!holds) damaged(fault);
}

void validate_levels(const Node& node) {
  require(!node.leaf(), "a leaf lists levels");
  require(std::is_sorted(node.categories.begin(), node.categories.end()),
          "a split's levels are out of order");
  require(node.categories.front() >= 0 &&
              static_cast<std::size_t>(node.categories.back()) < kMostLevels,
          "a split lists an impossible level");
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
    require(!std::isnan(node.threshold), "a threshold is not a number");
    if (!node.categories.empty()) validate_levels(node);
    // Leaves and splits alternate at random, so a mask tells them apart and not a branch.
    const std::size_t split = 0 - static_cast<std::size_t>(!node.leaf());
    require(((static_cast<std::size_t>(node.left) ^ next_child) & split) == 0,
            "a node's children are out of place");
    require(((std::size_t{1} + static_cast<std::uint32_t>(node.feature)) & split) <= features,
            "a split uses an unknown feature");
    next_child += 2 & split;
  }
  require(next_child == tree.size(), "a node's children are out of place");
}

}  // namespace costboost
