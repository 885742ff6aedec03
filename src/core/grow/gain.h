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

COSTBOOST_INLINE bool heavy_enough(double h, const Penalty& penalty) {
  // One comparison, for H >= min_child_weight and H > 0.
  return h >= at_least<double>(penalty.min_child_weight, std::numeric_limits<double>::min());
}

template <bool kClipped>
COSTBOOST_INLINE float newton_step(double g, double h, const Penalty& penalty) {
  const auto step = static_cast<float>(-soft_threshold(g, penalty.alpha) / (h + penalty.lambda));
  return kClipped ? at_most(at_least(step, -penalty.max_delta_step), penalty.max_delta_step) : step;
}

template <bool kClipped>
COSTBOOST_INLINE float similarity(double g, double h, const Penalty& penalty) {
  if constexpr (kClipped) {
    const float w = newton_step<true>(g, h, penalty);
    return -(2 * static_cast<float>(g) * w + (static_cast<float>(h) + penalty.lambda) * (w * w));
  } else {
    const double shrunk = soft_threshold(g, penalty.alpha);
    return static_cast<float>(shrunk * shrunk) / static_cast<float>(h + penalty.lambda);
  }
}

inline float node_weight(const Sums& sums, const Penalty& penalty) {
  if (!heavy_enough(sums.h, penalty)) return 0;
  return penalty.max_delta_step > 0 ? newton_step<true>(sums.g, sums.h, penalty)
                                    : newton_step<false>(sums.g, sums.h, penalty);
}

inline float node_score(const Sums& sums, const Penalty& penalty) {
  return penalty.max_delta_step > 0 ? run_baseline<similarity<true>>(sums.g, sums.h, penalty)
                                    : similarity<false>(sums.g, sums.h, penalty);
}

}  // namespace costboost
