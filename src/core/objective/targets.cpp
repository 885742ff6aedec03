#include "core/objective/targets.h"

#include <algorithm>
#include <cmath>

namespace costboost {
namespace {

template <class T>
std::vector<T> take_rows(const std::vector<T>& columns, std::size_t rows, const RowList& list) {
  if (!list) return columns;
  std::vector<T> taken;
  for (std::size_t first = 0; first < columns.size(); first += rows) {
    for (const Row row : *list) taken.push_back(columns[first + row]);
  }
  return taken;
}

}  // namespace

void Targets::validate(std::size_t outputs) const {
  const auto covers = [this](const auto& field) { return field.empty() || field.size() == rows; };
  if ((labels.size() != rows && labels.size() != rows * outputs) || !covers(lower) ||
      upper.size() != lower.size() || !covers(weights) || !covers(queries)) {
    throw Error("The data object is damaged: its fields differ in length.");
  }
}

Targets Targets::take(const RowList& list) const {
  const auto of = [&](const auto& field) { return take_rows(field, rows, list); };
  Targets taken{
      list ? list->size() : rows, of(labels), of(lower), of(upper), of(weights), of(queries)};
  taken.weights.resize(taken.rows, 1);
  return taken;
}

std::array<std::vector<double>, 2> log_bounds(const Targets& targets) {
  if (targets.lower.size() != targets.rows) throw Error("The data has no bounds on its labels.");
  const auto logs = [](const std::vector<float>& bounds) {
    std::vector<double> values(bounds.begin(), bounds.end());
    for (double& value : values) value = value > 0 ? std::log(value) : -kInfinity;
    return values;
  };
  return {logs(targets.lower), logs(targets.upper)};
}

Sample::Sample(const Targets& targets, const RowList& list)
    : targets_(targets), weights_(targets.weights) {
  if (list) {
    weights_.assign(rows(), 0);
    for (const Row row : *list) weights_[row] += targets.weight(row);
  }
  if (std::all_of(weights_.begin(), weights_.end(), [](float weight) { return weight == 1; }))
    weights_ = std::vector<float>(std::min(rows(), kFormulaRows), 1);
}

}  // namespace costboost
