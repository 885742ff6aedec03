#include "core/predict/predictor.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/base/math.h"
#include "core/predict/level_place.h"

namespace costboost {
namespace {

COSTBOOST_INLINE void replace_missing(double* values, std::size_t count, double by) {
  for (std::size_t i = 0; i < count; ++i) values[i] = values[i] < by ? values[i] : by;
}

COSTBOOST_INLINE void flag_above(const double* values, double threshold, float* __restrict flags) {
  for (std::size_t i = 0; i < Predictor::kBlockRows; ++i) flags[i] = values[i] >= threshold ? 1 : 0;
}

}  // namespace

Predictor::Predictor(const Tree* trees, std::size_t count, TreeOrder order)
    : order_(order), flags_(1, 0) {
  std::map<Slot, std::size_t> slot_of;
  const auto slot_offset = [&](const Node& node) {
    const Reading as_number = node.default_left ? Reading::kMissingLeft : Reading::kMissingRight;
    const Slot slot{node.feature, node.categories.empty() ? as_number : Reading::kLevels};
    const auto found = slot_of.try_emplace(slot, slots_.size());
    if (found.second) slots_.push_back(slot);
    return static_cast<std::uint32_t>(found.first->second * kBlockRows);
  };
  for (const Tree* tree = trees; tree != trees + count; ++tree) {
    TreeStart start{static_cast<std::uint32_t>(steps_.size()), 0, false};
    std::vector<std::size_t> depths{0};
    for (const Node& node : *tree) {
      const auto self = static_cast<std::uint32_t>(steps_.size());
      start.depth = depths[self - start.root];
      Levels levels;
      if (node.leaf()) {
        steps_.push_back({kMissing, 0, self});
      } else {
        steps_.push_back({node.categories.empty() ? node.threshold : kMissing, slot_offset(node),
                          start.root + static_cast<std::uint32_t>(node.left)});
        depths.insert(depths.end(), 2, start.depth + 1);
        if (!node.categories.empty()) levels = add_levels(node);
        start.categorical = start.categorical || levels.last_place > 0;
      }
      values_.push_back(node.value);
      levels_.push_back(levels);
    }
    trees_.push_back(start);
  }
}

Predictor::Levels Predictor::add_levels(const Node& node) {
  const std::size_t first = flags_.size() * 64;
  const std::size_t last = last_place(node.categories);
  // A short file could otherwise claim any amount of memory.
  if (first + last > kMostLevelFlags)
    throw Error("The model is damaged, or has too many categorical splits.");
  flags_.resize((first + last) / 64 + 1);
  for_right_places(node.categories, node.default_left, [&](std::size_t place) {
    flags_[(first + place) / 64] |= std::uint64_t{1} << (place % 64);
  });
  return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(last)};
}

void Predictor::fill_slots(const Table& table, Range rows, double* block) const {
  constexpr std::size_t kAhead = 3;
  for (std::size_t slot = 0; slot < slots_.size(); ++slot, block += kBlockRows) {
    if (slot + kAhead < slots_.size()) table.prefetch(slots_[slot + kAhead].first, rows);
    const auto [feature, reading] = slots_[slot];
    table.read(feature, rows, block);
    if (reading == Reading::kMissingRight)
      run_baseline<replace_missing>(block, rows.size(), kInfinity);
    if (reading != Reading::kLevels) continue;
    for (std::size_t i = 0; i < rows.size(); ++i)
      block[i] = bit_cast<double>(std::uint64_t{level_place(block[i])});
  }
}

template <bool kCategorical>
inline bool Predictor::goes_right(std::size_t step, const double* block, std::size_t row) const {
  const double x = block[steps_[step].slot_offset + row];
  const bool above = x >= steps_[step].threshold;
  if constexpr (!kCategorical) return above;
  const Levels levels = levels_[step];
  const std::size_t flag =
      levels.first_flag + at_most<std::uint64_t>(bit_cast<std::uint64_t>(x), levels.last_place);
  return ((flags_[flag / 64] >> (flag % 64) & 1) | static_cast<std::uint64_t>(above)) != 0;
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

void Predictor::route(std::size_t tree, std::size_t node, const double* block, Isa isa,
                      float* right) const {
  const std::size_t step = trees_[tree].root + node;
  if (levels_[step].last_place == 0) {
    vectorised<flag_above>(isa, block + steps_[step].slot_offset, steps_[step].threshold, right);
    return;
  }
  for (std::size_t i = 0; i < kBlockRows; ++i)
    right[i] = static_cast<float>(goes_right<true>(step, block, i));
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

void Predictor::find_leaves(const Table& table, Range trees, double* out, Context& context) const {
  for_blocks(table, context, [&](Range rows, const double* block, Context&) {
    std::array<std::uint32_t, kBlockRows> leaves;
    for (std::size_t tree = trees.begin; tree < trees.end; ++tree) {
      find_leaves(tree, block, rows.size(), leaves.data());
      std::copy_n(leaves.begin(), rows.size(),
                  out + (tree - trees.begin) * table.rows() + rows.begin);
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
