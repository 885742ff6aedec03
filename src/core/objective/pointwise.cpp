// Objectives in which neither rows nor outputs interact. A loss gives a row's derivatives; its link
// turns margins into predictions.
#include "core/objective/objective.h"

#include <cmath>
#include <utility>

#include "core/objective/link.h"
#include "core/objective/quantile.h"

namespace costboost {
namespace {

// How the default base score is found.
enum class Start { kMean, kNewton, kQuantile };

struct IdentityLink {
  static COSTBOOST_INLINE float predict(float margin) { return margin; }
  static float link(float prediction) { return prediction; }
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

// A row's weight, times `positive` if its label is 1.
COSTBOOST_INLINE float reweigh(float weight, float label, float positive) {
  return weight * (label == 1 ? positive : 1);
}

template <class Loss>
COSTBOOST_INLINE void differentiate(const float* margins, const float* labels, const float* weights,
                                    std::size_t count, float shape, float positive,
                                    Gradient* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    const Gradient row = Loss::derive(margins[i], labels[i], shape);
    const float weight = reweigh(weights[i], labels[i], positive);
    out[i].g = row.g * weight;
    out[i].h = row.h * weight;
  }
}

template <class Loss>
class Pointwise : public Linked<Loss> {
 public:
  explicit Pointwise(ObjectiveSpec spec) : Linked<Loss>(spec.outputs), spec_(std::move(spec)) {}

  Differentiator differentiator(const Sample& sample) const override {
    return row_by_row(
        [&](Range block, Columns<const float> margins, Columns<Gradient> out, Isa isa) {
          for (std::size_t k = 0; k < spec_.outputs; ++k) {
            vectorised<differentiate<Loss>>(isa, margins[k],
                                            sample.targets().labels_of(k) + block.begin,
                                            sample.weights_from(block.begin), block.size(),
                                            shape(k), spec_.scale_pos_weight, out[k]);
          }
        });
  }

  std::vector<float> base_score(const Sample& sample) const override {
    std::vector<float> scores(spec_.outputs);
    for (std::size_t k = 0; k < scores.size(); ++k) scores[k] = best_constant(sample, k);
    return scores;
  }

  std::optional<double> leaf_quantile(std::size_t output) const override {
    return Loss::kStart == Start::kQuantile ? std::optional<double>(shape(output)) : std::nullopt;
  }

 private:
  float shape(std::size_t output) const {
    return std::is_same_v<Loss, Absolute> ? 0.5F : shape_of(spec_.shapes, output);
  }

  float best_constant(const Sample& sample, std::size_t output) const {
    const float* labels = sample.targets().labels_of(output);
    const float own = shape(output);
    if (Loss::kStart == Start::kQuantile) {
      std::vector<WeightedResidual> items;
      for (std::size_t i = 0; i < sample.rows(); ++i) {
        if (sample.weight(i) > 0) items.push_back({labels[i], sample.weight(i)});
      }
      return weighted_quantile(items.data(), items.size(), own);
    }
    const auto total = [&](auto term) {
      return lane_sum(sample.rows(), [&](std::size_t i) {
        return double{reweigh(sample.weight(i), labels[i], spec_.scale_pos_weight)} *
               term(labels[i]);
      });
    };
    // With a `scale_pos_weight` xgboost takes one Newton step instead of the mean.
    if (Loss::kStart == Start::kMean && spec_.scale_pos_weight == 1)
      return static_cast<float>(total([](float y) { return y; }) / total([](float) { return 1; }));
    const auto step = static_cast<float>(-total([=](float y) {
      return Loss::derive(0, y, own).g;
    }) / total([=](float y) { return Loss::derive(0, y, own).h; }));
    return std::is_same_v<Loss, RawLogistic> ? step : Loss::predict(step);
  }

  ObjectiveSpec spec_;
};

}  // namespace

std::unique_ptr<Objective> make_pointwise(const ObjectiveSpec& spec) {
  const std::string& name = spec.name;
  if (name == "reg:squarederror") return std::make_unique<Pointwise<SquaredError>>(spec);
  if (name == "binary:logistic" || name == "reg:logistic")
    return std::make_unique<Pointwise<Logistic>>(spec);
  if (name == "binary:logitraw") return std::make_unique<Pointwise<RawLogistic>>(spec);
  if (name == "binary:hinge") return std::make_unique<Pointwise<Hinge>>(spec);
  if (name == "count:poisson") return std::make_unique<Pointwise<Poisson>>(spec);
  if (name == "reg:gamma") return std::make_unique<Pointwise<Gamma>>(spec);
  if (name == "reg:tweedie") return std::make_unique<Pointwise<Tweedie>>(spec);
  if (name == "reg:squaredlogerror") return std::make_unique<Pointwise<SquaredLogError>>(spec);
  if (name == "reg:pseudohubererror") return std::make_unique<Pointwise<PseudoHuber>>(spec);
  if (name == "reg:absoluteerror") return std::make_unique<Pointwise<Absolute>>(spec);
  if (name == "reg:quantileerror") return std::make_unique<Pointwise<Pinball>>(spec);
  return nullptr;
}

}  // namespace costboost
