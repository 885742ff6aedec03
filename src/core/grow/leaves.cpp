#include "core/grow/leaves.h"

#include "core/predict/predictor.h"

namespace costboost {

void find_leaves(const Tree& tree, const Table& table, std::uint32_t* leaves, Context& context) {
  const Predictor predictor(&tree, 1, {1, 1});
  predictor.for_blocks(table, context, [&](Range rows, const double* block, Context&) {
    predictor.find_leaves(0, block, rows.size(), leaves + rows.begin);
  });
}

void add_leaf_values(const Tree& tree, const std::uint32_t* leaves, std::size_t rows,
                     float* margins, Context& context) {
  constexpr std::size_t kTaskRows = 16384;
  context.for_ranges(rows, kTaskRows, [=, nodes = tree.data()](Range task, Context&) {
    for (std::size_t row = task.begin; row < task.end; ++row)
      margins[row] += nodes[leaves[row]].value;
  });
}

void deliver_leaves(const Tree& tree, const std::uint32_t* leaves, std::size_t rows,
                    const TreeJob& job, Context& context) {
  if (job.leaves != nullptr) {
    std::copy_n(leaves, rows, job.leaves);
  } else {
    add_leaf_values(tree, leaves, rows, job.margins, context);
  }
}

}  // namespace costboost
