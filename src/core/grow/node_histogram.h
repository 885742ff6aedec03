// A node's cumulative gradient sums by feature and bin.
//
// Cumulative sums subtract like plain ones, so the larger of two children gets its histogram from
// its parent and its sibling, with neither a pass over its rows nor a prefix sum.
#pragma once

#include "core/grow/code_histogram.h"

#include <functional>
#include <mutex>
#include <vector>

namespace costboost {

// Feature f's bins start at matrix.features()[f].offset. Its last entry is the node's total.
using NodeHistogram = Buffer<Sums>;

class HistogramBuilder {
 public:
  // Told of each finished bundle while its sums are still in cache, on the thread that made them.
  using Ready = std::function<void(const Bundle&, Context&)>;

  HistogramBuilder(const BinnedMatrix& matrix, const Context& context);

  // Fills `built` from the node's drawn rows, whose gradients add up to `total`, and subtracts it
  // from `sibling` unless that is null.
  void build(const HistogramInput& input, const NodeRows& node, const Sums& total, Sums* built,
             Sums* sibling, Context& context, const Ready& ready);

  // Histograms are recycled, so a tree needs only as many as nodes are waiting.
  NodeHistogram acquire();
  void release(NodeHistogram& histogram);

 private:
  std::size_t row_parts(std::size_t rows, const Context& context) const;

  const BinnedMatrix& matrix_;
  std::vector<CodeHistogram> by_worker_;
  std::vector<CodeHistogram> by_part_;
  std::mutex free_lock_;
  std::vector<NodeHistogram> free_;
};

}  // namespace costboost
