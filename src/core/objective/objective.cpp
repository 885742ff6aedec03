#include "core/objective/objective.h"

namespace costboost {
namespace {

class Custom : public Objective {
 public:
  explicit Custom(std::size_t outputs) : outputs_(outputs) {}

  std::size_t outputs() const override { return outputs_; }

  void transform(Columns<float> /*values*/, Isa /*isa*/) const override {}

  void gradients(Columns<const float> /*margins*/, Targets /*targets*/, Columns<Gradient> /*out*/,
                 Isa /*isa*/) const override {
    throw Error("A custom objective's gradients must be supplied for every round.");
  }

  std::vector<float> base_score(Targets /*targets*/, std::size_t /*rows*/,
                                bool /*reweighted*/) const override {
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
  for (const float score : base_score)
    margins.insert(margins.end(), rows, objective.start_margin(score));
  return margins;
}

std::unique_ptr<Objective> make_objective(const std::string& name, std::size_t outputs,
                                          float shape) {
  if (std::unique_ptr<Objective> pointwise = make_pointwise(name, shape)) return pointwise;
  if (name == "multi:softprob" || name == "multi:softmax") return make_softmax(outputs);
  if (name == "custom") return std::make_unique<Custom>(outputs);
  throw Error("Unknown objective \"" + name + "\".");
}

}  // namespace costboost
