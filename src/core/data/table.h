// A read-only view of the user's features, in whatever container they came.
#pragma once

#include "core/base/buffer.h"

#include <memory>
#include <vector>

namespace costboost {

// Exactly one of `doubles` and `integers` is set. The lowest integer means missing.
struct Column {
  const double* doubles = nullptr;
  const std::int32_t* integers = nullptr;
  // In a sparse table: the ascending rows of the `stored` values. All other rows hold zero.
  const std::int32_t* rows = nullptr;
  std::size_t stored = 0;
  // Above zero for a categorical column, whose values are the codes 1..levels.
  std::size_t levels = 0;
  // Keeps that memory alive, unless the caller does.
  std::shared_ptr<const void> owner = nullptr;
};

// The cells of one column that differ from the table's background, by ascending row.
struct Entries {
  Buffer<Row> rows;
  Buffer<double> values;
  std::size_t count = 0;
};

// Values are read as doubles: NaN when missing, categories counted from 0, and +Inf as the largest
// finite double, which leaves +Inf free as the threshold that every value is below.
class Table {
 public:
  Table() = default;
  // `missing` is a value that means missing besides NaN. `absent_is_missing` is xgboost's reading
  // of a sparse table.
  Table(std::size_t rows, std::vector<Column> columns, bool sparse, double missing,
        bool absent_is_missing = false);

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_.size(); }
  bool sparse() const { return sparse_; }
  std::size_t levels(std::size_t column) const { return columns_[column].levels; }
  bool categorical(std::size_t column) const { return levels(column) > 0; }

  // What a zero is read as. Working only on the other cells makes sparse input cost its size, and
  // gives dense input the same result.
  double background() const { return background_; }

  void read(std::size_t column, Range rows, double* out) const;
  // Starts fetching what read() will need: columns lie too far apart for the processor to guess.
  void prefetch(std::size_t column, Range rows) const;
  void read_entries(std::size_t column, Range rows, Entries& out) const;

 private:
  void read_stored(const Column& column, Range positions, double* out) const;
  Range positions(const Column& column, Range rows) const;

  std::size_t rows_ = 0;
  std::vector<Column> columns_;
  bool sparse_ = false;
  double missing_ = kMissing;
  double background_ = 0;
};

}  // namespace costboost
