#include "core/boost/model.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace costboost {
namespace {

// Starting a thread costs about as much as walking this many trees.
constexpr std::size_t kWalksPerThread = 50000;

Predictor checked_predictor(const std::vector<Tree>& trees, const std::vector<float>& base_score,
                            const Objective& objective, std::size_t features) {
  const std::size_t outputs = base_score.size();
  const auto finite = [](float score) { return std::isfinite(score); };
  if (outputs == 0 || objective.outputs() != outputs || trees.size() % outputs != 0 ||
      !std::all_of(base_score.begin(), base_score.end(), finite)) {
    throw Error("The model is damaged: its base score does not fit its objective and trees.");
  }
  for (const Tree& tree : trees) validate(tree, features);
  return {trees.data(), trees.size(), outputs};
}

}  // namespace

Model::Model(const std::vector<Tree>& trees, const std::string& objective,
             std::vector<float> base_score, std::size_t features)
    : base_score_(std::move(base_score)),
      features_(features),
      objective_(make_objective(objective, outputs())),
      predictor_(checked_predictor(trees, base_score_, *objective_, features)) {}

std::vector<float> Model::predict(const Table& table, std::vector<float> base_margins, Range rounds,
                                  bool transformed, Resources resources) const {
  const std::size_t rows = table.rows();
  const Range trees{rounds.begin * outputs(), rounds.end * outputs()};
  std::vector<float> values = std::move(base_margins);
  if (values.empty()) values = start_margins(*objective_, base_score_, rows);
  if (table.columns() != features_ || trees.end > predictor_.trees() ||
      values.size() != rows * outputs()) {
    throw Error("The data or the rounds do not fit the model.");
  }
  resources.threads =
      std::clamp<std::size_t>(rows * trees.size() / kWalksPerThread, 1, resources.threads);
  with_context(resources, [&](Context& context) {
    predictor_.add_margins(table, trees, values.data(), context);
    if (!transformed) return;
    context.for_ranges(rows, Objective::kBlockRows, [&](Range block, Context& inner) {
      objective_->transform({values.data() + block.begin, block.size(), rows}, inner.isa());
    });
  });
  return values;
}

}  // namespace costboost
