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

  // Uniform on (0, 1). It takes only 32-bit arithmetic (MurmurHash3's finaliser), so it vectorises.
  COSTBOOST_INLINE float uniform(std::uint32_t index) const {
    std::uint32_t z = index + static_cast<std::uint32_t>(value_);
    z = ((z ^ (z >> 16)) * 0x85ebca6b) ^ static_cast<std::uint32_t>(value_ >> 32);
    z = (z ^ (z >> 13)) * 0xc2b2ae35;
    return static_cast<float>(static_cast<std::int32_t>(z >> 8 | 1)) * 0x1p-24F;
  }

 private:
  std::uint64_t value_;
};

}  // namespace costboost
