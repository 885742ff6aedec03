// A trained model, ready to predict and to explain.
#pragma once

#include "core/objective/objective.h"
#include "core/predict/batch_predictor.h"
#include "core/predict/predictor.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace costboost {

// The rows to score, and the rounds to score them with.
struct Query {
  Table table;
  std::vector<float> base_margins;  // output by output; empty: start from the base score
  Range rounds;
  Resources resources;
};

enum class Explanation { kShapley, kPathChanges, kInteractions };

class Model {
 public:
  // `base_score` has one value for each output. Throws if the parts do not fit together.
  Model(std::vector<Tree> trees, std::size_t parallel, const std::string& objective,
        std::vector<float> base_score, std::size_t features);

  std::size_t outputs() const { return order_.outputs; }
  std::size_t trees(const Query& query) const { return checked_trees(query).size(); }

  // Margins or predictions, output by output.
  std::vector<float> predict(const Query& query, bool transformed) const;

  // Writes the leaf of each row, tree by tree.
  void find_leaves(const Query& query, double* out) const;

  // Adds to a zeroed array of rows by outputs by (features + 1), or for interactions by that twice.
  // The last feature stands for the intercept.
  void explain(const Query& query, Explanation kind, double* out) const;

 private:
  Range checked_trees(const Query& query) const;
  std::vector<float> start(const Query& query) const;
  bool in_batch(const Query& query) const;
  void run(const Query& query, std::size_t cost, const std::function<void(Context&)>& body) const;

  std::vector<Tree> trees_;
  std::vector<float> base_score_;
  TreeOrder order_;
  std::size_t features_;
  std::unique_ptr<Objective> objective_;
  Predictor predictor_;
  // Laid out once large queries have taken enough walks to repay it.
  mutable std::optional<BatchPredictor> batch_;
  mutable std::size_t walks_ = 0;
};

}  // namespace costboost
