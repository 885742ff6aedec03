// Scores many rows at once by comparing bytes.
//
// Every split of a tree is tested on every row, which for small trees is several times faster than
// following each row's path. Leaves are numbered from the left, and a row holds the first leaf that
// is still open to it. Splits come parents first, so the rows that hold a split's first leaf are
// exactly those that reach it; the ones that go right move on to the first leaf of its right child.
#pragma once

#include "core/base/context.h"
#include "core/predict/split_codes.h"

#include <optional>
#include <vector>

namespace costboost {

class BatchPredictor {
 public:
  // Rows are swept in multiples of this.
  static constexpr std::size_t kLeastRows = 128;

  BatchPredictor(const std::vector<Tree>& trees, TreeOrder order);

  // Whether it is quicker than walking these trees.
  bool pays(const Table& table, Range trees, Isa isa) const;

  // As Predictor::add_margins(), to the bit.
  void add_margins(const Table& table, Range trees, float* margins, Context& context) const;

  // A row that holds leaf `from` and goes right moves on by `step` leaves.
  struct Move {
    CodeTest test;
    std::uint8_t from;
    std::uint8_t step;
  };

 private:
  struct TreeStart {
    std::size_t move = 0;
    std::size_t leaf = 0;
    std::size_t levels = 0;  // that a walk has taken so far
  };

  std::size_t add_subtree(const Tree& tree, std::size_t index);

  TreeOrder order_;
  std::optional<SplitCodes> codes_;  // absent if the model is too large
  std::vector<Move> moves_;
  std::vector<float> leaves_;
  std::vector<TreeStart> starts_;  // and one past the last tree
};

}  // namespace costboost
