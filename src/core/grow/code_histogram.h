// Gradient sums by stored code, for the bundles of one panel. This is the hot loop of training.
#pragma once

#include "core/data/binned_matrix.h"
#include "core/grow/quantiser.h"
#include "core/grow/row_partition.h"

#include <tuple>

namespace costboost {

// The gradients of the tree being grown, and where its rows are.
struct HistogramInput {
  const BinnedMatrix& matrix;
  const RowPartition& partition;
  const Quantiser& quantiser;
  const Gradient* gradients;
  const FeatureMask& bundles_in_use;
};

class alignas(kCacheLine) CodeHistogram {
 public:
  // Sums the node's drawn rows numbered `slice`, for the panel's bundles that are in use. With
  // `keep_packed`, for few enough narrow gradients, the cells are integers, and otherwise Sums.
  void build(const HistogramInput& input, const Panel& panel, const NodeRows& node, Range slice,
             bool keep_packed, Context& context);

  // The cells of the panel's `index`th bundle.
  template <class Cell>
  Cell* bundle(std::size_t index) {
    return std::get<Buffer<Cell>>(cells_).data() + starts_[index];
  }

 private:
  void prepare(const HistogramInput& input, const Panel& panel);
  template <class Cell>
  void clear(const Bundle* bundles);
  void unpack(const Bundle* bundles, Quantiser quantiser);
  template <class Cell>
  void add_chunk(const HistogramInput& input, const Panel& panel, std::size_t count);

  std::vector<std::uint32_t> in_use_;  // positions in the panel
  std::vector<std::size_t> starts_;
  std::size_t size_ = 0;
  std::tuple<Buffer<Sums>, Buffer<std::int64_t>> cells_;
  Buffer<Row> chunk_;
};

}  // namespace costboost
