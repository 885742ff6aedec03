#include "core/boost/update.h"

#include <algorithm>
#include <numeric>

#include "core/grow/gain.h"
#include "core/grow/leaves.h"

namespace costboost {
namespace {

std::size_t left_of(const Node& node) { return static_cast<std::size_t>(node.left); }

std::vector<Sums> node_sums(const Tree& tree, const Gradient* gradients,
                            const std::uint32_t* leaves, std::size_t rows, Context& context) {
  const auto sum_range = [&](Range range) {
    std::vector<Sums> sums(tree.size(), Sums{});
    for (std::size_t row = range.begin; row < range.end; ++row)
      sums[leaves[row]] += {gradients[row].g, gradients[row].h};
    return sums;
  };
  std::vector<Sums> total(tree.size(), Sums{});
  const std::size_t task_rows = std::max<std::size_t>(16384, 8 * tree.size());
  for (const std::vector<Sums>& sums : context.map_ranges(rows, task_rows, sum_range))
    std::transform(sums.begin(), sums.end(), total.begin(), total.begin(), std::plus<>());
  for (std::size_t i = tree.size(); i-- > 0;) {
    if (!tree[i].leaf()) total[i] = total[left_of(tree[i])] + total[left_of(tree[i]) + 1];
  }
  return total;
}

void refresh(Tree& tree, const std::vector<Sums>& sums, const TreeParams& params, bool leaves) {
  const Penalty& penalty = params.penalty;
  std::vector<Bounds> bounds(tree.size());
  const auto weight = [&](std::size_t i) {
    return std::clamp(node_weight(sums[i], penalty, bounds[i]), bounds[i].lowest,
                      bounds[i].highest);
  };
  const auto score = [&](std::size_t i) {
    if (!heavy_enough(sums[i].h, penalty)) return 0.0F;
    return params.clips() ? run_baseline<similarity_at>(sums[i].g, sums[i].h, penalty, weight(i))
                          : similarity(sums[i].g, sums[i].h, penalty);
  };
  for (std::size_t i = 0; i < tree.size(); ++i) {
    Node& node = tree[i];
    node.cover = static_cast<float>(sums[i].h);
    if (leaves || !node.leaf()) node.value = weight(i) * params.eta;
    if (node.leaf()) continue;
    const std::size_t left = left_of(node);
    bounds[left] = bounds[left + 1] = bounds[i];
    // Children whose weights have come to break a monotone constraint meet at their parent's.
    if (const int direction = params.direction(static_cast<std::size_t>(node.feature))) {
      const std::size_t lower = direction > 0 ? left : left + 1;
      const std::size_t upper = direction > 0 ? left + 1 : left;
      const float middle =
          weight(lower) <= weight(upper) ? (weight(lower) + weight(upper)) / 2 : weight(i);
      bounds[lower].highest = bounds[upper].lowest = middle;
    }
    node.gain = score(left) + score(left + 1) - score(i);
  }
}

// The value of a leaf that has the rows of two. A stored split's own is of no use: xgboost's files
// leave out its learning rate.
float merged_value(const Node& left, const Node& right, const TreeParams& params) {
  const double lambda = params.penalty.lambda;
  const double cover = double{left.cover} + right.cover + lambda;
  const auto value = static_cast<float>(
      cover > 0
          ? (left.value * (left.cover + lambda) + right.value * (right.cover + lambda)) / cover
          : 0);
  if (params.monotone.empty()) return value;
  return std::clamp(value, std::min(left.value, right.value), std::max(left.value, right.value));
}

// Returns each node's new position, or that of the leaf which took its rows.
std::vector<std::uint32_t> prune(Tree& tree, const TreeParams& params, bool refreshed) {
  std::vector<std::size_t> depths{0};
  for (std::size_t i = 0; i < tree.size(); ++i) {
    if (!tree[i].leaf()) depths.insert(depths.end(), 2, depths[i] + 1);
  }
  std::vector<std::uint8_t> undone(tree.size(), 0);
  const auto ends = [&](std::size_t i) { return tree[i].leaf() || undone[i] != 0; };
  for (std::size_t i = tree.size(); i-- > 0;) {
    Node& node = tree[i];
    if (node.leaf() || !ends(left_of(node)) || !ends(left_of(node) + 1)) continue;
    if (node.gain >= params.gamma && (params.max_depth == 0 || depths[i] < params.max_depth))
      continue;
    undone[i] = 1;
    if (!refreshed) node.value = merged_value(tree[left_of(node)], tree[left_of(node) + 1], params);
  }
  Tree kept;
  std::vector<std::uint32_t> places(tree.size(), 0);
  std::vector<std::uint8_t> gone(tree.size(), 0);
  std::uint32_t next_child = 1;
  for (std::size_t i = 0; i < tree.size(); ++i) {
    if (gone[i] == 0) {
      Node& node = kept.emplace_back(ends(i) ? Node() : tree[i]);
      node.value = tree[i].value;
      node.cover = tree[i].cover;
      if (!ends(i)) node.left = static_cast<std::int32_t>(next_child);
    }
    for (std::size_t side = 0; side < 2 && !tree[i].leaf(); ++side) {
      gone[left_of(tree[i]) + side] = undone[i];
      places[left_of(tree[i]) + side] = undone[i] != 0 ? places[i] : next_child++;
    }
  }
  tree = std::move(kept);
  return places;
}

}  // namespace

Tree Updater::grow(const TreeJob& job, Context& context) {
  Tree tree = trees_.at(job.index);
  std::uint32_t* leaves = leaves_.data();
  find_leaves(tree, table_, leaves, context);
  bool refreshed = false;
  for (const Update step : steps_) {
    if (step == Update::kPrune) {
      const std::vector<std::uint32_t> places = prune(tree, job.params, refreshed);
      std::transform(leaves, leaves + table_.rows(), leaves,
                     [&](std::uint32_t leaf) { return places[leaf]; });
    } else {
      refresh(tree, node_sums(tree, job.gradients, leaves, table_.rows(), context), job.params,
              step == Update::kRefresh);
      refreshed = true;
    }
  }
  deliver_leaves(tree, leaves, table_.rows(), job, context);
  return tree;
}

}  // namespace costboost
