#include "core/grow/sampler.h"

#include <algorithm>
#include <numeric>

#include "core/base/sort.h"

namespace costboost {
namespace {

enum Stream : std::uint64_t { kRows, kTreeColumns, kLevelColumns, kNodes };

// Keeps max(1, floor(rate * count)) of the flagged features, each subset equally likely.
FeatureMask thin(FeatureMask mask, float rate, Seed seed) {
  if (rate >= 1) return mask;
  auto unseen = static_cast<std::size_t>(std::count(mask.begin(), mask.end(), 1));
  auto wanted =
      std::max<std::size_t>(1, static_cast<std::size_t>(rate * static_cast<float>(unseen)));
  for (std::size_t feature = 0; feature < mask.size(); ++feature) {
    if (mask[feature] == 0) continue;
    mask[feature] = seed.below(feature, unseen--) < wanted ? 1 : 0;
    wanted -= mask[feature];
  }
  return mask;
}

}  // namespace

Sampler::Sampler(const TreeParams& params, const std::uint8_t* in_training, std::size_t features,
                 Seed seed)
    : params_(params),
      in_training_(in_training),
      seed_(seed),
      tree_features_(
          thin(FeatureMask(features, 1), params.colsample_bytree, seed.child(kTreeColumns))) {}

std::size_t Sampler::draw_rows(Range rows, Row* out, Row* spare) const {
  std::iota(out, out + rows.size(), static_cast<Row>(rows.begin));
  if (params_.subsample >= 1 && in_training_ == nullptr) return rows.size();
  const auto limit = static_cast<std::uint64_t>(params_.subsample * 0x1p32);
  return partition_in_order(
      out, rows.size(), spare, [limit, flags = in_training_, seed = seed_.child(kRows)](Row row) {
        const auto drawn = static_cast<std::size_t>((seed.bits(row) >> 32) < limit);
        return flags == nullptr ? drawn : drawn & flags[row];
      });
}

FeatureMask Sampler::node_features(std::size_t depth, Seed node) const {
  const Seed level = seed_.child(kLevelColumns).child(depth);
  return thin(thin(tree_features_, params_.colsample_bylevel, level), params_.colsample_bynode,
              node);
}

Seed Sampler::root() const { return seed_.child(kNodes); }

}  // namespace costboost
