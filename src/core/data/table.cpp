#include "core/data/table.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/math.h"

namespace costboost {

Table::Table(std::size_t rows, std::vector<Column> columns, bool sparse, double missing,
             bool absent_is_missing)
    : rows_(rows), columns_(std::move(columns)), sparse_(sparse), missing_(missing) {
  if (missing == 0 || (sparse && absent_is_missing)) background_ = kMissing;
}

double Table::clean(double value) const {
  return value == missing_ ? kMissing : at_most(value, std::numeric_limits<double>::max());
}

void Table::read_stored(const Column& column, Range positions, double* out) const {
  const std::size_t count = positions.size();
  if (column.doubles != nullptr) {
    const double* values = column.doubles + positions.begin;
    for (std::size_t i = 0; i < count; ++i) out[i] = clean(values[i]);
    return;
  }
  const std::int32_t* values = column.integers + positions.begin;
  constexpr std::int32_t kNoValue = std::numeric_limits<std::int32_t>::min();
  if (column.levels == 0) {
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = values[i] == kNoValue ? kMissing : clean(values[i]);
    }
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const bool known = values[i] >= 1 && static_cast<std::size_t>(values[i]) <= column.levels;
    out[i] = known ? values[i] - 1 : kMissing;
  }
}

void Table::read(std::size_t column, Range rows, double* out) const {
  const Column& source = columns_[column];
  if (!sparse_) {
    read_stored(source, rows, out);
    return;
  }
  std::fill_n(out, rows.size(), background());
  const std::int32_t* last = source.rows + source.stored;
  const std::int32_t* at =
      std::lower_bound(source.rows, last, static_cast<std::int64_t>(rows.begin));
  for (; at != last && static_cast<std::size_t>(*at) < rows.end; ++at) {
    out[static_cast<std::size_t>(*at) - rows.begin] = clean(source.doubles[at - source.rows]);
  }
}

void Table::read_entries(std::size_t column, Entries& out) const {
  constexpr std::size_t kCachedValues = 2048;
  const Column& source = columns_[column];
  const std::size_t stored = sparse_ ? source.stored : rows_;
  const bool zero_background = background() == 0;
  out.rows.reserve(stored);
  out.values.reserve(stored);
  Row* rows = out.rows.data();
  double* values = out.values.data();
  std::size_t count = 0;
  for (std::size_t begin = 0; begin < stored; begin += kCachedValues) {
    const Range block{begin, std::min(stored, begin + kCachedValues)};
    read_stored(source, block, values + begin);
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const double value = values[i];
      values[count] = value;
      rows[count] = sparse_ ? static_cast<Row>(source.rows[i]) : static_cast<Row>(i);
      count += static_cast<std::size_t>(zero_background ? value != 0 : !std::isnan(value));
    }
  }
  out.count = count;
}

}  // namespace costboost
