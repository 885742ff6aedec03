// Packs several columns into one byte a row.
//
// A code stands for one combination of bins that occurs in the data. Eight flags fit, or a count of
// 12 values with one of 20, or 255 one-hot columns. One histogram update then serves them all, and
// each column's own histogram is summed out afterwards, exactly.
#pragma once

#include "core/base/context.h"
#include "core/data/binned_column.h"

#include <vector>

namespace costboost {

struct CodeBin {
  std::uint8_t code;
  std::uint8_t bin;
};

struct BundleMember {
  std::size_t feature = 0;
  // In a shared byte, the codes that put this feature outside `background_bin`.
  std::vector<CodeBin> codes;
  std::size_t background_bin = 0;
};

enum class Storage {
  kBytes,
  kWords,   // one feature with more than 256 bins
  kListed,  // one feature that is so sparse that only the rows outside its background bin are kept
};

// One code a row. With a single member, the code is its bin.
struct Bundle {
  Storage storage = Storage::kBytes;
  std::vector<BundleMember> members;
  std::size_t codes = 0;
  Buffer<std::uint8_t> bytes;
  Buffer<std::uint16_t> words;
  std::vector<Row> rows;  // those of `bytes`, when listed

  bool shared() const { return members.size() > 1; }
};

// Bundles every column that has two bins or more, taking over its codes. A shared byte gets at most
// `max_codes` codes. Bundles of one storage are adjacent.
std::vector<Bundle> make_bundles(std::vector<BinnedColumn>& columns, std::size_t rows,
                                 std::size_t max_codes, Context& context);

}  // namespace costboost
