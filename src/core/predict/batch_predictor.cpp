#include "core/predict/batch_predictor.h"

#include <algorithm>
#include <array>

namespace costboost {
namespace {

constexpr std::size_t kRows = SplitCodes::kBlockRows;
constexpr std::size_t kLeastRows = BatchPredictor::kLeastRows;
constexpr std::size_t kMostLeaves = 256;

COSTBOOST_INLINE std::uint8_t mask_of(bool holds) { return holds ? 0xff : 0; }

COSTBOOST_INLINE void score_tree(const BatchPredictor::Move* moves, std::size_t count,
                                 const std::int8_t* codes, const float* values, std::size_t rows,
                                 float* __restrict margins) {
  alignas(kCacheLine) std::array<std::uint8_t, kRows> leaves;
  for (std::uint8_t& leaf : leaves) leaf = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const BatchPredictor::Move move = moves[k];
    const std::int8_t* column = codes + move.test.column * kRows;
    for (std::size_t first = 0; first < rows; first += kLeastRows) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kLeastRows; ++i) {
        leaves[first + i] += mask_of(move.test.goes_right(column[first + i])) &
                             mask_of(leaves[first + i] == move.from) & move.step;
      }
    }
  }
  for (std::size_t i = 0; i < rows; ++i) margins[i] += values[leaves[i]];
}

}  // namespace

BatchPredictor::BatchPredictor(const std::vector<Tree>& trees, TreeOrder order) : order_(order) {
  const auto too_large = [](const Tree& tree) { return tree.size() >= 2 * kMostLeaves; };
  if (std::any_of(trees.begin(), trees.end(), too_large)) return;
  codes_ = SplitCodes::plan(trees);
  if (!codes_) return;
  starts_.emplace_back();
  for (const Tree& tree : trees) {
    const std::size_t levels = starts_.back().levels + add_subtree(tree, 0);
    starts_.push_back({moves_.size(), leaves_.size(), levels});
  }
}

// Returns its depth.
std::size_t BatchPredictor::add_subtree(const Tree& tree, std::size_t index) {
  const Node& node = tree[index];
  if (node.leaf()) {
    leaves_.push_back(node.value);
    return 0;
  }
  const std::size_t move = moves_.size();
  const std::size_t first_leaf = leaves_.size();
  moves_.push_back(
      {codes_->test(node), static_cast<std::uint8_t>(first_leaf - starts_.back().leaf), 0});
  const std::size_t left_depth = add_subtree(tree, static_cast<std::size_t>(node.left));
  moves_[move].step = static_cast<std::uint8_t>(leaves_.size() - first_leaf);
  return 1 + std::max(left_depth, add_subtree(tree, static_cast<std::size_t>(node.left) + 1));
}

bool BatchPredictor::pays(const Table& table, Range trees, Isa isa) const {
  if (!codes_) return false;
  // Roughly, for one row, in steps of a walk. Either way each feature is read once.
  const double move_cost = isa == Isa::kBaseline ? 0.03 : 0.015;
  const double column_cost = table.sparse() ? 0.03 : 0.2;
  const TreeStart& first = starts_[trees.begin];
  const TreeStart& last = starts_[trees.end];
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double filled = real(table.rows()) / real(divide_up(table.rows(), kLeastRows) * kLeastRows);
  return real(last.move - first.move) * move_cost / filled + real(codes_->columns()) * column_cost <
         real(last.levels - first.levels);
}

void BatchPredictor::add_margins(const Table& table, Range trees, float* margins,
                                 Context& context) const {
  std::vector<SplitCodes::Block> blocks(context.workers());
  context.for_ranges(table.rows(), kRows, [&](Range rows, Context& inner) {
    SplitCodes::Block& block = blocks[inner.worker()];
    codes_->encode(table, rows, inner.isa(), block);
    for (std::size_t tree = trees.begin; tree < trees.end; ++tree) {
      const TreeStart& start = starts_[tree];
      vectorised<score_tree>(inner.isa(), moves_.data() + start.move,
                             starts_[tree + 1].move - start.move, block.codes.data(),
                             &leaves_[start.leaf], rows.size(),
                             margins + order_.output(tree) * table.rows() + rows.begin);
    }
  });
}

}  // namespace costboost
