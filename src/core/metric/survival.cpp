// The metrics of times that may be censored. They take margins.
#include "core/metric/metric.h"

#include <cmath>
#include <numeric>

#include "core/objective/risk_sets.h"

namespace costboost {
namespace {

// Minus the log partial likelihood, for each event.
class CoxScorer {
 public:
  explicit CoxScorer(const Targets& targets) : sample_(targets, std::nullopt), sets_(sample_) {}

  double operator()(const float* margins, Context& context) {
    sets_.update(margins, context);
    const std::vector<double>& events = sets_.events();
    const float* labels = sample_.targets().labels_of(0);
    const double at_risk = sum_over(events.size(), context, [&](std::size_t time) {
      return events[time] * std::log(sets_.at_risk(time));
    });
    const double own = sum_over(sample_.rows(), context, [&](std::size_t row) {
      return double{margins[row]} * sample_.weight(row) * static_cast<double>(labels[row] > 0);
    });
    return (at_risk - own) / std::accumulate(events.begin(), events.end(), 0.0);
  }

 private:
  Sample sample_;
  RiskSets sets_;
};

// A standard distribution's density, and its probability above a point.
struct Distribution {
  double (*density)(double);
  double (*above)(double);
};

Distribution distribution_named(const std::string& name) {
  if (name == "logistic") {
    return {[](double z) { return 1 / (2 + 2 * std::cosh(z)); },
            [](double z) { return 1 / (1 + std::exp(z)); }};
  }
  if (name == "extreme") {
    return {[](double z) { return std::exp(z - std::exp(z)); },
            [](double z) { return std::exp(-std::exp(z)); }};
  }
  return {[](double z) { return 0.3989422804014327 * std::exp(-z * z / 2); },
          [](double z) { return std::erfc(z * 0.7071067811865476) / 2; }};
}

// The weighted mean of loss(margin, ln lower, ln upper).
template <class Loss>
Metric mean_within_bounds(Loss loss) {
  const auto prepare = [loss](const Targets& targets) -> Scorer {
    return [loss, bounds = log_bounds(targets)](const Scored& scored, Context& context,
                                                double* out) {
      *out = sum_over(scored.targets.rows, context,
                      [&](std::size_t row) {
                        return loss(scored.predictions[0][row], bounds[0][row], bounds[1][row]) *
                               scored.targets.weights[row];
                      }) /
             scored.total_weight;
    };
  };
  return {1, prepare, true};
}

}  // namespace

std::optional<Metric> make_survival_metric(const MetricSpec& spec) {
  if (spec.name == "cox-nloglik") {
    const auto prepare = [](const Targets& targets) -> Scorer {
      return [cox = std::make_shared<CoxScorer>(targets)](const Scored& scored, Context& context,
                                                          double* out) {
        *out = (*cox)(scored.predictions[0], context);
      };
    };
    return Metric{1, prepare, true};
  }
  if (spec.name == "interval-regression-accuracy") {
    return mean_within_bounds([](double margin, double lower, double upper) {
      return static_cast<double>(lower <= margin && margin <= upper);
    });
  }
  if (spec.name != "aft-nloglik") return std::nullopt;
  return mean_within_bounds([of = distribution_named(spec.distribution),
                             scale = double{shape_of(spec.shapes, 0)}](double margin, double lower,
                                                                       double upper) {
    const double low = (lower - margin) / scale;
    const double likelihood = lower == upper ? of.density(low) / (scale * std::exp(lower))
                                             : of.above(low) - of.above((upper - margin) / scale);
    // The floor is xgboost's.
    return -std::log(std::max(likelihood, 1e-12));
  });
}

}  // namespace costboost
