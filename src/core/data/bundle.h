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
  std::size_t bins = 0;
  std::size_t background_bin = 0;
  // In a shared byte, the codes that put this feature outside `background_bin`, by ascending bin.
  std::vector<CodeBin> codes;
};

enum class Storage {
  kBytes,   // one code a row
  kWords,   // one feature with more than 256 bins
  kListed,  // features so sparse that only the rows outside their background bins are kept
};

// With a single member, and in a listed bundle, the codes are the members' bins, one after another.
struct Bundle {
  static constexpr std::size_t kListedMembers = 256;

  Storage storage = Storage::kBytes;
  std::vector<BundleMember> members;
  std::size_t codes = 0;
  Buffer<std::uint8_t> bytes;
  Buffer<std::uint16_t> words;
  std::vector<BinList> lists;  // by member, when listed

  // Set by the matrix.
  Range bins;         // the members', in a node's histogram
  bool plain = true;  // no member is categorical or has missing values

  bool shared() const { return storage == Storage::kBytes && members.size() > 1; }
};

// Bundles every column that has two bins or more, taking over its codes. A shared byte gets at most
// `max_codes` codes. Bundles of one storage are adjacent.
std::vector<Bundle> make_bundles(std::vector<BinnedColumn>& columns, std::size_t rows,
                                 std::size_t max_codes, Context& context);

}  // namespace costboost
