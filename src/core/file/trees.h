// Between a table of nodes and the array of trees in xgboost's document.
#pragma once

#include "core/file/document.h"
#include "core/model/node_table.h"

namespace costboost {

// A sound file that uses a feature which costboost lacks. The message names the feature.
class Unsupported : public Error {
 public:
  using Error::Error;
};

// The array of trees; null if the document has none.
const Value& document_trees(const Value& document);

// Reads in two steps, so that the caller can allocate the table in between. Both throw at damage.
// The trees must still be validated. One with several outputs becomes a tree for each.
class TreeReader {
 public:
  // `trees` must outlive the reader.
  explicit TreeReader(const Value& trees);

  std::size_t trees() const { return shapes_.size(); }
  std::size_t nodes() const { return nodes_; }

  // Fills a table of that many trees and nodes, and returns its categories.
  std::vector<std::int32_t> read(const NodeTable& table) const;

  // Where a tree's nodes lie among the `stored` ones, level by level. Only those
  // that the root reaches count: the exact method leaves pruned ones behind.
  struct Shape {
    const Value* tree;
    std::size_t stored;
    std::vector<std::uint32_t> places;
    std::vector<std::uint32_t> splits;  // positions in `places`
    std::size_t output = 0;
    std::size_t outputs = 1;
  };

 private:
  std::vector<Shape> shapes_;
  std::size_t nodes_ = 0;
};

// The table must be valid.
void write_trees(const NodeTable& table, std::size_t features, Writer& writer);

// The numeric splits whose thresholds would not come back from their floats.
std::vector<std::size_t> fine_splits(const NodeTable& table);

}  // namespace costboost
