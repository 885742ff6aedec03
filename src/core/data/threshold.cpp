#include "core/data/threshold.h"

#include <cmath>

namespace costboost {
namespace {

// Some 64 units in the last place of a double.
constexpr double kNoise = 0x1p-46;
constexpr float kOuterGap = 1e-6F;

static_assert(std::numeric_limits<float>::is_iec559, "a double past float's range must become Inf");

float narrow(double value) { return static_cast<float>(value); }

}  // namespace

double lowest_rounding_to(float value) {
  const float below = std::nextafter(value, -std::numeric_limits<float>::infinity());
  if (!std::isfinite(below) || std::isinf(value)) return value;
  const double tie = (static_cast<double>(below) + value) / 2;
  return narrow(tie) == value ? tie : std::nextafter(tie, kInfinity);
}

bool separable(double low, double high) {
  const double gap = high - low;
  return narrow(low) < narrow(high) || gap >= 1 || gap > kNoise * std::abs(high);
}

double threshold_at(double low, double high) {
  const float upper = narrow(high);
  return narrow(low) < upper && std::isfinite(upper) ? lowest_rounding_to(upper) : high;
}

double threshold_between(double low, double high) {
  const float lower = narrow(low);
  const float middle = (lower + narrow(high)) * 0.5F;
  if (std::isfinite(middle) && middle > lower) return lowest_rounding_to(middle);
  const double fine_middle = low / 2 + high / 2;
  const bool fine = lower == narrow(high) && separable(low, fine_middle);
  return fine ? fine_middle : threshold_at(low, high);
}

double threshold_above(double highest) {
  const float outer = narrow(highest) + (std::abs(narrow(highest)) + kOuterGap);
  return std::isfinite(outer) ? lowest_rounding_to(outer) : kInfinity;
}

double threshold_below(double lowest) {
  const float outer = narrow(lowest) - (std::abs(narrow(lowest)) + kOuterGap);
  return std::isfinite(outer) ? lowest_rounding_to(outer) : -kInfinity;
}

}  // namespace costboost
