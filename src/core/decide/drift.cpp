#include "core/decide/drift.h"

#include "core/base/random.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace costboost {

std::vector<double> decile_cuts(const Table& table, std::size_t column, Entries& scratch) {
  if (table.categorical(column)) {
    std::vector<double> codes(table.levels(column) - 1);
    std::iota(codes.begin(), codes.end(), 0.0);
    return codes;
  }
  constexpr std::size_t kSampleRows = 4096;
  table.read_entries(column, {0, table.rows()}, scratch);
  const std::size_t stride = table.rows() / kSampleRows + 1;
  std::vector<double> sample;
  for (std::size_t run = 0; run < scratch.count / stride; ++run) {
    const double value = scratch.values[run * stride + Seed().below(run, stride)];
    if (!std::isnan(value)) sample.push_back(value);
  }
  std::sort(sample.begin(), sample.end());
  // The zeros are not among the entries, and belong after the negative values.
  const std::size_t zeros = table.background() == 0 ? (table.rows() - scratch.count) / stride : 0;
  const auto negative = static_cast<std::size_t>(
      std::lower_bound(sample.begin(), sample.end(), 0.0) - sample.begin());
  const auto ranked = [&](std::size_t rank) {
    if (rank < negative) return std::max(sample[rank], -1e308);
    return rank < negative + zeros ? 0.0 : sample[rank - zeros];
  };
  std::vector<double> cuts;
  const std::size_t count = sample.size() + zeros;
  for (std::size_t tenth = 1; tenth < 10 && count > 0; ++tenth) {
    const double cut = ranked(count * tenth / 10);
    const bool repeated = !cuts.empty() && cuts.back() == cut;
    cuts.push_back(repeated ? cut - std::max(1e-300, std::abs(cut) * 1e-14) : cut);
    cuts.push_back(cut);
  }
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  return cuts;
}

std::vector<double> bin_weights(const Table& table, std::size_t column,
                                const std::vector<double>& cuts, const double* weights,
                                double total, Entries& scratch) {
  std::vector<double> bins(cuts.size() + 2);
  const bool by_code = table.categorical(column);
  const auto bin_of = [&](double value) {
    if (std::isnan(value)) return cuts.size() + 1;
    if (by_code) return std::min(static_cast<std::size_t>(value), cuts.size());
    return static_cast<std::size_t>(
        std::count_if(cuts.begin(), cuts.end(), [value](double cut) { return cut < value; }));
  };
  table.read_entries(column, {0, table.rows()}, scratch);
  for (std::size_t i = 0; i < scratch.count; ++i) {
    bins[bin_of(scratch.values[i])] += weights[scratch.rows[i]];
  }
  if (scratch.count < table.rows()) {
    const double rest = total - std::accumulate(bins.begin(), bins.end(), 0.0);
    bins[bin_of(table.background())] += std::max(0.0, rest);
  }
  return bins;
}

}  // namespace costboost
