#include "core/grow/joint_split.h"

#include <algorithm>
#include <array>

namespace costboost {
namespace {

constexpr std::size_t kBatch = 256;

template <bool kClipped>
COSTBOOST_INLINE float score(double g, double h, const Penalty& penalty) {
  const float value = kClipped
                          ? similarity_at(g, h, penalty, clipped_weight(g, h, penalty, Bounds()))
                          : similarity(g, h, penalty);
  return heavy_enough(h, penalty) ? value : 0;
}

// Adds one output's gains, and its hessians on the left, to those of the candidates.
template <bool kClipped>
COSTBOOST_INLINE void add_gains(const Sums* __restrict left, std::size_t count, Sums also_left,
                                Sums node, Penalty penalty, float* __restrict gains,
                                double* __restrict hessians) {
  const float before = score<kClipped>(node.g, node.h, penalty);
  for (std::size_t i = 0; i < count; ++i) {
    const double g = left[i].g + also_left.g;
    const double h = left[i].h + also_left.h;
    gains[i] +=
        score<kClipped>(g, h, penalty) + score<kClipped>(node.g - g, node.h - h, penalty) - before;
    hessians[i] += h;
  }
}

// Clears the gains that are not admissible, and returns the highest.
COSTBOOST_INLINE float admit(float* __restrict gains, const double* __restrict hessians,
                             std::size_t count, double total, double least) {
  std::int32_t highest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const float gain = at_most(hessians[i], total - hessians[i]) >= least ? gains[i] : 0;
    gains[i] = gain <= std::numeric_limits<float>::max() ? gain : 0;
    highest = at_least(highest, bit_cast<std::int32_t>(gains[i]));
  }
  return bit_cast<float>(highest);
}

Sums bin_sums(const Sums* cumulative, std::size_t bin) {
  return bin == 0 ? cumulative[0] : cumulative[bin] - cumulative[bin - 1];
}

Sums present(const BinnedFeature& feature, const OutputNode& output) {
  return output.histogram[feature.offset + feature.bins.value_bins - 1];
}

// Fills the zeroed `gains` of at most kBatch positions or levels, and returns the highest.
float score_batch(const BinnedFeature& feature, Range positions, bool missing_left,
                  const std::vector<OutputNode>& outputs, const Penalty& penalty, Isa isa,
                  float* gains) {
  const auto add = [&](const auto&... args) {
    return penalty.max_delta_step > 0 ? vectorised<add_gains<true>>(isa, args...)
                                      : vectorised<add_gains<false>>(isa, args...);
  };
  std::array<Sums, kBatch> others;
  std::array<double, kBatch> hessians{};
  double total = 0;
  for (const OutputNode& output : outputs) {
    const Sums* cumulative = output.histogram.data() + feature.offset;
    const Sums* left = cumulative + positions.begin;
    if (feature.bins.categorical) {
      for (std::size_t i = 0; i < positions.size(); ++i)
        others[i] = present(feature, output) - bin_sums(cumulative, positions.begin + i);
      left = others.data();
    }
    add(left, positions.size(), missing_left ? output.sums - present(feature, output) : Sums{},
        output.sums, penalty, gains, hessians.data());
    total += output.sums.h;
  }
  return vectorised<admit>(isa, gains, hessians.data(), positions.size(), total,
                           least_hessian(penalty) * static_cast<double>(outputs.size()));
}

}  // namespace

float leaf_score(const Sums& sums, const Penalty& penalty) {
  return penalty.max_delta_step > 0 ? score<true>(sums.g, sums.h, penalty)
                                    : score<false>(sums.g, sums.h, penalty);
}

void search_jointly(const BinnedMatrix& matrix, std::size_t feature,
                    const std::vector<OutputNode>& outputs, const Penalty& penalty, Isa isa,
                    Split& best) {
  const BinnedFeature& binned = matrix.features()[feature];
  const Bins& bins = binned.bins;
  // As with one output: missing values go right in an ascending scan, and left in a descending one.
  const auto scan = [&](Range positions, bool missing_left) {
    std::array<float, kBatch> gains{};
    const float gain =
        score_batch(binned, positions, missing_left, outputs, penalty, isa, gains.data());
    if (!best.loses_to(gain, feature)) return;
    std::size_t i = missing_left ? positions.size() - 1 : 0;
    while (gains[i] != gain) i = missing_left ? i - 1 : i + 1;
    best = {gain, feature, positions.begin + i + 1, 0, {}, missing_left, {}};
    if (bins.categorical) best.categories = {static_cast<std::int32_t>(positions.begin + i)};
  };
  for (std::size_t first = 0; first < bins.value_bins; first += kBatch)
    scan({first, std::min(bins.value_bins, first + kBatch)}, false);
  const auto has_missing = [&](const OutputNode& output) {
    const Sums missing = output.sums - present(binned, output);
    return missing.g != 0 || missing.h != 0;
  };
  if (std::none_of(outputs.begin(), outputs.end(), has_missing)) return;
  for (std::size_t end = bins.value_bins - (bins.categorical ? 0 : 1); end > 0;
       end -= std::min(end, kBatch))
    scan({end - std::min(end, kBatch), end}, true);
}

Sums sums_on_left(const BinnedMatrix& matrix, const Split& split, const OutputNode& output) {
  const Bins& bins = matrix.features()[split.feature].bins;
  const Sums* cumulative = output.histogram.data() + matrix.features()[split.feature].offset;
  Sums left = split.default_left ? output.sums - cumulative[bins.value_bins - 1] : Sums{};
  if (!bins.categorical) return left + cumulative[split.position - 1];
  for (std::size_t bin = 0; bin < bins.value_bins; ++bin) {
    if (!std::binary_search(split.categories.begin(), split.categories.end(), bins.levels[bin]))
      left += bin_sums(cumulative, bin);
  }
  return left;
}

}  // namespace costboost
