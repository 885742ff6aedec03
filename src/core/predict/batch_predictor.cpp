#include "core/predict/batch_predictor.h"

#include <algorithm>
#include <array>

namespace costboost {
namespace {

constexpr std::size_t kRows = SplitCodes::kBlockRows;
constexpr std::size_t kLeastRows = BatchPredictor::kLeastRows;
constexpr std::size_t kMostExits = 256;
// Sweeping this many splits costs about as much as walking one level.
constexpr std::size_t kMostLevelSplits = 64;

COSTBOOST_INLINE std::uint8_t mask_of(bool holds) { return holds ? 0xff : 0; }

COSTBOOST_INLINE void sweep(const BatchPredictor::Move* moves, std::size_t count,
                            const std::int8_t* codes, std::size_t rows,
                            std::uint8_t* __restrict exits) {
  for (std::size_t i = 0; i < kRows; ++i) exits[i] = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const BatchPredictor::Move move = moves[k];
    const std::int8_t* column = codes + move.test.column * kRows;
    for (std::size_t first = 0; first < rows; first += kLeastRows) {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < kLeastRows; ++i) {
        exits[first + i] += mask_of(move.test.goes_right(column[first + i])) &
                            mask_of(exits[first + i] == move.from) & move.step;
      }
    }
  }
}

template <class Index>
COSTBOOST_INLINE void add_values(const float* values, const Index* leaves, std::size_t rows,
                                 float* __restrict margins) {
  for (std::size_t i = 0; i < rows; ++i) margins[i] += values[leaves[i]];
}

// Rows go in groups, whose positions stay in registers and whose loads overlap.
template <class Step>
void walk(const Step* steps, std::size_t levels, const std::int8_t* codes,
          const std::uint32_t* exit_nodes, const std::uint8_t* exits, std::size_t rows,
          std::uint32_t* leaves) {
  constexpr std::size_t kGroup = 8;
  static_assert(kRows % kGroup == 0);
  for (std::size_t first = 0; first < rows; first += kGroup, codes += kGroup) {
    std::array<std::uint32_t, kGroup> at;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kGroup; ++i) at[i] = exit_nodes[exits[first + i]];
    for (std::size_t level = 0; level < levels; ++level) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kGroup; ++i) {
        const Step& step = steps[at[i]];
        at[i] = step.left + (step.test.goes_right(codes[step.test.column * kRows + i]) ? 1 : 0);
      }
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kGroup; ++i) leaves[first + i] = at[i];
  }
}

}  // namespace

BatchPredictor::BatchPredictor(const std::vector<Tree>& trees, TreeOrder order)
    : order_(order), codes_(SplitCodes::plan(trees)), starts_(1) {
  if (!codes_) return;
  for (const Tree& tree : trees) add_tree(tree);
}

void BatchPredictor::add_tree(const Tree& tree) {
  for (std::size_t index = 0; index < tree.size(); ++index) {
    const Node& node = tree[index];
    steps_.push_back(node.leaf() ? Step{{}, static_cast<std::uint32_t>(index)}
                                 : Step{codes_->test(node), static_cast<std::uint32_t>(node.left)});
    values_.push_back(node.value);
  }
  TreeStart next = starts_.back();
  std::size_t top_nodes = 0;
  std::size_t exits = 1;
  for (Range level{0, 1}; level.end < tree.size(); ++next.levels) {
    const auto splits = static_cast<std::size_t>(std::count_if(
        &tree[level.begin], &tree[level.end], [](const Node& node) { return !node.leaf(); }));
    exits += splits;
    if (top_nodes == level.begin && splits <= kMostLevelSplits && exits <= kMostExits) {
      top_nodes = level.end;
    } else {
      ++next.walked;
    }
    level = {level.end, level.end + 2 * splits};
  }
  add_top(tree, 0, top_nodes);
  starts_.push_back({moves_.size(), exit_nodes_.size(), steps_.size(), next.levels, next.walked});
}

