#include "core/predict/batch_predictor.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/predict/predictor.h"

namespace costboost {
namespace {

constexpr std::size_t kRows = BatchPredictor::kBlockRows;
constexpr std::size_t kMostLeaves = 256;
// Thresholds to a column: they make one more rank, and a missing value takes the last code.
constexpr std::size_t kRanks = 254;
constexpr std::size_t kLevelBits = 7;
// Bound the memory that a model file can claim.
constexpr std::size_t kMostColumns = 1 << 17;
constexpr double kMostTableLevels = 1 << 24;

COSTBOOST_INLINE std::int8_t rank_code(std::int32_t rank) {
  return static_cast<std::int8_t>(rank - 128);
}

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

// Bit 0 stands for a missing value, and the listed levels follow.
std::int8_t level_code(std::size_t bit) {
  return static_cast<std::int8_t>(1 << (bit % kLevelBits));
}

COSTBOOST_INLINE std::uint8_t mask_of(bool holds) { return holds ? 0xff : 0; }

COSTBOOST_INLINE void score_tree(const BatchPredictor::Test* tests, std::size_t count,
                                 const std::int8_t* codes, const float* values, std::size_t rows,
                                 float* __restrict margins) {
  alignas(64) std::array<std::uint8_t, kRows> leaves{};
  for (std::size_t k = 0; k < count; ++k) {
    const BatchPredictor::Test test = tests[k];
    const std::int8_t* column = codes + test.column * kRows;
    const auto step = static_cast<std::uint8_t>(test.to - test.from);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kRows; ++i) {
      const auto right = static_cast<std::int8_t>(column[i] & test.mask) > test.above;
      leaves[i] += mask_of(right) & mask_of(leaves[i] == test.from) & step;
    }
  }
  for (std::size_t i = 0; i < rows; ++i) margins[i] += values[leaves[i]];
}

}  // namespace

BatchPredictor::Key BatchPredictor::key_of(const Node& node) {
  return {static_cast<std::size_t>(node.feature), !node.categories.empty()};
}

BatchPredictor::BatchPredictor(const std::vector<Tree>& trees, TreeOrder order) : order_(order) {
  const auto too_large = [](const Tree& tree) { return tree.size() >= 2 * kMostLeaves; };
  if (std::any_of(trees.begin(), trees.end(), too_large)) return;
  plan_sources(trees);
  if (columns_ > kMostColumns) return;
  starts_.emplace_back();
  for (const Tree& tree : trees) {
    const std::size_t levels = starts_.back().levels + add_subtree(tree, 0);
    starts_.push_back({tests_.size(), leaves_.size(), levels});
  }
}

void BatchPredictor::plan_sources(const std::vector<Tree>& trees) {
  for (const Tree& tree : trees) {
    for (const Node& node : tree) {
      if (node.leaf()) continue;
      std::vector<double>& values = sources_[key_of(node)].values;
      values.insert(values.end(), node.categories.begin(), node.categories.end());
      if (node.categories.empty()) values.push_back(node.threshold);
    }
  }
  double table_levels = 0;
  for (auto& [key, source] : sources_) {
    std::vector<double>& values = source.values;
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    source.first_column = columns_;
    if (key.second) {
      table_levels += values.back();
      columns_ += table_levels > kMostTableLevels ? kMostColumns : values.size() / kLevelBits + 1;
      if (columns_ > kMostColumns) return;
      source.bit.resize(static_cast<std::size_t>(values.back()) + 3);
      for (std::size_t i = 0; i < values.size(); ++i)
        source.bit[static_cast<std::size_t>(values[i]) + 1] = static_cast<std::uint32_t>(i + 1);
      continue;
    }
    for (std::size_t i = 0; i < values.size(); i += kRanks, columns_ += 2) {
      source.ranks.emplace_back(
          std::vector(&values[i], values.data() + std::min(values.size(), i + kRanks)));
    }
  }
}

// Returns its depth.
std::size_t BatchPredictor::add_subtree(const Tree& tree, std::size_t index) {
  const Node& node = tree[index];
  if (node.leaf()) {
    leaves_.push_back(node.value);
    return 0;
  }
  const auto next_leaf = [&] {
    return static_cast<std::uint8_t>(leaves_.size() - starts_.back().leaf);
  };
  const std::size_t first = tests_.size();
  add_tests(node, next_leaf());
  const std::size_t last = tests_.size();
  const std::size_t left_depth = add_subtree(tree, static_cast<std::size_t>(node.left));
  for (std::size_t test = first; test < last; ++test) tests_[test].to = next_leaf();
  return 1 + std::max(left_depth, add_subtree(tree, static_cast<std::size_t>(node.left) + 1));
}

