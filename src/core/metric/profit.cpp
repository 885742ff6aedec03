// Realised profit as a metric: by the Bayes rule, or at many thresholds from one pass.
#include "core/metric/metric.h"

#include <algorithm>
#include <cmath>

#include "core/base/cut_search.h"
#include "core/base/math.h"

namespace costboost {
namespace {

// What a row of an evaluation set earns under an action. Amounts are rounded to 2^-50 of their
// greatest possible sum, so that they add exactly and the same decisions always score the same:
// otherwise rounding would pass for an improvement and move the best round.
class Earnings {
 public:
  Earnings(const Scored& scored, const ProfitSpec& spec)
      : scored_(scored), payoffs_(spec.payoffs[scored.dataset]) {
    int exponent = 0;
    std::frexp(spec.largest * static_cast<double>(scored.predictions.rows), &exponent);
    rounder_ = std::ldexp(kRounder, exponent - 50);
  }

  const Payoffs& payoffs() const { return payoffs_; }
  std::size_t row(std::size_t i) const { return scored_.rows == nullptr ? i : scored_.rows[i]; }

  double operator()(std::size_t i, std::size_t action) const {
    const auto outcome = static_cast<std::size_t>(scored_.targets.labels[i]);
    return (payoffs_.at(row(i), action, outcome) + rounder_) - rounder_;
  }

 private:
  const Scored& scored_;
  const Payoffs& payoffs_;
  double rounder_;
};

double bayes_profit(const Scored& scored, const ProfitSpec& spec) {
  const Earnings earnings(scored, spec);
  const Probabilities<float> predicted{scored.predictions.values, scored.predictions.rows,
                                       scored.outputs};
  double total = 0;
  for (std::size_t i = 0; i < predicted.rows; ++i) {
    // The best action does not depend on the probabilities' sum, so they need no rescaling.
    const auto probability = [&, of = predicted.of_row(i)](std::size_t outcome) {
      return outcome == 0 ? of(0) * spec.positive_weight : of(outcome);
    };
    total += earnings(i, earnings.payoffs().best_action(earnings.row(i), probability));
  }
  return total;
}

void threshold_profits(const Scored& scored, const ProfitSpec& spec, const CutSearch& search,
                       Isa isa, double* out) {
  const Earnings earnings(scored, spec);
  // changes[j]: what the rows that reach exactly j thresholds gain by the second action.
  std::vector<double> changes(spec.thresholds.size() + 1, 0.0);
  double total = 0;
  search.find(
      scored.predictions.rows, isa,
      [values = scored.predictions[0]](std::size_t i) { return values[i]; },
      [&](std::size_t i, std::size_t reached) {
        const double below = earnings(i, 0);
        total += below;
        changes[reached] += earnings(i, 1) - below;
      });
  for (std::size_t j = spec.thresholds.size(); j > 0; --j) out[j - 1] = total += changes[j];
}

}  // namespace

Metric make_profit_metric(const ProfitSpec& spec) {
  if (spec.thresholds.empty()) {
    return plain_metric(1, [spec](const Scored& scored, Context&, double* out) {
      *out = bayes_profit(scored, spec);
    });
  }
  return plain_metric(spec.thresholds.size(),
                      [spec, search = CutSearch(spec.thresholds)](const Scored& scored,
                                                                  Context& context, double* out) {
                        threshold_profits(scored, spec, search, context.isa(), out);
                      });
}

}  // namespace costboost
