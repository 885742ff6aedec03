// Finds how many of some ascending cuts lie at or below each value.
//
// It is a binary search without branches, on several values at once so that their loads overlap.
#pragma once

#include "core/base/types.h"

#include <array>
#include <utility>
#include <vector>

namespace costboost {

class CutSearch {
 public:
  explicit CutSearch(std::vector<double> cuts) : cuts_(std::move(cuts)) {
    while (span_ <= cuts_.size()) span_ *= 2;
    cuts_.resize(span_, kMissing);  // no value is at or above NaN
  }

  // Calls store(i, number of cuts <= values[i]) for i in [0, count), in order.
  template <class Value, class Store>
  void find(const Value* values, std::size_t count, Store store) const {
    std::size_t i = 0;
    for (; i + kLanes <= count; i += kLanes) find_lanes<kLanes>(values, i, store);
    for (; i < count; ++i) find_lanes<1>(values, i, store);
  }

 private:
  static constexpr std::size_t kLanes = 8;

  template <std::size_t kCount, class Value, class Store>
  void find_lanes(const Value* values, std::size_t first, Store& store) const {
    const double* cuts = cuts_.data();
    std::array<std::size_t, kCount> below{};
    for (std::size_t step = span_ / 2; step > 0; step /= 2) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kCount; ++k) {
        below[k] += step * static_cast<std::size_t>(values[first + k] >= cuts[below[k] + step - 1]);
      }
    }
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kCount; ++k) store(first + k, below[k]);
  }

  std::vector<double> cuts_;
  std::size_t span_ = 1;
};

}  // namespace costboost
