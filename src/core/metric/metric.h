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
  Targets targets;
  double total_weight;
  std::size_t dataset;
  const Row* rows;  // within the dataset; null for all
};

struct Metric {
  std::size_t width;  // how many scores it writes
  std::function<void(const Scored&, Context&, double*)> score;
};

// A metric by xgboost's name. `shape` is its own parameter, such as the t of "error@t".
Metric make_metric(const std::string& name, float shape);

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
double roc_area(const Scored& scored, Context& context);
double precision_recall_area(const Scored& scored, Context& context);

}  // namespace costboost
