// Trees laid out for scoring raw features.
//
// Rows are scored in small blocks. The features in use are copied into slots, and then all rows of
// the block step down one level at a time, without branches, so that their loads overlap.
#pragma once

#include "core/base/context.h"
#include "core/data/table.h"
#include "core/model/tree.h"

#include <utility>
#include <vector>

namespace costboost {

class Predictor {
 public:
  static constexpr std::size_t kBlockRows = 128;

  Predictor(const Tree* trees, std::size_t count, TreeOrder order);

  // Adds the leaf values of `trees` to margins[output * table.rows() + row], tree by tree, which is
  // the order in which training added them.
  void add_margins(const Table& table, Range trees, float* margins, Context& context) const;

  // Writes the position of each row's leaf within its tree, tree by tree.
  void find_leaves(const Table& table, Range trees, double* out, Context& context) const;

  // Calls visit(rows, block, context) for each block of the table, with its slots filled.
  using BlockVisitor = std::function<void(Range, const double*, Context&)>;
  void for_blocks(const Table& table, Context& context, const BlockVisitor& visit) const;

  // The position within its tree of the leaf that each of a block's rows reaches.
  void find_leaves(std::size_t tree, const double* block, std::size_t rows,
                   std::uint32_t* leaves) const;

  // For each of kBlockRows rows, 1 if it goes right at a split and else 0.
  void route(std::size_t tree, std::size_t node, const double* block, Isa isa, float* right) const;

 private:
  static constexpr std::size_t kMostLevelFlags = (std::size_t{1} << 32) - 1;

  // A row moves to `left + (x >= threshold)`. NaN therefore goes left, and a slot that sends
  // missing values right holds them as +Inf. A leaf is its own left child, with a NaN threshold.
  // A categorical split has that too, and its slot holds the bits of level_place().
  struct Step {
    double threshold;
    std::uint32_t slot_offset;
    std::uint32_t left;
  };
  // Flags by level_place(), set for those that go right. Numeric splits share one that is clear.
  struct Levels {
    std::uint32_t first_flag = 0;
    std::uint32_t last_place = 0;
  };
  enum class Reading { kMissingLeft, kMissingRight, kLevels };
  using Slot = std::pair<std::size_t, Reading>;  // of a feature
  struct TreeStart {
    std::uint32_t root;
    std::size_t depth;
    bool categorical;
  };

  Levels add_levels(const Node& node);
  void fill_slots(const Table& table, Range rows, double* block) const;
  template <bool kCategorical>
  bool goes_right(std::size_t step, const double* block, std::size_t row) const;
  template <bool kCategorical>
  void walk(const TreeStart& tree, const double* block, std::size_t rows,
            std::uint32_t* leaves) const;

  TreeOrder order_;
  std::vector<TreeStart> trees_;
  std::vector<Step> steps_;
  std::vector<float> values_;
  std::vector<Levels> levels_;  // by step
  std::vector<std::uint64_t> flags_;
  std::vector<Slot> slots_;
};

}  // namespace costboost
