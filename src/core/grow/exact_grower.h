// The exact method: every gap between a node's values is tried, and weak splits are pruned
// afterwards.
//
// Each column's rows stay sorted by value within every node, so a node's search is one sweep over
// adjacent memory and splitting it is a stable partition.
#pragma once

#include "core/data/sorted_matrix.h"
#include "core/grow/grower.h"

#include <vector>

namespace costboost {

class ExactGrower : public Grower {
 public:
  ExactGrower(const Table& table, const std::vector<SortedColumn>& columns, const Context& context);

  Tree grow(const TreeJob& job, Context& context) override;

 private:
  class Growth;

  // Room for one column's sweep.
  struct Scratch {
    Buffer<RankedRow> spare_entries;
    Buffer<Row> spare_rows;
    Buffer<Sums> cumulative;
    Buffer<Row> ranks;
  };

  const Table& table_;
  const std::vector<SortedColumn>& columns_;
  std::vector<Buffer<RankedRow>> entries_;  // the columns' drawn rows, grouped by node
  Buffer<Row> rows_;                        // the drawn rows, grouped by node
  Buffer<std::uint8_t> flags_;              // by row: drawn at the root, then going left
  std::vector<Scratch> scratch_;
};

}  // namespace costboost
