// The metrics that rank rows by their prediction.
#include "core/metric/metric.h"

#include <cmath>

#include "core/base/shared_sort.h"

namespace costboost {
namespace {

struct RankedCase {
  float value;
  float positive;  // the row's weight, shared out by its label
  float negative;
};

struct Curve {
  double area = 0;
  Counts total;
};

bool has_classes(const Scored& scored) {
  return scored.outputs > 1 && scored.targets.shares_labels();
}

// Lowers the threshold through each run of tied predictions, and sums segment(before, after).
template <class Segment>
Curve trace(const Scored& scored, std::size_t output, Context& context, Segment segment) {
  const std::size_t count = scored.predictions.rows;
  const Buffer<RankedCase> cases = sorted_by_value(count, context, [&](std::size_t i) {
    const float label = scored.targets.labels_of(output)[i];
    const float share =
        has_classes(scored) ? static_cast<float>(label == static_cast<float>(output)) : label;
    const float weight = scored.targets.weights[i];
    return RankedCase{scored.predictions[output][i], share * weight, (1 - share) * weight};
  });
  Curve curve;
  Counts before;
  for (std::size_t i = count; i-- > 0;) {
    curve.total.positive += cases[i].positive;
    curve.total.negative += cases[i].negative;
    ++curve.total.rows;
    if (i > 0 && cases[i - 1].value == cases[i].value) continue;
    curve.area += segment(before, curve.total);
    before = curve.total;
  }
  return curve;
}

template <class Segment>
std::vector<Curve> trace_outputs(const Scored& scored, Context& context, Segment segment) {
  std::vector<Curve> curves(scored.outputs);
  context.for_each(curves.size(), [&](std::size_t output, Context& inner) {
    curves[output] = trace(scored, output, inner, segment);
  });
  return curves;
}

double trapezoid(const Counts& from, const Counts& to) {
  return (to.negative - from.negative) * (from.positive + to.positive) / 2;
}

}  // namespace

// False positives grow linearly along the segment
// (Keilwagen, Grosse and Grau 2014): precision(t) = t / (a t + b).
double precision_integral(const Counts& from, const Counts& to) {
  const double gained = to.positive - from.positive;
  if (gained == 0) return 0;
  const double slope = (to.negative - from.negative) / gained;
  const double a = 1 + slope;
  const double b = from.negative - slope * from.positive;
  if (b == 0) return gained / a;
  return (gained - b / a * std::log1p(a * gained / (from.positive + from.negative))) / a;
}

// Classes count by their weight.
double roc_area(const Scored& scored, Context& context) {
  double area = 0;
  double weight = 0;
  for (const Curve& curve : trace_outputs(scored, context, trapezoid)) {
    const double unit = has_classes(scored) ? 1 : curve.total.positive;
    area += curve.area / curve.total.negative / unit;
    weight += curve.total.positive / unit;
  }
  return area / weight;
}

// The approximate median significance of calling the top `share` of the rows positive, or with a
// share of 0 or 1 the best of all thresholds.
double median_significance(const Scored& scored, double share, Context& context) {
  constexpr double kExtraNegatives = 10;
  const auto top = static_cast<std::size_t>(share * static_cast<double>(scored.predictions.rows));
  const bool searches = top == 0 || top == scored.predictions.rows;
  double result = 0;
  trace(scored, 0, context, [&](const Counts& from, const Counts& to) {
    if (searches ? to.rows == scored.predictions.rows : from.rows >= top) return 0.0;
    // A tie that straddles the top gives its share of each class.
    const double part = searches ? 1
                                 : std::min(1.0, static_cast<double>(top - from.rows) /
                                                     static_cast<double>(to.rows - from.rows));
    const double s = from.positive + part * (to.positive - from.positive);
    const double b = from.negative + part * (to.negative - from.negative) + kExtraNegatives;
    const double significance = std::sqrt(std::max(0.0, 2 * ((s + b) * std::log1p(s / b) - s)));
    result = searches ? std::max(result, significance) : significance;
    return 0.0;
  });
  return result;
}

// Classes count equally.
double precision_recall_area(const Scored& scored, Context& context) {
  double area = 0;
  for (const Curve& curve : trace_outputs(scored, context, precision_integral)) {
    area += curve.area / curve.total.positive;
  }
  return area / static_cast<double>(scored.outputs);
}

}  // namespace costboost
