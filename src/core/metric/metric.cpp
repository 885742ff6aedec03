// The metrics that are a weighted mean of a loss per row.
#include "core/metric/metric.h"

#include <cmath>
#include <numeric>

#include "core/base/math.h"

namespace costboost {
namespace {

constexpr std::size_t kBlockRows = 8192;

COSTBOOST_INLINE float surprise(float p) { return -vector_log(at_least(p, 1e-16F)); }

template <class Loss>
COSTBOOST_INLINE double weighted_sum(Scored scored, Range rows, Loss loss) {
  return lane_sum(rows.size(), [=](std::size_t offset) COSTBOOST_INLINE_LAMBDA {
    const std::size_t i = rows.begin + offset;
    return static_cast<double>(loss(scored, i)) * scored.targets.weights[i];
  });
}

template <class Loss>
double mean_loss(const Scored& scored, Context& context, Loss loss) {
  const std::vector<double> sums =
      context.map_ranges(scored.predictions.rows, kBlockRows, [&](Range rows) {
        return vectorised<weighted_sum<Loss>>(context.isa(), scored, rows, loss);
      });
  return std::accumulate(sums.begin(), sums.end(), 0.0) / scored.total_weight;
}

template <class Score>
Metric single(Score score) {
  return {1, [score](const Scored& scored, Context& context, double* out) {
            *out = score(scored, context);
          }};
}

template <class Loss>
Metric mean_of(Loss loss) {
  return single(
      [loss](const Scored& scored, Context& context) { return mean_loss(scored, context, loss); });
}

struct Squared {
  COSTBOOST_INLINE double operator()(const Scored& s, std::size_t i) const {
    const double error = s.predictions[0][i] - s.targets.labels[i];
    return error * error;
  }
};

struct Absolute {
  COSTBOOST_INLINE float operator()(const Scored& s, std::size_t i) const {
    return magnitude(s.predictions[0][i] - s.targets.labels[i]);
  }
};

struct LogLoss {
  COSTBOOST_INLINE float operator()(const Scored& s, std::size_t i) const {
    const float p = s.predictions[0][i];
    const float y = s.targets.labels[i];
    return y * surprise(p) + (1 - y) * surprise(1 - p);
  }
};

struct Misclassified {
  float cut;

  COSTBOOST_INLINE float operator()(const Scored& s, std::size_t i) const {
    const float y = s.targets.labels[i];
    return s.predictions[0][i] > cut ? 1 - y : y;
  }
};

// The rarer losses, as a function of prediction and label.
template <class Loss>
Metric mean_by(Loss loss) {
  return mean_of([loss](const Scored& s, std::size_t i) {
    return loss(s.predictions[0][i], s.targets.labels[i]);
  });
}

Metric root_of(const Metric& metric) {
  return {1, [metric](const Scored& scored, Context& context, double* out) {
            metric.score(scored, context, out);
            *out = std::sqrt(*out);
          }};
}

// ln y!, by Stirling's series past the range of tgamma(). lgamma() writes to a global.
double log_factorial(double y) {
  return y < 100 ? std::log(std::tgamma(y + 1))
                 : (y + 0.5) * std::log(y) - y + 0.9189385332046727 + 1 / (12 * y);
}

Metric regression_metric(const std::string& name, double shape) {
  if (name == "rmsle")
    return root_of(mean_by([](double p, double y) {
      return std::pow(std::log1p(std::max(p, 1e-6 - 1)) - std::log1p(y), 2);
    }));
  if (name == "mape") return mean_by([](double p, double y) { return std::abs((y - p) / y); });
  if (name == "mphe")
    return mean_by([=](double p, double y) { return shape * (std::hypot(shape, y - p) - shape); });
  if (name == "quantile")
    return mean_by([=](double p, double y) { return (y - p) * (y >= p ? shape : shape - 1); });
  if (name == "poisson-nloglik")
    return mean_by(
        [](double p, double y) { return log_factorial(y) + p - y * std::log(std::max(p, 1e-16)); });
  if (name == "gamma-nloglik")
    return mean_by(
        [](double p, double y) { return y / std::max(p, 1e-6) + std::log(std::max(p, 1e-6)); });
  if (name == "gamma-deviance") {
    return mean_by([](double p, double y) {
      const double ratio = (y + 1e-6) / (p + 1e-6);
      return 2 * (ratio - std::log(ratio) - 1);
    });
  }
  if (name == "tweedie-nloglik")
    return mean_by([=](double p, double y) {
      // A prediction can underflow to 0, whose negative power times a label of 0 would be NaN.
      const double mean = std::max<double>(p, std::numeric_limits<float>::min());
      return std::pow(mean, 2 - shape) / (2 - shape) - y * std::pow(mean, 1 - shape) / (1 - shape);
    });
  throw Error("Unknown metric \"" + name + "\".");
}

struct ClassLogLoss {
  COSTBOOST_INLINE float operator()(const Scored& s, std::size_t i) const {
    return surprise(s.predictions[static_cast<std::size_t>(s.targets.labels[i])][i]);
  }
};

struct WrongClass {
  COSTBOOST_INLINE float operator()(const Scored& s, std::size_t i) const {
    std::size_t best = 0;
    for (std::size_t k = 1; k < s.outputs; ++k) {
      if (s.predictions[k][i] > s.predictions[best][i]) best = k;
    }
    return static_cast<float>(best) == s.targets.labels[i] ? 0 : 1;
  }
};

}  // namespace

Metric make_metric(const std::string& name, float shape) {
  if (name == "rmse") return root_of(mean_of(Squared{}));
  if (name == "mae") return mean_of(Absolute{});
  if (name == "logloss") return mean_of(LogLoss{});
  if (name == "error") return mean_of(Misclassified{shape});
  if (name == "mlogloss") return mean_of(ClassLogLoss{});
  if (name == "merror") return mean_of(WrongClass{});
  if (name == "auc") return single(roc_area);
  if (name == "aucpr") return single(precision_recall_area);
  return regression_metric(name, shape);
}

}  // namespace costboost
