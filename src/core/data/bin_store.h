// Keeps one table's bins from one training run to the next.
#pragma once

#include "core/data/binned_matrix.h"

#include <memory>
#include <utility>
#include <vector>

namespace costboost {

class BinStore {
 public:
  // The bins of `table`, which must hold the same values at every call. They are made anew when
  // the weights, which may be empty, or `max_bin` have changed.
  std::shared_ptr<const BinnedMatrix> get(const Table& table, std::vector<float> weights,
                                          std::size_t max_bin, Context& context) {
    if (matrix_ && weights == weights_ && max_bin == max_bin_) return matrix_;
    matrix_.reset();  // before the new bins take their memory
    matrix_ = std::make_shared<const BinnedMatrix>(
        table, weights.empty() ? nullptr : weights.data(), max_bin, context);
    weights_ = std::move(weights);
    max_bin_ = max_bin;
    return matrix_;
  }

 private:
  std::shared_ptr<const BinnedMatrix> matrix_;
  std::vector<float> weights_;
  std::size_t max_bin_ = 0;
};

}  // namespace costboost
