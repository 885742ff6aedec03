// Node weights, similarity scores and the gain of a split (Chen and Guestrin 2016, eqs. 5-7).
//
// Values are rounded to float where xgboost rounds them, so that ties fall the same way.
#pragma once

#include "core/base/math.h"
#include "core/grow/tree_params.h"

namespace costboost {

// A split must gain more than this.
constexpr float kLeastGain = 1e-6F;

COSTBOOST_INLINE double soft_threshold(double g, double alpha) {
  return g - at_most(at_least(g, -alpha), alpha);
}

// One bound, for H >= min_child_weight and H > 0.
COSTBOOST_INLINE double least_hessian(const Penalty& penalty) {
  return at_least<double>(penalty.min_child_weight, std::numeric_limits<double>::min());
}

COSTBOOST_INLINE bool heavy_enough(double h, const Penalty& penalty) {
  return h >= least_hessian(penalty);
}

COSTBOOST_INLINE float clipped_weight(double g, double h, const Penalty& penalty, Bounds bounds) {
  const auto step = static_cast<float>(-soft_threshold(g, penalty.alpha) / (h + penalty.lambda));
  const float limit = penalty.max_delta_step > 0 ? penalty.max_delta_step : Bounds().highest;
  return at_most(at_least(at_most(at_least(step, -limit), limit), bounds.lowest), bounds.highest);
}

COSTBOOST_INLINE float similarity(double g, double h, const Penalty& penalty) {
  const double shrunk = soft_threshold(g, penalty.alpha);
  return static_cast<float>(shrunk * shrunk) / static_cast<float>(h + penalty.lambda);
}

// The score of a weight that need not be the best one.
COSTBOOST_INLINE float similarity_at(double g, double h, const Penalty& penalty, float w) {
  return -(2 * static_cast<float>(g) * w + (static_cast<float>(h) + penalty.lambda) * (w * w));
}

COSTBOOST_INLINE float node_weight(const Sums& sums, const Penalty& penalty, Bounds bounds) {
  const float weight = clipped_weight(sums.g, sums.h, penalty, bounds);
  return heavy_enough(sums.h, penalty) ? weight : 0;
}

}  // namespace costboost
