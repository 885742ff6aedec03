// Chooses the bins of one numeric column.
#pragma once

#include "core/data/table.h"

#include <vector>

namespace costboost {

// A value and the weight of the rows that hold it.
struct WeightedValue {
  double value;
  double weight;
};

// Row weights; all 1 when `values` is null.
struct RowWeights {
  const float* values;
  double total;

  double operator[](Row row) const { return values == nullptr ? 1.0 : values[row]; }
};

// The column's present values, distinct and ascending: all of them when there are few or the column
// is short, otherwise a sample. `zero_rows` rows hold a zero and are not among the entries.
std::vector<WeightedValue> summarise(const Entries& entries, std::size_t zero_rows,
                                     RowWeights weights);

// Ascending thresholds that make at most `max_bins` bins of about equal weight, by xgboost's rule.
// A value's bin is the number of thresholds at or below it.
std::vector<double> choose_cuts(const std::vector<WeightedValue>& summary, std::size_t max_bins);

}  // namespace costboost
