// A tree under construction, and the order in which its nodes are expanded.
#pragma once

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/grow/split.h"
#include "core/model/tree.h"

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

namespace costboost {

// `State` is what a tree method keeps about a node's rows.
template <class State>
struct GrowingNode {
  Sums sums{};
  std::size_t rows = 0;
  std::size_t depth = 0;
  Seed seed;
  Split split;
  std::array<GrowingNode*, 2> children{};  // left, right; null in a leaf
  State state;
};

template <class State>
class GrowingTree {
 public:
  using Growing = GrowingNode<State>;

  GrowingTree(const TreeParams& params, Seed seed, const Context& context)
      : params_(params), arenas_(context.workers()) {
    root_.seed = seed;
  }

  Growing& root() { return root_; }

  bool may_split(const Growing& node) const {
    return (params_.max_depth == 0 || node.depth < params_.max_depth) &&
           heavy_enough(node.sums.h / 2, params_.penalty);
  }

  float value(const Growing& node) const {
    return node_weight(node.sums, params_.penalty) * params_.eta;
  }

  // Calls expand(node, context) on each node that has found a split, with its two children in
  // place; `expand` counts their rows and searches their splits. Nodes above `shared_rows` rows get
  // all threads, one node at a time. Smaller ones become whole subtrees for one thread each.
  template <class Expand>
  void grow(std::size_t shared_rows, Context& context, const Expand& expand) {
    const std::size_t threads = context.threads();
    shared_rows = threads == 1 ? 0 : std::max(shared_rows, root_.rows / (2 * threads));
    std::vector<Growing*> subtrees;
    const auto run_subtrees = [&] {
      std::sort(subtrees.begin(), subtrees.end(),
                [](const Growing* a, const Growing* b) { return a->rows > b->rows; });
      context.for_each(subtrees.size(), [&](std::size_t i, Context& inner) {
        descend(*subtrees[i], inner, expand, [](Growing&) { return false; });
      });
      subtrees.clear();
    };
    descend(root_, context, expand, [&](Growing& node) {
      if (node.rows > shared_rows || &node == &root_) return false;
      subtrees.push_back(&node);
      // Each waiting node holds a histogram.
      if (subtrees.size() == 8 * threads) run_subtrees();
      return true;
    });
    run_subtrees();
  }

  // The nodes that can be reached from the root, level by level.
  std::vector<Growing*> nodes() {
    std::vector<Growing*> order{&root_};
    for (std::size_t i = 0; i < order.size(); ++i) {
      const std::array<Growing*, 2> children = order[i]->children;
      if (children[0] != nullptr) order.insert(order.end(), children.begin(), children.end());
    }
    return order;
  }

  Tree finish() {
    Tree tree;
    std::int32_t next_child = 1;
    for (const Growing* grown : nodes()) {
      Node& node = tree.emplace_back();
      node.value = value(*grown);
      node.cover = static_cast<float>(grown->sums.h);
      if (grown->children[0] == nullptr) continue;
      node.left = next_child;
      next_child += 2;
      node.feature = static_cast<std::int32_t>(grown->split.feature);
      node.threshold = grown->split.threshold;
      node.categories = grown->split.categories;
      node.default_left = grown->split.default_left;
      node.gain = grown->split.gain;
    }
    return tree;
  }

 private:
  // Depth first and smaller child first, so that at most log2(rows) nodes wait.
  template <class Expand, class Defer>
  void descend(Growing& top, Context& context, const Expand& expand, const Defer& defer) {
    std::vector<Growing*> waiting{&top};
    while (!waiting.empty()) {
      Growing& node = *waiting.back();
      waiting.pop_back();
      if (!node.split.found() || defer(node)) continue;
      for (std::size_t side = 0; side < 2; ++side) {
        Growing& child = arenas_[context.worker()].emplace_back();
        child.sums = side == 0 ? node.split.left : node.sums - node.split.left;
        child.depth = node.depth + 1;
        child.seed = node.seed.child(kChildStream + side);
        node.children[side] = &child;
      }
      expand(node, context);
      const std::size_t smaller = node.children[0]->rows <= node.children[1]->rows ? 0 : 1;
      waiting.push_back(node.children[1 - smaller]);
      waiting.push_back(node.children[smaller]);
    }
  }

  // Past the positions that a node's own column sample draws from.
  static constexpr std::uint64_t kChildStream = std::uint64_t{1} << 32;

  const TreeParams& params_;
  Growing root_;
  std::vector<std::deque<Growing>> arenas_;  // one for each worker
};

}  // namespace costboost
