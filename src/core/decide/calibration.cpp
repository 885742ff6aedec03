// Damped Newton steps. A faint pull towards the identity keeps the line defined when all the logits
// are equal.
#include "core/decide/calibration.h"

#include <array>
#include <cmath>

namespace costboost {
namespace {

constexpr double kPull = 1e-4;
constexpr double kSmallestStep = 1e-7;
constexpr std::size_t kBlockRows = 16384;

enum Sum : std::size_t { kLoss, kGradient, kGradientX, kHessian, kHessianX, kHessianXX, kSums };
using Totals = std::array<double, kSums>;

Totals measure(Line line, const double* logits, Amounts targets, std::size_t count,
               Context& context) {
  const double tilt = line.slope - 1;
  Totals total{kPull / 2 * (line.intercept * line.intercept + tilt * tilt),
               kPull * line.intercept,
               kPull * tilt,
               kPull,
               0,
               kPull};
  const auto of_block = [&](Range rows) {
    Totals sums{};
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      const double x = logits[row];
      const double margin = line.intercept + line.slope * x;
      const double odds = std::exp(-std::abs(margin));
      const double p = (margin > 0 ? 1 : odds) / (1 + odds);
      const double weight = targets.weight(row);
      const double gradient = weight * p - targets.weighted(row);
      const double hessian = weight * p * (1 - p);
      sums[kLoss] +=
          weight * (std::max(margin, 0.0) + std::log1p(odds)) - targets.weighted(row) * margin;
      sums[kGradient] += gradient;
      sums[kGradientX] += gradient * x;
      sums[kHessian] += hessian;
      sums[kHessianX] += hessian * x;
      sums[kHessianXX] += hessian * x * x;
    }
    return sums;
  };
  for (const Totals& sums : context.map_ranges(count, kBlockRows, of_block)) {
    for (std::size_t i = 0; i < kSums; ++i) total[i] += sums[i];
  }
  return total;
}

}  // namespace

Line fit_logistic_line(const double* logits, Amounts targets, std::size_t count, Context& context) {
  Line line;
  Totals at = measure(line, logits, targets, count, context);
  for (int iteration = 0; iteration < 100; ++iteration) {
    const double determinant = at[kHessian] * at[kHessianXX] - at[kHessianX] * at[kHessianX];
    Line step{(at[kHessianXX] * at[kGradient] - at[kHessianX] * at[kGradientX]) / determinant,
              (at[kHessian] * at[kGradientX] - at[kHessianX] * at[kGradient]) / determinant};
    for (;; step = {step.intercept / 2, step.slope / 2}) {
      const double length = std::hypot(step.intercept, step.slope);
      if (length <= kSmallestStep || !std::isfinite(length)) return line;
      const Line next{line.intercept - step.intercept, line.slope - step.slope};
      const Totals there = measure(next, logits, targets, count, context);
      if (there[kLoss] <= at[kLoss]) {
        line = next;
        at = there;
        break;
      }
    }
  }
  return line;
}

}  // namespace costboost
