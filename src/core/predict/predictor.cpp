#include "core/predict/predictor.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

namespace costboost {

Predictor::Predictor(const Tree* trees, std::size_t count, std::size_t outputs)
    : outputs_(outputs) {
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
void Predictor::add_tree(const TreeStart& tree, const double* block, std::size_t rows,
                         float* margins) const {
  const Step* steps = steps_.data();
  std::array<std::uint32_t, kBlockRows> at;
  std::fill_n(at.begin(), rows, tree.root);
  std::uint32_t moved = 1;
  for (std::size_t level = 0; level < tree.depth && moved != 0; ++level) {
    moved = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      const Step& step = steps[at[i]];
      const double x = block[step.slot_offset + i];
      bool right = x >= step.threshold;
      if constexpr (kCategorical) {
        const Range levels = levels_[at[i]];
        if (levels.size() > 0) {
          const bool listed = x >= 0 && x < static_cast<double>(levels.size());
          right =
              listed ? level_right_[levels.begin + static_cast<std::size_t>(x)] : x == kInfinity;
        }
      }
      const std::uint32_t next = step.left + static_cast<std::uint32_t>(right);
      moved |= next ^ at[i];
      at[i] = next;
    }
  }
  for (std::size_t i = 0; i < rows; ++i) margins[i] += values_[at[i]];
}

void Predictor::add_margins(const Table& table, Range trees, float* margins,
                            Context& context) const {
  constexpr std::size_t kTaskRows = 16 * kBlockRows;
  std::vector<Buffer<double>> blocks(context.workers());
  context.for_ranges(table.rows(), kTaskRows, [&](Range task, Context& inner) {
    Buffer<double>& block = blocks[inner.worker()];
    block.reserve(slots_.size() * kBlockRows);
    for (std::size_t begin = task.begin; begin < task.end; begin += kBlockRows) {
      const Range rows{begin, std::min(task.end, begin + kBlockRows)};
      fill_slots(table, rows, block.data());
      for (std::size_t t = trees.begin; t < trees.end; ++t) {
        float* out = margins + (t % outputs_) * table.rows() + begin;
        if (trees_[t].categorical) {
          add_tree<true>(trees_[t], block.data(), rows.size(), out);
        } else {
          add_tree<false>(trees_[t], block.data(), rows.size(), out);
        }
      }
    }
  });
}

}  // namespace costboost
