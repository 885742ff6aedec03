// Cox's proportional hazards: a margin is the log of a hazard ratio.
#include "core/base/math.h"
#include "core/objective/link.h"
#include "core/objective/risk_sets.h"

namespace costboost {
namespace {

// Over the times that a row lives through: the sums of events / at_risk, and of that over at_risk.
struct Exposure {
  double first;
  double second;
};

COSTBOOST_INLINE void differentiate(const double* hazards, const Row* lifetimes,
                                    const Exposure* exposures, const float* labels,
                                    const float* weights, std::size_t count,
                                    Gradient* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    const Exposure exposure = exposures[lifetimes[i]];
    const double weight = weights[i];
    const double expected = hazards[i] * exposure.first;
    // A weight above 1 stands for as many rows, each of which competes only with itself.
    const double own = at_most(weight, 1.0) * hazards[i] * (hazards[i] * exposure.second);
    out[i].g = static_cast<float>(weight * (expected - static_cast<double>(labels[i] > 0)));
    out[i].h = static_cast<float>(weight * at_least(expected - own, 0.0));
  }
}

class CoxGradients {
 public:
  explicit CoxGradients(const Sample& sample)
      : sample_(sample), sets_(sample), exposures_(sets_.events().size() + 1, Exposure{}) {}

  void operator()(Columns<const float> margins, Columns<Gradient> out, Seed /*seed*/,
                  Context& context) {
    sets_.update(margins[0], context);
    Exposure sum{};
    for (std::size_t time = 0; time < sets_.events().size(); ++time) {
      const double inverse = 1 / sets_.at_risk(time);
      const double rate = sets_.events()[time] * inverse;
      sum = exposures_[time + 1] = {sum.first + rate, sum.second + rate * inverse};
    }
    for_formula_blocks(margins.rows, context, [&](Range block) {
      const std::size_t first = block.begin;
      vectorised<differentiate>(context.isa(), &sets_.hazards()[first], &sets_.lifetimes()[first],
                                exposures_.data(), sample_.targets().labels_of(0) + first,
                                sample_.weights_from(first), block.size(), out[0] + first);
    });
  }

 private:
  const Sample& sample_;
  RiskSets sets_;
  std::vector<Exposure> exposures_;  // by lifetime
};

class Cox : public Linked<LogLink> {
 public:
  Cox() : Linked(1) {}

  Differentiator differentiator(const Sample& sample) const override {
    return CoxGradients(sample);
  }

  // Every constant fits equally well.
  std::vector<float> base_score(const Sample& /*sample*/) const override { return {1}; }
};

}  // namespace

std::unique_ptr<Objective> make_cox(const ObjectiveSpec& spec) {
  return spec.name == "survival:cox" && spec.outputs == 1 ? std::make_unique<Cox>() : nullptr;
}

}  // namespace costboost
