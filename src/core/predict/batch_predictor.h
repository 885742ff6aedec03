// Scores many rows at once by comparing bytes.
//
// Features become ranks among the model's own thresholds. Every split of a tree is then tested on
// every row, which for small trees is several times faster than following each row's path.
//
// Leaves are numbered from the left, and a row holds the first leaf that is still open to it.
// Splits come parents first, so the rows that hold a split's first leaf are exactly those that
// reach it; the ones that go right move on to the first leaf of its right child.
#pragma once

#include "core/base/context.h"
#include "core/base/cut_search.h"
#include "core/data/table.h"
#include "core/model/tree.h"

#include <map>
#include <utility>
#include <vector>

namespace costboost {

class BatchPredictor {
 public:
  static constexpr std::size_t kBlockRows = 512;

  BatchPredictor(const std::vector<Tree>& trees, TreeOrder order);

  // Whether it is quicker than walking these trees down `rows` rows.
  bool pays(const Table& table, Range trees, Isa isa) const;

  // As Predictor::add_margins(), to the bit.
  void add_margins(const Table& table, Range trees, float* margins, Context& context) const;

  // A row that holds leaf `from` moves to `to` if (code & mask) > above, in signed bytes. A rank
  // has all bits in its mask. A level is one of seven bits, so a categorical split takes one test
  // for each byte that holds a right-going level.
  struct Test {
    std::uint32_t column;
    std::int8_t mask;
    std::int8_t above;
    std::uint8_t from;
    std::uint8_t to;
  };

 private:
  // A feature that splits use as numbers or as levels, and the columns of codes that it fills.
  struct Source {
    std::vector<double> values;  // the thresholds or levels in use, ascending
    std::size_t first_column = 0;
    std::vector<CutSearch> ranks;  // when numeric; each fills two columns
    std::vector<std::uint32_t>
        bit;  // by level_place(), when categorical; 0 for one that no split lists
  };
  using Key = std::pair<std::size_t, bool>;  // the feature, and whether it is categorical
  struct TreeStart {
    std::size_t test = 0;
    std::size_t leaf = 0;
    std::size_t levels = 0;  // walked so far
  };

  static Key key_of(const Node& node);
  void plan_sources(const std::vector<Tree>& trees);
  std::size_t add_subtree(const Tree& tree, std::size_t index);
  void add_tests(const Node& node, std::uint8_t from);
  static void encode_numbers(std::size_t feature, const Source& source, const Table& table,
                             Range rows, Isa isa, Entries& entries, std::int8_t* codes);
  static void encode_levels(std::size_t feature, const Source& source, const Table& table,
                            Range rows, std::int8_t* codes);

  TreeOrder order_;
  std::map<Key, Source> sources_;
  std::size_t columns_ = 0;
  std::vector<Test> tests_;
  std::vector<float> leaves_;
  std::vector<TreeStart> starts_;  // and one past the last tree; empty if a tree is too large
};

}  // namespace costboost
