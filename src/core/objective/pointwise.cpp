// Objectives with one output. A loss gives a row's derivatives; its link turns margins into
// predictions.
#include "core/objective/objective.h"

#include <cmath>

#include "core/base/math.h"
#include "core/objective/quantile.h"

namespace costboost {
namespace {

// How the default base score is found.
enum class Start { kMean, kNewton, kQuantile };

struct IdentityLink {
  static COSTBOOST_INLINE float predict(float margin) { return margin; }
  static float link(float prediction) { return prediction; }
};

struct LogLink {
  static COSTBOOST_INLINE float predict(float margin) { return vector_exp(margin); }
  static float link(float prediction) {
    return static_cast<float>(std::log(static_cast<double>(prediction)));
  }
};

struct SquaredError : IdentityLink {
  static constexpr Start kStart = Start::kMean;
  static COSTBOOST_INLINE Gradient derive(float m, float y, float /*shape*/) { return {m - y, 1}; }
};

struct Logistic {
  static constexpr Start kStart = Start::kMean;
  static COSTBOOST_INLINE float predict(float margin) { return 1 / (vector_exp(-margin) + 1); }
  static float link(float p) {
    return -LogLink::link(1 / at_most(at_least(p, 1e-6F), 1 - 1e-6F) - 1);
  }
  static COSTBOOST_INLINE Gradient derive(float m, float y, float /*shape*/) {
    const float p = predict(m);
    return {p - y, at_least(p * (1 - p), 1e-16F)};
  }
};

// Its base score is a margin. Metrics still get probabilities; R asks for margins when it predicts.
struct RawLogistic : Logistic {
  static float link(float margin) { return margin; }
};

struct Hinge : IdentityLink {
  static constexpr Start kStart = Start::kNewton;
  static COSTBOOST_INLINE float predict(float margin) { return margin > 0 ? 1 : 0; }
  static COSTBOOST_INLINE Gradient derive(float m, float y, float /*shape*/) {
    const float sign = 2 * y - 1;
    return {sign * m < 1 ? -sign : 0, sign * m < 1 ? 1.0F : 0};
  }
};

// The hessian is inflated by e^step, which keeps the first steps of a rare count from overshooting.
struct Poisson : LogLink {
  static constexpr Start kStart = Start::kMean;
  static COSTBOOST_INLINE Gradient derive(float m, float y, float step) {
    return {vector_exp(m) - y, vector_exp(m + step)};
  }
};

struct Gamma : LogLink {
  static constexpr Start kStart = Start::kMean;
  static COSTBOOST_INLINE Gradient derive(float m, float y, float /*shape*/) {
    const float ratio = y / vector_exp(m);
    return {1 - ratio, ratio};
  }
};

struct Tweedie : LogLink {
  static constexpr Start kStart = Start::kMean;
  static COSTBOOST_INLINE Gradient derive(float m, float y, float power) {
    const float fitted = vector_exp((2 - power) * m);
    const float observed = y * vector_exp((1 - power) * m);
    return {fitted - observed, (2 - power) * fitted - (1 - power) * observed};
  }
};

struct SquaredLogError : IdentityLink {
  static constexpr Start kStart = Start::kNewton;
  static COSTBOOST_INLINE Gradient derive(float m, float y, float /*shape*/) {
    const float shifted = at_least(m, 1e-6F - 1) + 1;
    const float error = vector_log(shifted) - vector_log(y + 1);
    return {error / shifted, at_least((1 - error) / (shifted * shifted), 1e-6F)};
  }
};

struct PseudoHuber : IdentityLink {
  static constexpr Start kStart = Start::kNewton;
  static COSTBOOST_INLINE Gradient derive(float m, float y, float slope) {
    const float stretch = 1 + (m - y) * (m - y) / (slope * slope);
    const float root = __builtin_sqrtf(stretch);
    return {(m - y) / root, 1 / (stretch * root)};
  }
};

struct Absolute : IdentityLink {
  static constexpr Start kStart = Start::kQuantile;
  static COSTBOOST_INLINE Gradient derive(float m, float y, float /*shape*/) {
    return {(m > y ? 1.0F : 0) - (m < y ? 1.0F : 0), 1};
  }
};

struct Pinball : IdentityLink {
  static constexpr Start kStart = Start::kQuantile;
  static COSTBOOST_INLINE Gradient derive(float m, float y, float share) {
    return {m >= y ? 1 - share : -share, 1};
  }
};

template <class Loss>
COSTBOOST_INLINE void predict_all(float* values, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) values[i] = Loss::predict(values[i]);
}

template <class Loss>
COSTBOOST_INLINE void differentiate(const float* margins, Targets targets, std::size_t count,
                                    float shape, Gradient* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    const Gradient row = Loss::derive(margins[i], targets.labels[i], shape);
    out[i].g = row.g * targets.weights[i];
    out[i].h = row.h * targets.weights[i];
  }
}

