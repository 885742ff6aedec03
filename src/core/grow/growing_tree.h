// A tree under construction, and the order in which its nodes are expanded.
#pragma once

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/grow/split.h"
#include "core/model/tree.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <vector>

namespace costboost {

// `State` is what a tree method keeps about a node's rows.
template <class State>
struct GrowingNode {
  Sums sums{};
  std::size_t rows = 0;
  std::vector<std::size_t> path;  // the features that its ancestors split on
  float weight = 0;
  Bounds bounds;  // on the weights of its descendants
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

  void set_sums(Growing& node, const Sums& sums) const {
    node.sums = sums;
    node.weight = node_weight(sums, params_.penalty, node.bounds);
  }

  bool may_split(const Growing& node) const {
    return node.path.size() < (params_.max_depth == 0 ? kMostDepth : params_.max_depth) &&
           heavy_enough(node.sums.h / 2, params_.penalty);
  }

  float value(const Growing& node) const { return node.weight * params_.eta; }

  SplitSearch search(const Growing& node, Isa isa, Split& best) const {
    return {params_, node.sums, node.weight, node.bounds, isa, best};
  }

  // Calls expand(node, context) on each node that has found a split, with its two children in
  // place; `expand` counts their rows and searches their splits. Nodes above `shared_rows` rows get
  // all threads, one node at a time. Smaller ones become whole subtrees for one thread each.
  template <class Expand>
  void grow(std::size_t shared_rows, Context& context, const Expand& expand) {
    const std::size_t threads = context.threads();
    if (params_.max_leaves > 0) {
      grow_to_limit(threads == 1 ? 0 : std::max(shared_rows, root_.rows / (4 * threads)), context,
                    expand);
      return;
    }
    shared_rows = threads == 1 ? 0 : std::max(shared_rows, root_.rows / (2 * threads));
    std::vector<Growing*> subtrees;
    const auto run_subtrees = [&] {
      largest_first(subtrees, context, [&](Growing& top, Context& inner) {
        descend(top, inner, expand, [](Growing&) { return false; });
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
  void add_children(Growing& node, const Context& context) {
    for (std::size_t side = 0; side < 2; ++side) {
      Growing& child = arenas_[context.worker()].emplace_back();
      child.bounds = node.bounds;
      set_sums(child, side == 0 ? node.split.left : node.sums - node.split.left);
      child.path = node.path;
      child.path.push_back(node.split.feature);
      child.seed = node.seed.child(kChildStream + side);
      node.children[side] = &child;
    }
    const int direction = params_.direction(node.split.feature);
    if (direction == 0) return;
    const float middle = (node.children[0]->weight + node.children[1]->weight) / 2;
    node.children[direction > 0 ? 0 : 1]->bounds.highest = middle;
    node.children[direction > 0 ? 1 : 0]->bounds.lowest = middle;
  }

  // Each split uses up a leaf, so they are kept one at a time: by gain or by depth, and then oldest
  // first. Small nodes that are next in line are expanded ahead, one to a thread, and may go
  // unused.
  template <class Expand>
  void grow_to_limit(std::size_t shared_rows, Context& context, const Expand& expand) {
    std::multimap<float, Growing*> waiting;
    const auto offer = [&](Growing* node) {
      if (node->split.found()) waiting.emplace(params_.best_first ? -node->split.gain : 0, node);
    };
    offer(&root_);
    for (std::size_t room = params_.max_leaves - 1; room > 0 && !waiting.empty(); --room) {
      Growing& best = *waiting.extract(waiting.begin()).mapped();
      std::vector<Growing*> batch(best.children[0] == nullptr ? 1 : 0, &best);
      const std::size_t ahead = batch.empty() || best.rows > shared_rows
                                    ? 0
                                    : std::min({room / 3, waiting.size(), 4 * context.threads()});
      std::for_each_n(waiting.begin(), ahead, [&](const auto& entry) {
        if (entry.second->children[0] == nullptr && entry.second->rows <= shared_rows)
          batch.push_back(entry.second);
      });
      largest_first(batch, context, [&](Growing& node, Context& inner) {
        add_children(node, inner);
        expand(node, inner);
      });
      std::for_each(best.children.begin(), best.children.end(), offer);
    }
    for (const auto& entry : waiting) entry.second->children = {};
  }

  template <class Body>
  static void largest_first(std::vector<Growing*>& nodes, Context& context, const Body& body) {
    std::sort(nodes.begin(), nodes.end(),
              [](const Growing* a, const Growing* b) { return a->rows > b->rows; });
    context.in_order(nodes.size(), [&](std::size_t i, Context& inner) { body(*nodes[i], inner); });
  }

  // Depth first and smaller child first, so that at most log2(rows) nodes wait.
  template <class Expand, class Defer>
  void descend(Growing& top, Context& context, const Expand& expand, const Defer& defer) {
    std::vector<Growing*> waiting{&top};
    while (!waiting.empty()) {
      Growing& node = *waiting.back();
      waiting.pop_back();
      if (!node.split.found() || defer(node)) continue;
      add_children(node, context);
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
