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

Metric make_metric(const std::string& name, float cut) {
  if (name == "rmse") {
    return single([](const Scored& scored, Context& context) {
      return std::sqrt(mean_loss(scored, context, Squared{}));
    });
  }
  if (name == "mae") return mean_of(Absolute{});
  if (name == "logloss") return mean_of(LogLoss{});
  if (name == "error") return mean_of(Misclassified{cut});
  if (name == "mlogloss") return mean_of(ClassLogLoss{});
  if (name == "merror") return mean_of(WrongClass{});
  if (name == "auc") return single(roc_area);
  if (name == "aucpr") return single(precision_recall_area);
  throw Error("Unknown metric \"" + name + "\".");
}

}  // namespace costboost
