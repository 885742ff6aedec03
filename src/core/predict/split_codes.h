// Turns features into columns of bytes from which each split of a model can be told by one test.
//
// A number becomes its rank among the model's own thresholds. A level becomes one bit for each
// categorical split of its feature, seven to a byte.
#pragma once

#include "core/base/cut_search.h"
#include "core/data/table.h"
#include "core/model/tree.h"

#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace costboost {

struct CodeTest {
  std::uint16_t column;
  std::int8_t mask;
  std::int8_t above;

  COSTBOOST_INLINE bool goes_right(std::int8_t code) const {
    return static_cast<std::int8_t>(code & mask) > above;
  }
};

class SplitCodes {
 public:
  static constexpr std::size_t kBlockRows = 512;

  struct alignas(kCacheLine) Block {
    std::vector<std::int8_t> codes;  // column by column, kBlockRows of each
    Entries entries;                 // scratch space
  };

  // Absent if the codes would take too much memory.
  static std::optional<SplitCodes> plan(const std::vector<Tree>& trees);

  std::size_t columns() const { return columns_; }
  // For a split of the planned trees.
  CodeTest test(const Node& node) const;
  void encode(const Table& table, Range rows, Isa isa, Block& block) const;

 private:
  struct Numbers {
    std::size_t first_column = 0;
    std::vector<double> thresholds;  // ascending
    std::vector<CutSearch> ranks;    // each fills two columns
  };
  // The way of missing values, and the levels that go right.
  using LevelSplit = std::pair<bool, std::vector<std::int32_t>>;
  struct Levels {
    std::size_t first_column = 0;
    std::map<LevelSplit, std::size_t> bits;
    std::size_t places = 0;
    std::vector<std::int8_t> codes;  // by column, then by level_place()
  };

  void lay_out(Numbers& numbers);
  bool lay_out(Levels& levels, std::size_t& room);
  static void encode_numbers(std::size_t feature, const Numbers& numbers, const Table& table,
                             Range rows, Isa isa, Block& block);
  static void encode_levels(std::size_t feature, const Levels& levels, const Table& table,
                            Range rows, Block& block);

  std::map<std::size_t, Numbers> numbers_;  // by feature
  std::map<std::size_t, Levels> levels_;
  std::size_t columns_ = 0;
};

}  // namespace costboost
