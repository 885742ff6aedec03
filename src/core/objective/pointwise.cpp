// Objectives with one output and a canonical link, for which the gradient is prediction - label.
#include "core/objective/objective.h"

#include <cmath>

#include "core/base/math.h"

namespace costboost {
namespace {

struct SquaredError {
  static COSTBOOST_INLINE float predict(float margin) { return margin; }
  static COSTBOOST_INLINE float hessian(float /*prediction*/) { return 1; }
  static float link(float prediction) { return prediction; }
};

struct Logistic {
  static COSTBOOST_INLINE float predict(float margin) { return 1 / (vector_exp(-margin) + 1); }
  static COSTBOOST_INLINE float hessian(float p) { return at_least(p * (1 - p), 1e-16F); }
  static float link(float p) {
    const float inside = at_most(at_least(p, 1e-6F), 1 - 1e-6F);
    return -static_cast<float>(std::log(static_cast<double>(1 / inside - 1)));
  }
};

template <class Loss>
COSTBOOST_INLINE void predict_all(float* values, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) values[i] = Loss::predict(values[i]);
}

template <class Loss>
COSTBOOST_INLINE void differentiate(const float* margins, Targets targets, std::size_t count,
                                    Gradient* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    const float prediction = Loss::predict(margins[i]);
    out[i].g = (prediction - targets.labels[i]) * targets.weights[i];
    out[i].h = Loss::hessian(prediction) * targets.weights[i];
  }
}

template <class Loss>
class Pointwise : public Objective {
 public:
  void transform(Columns<float> values, Isa isa) const override {
    vectorised<predict_all<Loss>>(isa, values[0], values.rows);
  }

  void gradients(Columns<const float> margins, Targets targets, Columns<Gradient> out,
                 Isa isa) const override {
    vectorised<differentiate<Loss>>(isa, margins[0], targets, margins.rows, out[0]);
  }

  std::vector<float> base_score(Targets targets, std::size_t rows, bool reweighted) const override {
    const double total = lane_sum(rows, [=](std::size_t i) { return targets.weights[i]; });
    const double mean =
        lane_sum(rows,
                 [=](std::size_t i) {
                   return static_cast<double>(targets.weights[i]) * targets.labels[i];
                 }) /
        total;
    if (!reweighted) return {static_cast<float>(mean)};
    const float at_zero = Loss::predict(0);
    return {Loss::predict(static_cast<float>((mean - at_zero) / Loss::hessian(at_zero)))};
  }

  float start_margin(float base_score) const override { return Loss::link(base_score); }
};

}  // namespace

std::unique_ptr<Objective> make_squared_error() {
  return std::make_unique<Pointwise<SquaredError>>();
}

std::unique_ptr<Objective> make_logistic() { return std::make_unique<Pointwise<Logistic>>(); }

}  // namespace costboost
