// Quantiles as xgboost takes them, for the losses whose best constant is one.
#pragma once

#include "core/base/sort.h"

#include <cmath>

namespace costboost {

struct WeightedResidual {
  float value;
  float weight;
};

// Rearranges the items so that the one at `rank` is as in sorted order, with no higher one before
// it and no lower one after it.
inline void select_rank(WeightedResidual* items, std::size_t count, std::size_t rank) {
  for (std::uint64_t draws = 0; count > 16; draws += 3) {
    const auto drawn = [&](std::uint64_t i) {
      return items[Seed(count).below(draws + i, count)].value;
    };
    const float pivot =
        std::clamp(drawn(0), std::min(drawn(1), drawn(2)), std::max(drawn(1), drawn(2)));
    const auto partition = [&](auto first) {
      std::size_t kept = 0;
      for (std::size_t i = 0; i < count; ++i) {
        std::swap(items[i], items[kept]);
        kept += first(items[kept].value) ? 1 : 0;
      }
      return kept;
    };
    std::size_t below = partition([pivot](float value) { return value < pivot; });
    if (below == 0) {
      below = partition([pivot](float value) { return !(value > pivot); });
      if (rank < below) return;
    }
    const std::size_t skipped = rank < below ? 0 : below;
    count = rank < below ? below : count - below;
    items += skipped;
    rank -= skipped;
  }
  insertion_sort(items, count, [](const WeightedResidual& item) { return item.value; });
}

// With unit weights, R's type 6; otherwise the first value at which the cumulative weight reaches
// the share. Rearranges the items, of which there is at least one.
inline float weighted_quantile(WeightedResidual* items, std::size_t count, double share) {
  WeightedResidual* end = items + count;
  if (std::all_of(items, end, [](const WeightedResidual& item) { return item.weight == 1; })) {
    const auto size = static_cast<double>(count);
    const double position = std::clamp(share * (size + 1) - 1, 0.0, size - 1);
    const auto rank = static_cast<std::size_t>(position);
    select_rank(items, count, rank);
    const float below = items[rank].value;
    float above = end[-1].value;
    for (std::size_t i = rank + 1; i < count; ++i) above = std::min(above, items[i].value);
    return static_cast<float>(below + (position - std::floor(position)) * (above - below));
  }
  sort_by_value(items, count, Buffer<WeightedResidual>(count).data());
  double remaining = 0;
  for (std::size_t i = 0; i < count; ++i) remaining += items[i].weight;
  remaining *= share;
  for (std::size_t i = 0; i < count; ++i) {
    remaining -= items[i].weight;
    if (remaining <= 0) return items[i].value;
  }
  return end[-1].value;
}

}  // namespace costboost
