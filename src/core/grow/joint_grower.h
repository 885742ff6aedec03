// The histogram method for several outputs at once: one tree for each, all with the same splits.
#pragma once

#include "core/grow/grower.h"
#include "core/grow/node_histogram.h"

namespace costboost {

class JointGrower : public Grower {
 public:
  JointGrower(const BinnedMatrix& matrix, const Context& context);

  Tree grow(const TreeJob& job, Context& context) override {
    return grow_together({job}, context)[0];
  }

  // The first job's parameters and draws hold for all.
  std::vector<Tree> grow_together(const std::vector<TreeJob>& jobs, Context& context) override;

 private:
  class Growth;

  const BinnedMatrix& matrix_;
  RowPartition partition_;
  HistogramBuilder histograms_;
  Buffer<std::uint32_t> leaves_;
};

}  // namespace costboost
