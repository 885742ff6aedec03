// One column turned into bin numbers.
#pragma once

#include "core/base/simd.h"
#include "core/data/cuts.h"

#include <algorithm>
#include <vector>

namespace costboost {

constexpr std::size_t kByteCodes = 256;

// How a feature's values map to bins. Missing values take one more bin after the `value_bins`.
//
// A categorical feature has a bin for each level that occurs. Their order comes from the rows, so
// ties fall the same way however the levels are numbered.
struct Bins {
  std::vector<double> cuts;
  std::vector<std::int32_t> levels;  // by bin, and then those that do not occur
  std::vector<double> weights;       // of each bin's rows; a number's leave out missing values
  std::size_t value_bins = 0;
  bool has_missing = false;
  bool categorical = false;

  std::size_t size() const { return value_bins + (has_missing ? 1 : 0); }
};

// The bins of those rows of a column that may lie outside its background bin.
struct BinList {
  std::vector<Row> rows;
  std::vector<std::uint8_t> bins;

  // Calls visit(row, bin) for the listed rows in `range`.
  template <class Visit>
  void for_rows(Range range, Visit visit) const {
    const Row* listed = rows.data();
    const std::uint8_t* bin = bins.data();
    const auto first = [&](std::size_t row) {
      return static_cast<std::size_t>(std::lower_bound(rows.begin(), rows.end(), row) -
                                      rows.begin());
    };
    for (std::size_t i = first(range.begin), end = first(range.end); i < end; ++i)
      visit(listed[i], bin[i]);
  }

  // Writes the bin of each row in `range`.
  void spell_out(Range range, std::size_t background_bin, std::uint8_t* out) const {
    std::fill_n(out, range.size(), static_cast<std::uint8_t>(background_bin));
    for_rows(range, [=](std::size_t row, std::uint8_t bin) { out[row - range.begin] = bin; });
  }
};

// Bins are held in `words` when they do not fit a byte; in `list` when nearly all rows are in the
// background bin; and otherwise in `bytes`.
struct BinnedColumn {
  Bins bins;
  std::size_t background_bin = 0;
  bool listed = false;
  BinList list;
  Buffer<std::uint8_t> bytes;
  Buffer<std::uint16_t> words;
};

// `entries` is scratch space.
BinnedColumn bin_column(const Table& table, std::size_t column, std::size_t max_bin,
                        RowWeights weights, Isa isa, Entries& entries);

}  // namespace costboost
