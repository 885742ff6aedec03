// Seeded data for the engine's tests.
#pragma once

#include <testthat/vendor/catch.h>

#include <cmath>
#include <vector>

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/data/table.h"

namespace costboost {

inline double uniform(Seed seed, std::size_t index) {
  return static_cast<double>(seed.bits(index) >> 11) * 0x1p-53;
}

// In turn: continuous, flags, counts, mostly zero, partly missing, and exclusive one-hot columns.
class MixedData {
 public:
  MixedData(std::size_t rows, std::size_t columns, std::uint64_t seed)
      : rows_(rows), values_(rows * columns) {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const std::size_t column = i / rows;
      const double u = uniform(Seed(seed), i);
      const bool hot = Seed(seed + 1).below(i % rows, columns / 6 + 1) == column / 6;
      const std::vector<double> kinds{
          u,
          std::round(u),
          std::floor(u * 9) - 4,
          u < 0.02 ? std::ceil(u * (column % 4 == 1 ? 9000 : 100)) - 2 : 0,
          u < 0.2 ? kMissing : std::floor(u * 5),
          hot ? 1.0 : 0.0};
      values_[i] = kinds[column % kinds.size()];
    }
  }

  double at(std::size_t row, std::size_t column) const { return values_[column * rows_ + row]; }

  std::vector<Column> columns() const {
    std::vector<Column> columns(values_.size() / rows_);
    for (std::size_t j = 0; j < columns.size(); ++j) columns[j].doubles = &values_[j * rows_];
    return columns;
  }

  Table table() const { return {rows_, columns(), false, kMissing}; }

 private:
  std::size_t rows_;
  std::vector<double> values_;
};

inline Resources with_threads(std::size_t threads, Isa isa = best_isa()) {
  return {threads, std::min(isa, best_isa()), nullptr};
}

}  // namespace costboost
