#include "core/data/binned_column.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/base/cut_search.h"
#include "core/base/random.h"

namespace costboost {
namespace {

// A listed row takes five bytes, so listing pays below one row in eight.
constexpr std::size_t kListedShare = 8;

// The heaviest level comes first. Equal ones are shuffled by their first rows: rows may be sorted
// by outcome, and their order must not tell on those that are held out.
void order_levels(const Table& table, std::size_t column, RowWeights weights, Bins& bins) {
  constexpr std::size_t kBlockRows = 2048;
  struct Level {
    bool unused = true;
    double weight = 0;
    std::uint64_t lot = 0;
  };
  const std::size_t missing = table.levels(column);
  std::vector<Level> levels(missing + 1);
  std::array<double, kBlockRows> values;
  for (std::size_t begin = 0; begin < table.rows(); begin += kBlockRows) {
    const Range block{begin, std::min(table.rows(), begin + kBlockRows)};
    table.read(column, block, values.data());
    for (std::size_t i = 0; i < block.size(); ++i) {
      Level& level = levels[std::isnan(values[i]) ? missing : static_cast<Row>(values[i])];
      if (level.unused) level = {false, 0, Seed().bits(begin + i)};
      level.weight += weights[static_cast<Row>(begin + i)];
    }
  }
  const auto key = [&](std::int32_t code) {
    const Level& level = levels[static_cast<std::size_t>(code)];
    return std::tuple(level.unused, -level.weight, level.lot);
  };
  bins.levels.resize(missing);
  std::iota(bins.levels.begin(), bins.levels.end(), 0);
  std::sort(bins.levels.begin(), bins.levels.end(),
            [&](std::int32_t a, std::int32_t b) { return key(a) < key(b); });
  for (const std::int32_t code : bins.levels) {
    const Level& level = levels[static_cast<std::size_t>(code)];
    if (!level.unused || bins.weights.empty()) bins.weights.push_back(level.weight);
  }
  bins.value_bins = bins.weights.size();
  bins.weights.push_back(levels[missing].weight);
}

Bins choose_bins(const Table& table, std::size_t column, std::size_t max_bin, RowWeights weights,
                 const Entries& entries) {
  const double* values = entries.values.data();
  const std::size_t unlisted = table.rows() - entries.count;
  const bool zero_background = table.background() == 0;
  Bins bins;
  bins.categorical = table.categorical(column);
  bins.has_missing =
      (!zero_background && unlisted > 0) ||
      std::any_of(values, values + entries.count, [](double x) { return std::isnan(x); });
  if (bins.categorical) {
    order_levels(table, column, weights, bins);
    return bins;
  }
  // One bin fewer is no loss, and keeps the column in a byte.
  if (bins.has_missing && max_bin == kByteCodes) --max_bin;
  const std::vector<WeightedValue> summary =
      summarise(entries, zero_background ? unlisted : 0, weights);
  bins.cuts = choose_cuts(summary, max_bin);
  bins.value_bins = bins.cuts.size() + 1;
  bins.weights.assign(bins.value_bins + 1, 0);
  std::size_t bin = 0;
  for (const WeightedValue& next : summary) {
    while (bin < bins.cuts.size() && bins.cuts[bin] <= next.value) ++bin;
    bins.weights[bin] += next.weight;
  }
  return bins;
}

// Calls store(i, bin of values[i]) for i in [0, count).
template <class Store>
void find_bins(const Bins& bins, const double* values, std::size_t count, Isa isa, Store store) {
  const std::size_t missing_bin = bins.value_bins;
  if (bins.categorical) {
    std::vector<std::size_t> bin_of(bins.levels.size());
    for (std::size_t bin = 0; bin < missing_bin; ++bin)
      bin_of[static_cast<std::size_t>(bins.levels[bin])] = bin;
    for (std::size_t i = 0; i < count; ++i)
      store(i, std::isnan(values[i]) ? missing_bin : bin_of[static_cast<Row>(values[i])]);
    return;
  }
  CutSearch(bins.cuts).find(
      count, isa, [=](std::size_t i) { return values[i]; },
      [=](std::size_t i, std::size_t bin) { store(i, std::isnan(values[i]) ? missing_bin : bin); });
}

template <class Code>
Buffer<Code> bin_every_row(const Bins& bins, const Entries& entries, std::size_t rows,
                           std::size_t background_bin, Isa isa) {
  Buffer<Code> codes(rows);
  Code* out = codes.data();
  const Row* entry_rows = entries.rows.data();
  std::fill_n(out, rows, static_cast<Code>(background_bin));
  find_bins(bins, entries.values.data(), entries.count, isa,
            [=](std::size_t i, std::size_t bin) { out[entry_rows[i]] = static_cast<Code>(bin); });
  return codes;
}

}  // namespace

BinnedColumn bin_column(const Table& table, std::size_t column, std::size_t max_bin,
                        RowWeights weights, Isa isa, Entries& entries) {
  table.read_entries(column, Range{0, table.rows()}, entries);
  BinnedColumn out;
  out.bins = choose_bins(table, column, max_bin, weights, entries);
  if (out.bins.size() < 2) return out;

  const double background = table.background();
  if (entries.count < table.rows()) {
    find_bins(out.bins, &background, 1, isa,
              [&](std::size_t, std::size_t bin) { out.background_bin = bin; });
  }
  if (out.bins.size() > kByteCodes) {
    out.words =
        bin_every_row<std::uint16_t>(out.bins, entries, table.rows(), out.background_bin, isa);
  } else if (entries.count * kListedShare > table.rows()) {
    out.bytes =
        bin_every_row<std::uint8_t>(out.bins, entries, table.rows(), out.background_bin, isa);
  } else {
    out.listed = true;
    out.list.rows.assign(entries.rows.data(), entries.rows.data() + entries.count);
    out.list.bins.resize(entries.count);
    find_bins(
        out.bins, entries.values.data(), entries.count, isa,
        [&](std::size_t i, std::size_t bin) { out.list.bins[i] = static_cast<std::uint8_t>(bin); });
  }
  return out;
}

}  // namespace costboost
