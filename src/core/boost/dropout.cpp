#include "core/boost/dropout.h"

#include <algorithm>
#include <numeric>

#include "core/predict/batch_predictor.h"
#include "core/predict/predictor.h"

namespace costboost {

Dropout::Dropout(DropoutParams params, TreeOrder order, const std::vector<Tree>& earlier)
    : params_(params),
      order_(order),
      earlier_(earlier),
      weights_(earlier.size(), 1),
      scales_(earlier.size(), 1) {}

void Dropout::draw(Seed seed, double rate) {
  const auto uniform = [seed](std::uint64_t index) {
    return static_cast<double>(seed.bits(index) >> 11) * 0x1p-53;
  };
  dropped_.clear();
  new_weight_ = kept_share_ = 1;
  if (!params_.acts() || weights_.empty() || uniform(0) < params_.skip) return;
  std::vector<double> odds = params_.by_weight ? weights_ : std::vector<double>(weights_.size(), 1);
  const double total = std::accumulate(odds.begin(), odds.end(), 0.0);
  const double chance = params_.rate * static_cast<double>(odds.size()) / total;
  for (std::size_t tree = 0; tree < odds.size(); ++tree) {
    if (uniform(tree + 2) < chance * odds[tree]) dropped_.push_back(tree);
  }
  if (dropped_.empty() && params_.at_least_one) {
    std::partial_sum(odds.begin(), odds.end(), odds.begin());
    const auto pick = std::upper_bound(odds.begin(), odds.end() - 1, uniform(1) * total);
    dropped_.push_back(static_cast<std::size_t>(pick - odds.begin()));
  }
  if (dropped_.empty()) return;
  const double count = params_.as_forest ? 1 : static_cast<double>(dropped_.size());
  // xgboost shares the rate among the outputs here.
  new_weight_ = 1 / (count + rate / static_cast<double>(order_.outputs));
  kept_share_ = count * new_weight_;
}

std::vector<float> Dropout::margins(const std::vector<Tree>& grown, const Table& table,
                                    Context& context) const {
  std::vector<std::vector<Tree>> by_output(order_.outputs);
  for (const std::size_t index : dropped_) {
    Tree& tree = by_output[order_.output(index)].emplace_back(
        index < earlier_.size() ? earlier_[index] : grown[index - earlier_.size()]);
    for (Node& node : tree) node.value = static_cast<float>(node.value * scales_[index]);
  }
  std::vector<float> sums(table.rows() * order_.outputs, 0);
  for (std::size_t output = 0; output < order_.outputs; ++output) {
    const std::vector<Tree>& trees = by_output[output];
    if (trees.empty()) continue;
    const Range all{0, trees.size()};
    float* out = sums.data() + output * table.rows();
    const BatchPredictor batch(trees, {});
    if (batch.pays(table, all, context.isa())) {
      batch.add_margins(table, all, out, context);
    } else {
      Predictor(trees.data(), trees.size(), {}).add_margins(table, all, out, context);
    }
  }
  return sums;
}

void Dropout::end_round() {
  const std::size_t round = (weights_.size() - earlier_.size()) / order_.per_round();
  for (const std::size_t tree : dropped_) {
    weights_[tree] *= kept_share_;
    history_.push_back({round, tree, scales_[tree] *= kept_share_});
  }
  weights_.insert(weights_.end(), order_.per_round(), new_weight_);
  scales_.resize(weights_.size(), 1);
}

}  // namespace costboost
