// One column turned into bin numbers.
#pragma once

#include "core/data/cuts.h"

#include <vector>

namespace costboost {

constexpr std::size_t kByteCodes = 256;

// How a feature's values map to bins. A categorical feature's bins are its levels. Missing values
// take one more bin after the `value_bins`.
struct Bins {
  std::vector<double> cuts;
  std::size_t value_bins = 0;
  bool has_missing = false;
  bool categorical = false;

  std::size_t size() const { return value_bins + (has_missing ? 1 : 0); }
};

// Bins are held in `words` when they do not fit a byte; in `bytes` for the listed `rows` only, when
// nearly all rows are in the background bin; and otherwise in `bytes` for every row.
struct BinnedColumn {
  Bins bins;
  std::size_t background_bin = 0;
  bool listed = false;
  std::vector<Row> rows;
  Buffer<std::uint8_t> bytes;
  Buffer<std::uint16_t> words;
};

// `entries` is scratch space.
BinnedColumn bin_column(const Table& table, std::size_t column, std::size_t max_bin,
                        RowWeights weights, Entries& entries);

}  // namespace costboost
