#include "core/data/sorted_matrix.h"

#include <cmath>

#include "core/base/sort.h"
#include "core/data/threshold.h"

namespace costboost {
namespace {

struct RowValue {
  double value;
  Row row;
};

SortedColumn sort_column(const Table& table, const Entries& entries) {
  const bool has_zeros = entries.count < table.rows() && table.background() == 0;
  constexpr Row kZeros = std::numeric_limits<Row>::max();
  std::vector<RowValue> present;
  present.reserve(entries.count + 1);
  if (has_zeros) present.push_back({0, kZeros});
  for (std::size_t i = 0; i < entries.count; ++i) {
    if (!std::isnan(entries.values[i])) present.push_back({entries.values[i], entries.rows[i]});
  }
  sort_by_value(present);

  SortedColumn column;
  column.entries.reserve(entries.count);
  for (const RowValue& next : present) {
    if (column.values.empty() || separable(column.values.back(), next.value)) {
      column.values.push_back(next.value);
    }
    const auto rank = static_cast<Row>(column.values.size() - 1);
    if (next.row == kZeros) {
      column.background_rank = rank;
    } else {
      column.entries.push_back({next.row, rank});
    }
  }
  if (!has_zeros) column.background_rank = column.missing_rank();
  column.has_missing = column.entries.size() < (has_zeros ? entries.count : table.rows());
  for (std::size_t i = 0; i < entries.count; ++i) {
    if (std::isnan(entries.values[i]))
      column.entries.push_back({entries.rows[i], column.missing_rank()});
  }
  return column;
}

}  // namespace

std::vector<SortedColumn> sort_columns(const Table& table, Context& context) {
  std::vector<SortedColumn> columns(table.columns());
  std::vector<Entries> scratch(context.workers());
  context.for_each(columns.size(), [&](std::size_t column, Context& inner) {
    Entries& entries = scratch[inner.worker()];
    table.read_entries(column, Range{0, table.rows()}, entries);
    columns[column] = sort_column(table, entries);
  });
  return columns;
}

}  // namespace costboost
