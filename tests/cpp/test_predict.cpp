#include "fixtures.h"

#include "core/predict/batch_predictor.h"
#include "core/predict/predictor.h"

namespace costboost {
namespace {

constexpr std::size_t kColumns = 12;

// The counts and the partly missing column are sometimes split as levels.
Tree random_tree(const MixedData& data, Seed seed) {
  Tree tree(1);
  const std::size_t size = seed.below(0, 4) == 0 ? 2000 : seed.below(1, 300);
  for (std::size_t i = 0; i < tree.size(); ++i) {
    const Seed own = seed.child(i);
    tree[i].value = static_cast<float>(uniform(own, 0));
    if (tree.size() > size || own.below(1, 5) == 0) continue;
    Node& node = tree[i];
    const std::size_t column = own.below(2, kColumns);
    node.left = static_cast<std::int32_t>(tree.size());
    node.feature = static_cast<std::int32_t>(column);
    node.default_left = own.below(3, 2) == 0;
    const double seen = data.at(own.below(4, 1000), column);
    node.threshold = std::isnan(seen) ? std::copysign(kInfinity, uniform(own, 5) - 0.5) : seen;
    for (std::int32_t level = 0; column < 5 && column % 2 == 0 && column > 0 && level < 20;
         ++level) {
      if (own.child(6).below(static_cast<std::uint64_t>(level), 9) == 0)
        node.categories.push_back(level);
    }
    tree.resize(tree.size() + 2);
  }
  return tree;
}

std::size_t plain_leaf(const Tree& tree, const MixedData& data, std::size_t row) {
  const Node* node = tree.data();
  while (!node->leaf()) {
    const double x = data.at(row, static_cast<std::size_t>(node->feature));
    const bool listed = std::count(node->categories.begin(), node->categories.end(), x) > 0;
    const bool right = std::isnan(x)              ? !node->default_left
                       : node->categories.empty() ? x >= node->threshold
                                                  : listed;
    node = tree.data() + node->left + (right ? 1 : 0);
  }
  return static_cast<std::size_t>(node - tree.data());
}

}  // namespace

TEST_CASE("both predictors agree with following each row's path") {
  constexpr std::size_t kRows = 1300;
  const MixedData data(kRows, kColumns, 3);
  std::vector<Tree> trees;
  for (std::size_t i = 0; i < 200; ++i) trees.push_back(random_tree(data, Seed(i)));
  const Range used{4, trees.size()};
  const TreeOrder order{2, 1};
  std::vector<float> plain(2 * kRows);
  std::vector<double> plain_leaves;
  for (std::size_t tree = used.begin; tree < used.end; ++tree) {
    for (std::size_t row = 0; row < kRows; ++row) {
      const std::size_t leaf = plain_leaf(trees[tree], data, row);
      plain[order.output(tree) * kRows + row] += trees[tree][leaf].value;
      plain_leaves.push_back(static_cast<double>(leaf));
    }
  }
  const auto check = [&](const auto& predictor) {
    for (const Isa isa : {Isa::kBaseline, Isa::kAvx2, Isa::kAvx512}) {
      std::vector<float> margins(plain.size());
      std::vector<double> leaves(plain_leaves.size());
      with_context(with_threads(2, isa), [&](Context& context) {
        predictor.add_margins(data.table(), used, margins.data(), context);
        predictor.find_leaves(data.table(), used, leaves.data(), context);
      });
      CHECK((margins == plain));
      CHECK((leaves == plain_leaves));
    }
  };
  check(Predictor(trees.data(), trees.size(), order));
  check(BatchPredictor(trees, order));
}

}  // namespace costboost
