#include "core/boost/leaf_quantiles.h"

#include <utility>

#include "core/objective/quantile.h"

namespace costboost {

void reset_leaves(Tree& tree, const std::uint32_t* leaves, const Residuals& residuals, float eta,
                  Context& context) {
  const Sample& sample = residuals.sample;
  // A counting sort by leaf, part by part, which keeps the order of the rows.
  const std::size_t parts = std::min(context.threads(), divide_up(sample.rows(), 8 * kFormulaRows));
  std::vector<std::vector<std::size_t>> next(parts, std::vector<std::size_t>(tree.size(), 0));
  const auto for_rows = [&](auto visit) {
    context.for_each(parts, [&](std::size_t part, Context&) {
      const Range rows = piece(sample.rows(), parts, part);
      std::size_t* counts = next[part].data();
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        if (sample.weight(row) > 0) visit(row, counts[leaves[row]]++);
      }
    });
  };
  for_rows([](std::size_t, std::size_t) {});
  std::vector<std::size_t> starts(1, 0);
  for (std::size_t node = 0; node < tree.size(); ++node) {
    std::size_t end = starts.back();
    for (std::vector<std::size_t>& counts : next) end += std::exchange(counts[node], end);
    starts.push_back(end);
  }
  Buffer<WeightedResidual> items(starts.back());
  for_rows([&](std::size_t row, std::size_t place) {
    items[place] = {residuals.labels[row] - residuals.margins[row], sample.weight(row)};
  });
  context.for_each(tree.size(), [&](std::size_t node, Context&) {
    const std::size_t count = starts[node + 1] - starts[node];
    if (count > 0)
      tree[node].value = weighted_quantile(&items[starts[node]], count, residuals.quantile) * eta;
  });
}

}  // namespace costboost
