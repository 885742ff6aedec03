#include "core/predict/split_codes.h"

#include <algorithm>
#include <array>

#include "core/predict/level_place.h"

namespace costboost {
namespace {

constexpr std::size_t kRows = SplitCodes::kBlockRows;
// Thresholds to a column: they make one more rank, and a missing value takes the last code.
constexpr std::size_t kRanks = 254;
// A signed byte's.
constexpr std::size_t kBits = 7;
// For a block, and for the tables of levels.
constexpr std::size_t kMostBytes = std::size_t{1} << 25;
static_assert(kMostBytes / kRows <= std::size_t{1} << 16, "columns are numbered in 16 bits");

COSTBOOST_INLINE std::int8_t rank_code(std::int32_t rank) {
  return static_cast<std::int8_t>(rank - 128);
}

std::int8_t bit_code(std::size_t bit) { return static_cast<std::int8_t>(1 << (bit % kBits)); }

// A missing value is the lowest code in the first column, and the highest in the second.
COSTBOOST_INLINE void code_ranks(const double* values, const std::int32_t* ranks, std::size_t count,
                                 std::int8_t* __restrict missing_left,
                                 std::int8_t* __restrict missing_right) {
  for (std::size_t i = 0; i < count; ++i) {
    const std::int32_t rank =
        ranks[i] + static_cast<std::int32_t>(!__builtin_isnan(static_cast<float>(values[i])));
    missing_left[i] = rank_code(rank);
    missing_right[i] = rank_code((rank - 1) & 0xff);
  }
}

}  // namespace

std::optional<SplitCodes> SplitCodes::plan(const std::vector<Tree>& trees) {
  SplitCodes codes;
  for (const Tree& tree : trees) {
    for (const Node& node : tree) {
      if (node.leaf()) continue;
      const auto feature = static_cast<std::size_t>(node.feature);
      if (node.categories.empty()) {
        codes.numbers_[feature].thresholds.push_back(node.threshold);
      } else {
        std::map<LevelSplit, std::size_t>& bits = codes.levels_[feature].bits;
        bits.try_emplace({node.default_left, node.categories}, bits.size());
      }
    }
  }
  for (auto& entry : codes.numbers_) codes.lay_out(entry.second);
  std::size_t room = kMostBytes;
  for (auto& entry : codes.levels_) {
    if (!codes.lay_out(entry.second, room)) return std::nullopt;
  }
  if (codes.columns_ * kRows > kMostBytes) return std::nullopt;
  return codes;
}

void SplitCodes::lay_out(Numbers& numbers) {
  std::vector<double>& values = numbers.thresholds;
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  numbers.first_column = columns_;
  for (std::size_t i = 0; i < values.size(); i += kRanks, columns_ += 2) {
    numbers.ranks.emplace_back(
        std::vector(&values[i], values.data() + std::min(values.size(), i + kRanks)));
  }
}

bool SplitCodes::lay_out(Levels& levels, std::size_t& room) {
  for (const auto& [split, bit] : levels.bits)
    levels.places = std::max(levels.places, last_place(split.second) + 1);
  const std::size_t columns = divide_up(levels.bits.size(), kBits);
  if (columns * levels.places > room) return false;
  room -= columns * levels.places;
  levels.first_column = std::exchange(columns_, columns_ + columns);
  levels.codes.resize(columns * levels.places);
  for (const auto& [split, bit] : levels.bits) {
    std::int8_t* codes = &levels.codes[bit / kBits * levels.places];
    for_right_places(split.second, split.first, [codes, flag = bit_code(bit)](std::size_t place) {
      codes[place] = static_cast<std::int8_t>(codes[place] | flag);
    });
  }
  return true;
}

CodeTest SplitCodes::test(const Node& node) const {
  const auto feature = static_cast<std::size_t>(node.feature);
  if (!node.categories.empty()) {
    const Levels& levels = levels_.at(feature);
    const std::size_t bit = levels.bits.at({node.default_left, node.categories});
    return {static_cast<std::uint16_t>(levels.first_column + bit / kBits), bit_code(bit), 0};
  }
  const Numbers& numbers = numbers_.at(feature);
  const std::vector<double>& values = numbers.thresholds;
  const auto rank = static_cast<std::size_t>(
      std::lower_bound(values.begin(), values.end(), node.threshold) - values.begin());
  const std::size_t column = numbers.first_column + rank / kRanks * 2 + (node.default_left ? 0 : 1);
  return {static_cast<std::uint16_t>(column), -1,
          rank_code(static_cast<std::int32_t>(rank % kRanks) + (node.default_left ? 1 : 0))};
}

void SplitCodes::encode(const Table& table, Range rows, Isa isa, Block& block) const {
  block.codes.resize(columns_ * kRows);
  for (auto next = numbers_.begin(); next != numbers_.end();) {
    const auto& [feature, numbers] = *next++;
    // The start is enough to set the processor's own prefetching going.
    if (next != numbers_.end())
      table.prefetch(next->first, {rows.begin, rows.begin + rows.size() / 4});
    encode_numbers(feature, numbers, table, rows, isa, block);
  }
  for (const auto& [feature, levels] : levels_) encode_levels(feature, levels, table, rows, block);
}

void SplitCodes::encode_numbers(std::size_t feature, const Numbers& numbers, const Table& table,
                                Range rows, Isa isa, Block& block) {
  std::int8_t* codes = &block.codes[numbers.first_column * kRows];
  std::array<double, kRows + 1> values;
  std::array<std::int32_t, kRows + 1> ranks;
  const auto encode = [&](const CutSearch& search, std::size_t count, std::int8_t* left,
                          std::int8_t* right) {
    search.rank(values.data(), count, isa, ranks.data());
    vectorised<code_ranks>(isa, values.data(), ranks.data(), count, left, right);
  };
  if (!table.sparse()) {
    table.read(feature, rows, values.data());
    for (const CutSearch& search : numbers.ranks) {
      encode(search, rows.size(), codes, codes + kRows);
      codes += 2 * kRows;
    }
    return;
  }
  // Ranking only the entries, and the background after them, makes a sparse column cost its size.
  Entries& entries = block.entries;
  table.read_entries(feature, rows, entries);
  *std::copy_n(entries.values.data(), entries.count, values.data()) = table.background();
  std::array<std::array<std::int8_t, kRows + 1>, 2> sides;
  for (const CutSearch& search : numbers.ranks) {
    encode(search, entries.count + 1, sides[0].data(), sides[1].data());
    for (const auto& side : sides) {
      std::fill_n(codes, kRows, side[entries.count]);
      for (std::size_t i = 0; i < entries.count; ++i) codes[entries.rows[i] - rows.begin] = side[i];
      codes += kRows;
    }
  }
}

void SplitCodes::encode_levels(std::size_t feature, const Levels& levels, const Table& table,
                               Range rows, Block& block) {
  std::array<double, kRows> values;
  std::array<std::size_t, kRows> places;
  table.read(feature, rows, values.data());
  const std::size_t count = rows.size();
  for (std::size_t i = 0; i < count; ++i)
    places[i] = std::min(level_place(values[i]), levels.places - 1);
  std::int8_t* codes = &block.codes[levels.first_column * kRows];
  for (std::size_t first = 0; first < levels.codes.size(); first += levels.places, codes += kRows) {
    const std::int8_t* by_place = &levels.codes[first];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count; ++i) codes[i] = by_place[places[i]];
  }
}

}  // namespace costboost
