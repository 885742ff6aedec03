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
  // Told of each finished bundle while its sums are still in cache, and of the task it is in.
  using Ready = std::function<void(const Bundle& bundle, std::size_t task)>;

  HistogramBuilder(const BinnedMatrix& matrix, const Context& context);

  // The bound on the task numbers that `Ready` is given.
  std::size_t tasks(const Context& context) const;

  // Fills `built` from the node's drawn rows, and subtracts it from `sibling` unless that is null.
  void build(const HistogramInput& input, const NodeRows& node, Sums* built, Sums* sibling,
             Context& context, const Ready& ready);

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
