// The histogram method: splits fall between bins that were fixed before training.
#pragma once

#include "core/grow/grower.h"
#include "core/grow/node_histogram.h"

namespace costboost {

class HistGrower : public Grower {
 public:
  HistGrower(const BinnedMatrix& matrix, const Context& context);

  Tree grow(const TreeJob& job, Context& context) override;

 private:
  class Growth;

  const BinnedMatrix& matrix_;
  RowPartition partition_;
  HistogramBuilder histograms_;
};

}  // namespace costboost
