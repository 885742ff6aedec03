#include "core/model/node_table.h"

#include <algorithm>

namespace costboost {
namespace {

void require(bool holds) {
  if (!holds) throw Error("The model is damaged: its table of nodes does not add up.");
}

}  // namespace

NodeTable sized_for(const std::vector<Tree>& trees) {
  NodeTable table;
  table.trees = trees.size();
  for (const Tree& tree : trees) {
    table.nodes += tree.size();
    for (const Node& node : tree) table.listed += node.categories.size();
  }
  return table;
}

void store_trees(const std::vector<Tree>& trees, const NodeTable& table) {
  std::size_t i = 0;
  std::int32_t* listed = table.categories;
  for (std::size_t t = 0; t < trees.size(); ++t) {
    table.tree_size[t] = static_cast<std::int32_t>(trees[t].size());
    for (const Node& node : trees[t]) {
      table.left[i] = node.left;
      table.feature[i] = node.feature;
      table.threshold[i] = node.threshold;
      table.default_left[i] = node.default_left ? 1 : 0;
      table.value[i] = node.value;
      table.gain[i] = node.gain;
      table.cover[i] = node.cover;
      table.category_count[i++] = static_cast<std::int32_t>(node.categories.size());
      listed = std::copy(node.categories.begin(), node.categories.end(), listed);
    }
  }
}

void for_each_tree(const NodeTable& table, const std::function<void(const Tree&)>& visit) {
  Tree tree;
  std::size_t i = 0;
  std::size_t listed = 0;
  for (std::size_t t = 0; t < table.trees; ++t) {
    // A negative count becomes one that is too large.
    const auto size = static_cast<std::size_t>(table.tree_size[t]);
    require(size <= table.nodes - i);
    tree.resize(size);
    for (Node& node : tree) {
      node.left = table.left[i];
      node.feature = table.feature[i];
      node.threshold = table.threshold[i];
      require(static_cast<std::uint32_t>(table.default_left[i]) <= 1);
      node.default_left = table.default_left[i] == 1;
      node.value = static_cast<float>(table.value[i]);
      node.gain = static_cast<float>(table.gain[i]);
      node.cover = static_cast<float>(table.cover[i]);
      const auto count = static_cast<std::size_t>(table.category_count[i++]);
      node.categories.clear();
      if (count == 0) continue;
      require(count <= table.listed - listed);
      node.categories.assign(table.categories + listed, table.categories + listed + count);
      listed += count;
    }
    visit(tree);
  }
  require(i == table.nodes && listed == table.listed);
}

}  // namespace costboost
