// exp, log and sums that vectorise and give the same bits everywhere, which libm's do not.
#pragma once

#include "core/base/simd.h"

#include <array>

namespace costboost {

// By value, unlike std::min and std::max, so that they compile to a vector select.
template <class T>
COSTBOOST_INLINE T at_most(T value, T limit) {
  return value > limit ? limit : value;
}

template <class T>
COSTBOOST_INLINE T at_least(T value, T limit) {
  return value < limit ? limit : value;
}

// Clamping to a constant with `?:` tempts GCC to copy the code that follows into each branch, which
// then does not vectorise.
COSTBOOST_INLINE float clamp_by_mask(float value, float low, float high) {
  const std::int32_t under = -static_cast<std::int32_t>(value < low);
  const std::int32_t over = -static_cast<std::int32_t>(value > high);
  return bit_cast<float>((bit_cast<std::int32_t>(value) & ~(under | over)) |
                         (bit_cast<std::int32_t>(low) & under) |
                         (bit_cast<std::int32_t>(high) & over));
}

COSTBOOST_INLINE float magnitude(float value) { return __builtin_fabsf(value); }

// Adding and then subtracting this rounds a double below 2^51 to a whole number.
constexpr double kRounder = 0x1.8p52;
constexpr double kLn2 = 0.6931471805599453;

// e^x = 2^k e^r with |r| <= ln(2) / 2. Worked in double, so the float is almost always the nearest
// one, as it is in xgboost: trees then agree even where two gains nearly tie. Always finite.
COSTBOOST_INLINE float vector_exp(float x) {
  const double clamped = clamp_by_mask(x, -104.0F, 88.7F);
  const double shifted = clamped * (1 / kLn2) + kRounder;
  const double r = clamped - (shifted - kRounder) * kLn2;
  const double r2 = r * r;
  const double even = 1 + r2 * (1.0 / 2 + r2 * (1.0 / 24 + r2 * (1.0 / 720 + r2 * (1.0 / 40320))));
  const double odd =
      1 + r2 * (1.0 / 6 + r2 * (1.0 / 120 + r2 * (1.0 / 5040 + r2 * (1.0 / 362880))));
  const auto power = bit_cast<double>((bit_cast<std::uint64_t>(shifted) + 1023) << 52);
  return static_cast<float>((even + r * odd) * power);
}

// ln x = k ln 2 + 2 atanh((m - 1) / (m + 1)) with x = 2^k m and m near 1. For normal x > 0.
COSTBOOST_INLINE float vector_log(float x) {
  constexpr std::int32_t kSqrtHalf = 0x3f3504f3;
  const std::int32_t offset = bit_cast<std::int32_t>(x) - kSqrtHalf;
  const auto m = bit_cast<float>((offset & 0x7fffff) + kSqrtHalf);
  const float s = (m - 1) / (m + 1);
  const float s2 = s * s;
  const float series = 2 + s2 * (2.0F / 3 + s2 * (2.0F / 5 + s2 * (2.0F / 7 + s2 * (2.0F / 9))));
  return static_cast<float>(offset >> 23) * static_cast<float>(kLn2) + s * series;
}

// Sums term(i) over [0, count) into a fixed number of lanes, whatever the vector width.
template <class Term>
COSTBOOST_INLINE double lane_sum(std::size_t count, Term term) {
  constexpr std::size_t kLanes = 64;
  std::array<double, kLanes> lanes{};
  for (std::size_t begin = 0; begin < count; begin += kLanes) {
    const std::size_t width = at_most(count - begin, kLanes);
    for (std::size_t lane = 0; lane < width; ++lane) lanes[lane] += term(begin + lane);
  }
  double total = 0;
  for (const double lane : lanes) total += lane;
  return total;
}

}  // namespace costboost
