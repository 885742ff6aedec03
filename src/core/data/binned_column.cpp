#include "core/data/binned_column.h"

#include <algorithm>
#include <cmath>

#include "core/base/cut_search.h"

namespace costboost {
namespace {

// A listed row takes five bytes, so listing pays below one row in eight.
constexpr std::size_t kListedShare = 8;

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
    double highest = 0;
    for (std::size_t i = 0; i < entries.count; ++i) highest = std::max(highest, values[i]);
    bins.value_bins = static_cast<std::size_t>(highest) + 1;
    return bins;
  }
  // One bin fewer is no loss, and keeps the column in a byte.
  if (bins.has_missing && max_bin == kByteCodes) --max_bin;
  bins.cuts = choose_cuts(summarise(entries, zero_background ? unlisted : 0, weights), max_bin);
  bins.value_bins = bins.cuts.size() + 1;
  return bins;
}

// Calls store(i, bin of values[i]) for i in [0, count).
template <class Store>
void find_bins(const Bins& bins, const double* values, std::size_t count, Isa isa, Store store) {
  const std::size_t missing_bin = bins.value_bins;
  if (bins.categorical) {
    for (std::size_t i = 0; i < count; ++i) {
      store(i, std::isnan(values[i]) ? missing_bin : static_cast<std::size_t>(values[i]));
    }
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
