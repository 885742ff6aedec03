// Finds how many of some ascending cuts lie at or below each value.
//
// An even grid over the cuts' range points to the few cuts near a value, and a binary search
// without branches does the rest. Cuts and values get their cell by the same monotone arithmetic,
// so its rounding cannot change an answer.
#pragma once

#include "core/base/simd.h"

#include <algorithm>
#include <array>
#include <vector>

namespace costboost {

class CutSearch {
 public:
  explicit CutSearch(std::vector<double> cuts);

  // Calls store(i, number of cuts <= value(i)) for i in [0, count), in order. NaN is below them
  // all.
  template <class Value, class Store>
  void find(std::size_t count, Isa isa, Value value, Store store) const {
    std::array<double, 256> values;
    std::array<std::int32_t, 256> ranks;
    for (std::size_t begin = 0; begin < count; begin += ranks.size()) {
      const std::size_t size = std::min(ranks.size(), count - begin);
      for (std::size_t i = 0; i < size; ++i) values[i] = value(begin + i);
      rank(values.data(), size, isa, ranks.data());
      for (std::size_t i = 0; i < size; ++i) store(begin + i, static_cast<std::size_t>(ranks[i]));
    }
  }

  // The same, from and to arrays.
  void rank(const double* values, std::size_t count, Isa isa, std::int32_t* ranks) const;

 private:
  void locate(const double* values, std::size_t count, Isa isa, std::int32_t* cells) const;

  std::vector<double> cuts_;
  double origin_ = 0;
  double scale_ = 1;
  std::vector<std::int32_t> before_;  // by cell: the cuts in earlier ones
  std::int32_t span_ = 2;             // a power of two above the cuts in any one cell
};

}  // namespace costboost
