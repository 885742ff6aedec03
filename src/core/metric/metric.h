// Evaluation metrics.
#pragma once

#include "core/base/context.h"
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
};

using Metric = std::function<double(const Scored&, Context&)>;

// A metric by xgboost's name. `cut` is the t of "error@t".
Metric make_metric(const std::string& name, float cut);

// Areas under the ROC and precision-recall curves. With several classes: each against the rest.
double roc_area(const Scored& scored, Context& context);
double precision_recall_area(const Scored& scored, Context& context);

}  // namespace costboost