template <class Loss>
class Pointwise : public Objective {
 public:
  explicit Pointwise(float shape) : shape_(shape) {}

  void transform(Columns<float> values, Isa isa) const override {
    vectorised<predict_all<Loss>>(isa, values[0], values.rows);
  }

  void gradients(Columns<const float> margins, Targets targets, Columns<Gradient> out,
                 Isa isa) const override {
    vectorised<differentiate<Loss>>(isa, margins[0], targets, margins.rows, shape_, out[0]);
  }

  std::vector<float> base_score(Targets targets, std::size_t rows, bool reweighted) const override {
    const auto total = [=](auto term) {
      return lane_sum(rows, [=](std::size_t i) {
        return static_cast<double>(targets.weights[i]) * term(targets.labels[i]);
      });
    };
    if (Loss::kStart == Start::kQuantile) {
      std::vector<WeightedResidual> labels;
      for (std::size_t i = 0; i < rows; ++i) {
        if (targets.weights[i] > 0) labels.push_back({targets.labels[i], targets.weights[i]});
      }
      return {weighted_quantile(labels, shape_)};
    }
    if (Loss::kStart == Start::kMean && !reweighted) {
      return {
          static_cast<float>(total([](float y) { return y; }) / total([](float) { return 1; }))};
    }
    const auto step = static_cast<float>(-total([this](float y) {
      return Loss::derive(0, y, shape_).g;
    }) / total([this](float y) { return Loss::derive(0, y, shape_).h; }));
    return {std::is_same_v<Loss, RawLogistic> ? step : Loss::predict(step)};
  }

  float start_margin(float base_score) const override { return Loss::link(base_score); }

  std::optional<double> leaf_quantile() const override {
    return Loss::kStart == Start::kQuantile ? std::optional<double>(shape_) : std::nullopt;
  }

 private:
  float shape_;
};

}  // namespace

std::unique_ptr<Objective> make_pointwise(const std::string& name, float shape) {
  if (name == "reg:squarederror") return std::make_unique<Pointwise<SquaredError>>(shape);
  if (name == "binary:logistic" || name == "reg:logistic")
    return std::make_unique<Pointwise<Logistic>>(shape);
  if (name == "binary:logitraw") return std::make_unique<Pointwise<RawLogistic>>(shape);
  if (name == "binary:hinge") return std::make_unique<Pointwise<Hinge>>(shape);
  if (name == "count:poisson") return std::make_unique<Pointwise<Poisson>>(shape);
  if (name == "reg:gamma") return std::make_unique<Pointwise<Gamma>>(shape);
  if (name == "reg:tweedie") return std::make_unique<Pointwise<Tweedie>>(shape);
  if (name == "reg:squaredlogerror") return std::make_unique<Pointwise<SquaredLogError>>(shape);
  if (name == "reg:pseudohubererror") return std::make_unique<Pointwise<PseudoHuber>>(shape);
  if (name == "reg:absoluteerror") return std::make_unique<Pointwise<Absolute>>(0.5F);
  if (name == "reg:quantileerror") return std::make_unique<Pointwise<Pinball>>(shape);
  return nullptr;
}

}  // namespace costboost
