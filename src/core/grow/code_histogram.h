// Gradient sums by stored code, for the bundles of one panel. This is the hot loop of training.
#pragma once

#include "core/data/binned_matrix.h"
#include "core/grow/quantiser.h"
#include "core/grow/row_partition.h"

namespace costboost {

// The gradients of the tree being grown, and where its rows are.
struct HistogramInput {
  const BinnedMatrix& matrix;
  const RowPartition& partition;
  const Quantiser& quantiser;
  const Gradient* gradients;
  const FeatureMask& bundles_in_use;
};

class CodeHistogram {
 public:
  // Sums the node's drawn rows numbered `slice`, for the panel's bundles that are in use.
  void build(const HistogramInput& input, const Panel& panel, const NodeRows& node, Range slice,
             Context& context);

  // The sums of the panel's `index`th bundle.
  Sums* bundle(std::size_t index) { return sums_.data() + starts_[index]; }

 private:
  void prepare(const HistogramInput& input, const Panel& panel);
  void fill_backgrounds(const Bundle* bundles, const Sums& total);
  template <class Cell>
  void add_chunk(const HistogramInput& input, const Panel& panel, std::size_t count, Cell* cells);

  std::vector<std::uint32_t> in_use_;  // positions in the panel
  std::vector<std::size_t> starts_;
  Buffer<Sums> sums_;
  Buffer<std::int64_t> packed_;
  Buffer<Row> chunk_;
};

}  // namespace costboost
