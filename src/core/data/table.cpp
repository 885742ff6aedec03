#include "core/data/table.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/math.h"

namespace costboost {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();

// The limits are arguments, because GCC does not vectorise a clamp to a constant.
COSTBOOST_INLINE void read_doubles(const double* values, std::size_t count, double missing,
                                   double largest, double* __restrict out) {
  for (std::size_t i = 0; i < count; ++i)
    out[i] = values[i] == missing ? kMissing : at_most(values[i], largest);
}

// Those outside [first, last] are missing, and the others count from `origin`.
COSTBOOST_INLINE void read_integers(const std::int32_t* values, std::size_t count, double missing,
                                    double first, double last, double origin,
                                    double* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    const double value = values[i] == missing ? kMissing : values[i];
    out[i] = at_least(at_most(value, last), first) == value ? value - origin : kMissing;
  }
}

}  // namespace

Table::Table(std::size_t rows, std::vector<Column> columns, bool sparse, double missing,
             bool absent_is_missing)
    : rows_(rows), columns_(std::move(columns)), sparse_(sparse), missing_(missing) {
  if (missing == 0 || (sparse && absent_is_missing)) background_ = kMissing;
}

void Table::read_stored(const Column& column, Range positions, double* out) const {
  const std::size_t count = positions.size();
  if (column.doubles != nullptr) {
    run_baseline<read_doubles>(column.doubles + positions.begin, count, missing_, kLargest, out);
    return;
  }
  const std::int32_t* values = column.integers + positions.begin;
  constexpr double kMost = std::numeric_limits<std::int32_t>::max();
  if (column.levels == 0) {
    run_baseline<read_integers>(values, count, missing_, -kMost, kMost, 0.0, out);
  } else {
    run_baseline<read_integers>(values, count, kMissing, 1.0, static_cast<double>(column.levels),
                                1.0, out);
  }
}

// Where a column stores these rows.
Range Table::positions(const Column& column, Range rows) const {
  if (!sparse_) return rows;
  const std::int32_t* last = column.rows + column.stored;
  const std::int32_t* begin =
      std::lower_bound(column.rows, last, static_cast<std::int64_t>(rows.begin));
  const std::int32_t* end = rows.end == rows_ ? last : begin;
  while (end != last && static_cast<std::size_t>(*end) < rows.end) ++end;
  return {static_cast<std::size_t>(begin - column.rows),
          static_cast<std::size_t>(end - column.rows)};
}

void Table::read(std::size_t column, Range rows, double* out) const {
  const Column& source = columns_[column];
  if (!sparse_) {
    read_stored(source, rows, out);
    return;
  }
  std::fill_n(out, rows.size(), background());
  const Range stored = positions(source, rows);
  for (std::size_t at = stored.begin; at < stored.end; ++at) {
    read_doubles(source.doubles + at, 1, missing_, kLargest,
                 out + (static_cast<std::size_t>(source.rows[at]) - rows.begin));
  }
}

void Table::prefetch(std::size_t column, Range rows) const {
  const double* values = columns_[column].doubles;
  if (sparse_ || values == nullptr) return;
  for (std::size_t row = rows.begin; row < rows.end; row += kCacheLine / sizeof(double))
    __builtin_prefetch(values + row);
}

void Table::read_entries(std::size_t column, Range rows, Entries& out) const {
  constexpr std::size_t kCachedValues = 2048;
  const Column& source = columns_[column];
  const Range stored = positions(source, rows);
  const bool zero_background = background() == 0;
  out.rows.reserve(stored.size());
  out.values.reserve(stored.size());
  Row* kept_rows = out.rows.data();
  double* values = out.values.data();
  std::size_t count = 0;
  for (std::size_t begin = stored.begin; begin < stored.end; begin += kCachedValues) {
    const Range block{begin, std::min(stored.end, begin + kCachedValues)};
    read_stored(source, block, values + (begin - stored.begin));
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const double value = values[i - stored.begin];
      values[count] = value;
      kept_rows[count] = sparse_ ? static_cast<Row>(source.rows[i]) : static_cast<Row>(i);
      count += static_cast<std::size_t>(zero_background ? value != 0 : !std::isnan(value));
    }
  }
  out.count = count;
}

}  // namespace costboost