void BatchPredictor::add_tests(const Node& node, std::uint8_t from) {
  const Source& source = sources_.at(key_of(node));
  const auto column = [&](std::size_t i) {
    return static_cast<std::uint32_t>(source.first_column + i);
  };
  if (node.categories.empty()) {
    const auto rank = static_cast<std::size_t>(
        std::lower_bound(source.values.begin(), source.values.end(), node.threshold) -
        source.values.begin());
    const auto above = static_cast<std::int32_t>(rank % kRanks) + (node.default_left ? 1 : 0);
    tests_.push_back(
        {column(rank / kRanks * 2 + (node.default_left ? 0 : 1)), -1, rank_code(above), from, 0});
    return;
  }
  const std::size_t first = tests_.size();
  const auto add_bit = [&](std::size_t bit) {
    if (tests_.size() == first || tests_.back().column != column(bit / kLevelBits))
      tests_.push_back({column(bit / kLevelBits), 0, 0, from, 0});
    tests_.back().mask = static_cast<std::int8_t>(tests_.back().mask | level_code(bit));
  };
  if (!node.default_left) add_bit(0);
  for (const std::int32_t level : node.categories)
    add_bit(source.bit[static_cast<std::size_t>(level) + 1]);
}

bool BatchPredictor::pays(const Table& table, Range trees, Isa isa) const {
  if (starts_.empty()) return false;
  // Roughly, for one row, in steps of a walk. Either way each feature is read once.
  const double test_cost = isa == Isa::kBaseline ? 0.03 : 0.015;
  const double column_cost = table.sparse() ? 0.03 : 0.3;
  const TreeStart& first = starts_[trees.begin];
  const TreeStart& last = starts_[trees.end];
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double filled = real(table.rows()) / real(divide_up(table.rows(), kRows) * kRows);
  return real(last.test - first.test) * test_cost / filled + real(columns_) * column_cost <
         real(last.levels - first.levels);
}

void BatchPredictor::encode_numbers(std::size_t feature, const Source& source, const Table& table,
                                    Range rows, Isa isa, Entries& entries, std::int8_t* codes) {
  std::array<double, kRows + 1> values;
  std::array<std::int32_t, kRows + 1> ranks;
  const auto encode = [&](const CutSearch& search, std::size_t count, std::int8_t* left,
                          std::int8_t* right) {
    search.rank(values.data(), count, isa, ranks.data());
    vectorised<code_ranks>(isa, values.data(), ranks.data(), count, left, right);
  };
  if (!table.sparse()) {
    table.read(feature, rows, values.data());
    for (const CutSearch& search : source.ranks) {
      encode(search, rows.size(), codes, codes + kRows);
      codes += 2 * kRows;
    }
    return;
  }
  // Ranking only the entries, and the background after them, makes a sparse column cost its size.
  table.read_entries(feature, rows, entries);
  *std::copy_n(entries.values.data(), entries.count, values.data()) = table.background();
  std::array<std::array<std::int8_t, kRows + 1>, 2> sides;
  for (const CutSearch& search : source.ranks) {
    encode(search, entries.count + 1, sides[0].data(), sides[1].data());
    for (const auto& side : sides) {
      std::fill_n(codes, kRows, side[entries.count]);
      for (std::size_t i = 0; i < entries.count; ++i) codes[entries.rows[i] - rows.begin] = side[i];
      codes += kRows;
    }
  }
}

void BatchPredictor::encode_levels(std::size_t feature, const Source& source, const Table& table,
                                   Range rows, std::int8_t* codes) {
  std::array<double, kRows> values;
  table.read(feature, rows, values.data());
  std::fill_n(codes, (source.values.size() / kLevelBits + 1) * kRows, 0);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t bit = source.bit[level_place(values[i], source.values.back() + 1)];
    codes[bit / kLevelBits * kRows + i] =
        bit > 0 || std::isnan(values[i]) ? level_code(bit) : std::int8_t{0};
  }
}

void BatchPredictor::add_margins(const Table& table, Range trees, float* margins,
                                 Context& context) const {
  std::vector<std::vector<std::int8_t>> codes(context.workers());
  std::vector<Entries> entries(context.workers());
  context.for_ranges(table.rows(), kRows, [&](Range rows, Context& inner) {
    std::vector<std::int8_t>& block = codes[inner.worker()];
    block.resize(columns_ * kRows);
    for (const auto& [key, source] : sources_) {
      std::int8_t* columns = &block[source.first_column * kRows];
      if (key.second) {
        encode_levels(key.first, source, table, rows, columns);
      } else {
        encode_numbers(key.first, source, table, rows, inner.isa(), entries[inner.worker()],
                       columns);
      }
    }
    for (std::size_t tree = trees.begin; tree < trees.end; ++tree) {
      const TreeStart& start = starts_[tree];
      vectorised<score_tree>(inner.isa(), tests_.data() + start.test,
                             starts_[tree + 1].test - start.test, block.data(),
                             &leaves_[start.leaf], rows.size(),
                             margins + order_.output(tree) * table.rows() + rows.begin);
    }
  });
}

}  // namespace costboost