void BatchPredictor::add_top(const Tree& tree, std::size_t index, std::size_t top_nodes) {
  const Node& node = tree[index];
  if (node.leaf() || index >= top_nodes) {
    exit_nodes_.push_back(static_cast<std::uint32_t>(index));
    exit_values_.push_back(node.value);
    return;
  }
  const TreeStart& start = starts_.back();
  const std::size_t move = moves_.size();
  const std::size_t first_exit = exit_nodes_.size();
  moves_.push_back(
      {steps_[start.node + index].test, static_cast<std::uint8_t>(first_exit - start.exit), 0});
  add_top(tree, static_cast<std::size_t>(node.left), top_nodes);
  moves_[move].step = static_cast<std::uint8_t>(exit_nodes_.size() - first_exit);
  add_top(tree, static_cast<std::size_t>(node.left) + 1, top_nodes);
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
  return real(last.move - first.move) * move_cost / filled + real(last.walked - first.walked) +
             real(codes_->columns()) * column_cost <
         real(last.levels - first.levels);
}

template <class FromExits, class FromNodes>
void BatchPredictor::for_trees(const Table& table, Range trees, Context& context,
                               const FromExits& from_exits, const FromNodes& from_nodes) const {
  std::vector<SplitCodes::Block> blocks(context.workers());
  context.for_ranges(table.rows(), kRows, [&](Range rows, Context& inner) {
    SplitCodes::Block& block = blocks[inner.worker()];
    codes_->encode(table, rows, inner.isa(), block);
    alignas(kCacheLine) std::array<std::uint8_t, kRows> exits;
    std::array<std::uint32_t, kRows> leaves;
    for (std::size_t tree = trees.begin; tree < trees.end; ++tree) {
      const TreeStart& start = starts_[tree];
      const TreeStart& end = starts_[tree + 1];
      vectorised<sweep>(inner.isa(), moves_.data() + start.move, end.move - start.move,
                        block.codes.data(), rows.size(), exits.data());
      if (end.walked == start.walked) {
        from_exits(tree, rows, exits.data());
        continue;
      }
      walk(&steps_[start.node], end.walked - start.walked, block.codes.data(),
           &exit_nodes_[start.exit], exits.data(), rows.size(), leaves.data());
      from_nodes(tree, rows, leaves.data());
    }
  });
}

void BatchPredictor::add_margins(const Table& table, Range trees, float* margins,
                                 Context& context) const {
  const auto out = [&](std::size_t tree, Range rows) {
    return margins + order_.output(tree) * table.rows() + rows.begin;
  };
  for_trees(
      table, trees, context,
      [&](std::size_t tree, Range rows, const std::uint8_t* exits) {
        vectorised<add_values<std::uint8_t>>(context.isa(), &exit_values_[starts_[tree].exit],
                                             exits, rows.size(), out(tree, rows));
      },
      [&](std::size_t tree, Range rows, const std::uint32_t* leaves) {
        vectorised<add_values<std::uint32_t>>(context.isa(), &values_[starts_[tree].node], leaves,
                                              rows.size(), out(tree, rows));
      });
}

void BatchPredictor::find_leaves(const Table& table, Range trees, double* out,
                                 Context& context) const {
  const auto column = [&](std::size_t tree, Range rows) {
    return out + (tree - trees.begin) * table.rows() + rows.begin;
  };
  for_trees(
      table, trees, context,
      [&](std::size_t tree, Range rows, const std::uint8_t* exits) {
        std::transform(
            exits, exits + rows.size(), column(tree, rows),
            [nodes = &exit_nodes_[starts_[tree].exit]](std::uint8_t exit) { return nodes[exit]; });
      },
      [&](std::size_t tree, Range rows, const std::uint32_t* leaves) {
        std::copy_n(leaves, rows.size(), column(tree, rows));
      });
}

}  // namespace costboost
