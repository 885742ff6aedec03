// Evaluation metrics.
#pragma once

#include "core/base/context.h"
#include "core/decide/payoffs.h"
#include "core/objective/objective.h"

#include <functional>
#include <string>

namespace costboost {

// An evaluation set and the model's predictions for it.
struct Scored {
  Columns<const float> predictions;
  std::size_t outputs;
  const Targets& targets;  // with their weights spelt out
  double total_weight;
  std::size_t dataset;
  const Row* rows;  // within the dataset; null for all
};

// Writes a metric's scores.
using Scorer = std::function<void(const Scored&, Context&, double*)>;

struct Metric {
  std::size_t width;  // how many scores it writes
  // The scorer of one evaluation set, which may have prepared itself from the set's targets.
  std::function<Scorer(const Targets&)> scorer;
  bool takes_margins = false;
};

// A metric that has nothing to prepare.
inline Metric plain_metric(std::size_t width, const Scorer& scorer) {
  return {width, [scorer](const Targets&) { return scorer; }};
}

// A metric by xgboost's name. `shapes` holds its own number, such as the t of "error@t", for all
// outputs or for each.
Metric make_metric(const std::string& name, const std::vector<float>& shapes);

// Labels are whole numbers that index the outcomes. Row weights play no part.
struct ProfitSpec {
  std::vector<Payoffs> payoffs;  // by dataset
  double largest = 0;            // bound on the size of a payoff
  // Ascending; at or above one, the second of two actions is taken. Empty: decide by the Bayes
  // rule.
  std::vector<double> thresholds;
  double positive_weight = 1;  // a `scale_pos_weight` that the Bayes rule must undo
};

Metric make_profit_metric(const ProfitSpec& spec);

// Areas under the ROC and precision-recall curves. With several classes: each against the rest.
// With several labels: the mean of their areas.
double roc_area(const Scored& scored, Context& context);
double precision_recall_area(const Scored& scored, Context& context);

}  // namespace costboost
