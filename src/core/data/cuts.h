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

// How much each row counts towards the bins.
class RowWeights {
 public:
  // All are 1 when `weights` is null. Rows that would each fill several of `max_bins` bins count
  // for one bin each, or they would leave no cuts for the others.
  RowWeights(const float* weights, std::size_t rows, std::size_t max_bins);

  bool equal() const { return values_ == nullptr; }
  bool capped() const { return limit_ < std::numeric_limits<float>::infinity(); }
  double total() const { return total_; }
  double operator[](Row row) const { return equal() ? 1.0 : std::min(values_[row], limit_); }

 private:
  const float* values_;
  float limit_ = std::numeric_limits<float>::infinity();
  double total_ = 0;
};

// The column's present values, distinct and ascending: all of them when there are few or the column
// is short, otherwise a sample. `zero_rows` rows hold a zero and are not among the entries.
std::vector<WeightedValue> summarise(const Entries& entries, std::size_t zero_rows,
                                     RowWeights weights);

// Ascending thresholds that make at most `max_bins` bins of about equal weight, by xgboost's rule.
// A value's bin is the number of thresholds at or below it.
std::vector<double> choose_cuts(const std::vector<WeightedValue>& summary, std::size_t max_bins);

}  // namespace costboost
