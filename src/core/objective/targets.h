// What is known of each row besides its features.
#pragma once

#include "core/base/types.h"

#include <array>
#include <optional>
#include <vector>

namespace costboost {

// The most rows that a row-by-row formula takes at once.
constexpr std::size_t kFormulaRows = 1024;

// Rows by their numbers, which may repeat; absent: all rows.
using RowList = std::optional<std::vector<Row>>;

// Each field is empty, or covers all rows.
struct Targets {
  std::size_t rows = 0;
  std::vector<float> labels;  // one column that all outputs share, or one for each
  std::vector<float> lower;   // bounds on a censored label
  std::vector<float> upper;
  std::vector<float> weights;  // empty: all 1
  std::vector<Row> queries;    // the same in adjacent rows of one query; empty: all are one query

  bool shares_labels() const { return labels.size() <= rows; }
  const float* labels_of(std::size_t output) const {
    return labels.data() + (shares_labels() ? 0 : output * rows);
  }
  float weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }

  // Throws unless the fields fit the rows and a model of this many outputs.
  void validate(std::size_t outputs) const;

  // A copy of some rows, with their weights spelt out.
  Targets take(const RowList& list) const;
};

// The logs of the lower and of the upper bounds; minus infinity at or below zero.
std::array<std::vector<double>, 2> log_bounds(const Targets& targets);

// The rows that a loss is summed over. The others keep their places, with a weight of zero.
class Sample {
 public:
  // A row that is listed twice counts twice.
  Sample(const Targets& targets, const RowList& list);

  const Targets& targets() const { return targets_; }
  std::size_t rows() const { return targets_.rows; }

  // Good for kFormulaRows rows.
  const float* weights_from(std::size_t row) const {
    return weights_.data() + (weights_.size() < rows() ? 0 : row);
  }
  float weight(std::size_t row) const { return *weights_from(row); }

 private:
  const Targets& targets_;
  std::vector<float> weights_;  // one block if all are 1
};

}  // namespace costboost
