// The rows of each query, and their order by score: what ranking objectives and metrics share.
#pragma once

#include "core/base/context.h"
#include "core/objective/targets.h"

#include <vector>

namespace costboost {

// A row's place in its query, with its score negated so that the best sorts first.
struct Placed {
  float value;
  Row place;
};

// The queries of a sample, without the rows that have no weight.
class Queries {
 public:
  explicit Queries(const Sample& sample);

  std::size_t count() const { return weights_.size(); }
  std::size_t longest() const { return longest_; }
  // The mean of its rows' weights.
  double weight(std::size_t query) const { return weights_[query]; }
  double total_weight() const;

  // Where a query lies in rows() and labels().
  Range span(std::size_t query) const { return {starts_[query], starts_[query + 1]}; }
  const std::vector<Row>& rows() const { return rows_; }
  const std::vector<float>& labels() const { return labels_; }

  // Fills `order` with a query's places by falling score. Ties keep the order of the rows.
  void rank(std::size_t query, const float* scores, Isa isa, std::vector<Placed>& order) const;

  // How many queries make a task of useful size. It does not depend on the threads.
  std::size_t per_task() const { return 1 + 2048 * count() / (rows_.size() + 1); }

 private:
  std::vector<Row> rows_;
  std::vector<float> labels_;
  std::vector<std::size_t> starts_;
  std::vector<double> weights_;
  std::size_t longest_ = 0;
};

// The terms of discounted cumulative gain (Jarvelin and Kekalainen 2002).
struct Dcg {
  // A label gains 2^label - 1, or else itself. Ranks from `top` on do not count.
  Dcg(const Queries& queries, bool exponential, std::size_t top);

  std::vector<float> gains;       // in the order of Queries::rows()
  std::vector<double> discounts;  // by rank
  std::vector<double> ideals;     // by query: the DCG of the best order
};

}  // namespace costboost
