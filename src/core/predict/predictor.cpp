#include "core/predict/predictor.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

namespace costboost {

Predictor::Predictor(const Tree* trees, std::size_t count, TreeOrder order) : order_(order) {
  std::unordered_map<std::size_t, std::size_t> slot_of;
  const auto slot_offset = [&](const Node& node) {
    const Slot slot{static_cast<std::size_t>(node.feature), !node.default_left};
    const auto found =
        slot_of.try_emplace(2 * slot.feature + (slot.missing_right ? 1 : 0), slots_.size());
    if (found.second) slots_.push_back(slot);
    return static_cast<std::uint32_t>(found.first->second * kBlockRows);
  };
  for (const Tree* tree = trees; tree != trees + count; ++tree) {
    TreeStart start{static_cast<std::uint32_t>(steps_.size()), 0, false};
    std::vector<std::size_t> depths{0};
    for (const Node& node : *tree) {
      const auto self = static_cast<std::uint32_t>(steps_.size());
      start.depth = depths[self - start.root];
      Range levels{level_right_.size(), level_right_.size()};
      if (node.leaf()) {
        steps_.push_back({kMissing, 0, self});
      } else {
        steps_.push_back({node.threshold, slot_offset(node),
                          start.root + static_cast<std::uint32_t>(node.left)});
        depths.insert(depths.end(), 2, start.depth + 1);
        for (const std::int32_t level : node.categories) {
          const std::size_t position = levels.begin + static_cast<std::size_t>(level);
          levels.end = std::max(levels.end, position + 1);
          // A short file could otherwise claim any amount of memory.
          if (levels.end > kMostLevelFlags)
            throw Error("The model is damaged, or has too many categorical splits.");
          level_right_.resize(levels.end);
          level_right_[position] = true;
          start.categorical = true;
        }
      }
      values_.push_back(node.value);
      levels_.push_back(levels);
    }
    trees_.push_back(start);
  }
}

void Predictor::fill_slots(const Table& table, Range rows, double* block) const {
  for (const Slot& slot : slots_) {
    table.read(slot.feature, rows, block);
    if (slot.missing_right) {
      std::replace_if(
          block, block + rows.size(), [](double x) { return std::isnan(x); }, kInfinity);
    }
    block += kBlockRows;
  }
}

template <bool kCategorical>
inline bool Predictor::goes_right(std::size_t step, const double* block, std::size_t row) const {
  const double x = block[steps_[step].slot_offset + row];
  if constexpr (kCategorical) {
    const Range levels = levels_[step];
    if (levels.size() > 0) {
      const bool listed = x >= 0 && x < static_cast<double>(levels.size());
      return listed ? level_right_[levels.begin + static_cast<std::size_t>(x)] : x == kInfinity;
    }
  }
  return x >= steps_[step].threshold;
}

template <bool kCategorical>
void Predictor::walk(const TreeStart& tree, const double* block, std::size_t rows,
                     std::uint32_t* leaves) const {
  std::fill_n(leaves, rows, tree.root);
  std::uint32_t moved = 1;
  for (std::size_t level = 0; level < tree.depth && moved != 0; ++level) {
    moved = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      const std::uint32_t at = leaves[i];
      leaves[i] =
          steps_[at].left + static_cast<std::uint32_t>(goes_right<kCategorical>(at, block, i));
      moved |= leaves[i] ^ at;
    }
  }
  for (std::size_t i = 0; i < rows; ++i) leaves[i] -= tree.root;
}

void Predictor::find_leaves(std::size_t tree, const double* block, std::size_t rows,
                            std::uint32_t* leaves) const {
  if (trees_[tree].categorical) {
    walk<true>(trees_[tree], block, rows, leaves);
  } else {
    walk<false>(trees_[tree], block, rows, leaves);
  }
}

void Predictor::route(std::size_t tree, std::size_t node, const double* block,
                      double* right) const {
  const std::size_t step = trees_[tree].root + node;
  const bool categorical = levels_[step].size() > 0;
  for (std::size_t i = 0; i < kBlockRows; ++i) {
    right[i] = static_cast<double>(categorical ? goes_right<true>(step, block, i)
                                               : goes_right<false>(step, block, i));
  }
}

void Predictor::for_blocks(const Table& table, Context& context, const BlockVisitor& visit) const {
  const std::size_t task_rows =
      kBlockRows *
      std::clamp<std::size_t>(table.rows() / (kBlockRows * 8 * context.threads()), 1, 16);
  std::vector<std::vector<double>> blocks(context.workers());
  context.for_ranges(table.rows(), task_rows, [&](Range task, Context& inner) {
    std::vector<double>& block = blocks[inner.worker()];
    block.resize(slots_.size() * kBlockRows);
    for (std::size_t begin = task.begin; begin < task.end; begin += kBlockRows) {
      const Range rows{begin, std::min(task.end, begin + kBlockRows)};
      fill_slots(table, rows, block.data());
      visit(rows, block.data(), inner);
    }
  });
}

void Predictor::add_margins(const Table& table, Range trees, float* margins,
                            Context& context) const {
  for_blocks(table, context, [&](Range rows, const double* block, Context&) {
    std::array<std::uint32_t, kBlockRows> leaves;
    for (std::size_t tree = trees.begin; tree < trees.end; ++tree) {
      find_leaves(tree, block, rows.size(), leaves.data());
      const float* values = &values_[trees_[tree].root];
      float* out = margins + order_.output(tree) * table.rows() + rows.begin;
      for (std::size_t i = 0; i < rows.size(); ++i) out[i] += values[leaves[i]];
    }
  });
}

}  // namespace costboost
