#include "core/grow/sampler.h"

#include <algorithm>

#include "core/base/math.h"
#include "core/base/sort.h"
#include "core/grow/gradient_sampling.h"

namespace costboost {
namespace {

enum Stream : std::uint64_t { kRows, kTreeColumns, kLevelColumns, kNodes };

// Keeps max(1, floor(rate * count)) of the flagged features. Each gets a waiting time whose rate is
// its weight, and the earliest are kept (Efraimidis and Spirakis 2006).
FeatureMask thin(FeatureMask mask, float rate, const std::vector<float>& weights, Seed seed) {
  if (rate >= 1) return mask;
  std::vector<std::pair<float, std::size_t>> times;
  for (std::size_t feature = 0; feature < mask.size(); ++feature) {
    if (mask[feature] == 0) continue;
    const float uniform = (static_cast<float>(seed.bits(feature) >> 41) + 0.5F) * 0x1p-23F;
    times.emplace_back(
        weights.empty() ? uniform : -run_baseline<vector_log>(uniform) / weights[feature], feature);
  }
  const auto wanted = std::max<std::ptrdiff_t>(
      1, static_cast<std::ptrdiff_t>(rate * static_cast<float>(times.size())));
  std::nth_element(times.begin(), times.begin() + wanted, times.end());
  std::for_each(times.begin() + wanted, times.end(),
                [&](const auto& time) { mask[time.second] = 0; });
  return mask;
}

// A node may split on its path's features, and on those of any group that holds the whole path.
void restrict_to_groups(FeatureMask& mask, const std::vector<std::vector<std::size_t>>& groups,
                        const std::vector<std::size_t>& path) {
  FeatureMask allowed(mask.size(), 0);
  for (const std::size_t feature : path) allowed[feature] = 1;
  for (const std::vector<std::size_t>& group : groups) {
    const auto held = [&](std::size_t feature) {
      return std::find(group.begin(), group.end(), feature) != group.end();
    };
    if (!std::all_of(path.begin(), path.end(), held)) continue;
    for (const std::size_t feature : group) allowed[feature] = 1;
  }
  for (std::size_t feature = 0; feature < mask.size(); ++feature) mask[feature] &= allowed[feature];
}

COSTBOOST_INLINE void count_up(Row first, std::size_t count, Row* out) {
  for (std::size_t i = 0; i < count; ++i) out[i] = first++;
}

}  // namespace

Sampler::Sampler(const TreeJob& job, std::size_t rows, std::size_t features, Context& context)
    : params_(job.params),
      in_training_(job.in_training),
      gradients_(job.gradients),
      seed_(job.seed),
      tree_features_(thin(FeatureMask(features, 1), params_.colsample_bytree,
                          params_.feature_weights, seed_.child(kTreeColumns))) {
  if (params_.gradient_based && params_.subsample < 1)
    sample_by_gradient(job.gradients, rows, params_.subsample, seed_.child(kRows), context);
}

std::size_t Sampler::draw_rows(Range rows, Row* out, Row* spare) const {
  run_baseline<count_up>(static_cast<Row>(rows.begin), rows.size(), out);
  if (params_.subsample >= 1 && in_training_ == nullptr) return rows.size();
  if (params_.gradient_based) {
    return partition_in_order(out, rows.size(), spare, [gradients = gradients_](Row row) {
      return bit_cast<std::uint64_t>(gradients[row]) != 0;  // rounding has turned -0 into 0
    });
  }
  const auto limit = static_cast<std::uint64_t>(params_.subsample * 0x1p32);
  return partition_in_order(
      out, rows.size(), spare, [limit, flags = in_training_, seed = seed_.child(kRows)](Row row) {
        const auto drawn = static_cast<std::size_t>((seed.bits(row) >> 32) < limit);
        return flags == nullptr ? drawn : drawn & flags[row];
      });
}

FeatureMask Sampler::node_features(const std::vector<std::size_t>& path, Seed node) const {
  const Seed level = seed_.child(kLevelColumns).child(path.size());
  FeatureMask mask =
      thin(tree_features_, params_.colsample_bylevel, params_.feature_weights, level);
  mask = thin(std::move(mask), params_.colsample_bynode, params_.feature_weights, node);
  if (!params_.interactions.empty() && !path.empty())
    restrict_to_groups(mask, params_.interactions, path);
  return mask;
}

Seed Sampler::root() const { return seed_.child(kNodes); }

}  // namespace costboost
