// exp in double precision, for losses that take differences of it. Like base/math.h, it vectorises
// and gives the same bits everywhere.
#pragma once

#include "core/base/math.h"

#include <array>

namespace costboost {

// Horner's rule; the highest power comes first.
template <std::size_t kTerms>
COSTBOOST_INLINE double polynomial(const std::array<double, kTerms>& terms, double x) {
  double sum = 0;
#pragma GCC unroll 32
  for (std::size_t i = 0; i < kTerms; ++i) sum = sum * x + terms[i];
  return sum;
}

// As clamp_by_mask(), to [-limit, limit].
COSTBOOST_INLINE double clamp_size(double value, double limit) {
  const std::int64_t over = -static_cast<std::int64_t>(__builtin_fabs(value) > limit);
  return bit_cast<double>((bit_cast<std::int64_t>(value) & ~over) |
                          (bit_cast<std::int64_t>(__builtin_copysign(limit, value)) & over));
}

// Good to 1e-13. The exponent is held within 300 of zero, so that the square is finite too.
COSTBOOST_INLINE double precise_exp(double x) {
  constexpr std::array kSeries{1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320,
                               1.0 / 5040,     1.0 / 720,     1.0 / 120,    1.0 / 24,
                               1.0 / 6,        1.0 / 2,       1.0,          1.0};
  const double clamped = clamp_size(x, 300);
  const double shifted = clamped * (1 / kLn2) + kRounder;
  const auto power = bit_cast<double>((bit_cast<std::uint64_t>(shifted) + 1023) << 52);
  return polynomial(kSeries, clamped - (shifted - kRounder) * kLn2) * power;
}

}  // namespace costboost
