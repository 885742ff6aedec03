// LambdaMART's pairs (Burges 2010): a logistic loss on the order of two rows of a query, weighted
// by how much the measure of the ranking would change if they swapped places.
#pragma once

#include "core/base/math.h"

#include <array>

namespace costboost {

enum class Measure { kPairs, kNdcg, kMap };

constexpr std::size_t kPairLanes = 16;

// One query by rank, best score first. The arrays can be read and written kPairLanes past the end.
struct RankedQuery {
  std::size_t size;
  const float* scores;
  // Swapping ranks i < j changes NDCG by (gain_i - gain_j) (place_i - place_j), and average
  // precision by place_i - place_j, plus entry_i - entry_j when the relevant row moves up.
  const float* gains;
  const float* places;
  const float* entries;
  // A pair's weight is divided by distance_offset + distance_factor * its difference in scores.
  float distance_factor;
  float distance_offset;
};

struct PairTerms {
  float weight;
  float push;  // the gradient of the lower rank, and minus that of the higher
  float curvature;
};

// For ranks i < j, with odds = e^(score_j - score_i).
template <Measure kMeasure>
COSTBOOST_INLINE PairTerms pair_terms(const RankedQuery& query, std::size_t i, std::size_t j,
                                      float odds) {
  const float gap = query.gains[i] - query.gains[j];
  float change = gap != 0 ? 1 : 0;
  if constexpr (kMeasure == Measure::kNdcg) change = gap * (query.places[i] - query.places[j]);
  if constexpr (kMeasure == Measure::kMap) {
    change = gap * (query.places[i] - query.places[j] +
                    (1 - query.gains[i]) * (query.entries[i] - query.entries[j]));
  }
  const float weight =
      magnitude(change) /
      (query.distance_offset + query.distance_factor * (query.scores[i] - query.scores[j]));
  const float in_order = 1 / (1 + odds);
  const float doubt = odds * in_order;
  const float wrong = gap > 0 ? doubt : -in_order;
  // The factor 2 is xgboost's.
  return {weight, wrong * weight, 2 * (doubt * in_order + 1e-16F) * weight};
}

// Adds the pairs of each of the `anchors` with every lower rank to `g` and `h`, and returns the sum
// of their gradients' sizes. `powers` is scratch space.
template <Measure kMeasure>
COSTBOOST_INLINE double add_top_pairs(RankedQuery query, Range anchors, float* __restrict powers,
                                      float* __restrict g, float* __restrict h) {
  using Lanes = std::array<float, kPairLanes>;
  const auto total = [](Lanes& lanes) COSTBOOST_INLINE_LAMBDA {
    for (std::size_t k = 0; k < 8; ++k) lanes[k] += lanes[k + 8];
    for (std::size_t k = 0; k < 4; ++k) lanes[k] += lanes[k + 4];
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
  };
  // The odds are ratios of powers, which are taken anew before they could underflow.
  constexpr float kWidestGap = 30;
  const std::size_t padded = divide_up(query.size, kPairLanes) * kPairLanes;
  float reference = std::numeric_limits<float>::infinity();
  Lanes sizes{};
  for (std::size_t i = anchors.begin; i < anchors.end; ++i) {
    const std::size_t start = (i + 1) / kPairLanes * kPairLanes;
    if (reference - query.scores[i] > kWidestGap) {
      reference = query.scores[i];
      for (std::size_t j = i / kPairLanes * kPairLanes; j < padded; ++j)
        powers[j] = vector_exp(clamp_by_mask(query.scores[j] - reference, -2 * kWidestGap, 0));
    }
    const float inverse = 1 / powers[i];
    Lanes pushes{};
    Lanes curvatures{};
    for (std::size_t first = start; first < padded; first += kPairLanes) {
      const auto after = static_cast<std::int32_t>(i + 1 - at_most(first, i + 1));
      const auto until = static_cast<std::int32_t>(query.size - first);
#pragma GCC unroll 1
      for (std::int32_t lane = 0; lane < std::int32_t{kPairLanes}; ++lane) {
        const auto k = static_cast<std::size_t>(lane);
        const PairTerms pair =
            pair_terms<kMeasure>(query, i, first + k, powers[first + k] * inverse);
        const std::int32_t mask =
            -(static_cast<std::int32_t>(lane >= after) & static_cast<std::int32_t>(lane < until));
        const auto push = bit_cast<float>(bit_cast<std::int32_t>(pair.push) & mask);
        const auto curvature = bit_cast<float>(bit_cast<std::int32_t>(pair.curvature) & mask);
        g[first + k] += push;
        h[first + k] += curvature;
        pushes[k] += push;
        curvatures[k] += curvature;
        sizes[k] += magnitude(push);
      }
    }
    g[i] -= total(pushes);
    h[i] += total(curvatures);
  }
  return total(sizes);
}

}  // namespace costboost
