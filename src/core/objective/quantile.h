// Quantiles as xgboost takes them, for the losses whose best constant is one.
#pragma once

#include "core/base/sort.h"

#include <cmath>
#include <vector>

namespace costboost {

struct WeightedResidual {
  float value;
  float weight;
};

// With unit weights, R's type 6; otherwise the first value at which the cumulative weight reaches
// the share. Sorts `items`, of which there is at least one.
inline float weighted_quantile(std::vector<WeightedResidual>& items, double share) {
  sort_by_value(items);
  const auto count = static_cast<double>(items.size());
  if (std::all_of(items.begin(), items.end(),
                  [](const WeightedResidual& item) { return item.weight == 1; })) {
    const double position = std::clamp(share * (count + 1) - 1, 0.0, count - 1);
    const float below = items[static_cast<std::size_t>(position)].value;
    const float above = items[static_cast<std::size_t>(std::ceil(position))].value;
    return static_cast<float>(below + (position - std::floor(position)) * (above - below));
  }
  double remaining = 0;
  for (const WeightedResidual& item : items) remaining += item.weight;
  remaining *= share;
  for (const WeightedResidual& item : items) {
    remaining -= item.weight;
    if (remaining <= 0) return item.value;
  }
  return items.back().value;
}

}  // namespace costboost
