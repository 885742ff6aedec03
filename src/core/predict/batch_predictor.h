// Scores many rows at once by comparing bytes.
//
// A sweep tests every split of a tree's top levels on every row, which is several times faster than
// following each row's path. The top's exits are numbered from the left, and a row holds the first
// exit that is still open to it. Splits come parents first, so the rows that hold a split's first
// exit are exactly those that reach it; the ones that go right move on to the first exit of its
// right child. Levels with too many splits for that are then walked, one level at a time.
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

  // As Predictor's, to the bit.
  void add_margins(const Table& table, Range trees, float* margins, Context& context) const;
  void find_leaves(const Table& table, Range trees, double* out, Context& context) const;

  // A row that holds exit `from` and goes right moves on by `step` exits.
  struct Move {
    CodeTest test;
    std::uint8_t from;
    std::uint8_t step;
  };

 private:
  // A leaf is its own left child, with a test that no row passes.
  struct Step {
    CodeTest test;
    std::uint32_t left;
  };
  // Positions in the arrays below, and totals over the trees before.
  struct TreeStart {
    std::size_t move = 0;
    std::size_t exit = 0;
    std::size_t node = 0;
    std::size_t levels = 0;
    std::size_t walked = 0;  // the levels below the top
  };

  void add_tree(const Tree& tree);
  void add_top(const Tree& tree, std::size_t index, std::size_t top_nodes);
  // For each block and tree, calls from_exits(tree, rows, their exits) if the whole tree is swept,
  // and otherwise from_nodes(tree, rows, their leaves).
  template <class FromExits, class FromNodes>
  void for_trees(const Table& table, Range trees, Context& context, const FromExits& from_exits,
                 const FromNodes& from_nodes) const;

  TreeOrder order_;
  std::optional<SplitCodes> codes_;  // absent if the model is too large
  std::vector<Move> moves_;
  std::vector<std::uint32_t> exit_nodes_;  // within their trees
  std::vector<float> exit_values_;
  std::vector<Step> steps_;
  std::vector<float> values_;
  std::vector<TreeStart> starts_;  // and one past the last tree
};

}  // namespace costboost
