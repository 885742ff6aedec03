#include "core/data/cuts.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/base/math.h"
#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/data/threshold.h"

namespace costboost {
namespace {

// Up to this many distinct values are counted in full, so a rare code or flag is never missed.
constexpr std::size_t kCountedValues = 2048;
// A sample this large puts 128 rows into each of 256 bins.
constexpr std::size_t kSampleSize = 32768;

// Totals the weight of each present value, or gives up when there are too many.
bool count_values(const Entries& entries, RowWeights weights, std::vector<WeightedValue>& out) {
  constexpr std::size_t kSlotBits = 12;
  constexpr std::size_t kSlots = std::size_t{1} << kSlotBits;
  static_assert(kSlots >= 2 * kCountedValues);
  std::vector<std::uint16_t> slots(kSlots, 0);  // position in `out` plus one
  for (std::size_t i = 0; i < entries.count; ++i) {
    const double value = entries.values[i];
    if (std::isnan(value)) continue;
    std::size_t slot = Seed().bits(bit_cast<std::uint64_t>(value)) >> (64 - kSlotBits);
    while (slots[slot] != 0 && out[slots[slot] - 1].value != value) slot = (slot + 1) % kSlots;
    if (slots[slot] == 0) {
      if (out.size() == kCountedValues) return false;
      out.push_back({value, 0});
      slots[slot] = static_cast<std::uint16_t>(out.size());
    }
    out[slots[slot] - 1].weight += weights[entries.rows[i]];
  }
  return true;
}

// One present entry from each of kSampleSize stretches, at a random place so that no period in the
// row order is followed.
std::vector<WeightedValue> sample_values(const Entries& entries, RowWeights weights) {
  const std::size_t size = std::min(entries.count, kSampleSize);
  std::vector<WeightedValue> sample;
  sample.reserve(size + 1);
  const auto present = [&](std::size_t i) { return !std::isnan(entries.values[i]); };
  std::size_t present_count = 0;
  for (std::size_t i = 0; i < entries.count; ++i) present_count += present(i) ? 1 : 0;
  const std::size_t stretches = std::min(present_count, size);
  std::size_t position = 0;  // of the present entry numbered `seen`
  std::size_t seen = 0;
  for (std::size_t s = 0; s < stretches; ++s) {
    const Range stretch = piece(present_count, stretches, s);
    const std::size_t wanted = stretch.begin + Seed().below(s, stretch.size());
    if (present_count == entries.count) {
      position = wanted;
    } else {
      for (; seen < wanted || !present(position); ++position) seen += present(position) ? 1 : 0;
    }
    const double weight = weights[entries.rows[position]] * static_cast<double>(stretch.size());
    sample.push_back({entries.values[position], weight});
  }
  return sample;
}

// The same with stretches of equal weight, so that the rows that count most are not passed over.
std::vector<WeightedValue> sample_by_weight(const Entries& entries, RowWeights weights) {
  const auto weight = [&](std::size_t i) {
    return std::isnan(entries.values[i]) ? 0 : weights[entries.rows[i]];
  };
  const double stretch = lane_sum(entries.count, weight) / kSampleSize;
  if (stretch == 0) return sample_values(entries, weights);
  const auto place = [=](std::size_t s) {
    return (static_cast<double>(s) + static_cast<double>(Seed().bits(s) >> 32) * 0x1p-32) * stretch;
  };
  std::vector<WeightedValue> sample;
  sample.reserve(kSampleSize + 1);
  double passed = 0;
  double next = place(0);
  for (std::size_t i = 0; i < entries.count; ++i) {
    passed += weight(i);
    while (next < passed) {
      sample.push_back({entries.values[i], stretch});
      next = place(sample.size());
    }
  }
  return sample;
}

double weight_of_zeros(const Entries& entries, std::size_t zero_rows, RowWeights weights) {
  if (weights.equal()) return static_cast<double>(zero_rows);
  double listed = 0;
  for (std::size_t i = 0; i < entries.count; ++i) listed += weights[entries.rows[i]];
  return std::max(0.0, weights.total() - listed);
}

// Positions in `summary` of the lowest value and of the values nearest to evenly spaced ranks. The
// ranks leave out the two extreme values, so a mostly-zero column spends its bins on the rest.
std::vector<std::size_t> quantile_positions(const std::vector<WeightedValue>& summary,
                                            std::size_t bins) {
  const std::size_t last = summary.size() - 1;
  std::vector<double> below(summary.size() + 1, 0.0);  // value i spans below[i] to below[i + 1]
  for (std::size_t i = 0; i <= last; ++i) below[i + 1] = below[i] + summary[i].weight;
  std::vector<std::size_t> kept{0};
  std::size_t i = 0;
  for (std::size_t k = 1; k < bins; ++k) {
    const double target =
        below[1] + static_cast<double>(k) * (below[last] - below[1]) / static_cast<double>(bins);
    while (i < last && below[i + 1] <= target) ++i;
    if (i != kept.back()) kept.push_back(i);
  }
  if (kept.back() != last && kept.size() < bins) kept.push_back(last);
  return kept;
}

}  // namespace

RowWeights::RowWeights(const float* weights, std::size_t rows, std::size_t max_bins)
    : values_(weights) {
  const auto add_up = [&] {
    total_ = lane_sum(rows, [&](std::size_t row) { return (*this)[static_cast<Row>(row)]; });
  };
  add_up();
  if (equal() || rows <= max_bins) return;
  std::vector<float> heaviest(max_bins);
  std::partial_sort_copy(weights, weights + rows, heaviest.begin(), heaviest.end(),
                         std::greater<>());
  // Weights that waste few bins keep xgboost's cuts, and act exactly as repeated rows do.
  const double share = total_ / static_cast<double>(max_bins);
  const double wasted =
      lane_sum(max_bins, [&](std::size_t i) { return std::max(0.0, heaviest[i] - share); });
  if (heaviest.back() == 0 || wasted <= total_ / 4) return;
  // Summed from the light end, since the heavy rows may dwarf the rest.
  limit_ = heaviest.back();
  add_up();
  double light = total_ - double{limit_} * static_cast<double>(max_bins);
  for (std::size_t heavy = max_bins; heavy-- > 0;) {
    if (heaviest[heavy] > limit_) break;
    light += heaviest[heavy];
    limit_ = static_cast<float>(light / static_cast<double>(max_bins - heavy));
  }
  add_up();
}

std::vector<WeightedValue> summarise(const Entries& entries, std::size_t zero_rows,
                                     RowWeights weights) {
  std::vector<WeightedValue> values;
  if (!count_values(entries, weights, values)) {
    values = weights.equal() || entries.count <= kSampleSize ? sample_values(entries, weights)
                                                             : sample_by_weight(entries, weights);
  }
  if (zero_rows > 0) values.push_back({0, weight_of_zeros(entries, zero_rows, weights)});
  sort_by_value(values);
  std::size_t distinct = 0;
  for (const WeightedValue& next : values) {
    if (distinct > 0 && !separable(values[distinct - 1].value, next.value)) {
      values[distinct - 1].weight += next.weight;
    } else {
      values[distinct++] = next;
    }
  }
  values.resize(distinct);
  return values;
}

std::vector<double> choose_cuts(const std::vector<WeightedValue>& summary, std::size_t max_bins) {
  std::vector<std::size_t> kept;
  if (summary.size() > max_bins) {
    kept = quantile_positions(summary, max_bins);
  } else {
    for (std::size_t i = 0; i < summary.size(); ++i) kept.push_back(i);
  }
  std::vector<double> cuts;
  for (std::size_t k = 1; k < kept.size(); ++k) {
    cuts.push_back(threshold_at(summary[kept[k - 1]].value, summary[kept[k]].value));
  }
  return cuts;
}

}  // namespace costboost
