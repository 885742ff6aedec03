#include "core/objective/objective.h"

namespace costboost {
namespace {

class Custom : public Objective {
 public:
  explicit Custom(std::size_t outputs) : outputs_(outputs) {}

  Differentiator differentiator(const Sample& /*sample*/) const override {
    return [](Columns<const float>, Columns<Gradient>, Seed, Context&) {
      throw Error("A custom objective's gradients must be supplied for every round.");
    };
  }

  std::vector<float> base_score(const Sample& /*sample*/) const override {
    std::vector<float> scores(outputs_, 0.5F);
    return scores;
  }

 private:
  std::size_t outputs_;
};

}  // namespace

std::vector<float> start_margins(const Objective& objective, const std::vector<float>& base_score,
                                 std::size_t rows) {
  std::vector<float> margins;
  margins.reserve(rows * base_score.size());
  for (const float margin : objective.link(base_score)) margins.insert(margins.end(), rows, margin);
  return margins;
}

std::unique_ptr<Objective> make_objective(const ObjectiveSpec& spec) {
  if (spec.name == "custom") return std::make_unique<Custom>(spec.outputs);
  for (const auto make :
       {make_pointwise, make_softmax, make_expectile, make_cox, make_aft, make_lambdarank}) {
    if (std::unique_ptr<Objective> objective = make(spec)) return objective;
  }
  throw Error("The objective \"" + spec.name + "\" is unknown, or does not fit the outputs.");
}

}  // namespace costboost
