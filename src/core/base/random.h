// Random numbers as a pure function of a seed and a position, so that no draw depends on which
// thread asks first.
#pragma once

#include "core/base/types.h"

namespace costboost {

class Seed {
 public:
  explicit Seed(std::uint64_t value = 0) : value_(value) {}

  // An independent stream for a fold, tree, node or purpose.
  Seed child(std::uint64_t index) const { return Seed(bits(index)); }

  // The `index`th output of SplitMix64 (Steele, Lea and Flood, 2014).
  std::uint64_t bits(std::uint64_t index) const {
    std::uint64_t z = value_ + (index + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  // Uniform on [0, bound), for a bound below 2^32.
  std::size_t below(std::uint64_t index, std::size_t bound) const {
    return ((bits(index) >> 32) * bound) >> 32;
  }

 private:
  std::uint64_t value_;
};

}  // namespace costboost
