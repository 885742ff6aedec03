// Numeric types and small helpers shared by the whole engine.
#pragma once

// A fused multiply-add rounds once where other processors round twice, so results would differ, and
// CRAN allows no flag against it. R compiles at -O2, where GCC vectorises almost nothing unless
// asked; asking changes no result. Short loops that clear an array stay loops, which start sooner
// than a string instruction.
//
// This comes first, to reach the library's templates too, and holds for all functions alike: GCC
// does not inline between functions whose options differ.
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off", "no-trapping-math", "tree-vectorize", \
                     "vect-cost-model=dynamic", "no-tree-loop-distribute-patterns")
#endif

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <stdexcept>

// For the kernels of simd.h and whatever their loops call, which must be compiled inside each copy.
#define COSTBOOST_INLINE inline __attribute__((always_inline))
#define COSTBOOST_INLINE_LAMBDA __attribute__((always_inline))

namespace costboost {

using Row = std::uint32_t;

// A bin number, with one to spare for missing values, fits 16 bits.
constexpr std::size_t kMostLevels = 65535;

// No tree is deeper, so that walking one by recursion is safe.
constexpr std::size_t kMostDepth = 1000;

constexpr std::size_t kCacheLine = 64;
constexpr bool kLittleEndian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// A fault in the data or the model, worded for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// First and second derivative of one row's loss, times the row's weight.
struct Gradient {
  float g;
  float h;
};

// Gradients summed over rows. The terms are whole multiples of a quantum (grow/quantiser.h), so
// these doubles add like integers: exactly, and in any order.
struct alignas(16) Sums {
  double g;
  double h;

  COSTBOOST_INLINE Sums& operator+=(const Sums& other) {
    g += other.g;
    h += other.h;
    return *this;
  }
  friend COSTBOOST_INLINE Sums operator+(const Sums& a, const Sums& b) {
    return {a.g + b.g, a.h + b.h};
  }
  friend COSTBOOST_INLINE Sums operator-(const Sums& a, const Sums& b) {
    return {a.g - b.g, a.h - b.h};
  }
};

// The positions [begin, end).
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

// The `index`th of `parts` nearly equal pieces of [0, count).
inline Range piece(std::size_t count, std::size_t parts, std::size_t index) {
  return {count * index / parts, count * (index + 1) / parts};
}

constexpr std::size_t divide_up(std::size_t count, std::size_t size) {
  return (count + size - 1) / size;
}

// The number of bits up to the highest one that is set.
constexpr int bit_width(std::uint64_t value) {
  return value == 0 ? 0 : 64 - __builtin_clzll(value);
}

template <class To, class From>
COSTBOOST_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof(To));
  return to;
}

}  // namespace costboost
