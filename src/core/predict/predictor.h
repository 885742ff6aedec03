// Trees laid out for scoring raw features.
//
// Rows are scored in small blocks. The features in use are copied into slots, and then all rows of
// the block step down one level at a time, without branches, so that their loads overlap.
#pragma once

#include "core/base/context.h"
#include "core/data/table.h"
#include "core/model/tree.h"

#include <vector>

namespace costboost {

class Predictor {
 public:
  // Tree t adds to output t % outputs.
  Predictor(const Tree* trees, std::size_t count, std::size_t outputs);

  std::size_t trees() const { return trees_.size(); }

  // Adds the leaf values of `trees` to margins[output * table.rows() + row], tree by tree, which is
  // the order in which training added them.
  void add_margins(const Table& table, Range trees, float* margins, Context& context) const;

 private:
  static constexpr std::size_t kBlockRows = 64;

  // A row moves to `left + (x >= threshold)`. NaN therefore goes left, and a slot that sends
  // missing values right holds them as +Inf. A leaf is its own left child, with a NaN threshold.
  struct Step {
    double threshold;
    std::uint32_t slot_offset;
    std::uint32_t left;
  };
  struct Slot {
    std::size_t feature;
    bool missing_right;
  };
  struct TreeStart {
    std::uint32_t root;
    std::size_t depth;
    bool categorical;
  };

  void fill_slots(const Table& table, Range rows, double* block) const;
  template <bool kCategorical>
  void add_tree(const TreeStart& tree, const double* block, std::size_t rows, float* margins) const;

  std::size_t outputs_;
  std::vector<TreeStart> trees_;
  std::vector<Step> steps_;
  std::vector<float> values_;
  // Per step, where its table of right-going levels lies in `level_right_`; empty when numeric.
  std::vector<Range> levels_;
  std::vector<bool> level_right_;
  std::vector<Slot> slots_;
};

}  // namespace costboost
