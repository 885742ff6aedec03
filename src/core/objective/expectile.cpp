// Expectiles: squared error in which a miss on one side counts more than on the other.
//
// Several of them cannot cross, as in xgboost 3.4: the first margin is the lowest expectile, and
// each later one gives the step up from the one before through a softplus.
#include <array>
#include <cmath>
#include <utility>

#include "core/base/math.h"
#include "core/objective/objective.h"

namespace costboost {
namespace {

constexpr float kLeastStep = 1e-6F;

// ln(1 + e^m), and its slope.
struct Softplus {
  float value;
  float slope;
};

COSTBOOST_INLINE Softplus softplus(float margin) {
  const float small = vector_exp(-magnitude(margin));
  const float sum = 1 + small;
  // The second term gives back what the sum rounded away.
  const float logarithm = vector_log(sum) + (small - (sum - 1)) / sum;
  return {(margin + magnitude(margin)) / 2 + logarithm, (margin > 0 ? 1 : small) / sum};
}

COSTBOOST_INLINE void predict_all(Columns<float> values, std::size_t outputs) {
  for (std::size_t k = 1; k < outputs; ++k) {
    for (std::size_t i = 0; i < values.rows; ++i)
      values[k][i] = values[k - 1][i] + (softplus(values[k][i]).value + kLeastStep);
  }
}

// A margin moves its own expectile and all higher ones, so it answers for their errors too.
COSTBOOST_INLINE void differentiate(Columns<const float> margins, const float* shares,
                                    std::size_t outputs, const float* labels, const float* weights,
                                    Columns<Gradient> out) {
  const std::size_t rows = margins.rows;
  // Until their turn, the gradients hold the predictions and the slopes.
  for (std::size_t i = 0; i < rows; ++i) out[0][i] = {margins[0][i], 1};
  for (std::size_t k = 1; k < outputs; ++k) {
    for (std::size_t i = 0; i < rows; ++i) {
      const Softplus step = softplus(margins[k][i]);
      out[k][i] = {out[k - 1][i].g + (step.value + kLeastStep), step.slope};
    }
  }
  std::array<Gradient, kFormulaRows> higher{};
  for (std::size_t k = outputs; k-- > 0;) {
    const float under = shares[k];
    const float over = 1 - under;
    for (std::size_t i = 0; i < rows; ++i) {
      const float error = out[k][i].g - labels[i];
      const float slope = out[k][i].h;
      const float weight = (error >= 0 ? over : under) * weights[i];
      higher[i] = {higher[i].g + weight * error, higher[i].h + weight};
      out[k][i] = {higher[i].g * slope, higher[i].h * slope * slope};
    }
  }
}

class Expectile : public Objective {
 public:
  explicit Expectile(ObjectiveSpec spec) : spec_(std::move(spec)) {
    spec_.shapes.resize(spec_.outputs);
  }

  void transform(Columns<float> values, Isa isa) const override {
    vectorised<predict_all>(isa, values, spec_.outputs);
  }

  Differentiator differentiator(const Sample& sample) const override {
    return row_by_row(
        [&](Range block, Columns<const float> margins, Columns<Gradient> out, Isa isa) {
          vectorised<differentiate>(isa, margins, spec_.shapes.data(), spec_.outputs,
                                    sample.targets().labels_of(0) + block.begin,
                                    sample.weights_from(block.begin), out);
        });
  }

  // One Newton step from the mean.
  std::vector<float> base_score(const Sample& sample) const override {
    const float* labels = sample.targets().labels_of(0);
    const auto mean = [&](auto factor) {
      const auto weight = [&](std::size_t i) { return factor(labels[i]) * sample.weight(i); };
      return lane_sum(sample.rows(), [&](std::size_t i) { return weight(i) * labels[i]; }) /
             lane_sum(sample.rows(), weight);
    };
    const double centre = mean([](float) { return 1.0; });
    std::vector<float> scores;
    for (const double share : spec_.shapes) {
      const double step = mean([=](float label) { return centre >= label ? 1 - share : share; });
      // At a share of 1, a constant label leaves no row with any weight.
      scores.push_back(static_cast<float>(std::isnan(step) ? centre : step));
    }
    return scores;
  }

  std::vector<float> link(std::vector<float> base_score) const override {
    for (std::size_t k = base_score.size(); k-- > 1;) {
      const double step = std::max(base_score[k] - base_score[k - 1] - kLeastStep, kLeastStep);
      base_score[k] = static_cast<float>(step + std::log(-std::expm1(-step)));
    }
    return base_score;
  }

 private:
  ObjectiveSpec spec_;
};

}  // namespace

std::unique_ptr<Objective> make_expectile(const ObjectiveSpec& spec) {
  return spec.name == "reg:expectileerror" ? std::make_unique<Expectile>(spec) : nullptr;
}

}  // namespace costboost
