#include "core/grow/bin_split.h"

#include <algorithm>

namespace costboost {
namespace {

// One for each value bin, and the last for missing values.
using BinFlags = std::vector<std::uint8_t>;

BinFlags bins_with_rows(const Bins& bins, const Sums* cumulative, const Sums& total) {
  BinFlags met(bins.value_bins + 1);
  Sums before{};
  for (std::size_t bin = 0; bin < met.size(); ++bin) {
    const Sums& after = bin < bins.value_bins ? cumulative[bin] : total;
    met[bin] = after.g != before.g || after.h != before.h ? 1 : 0;
    before = after;
  }
  return met;
}

// On a tie, the side of the first bin.
bool bulk_goes_left(const Bins& bins, const BinFlags& met, const BinFlags& left) {
  std::array<double, 2> weights{};
  for (std::size_t bin = 0; bin < met.size(); ++bin)
    weights[left[bin]] += met[bin] != 0 ? bins.weights[bin] : 0;
  if (weights[0] != weights[1]) return weights[1] > weights[0];
  return left[static_cast<std::size_t>(std::max_element(met.begin(), met.end()) - met.begin())] !=
         0;
}

// A tree lists the levels that go right, so the bulk goes left, where all others follow it.
BinFlags settle_levels(const Bins& bins, const BinFlags& met, const Sums& total, Split& split) {
  BinFlags left(met.size(), 1);
  for (const std::int32_t bin : split.categories) left[static_cast<std::size_t>(bin)] = 0;
  left.back() = split.default_left ? 1 : 0;
  const auto mirror = [&] {
    for (std::uint8_t& flag : left) flag ^= 1;
    split.left = total - split.left;
  };
  if (!bulk_goes_left(bins, met, left)) mirror();
  split.categories.clear();
  for (std::size_t bin = 0; bin < met.size(); ++bin) {
    if (met[bin] == 0) left[bin] = 1;
    if (left[bin] == 0 && bin < bins.value_bins) split.categories.push_back(bins.levels[bin]);
  }
  if (split.categories.empty()) {
    // Missing values stand alone, and the list cannot be empty.
    mirror();
    split.categories = bins.levels;
  }
  std::sort(split.categories.begin(), split.categories.end());
  split.default_left = left.back() != 0;
  return left;
}

double threshold_before(const Bins& bins, std::size_t position) {
  if (position == 0) return -kInfinity;
  if (position > bins.cuts.size()) return kInfinity;
  return bins.cuts[position - 1];
}

}  // namespace

std::vector<std::uint8_t> settle_split(const BinnedMatrix& matrix, const Sums* histogram,
                                       const Sums& total, bool numbers_too, Split& split) {
  const BinnedFeature& feature = matrix.features()[split.feature];
  const Bins& bins = feature.bins;
  const BinFlags met = bins.categorical || numbers_too
                           ? bins_with_rows(bins, histogram + feature.offset, total)
                           : BinFlags();
  if (bins.categorical)
    return matrix.by_code(split.feature, settle_levels(bins, met, total, split));

  BinFlags left(bins.value_bins + 1, 0);
  std::fill_n(left.begin(), split.position, 1);
  split.threshold = threshold_before(bins, split.position);
  if (matrix.sparse() && !bins.has_missing) {
    // xgboost reads an absent sparse entry as missing; this makes it score the model as we do.
    split.default_left = 0 < split.threshold;
  } else if (numbers_too && met.back() == 0) {
    split.default_left = bulk_goes_left(bins, met, left);
  }
  left.back() = split.default_left ? 1 : 0;
  return matrix.by_code(split.feature, left);
}

}  // namespace costboost
