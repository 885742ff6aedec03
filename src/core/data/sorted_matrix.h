// The training data as the exact method reads it: each column's rows in order of value.
#pragma once

#include "core/base/context.h"
#include "core/data/table.h"

#include <vector>

namespace costboost {

struct RankedRow {
  Row row;
  Row rank;  // position in the column's `values`; one past them when missing
};

// Rows that hold the table's background are left out; they all have `background_rank`.
struct SortedColumn {
  std::vector<double> values;
  std::vector<RankedRow> entries;
  Row background_rank = 0;
  bool has_missing = false;

  Row missing_rank() const { return static_cast<Row>(values.size()); }
};

std::vector<SortedColumn> sort_columns(const Table& table, Context& context);

}  // namespace costboost
