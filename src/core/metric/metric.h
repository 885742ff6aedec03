// Evaluation metrics.
#pragma once

#include "core/base/context.h"
#include "core/decide/payoffs.h"
#include "core/objective/objective.h"

#include <functional>
#include <numeric>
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
  // The scorer of one evaluation set, prepared from its targets, which must outlive it.
  std::function<Scorer(const Targets&)> scorer;
  bool takes_margins = false;
};

// A metric that has nothing to prepare.
inline Metric plain_metric(std::size_t width, const Scorer& scorer) {
  return {width, [scorer](const Targets&) { return scorer; }};
}

// A metric by xgboost's name.
struct MetricSpec {
  std::string name;
  std::vector<float>
      shapes{};  // its own number, such as the t of "error@t", for all outputs or each
  std::string distribution{};  // of log times
  bool by_query = false;       // for the areas under curves
  bool exponential_gain = true;
  double barren_score = 1;  // of a query without a relevant row
};

Metric make_metric(const MetricSpec& spec);

// Families of metrics. Each gives nothing for a name that is not its own.
std::optional<Metric> make_survival_metric(const MetricSpec& spec);
std::optional<Metric> make_ranking_metric(const MetricSpec& spec);

// The sum of term(i) over [0, count), the same for any threads.
template <class Term>
double sum_over(std::size_t count, Context& context, const Term& term) {
  const std::vector<double> sums = context.map_ranges(count, 8 * kFormulaRows, [&](Range range) {
    double sum = 0;
    for (std::size_t i = range.begin; i < range.end; ++i) sum += term(i);
    return sum;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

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

// The weight of the rows at or above a threshold.
struct Counts {
  double positive = 0;
  double negative = 0;
  std::size_t rows = 0;
};

// The integral of precision over true positives, between two thresholds.
double precision_integral(const Counts& from, const Counts& to);

// Areas under the ROC and precision-recall curves. With several classes: each against the rest.
// With several labels: the mean of their areas.
double roc_area(const Scored& scored, Context& context);
double precision_recall_area(const Scored& scored, Context& context);

double median_significance(const Scored& scored, double share, Context& context);

}  // namespace costboost
