// The metrics that are a weighted mean of a loss per row.
#include "core/metric/metric.h"

#include <cmath>
#include <numeric>

#include "core/base/math.h"

namespace costboost {
namespace {

constexpr std::size_t kBlockRows = 8192;

COSTBOOST_INLINE float surprise(float p) { return -vector_log(at_least(p, 1e-16F)); }

// One output's rows, as a loss sees them.
struct Cases {
  Columns<const float> predictions;  // from that output on
  std::size_t outputs;
  const float* labels;
  const float* weights;
  float shape;
};

template <class Loss>
COSTBOOST_INLINE double weighted_sum(Cases cases, Range rows, Loss loss) {
  return lane_sum(rows.size(), [=](std::size_t offset) COSTBOOST_INLINE_LAMBDA {
    const std::size_t i = rows.begin + offset;
    return static_cast<double>(loss(cases, i)) * cases.weights[i];
  });
}

template <class Loss>
double mean_loss(const Scored& scored, std::size_t output, float shape, Context& context,
                 Loss loss) {
  const Columns<const float>& all = scored.predictions;
  const Cases cases{{all[output], all.rows, all.stride},
                    scored.outputs,
                    scored.targets.labels_of(output),
                    scored.targets.weights.data(),
                    shape};
  const std::vector<double> sums = context.map_ranges(all.rows, kBlockRows, [&](Range rows) {
    return vectorised<weighted_sum<Loss>>(context.isa(), cases, rows, loss);
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0) / scored.total_weight;
}

template <class Score>
Metric single(Score score) {
  return plain_metric(1, [score](const Scored& scored, Context& context, double* out) {
    *out = score(scored, context);
  });
}

// The mean over rows and outputs, or its root.
template <class Loss>
Metric mean_of(Loss loss, const std::vector<float>& shapes = {}, bool root = false) {
  return single([=](const Scored& scored, Context& context) {
    double total = 0;
    for (std::size_t k = 0; k < scored.outputs; ++k)
      total += mean_loss(scored, k, shape_of(shapes, k), context, loss);
    const double mean = total / static_cast<double>(scored.outputs);
    return root ? std::sqrt(mean) : mean;
  });
}

// The mean over rows of a loss that takes all of a row's classes.
template <class Loss>
Metric class_mean_of(Loss loss) {
  return single([=](const Scored& scored, Context& context) {
    return mean_loss(scored, 0, 0, context, loss);
  });
}

struct Squared {
  COSTBOOST_INLINE double operator()(const Cases& s, std::size_t i) const {
    const double error = s.predictions[0][i] - s.labels[i];
    return error * error;
  }
};

struct Absolute {
  COSTBOOST_INLINE float operator()(const Cases& s, std::size_t i) const {
    return magnitude(s.predictions[0][i] - s.labels[i]);
  }
};

struct LogLoss {
  COSTBOOST_INLINE float operator()(const Cases& s, std::size_t i) const {
    const float p = s.predictions[0][i];
    const float y = s.labels[i];
    return y * surprise(p) + (1 - y) * surprise(1 - p);
  }
};

struct Misclassified {
  COSTBOOST_INLINE float operator()(const Cases& s, std::size_t i) const {
    const float y = s.labels[i];
    return s.predictions[0][i] > s.shape ? 1 - y : y;
  }
};

// ln y!, by Stirling's series past the range of tgamma(). lgamma() writes to a global.
double log_factorial(double y) {
  return y < 100 ? std::log(std::tgamma(y + 1))
                 : (y + 0.5) * std::log(y) - y + 0.9189385332046727 + 1 / (12 * y);
}

Metric regression_metric(const std::string& name, const std::vector<float>& shapes) {
  // The rarer losses, as a function of prediction, label and shape.
  const auto mean_by = [&](auto loss, bool root = false) {
    return mean_of(
        [loss](const Cases& s, std::size_t i) {
          return loss(s.predictions[0][i], s.labels[i], s.shape);
        },
        shapes, root);
  };
  if (name == "rmsle") {
    const auto loss = [](double p, double y, double) {
      return std::pow(std::log1p(std::max(p, 1e-6 - 1)) - std::log1p(y), 2);
    };
    return mean_by(loss, true);
  }
  if (name == "mape")
    return mean_by([](double p, double y, double) { return std::abs((y - p) / y); });
  if (name == "mphe")
    return mean_by([](double p, double y, double slope) {
      return slope * (std::hypot(slope, y - p) - slope);
    });
  if (name == "quantile")
    return mean_by(
        [](double p, double y, double share) { return (y - p) * (y >= p ? share : share - 1); });
  if (name == "expectile")
    return mean_by([](double p, double y, double share) {
      return (y - p) * (y - p) * (y > p ? share : 1 - share);
    });
  if (name == "poisson-nloglik")
    return mean_by([](double p, double y, double) {
      return log_factorial(y) + p - y * std::log(std::max(p, 1e-16));
    });
  if (name == "gamma-nloglik")
    return mean_by([](double p, double y, double) {
      return y / std::max(p, 1e-6) + std::log(std::max(p, 1e-6));
    });
  if (name == "gamma-deviance") {
    return mean_by([](double p, double y, double) {
      const double ratio = (y + 1e-6) / (p + 1e-6);
      return 2 * (ratio - std::log(ratio) - 1);
    });
  }
  if (name == "tweedie-nloglik")
    return mean_by([](double p, double y, double power) {
      // A prediction can underflow to 0, whose negative power times a label of 0 would be NaN.
      const double mean = std::max<double>(p, std::numeric_limits<float>::min());
      return std::pow(mean, 2 - power) / (2 - power) - y * std::pow(mean, 1 - power) / (1 - power);
    });
  throw Error("Unknown metric \"" + name + "\".");
}

struct ClassLogLoss {
  COSTBOOST_INLINE float operator()(const Cases& s, std::size_t i) const {
    return surprise(s.predictions[static_cast<std::size_t>(s.labels[i])][i]);
  }
};

struct WrongClass {
  COSTBOOST_INLINE float operator()(const Cases& s, std::size_t i) const {
    std::size_t best = 0;
    for (std::size_t k = 1; k < s.outputs; ++k) {
      if (s.predictions[k][i] > s.predictions[best][i]) best = k;
    }
    return static_cast<float>(best) == s.labels[i] ? 0 : 1;
  }
};

}  // namespace

Metric make_metric(const MetricSpec& spec) {
  for (const auto make : {make_survival_metric, make_ranking_metric}) {
    if (const std::optional<Metric> metric = make(spec)) return *metric;
  }
  const std::string& name = spec.name;
  const std::vector<float>& shapes = spec.shapes;
  if (name == "rmse") return mean_of(Squared{}, {}, true);
  if (name == "mae") return mean_of(Absolute{});
  if (name == "logloss") return mean_of(LogLoss{});
  if (name == "error") return mean_of(Misclassified{}, shapes);
  if (name == "mlogloss") return class_mean_of(ClassLogLoss{});
  if (name == "merror") return class_mean_of(WrongClass{});
  if (name == "auc") return single(roc_area);
  if (name == "aucpr") return single(precision_recall_area);
  if (name == "ams") {
    return single([share = shape_of(shapes, 0)](const Scored& scored, Context& context) {
      return median_significance(scored, share, context);
    });
  }
  return regression_metric(name, shapes);
}

}  // namespace costboost
