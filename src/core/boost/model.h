// A trained model, ready to predict.
#pragma once

#include "core/objective/objective.h"
#include "core/predict/predictor.h"

#include <memory>
#include <string>
#include <vector>

namespace costboost {

class Model {
 public:
  // `base_score` has one value for each output. Throws if the parts do not fit together.
  Model(const std::vector<Tree>& trees, const std::string& objective, std::vector<float> base_score,
        std::size_t features);

  std::size_t outputs() const { return base_score_.size(); }

  // Margins or predictions from the trees of `rounds`, output by output. `base_margins`, unless
  // empty, replace the base score.
  std::vector<float> predict(const Table& table, std::vector<float> base_margins, Range rounds,
                             bool transformed, Resources resources) const;

 private:
  std::vector<float> base_score_;
  std::size_t features_;
  std::unique_ptr<Objective> objective_;
  Predictor predictor_;
};

}  // namespace costboost
