#include "core/boost/model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/explain/shap.h"

namespace costboost {
namespace {

// Starting a thread costs about as much as walking this many trees.
constexpr std::size_t kWalksPerThread = 50000;
constexpr std::size_t kWalksPerExplanation = 20;

using BlockLeaves = std::array<std::uint32_t, Predictor::kBlockRows>;

Predictor checked_predictor(const std::vector<Tree>& trees, const std::vector<float>& base_score,
                            TreeOrder order, const Objective& objective, std::size_t features) {
  const std::vector<float> margins = objective.link(base_score);
  if (order.per_round() == 0 || trees.size() % order.per_round() != 0 ||
      !std::all_of(margins.begin(), margins.end(),
                   [](float margin) { return std::isfinite(margin); })) {
    throw Error("The model is damaged: its base score does not fit its objective and trees.");
  }
  for (const Tree& tree : trees) validate(tree, features);
  return {trees.data(), trees.size(), order};
}

}  // namespace

Model::Model(std::vector<Tree> trees, std::size_t parallel, const std::string& objective,
             std::vector<float> base_score, std::size_t features)
    : trees_(std::move(trees)),
      base_score_(std::move(base_score)),
      order_{base_score_.size(), parallel},
      features_(features),
      objective_(make_objective({objective, outputs()})),
      predictor_(checked_predictor(trees_, base_score_, order_, *objective_, features)) {}

Range Model::checked_trees(const Query& query) const {
  const std::size_t margins = query.base_margins.size();
  if (query.table.columns() != features_ || query.rounds.begin > query.rounds.end ||
      query.rounds.end > trees_.size() / order_.per_round() ||
      (margins > 0 && margins != query.table.rows() * outputs())) {
    throw Error("The data or the rounds do not fit the model.");
  }
  return {query.rounds.begin * order_.per_round(), query.rounds.end * order_.per_round()};
}

std::vector<float> Model::start(const Query& query) const {
  return query.base_margins.empty() ? start_margins(*objective_, base_score_, query.table.rows())
                                    : query.base_margins;
}

// `cost` is the work for one row and tree, in walks.
void Model::run(const Query& query, std::size_t cost,
                const std::function<void(Context&)>& body) const {
  Resources resources = query.resources;
  resources.threads = std::clamp<std::size_t>(
      query.table.rows() * trees(query) * cost / kWalksPerThread, 1, resources.threads);
  with_context(resources, body);
}

bool Model::in_batch(const Query& query) const {
  // Laying out a node costs about as much as taking this many rows through its tree.
  constexpr std::size_t kRowsPerNode = 4;
  if (query.table.rows() < BatchPredictor::kLeastRows) return false;
  if (!batch_) {
    std::size_t nodes = 0;
    for (const Tree& tree : trees_) nodes += tree.size();
    walks_ += query.table.rows() * trees(query);
    if (walks_ < kRowsPerNode * nodes) return false;
    batch_.emplace(trees_, order_);
  }
  return batch_->pays(query.table, checked_trees(query), query.resources.isa);
}

std::vector<float> Model::predict(const Query& query, bool transformed) const {
  const std::size_t rows = query.table.rows();
  std::vector<float> values = start(query);
  const Range trees = checked_trees(query);
  run(query, 1, [&](Context& context) {
    if (in_batch(query)) {
      batch_->add_margins(query.table, trees, values.data(), context);
    } else {
      predictor_.add_margins(query.table, trees, values.data(), context);
    }
    if (!transformed) return;
    context.for_ranges(rows, kFormulaRows, [&](Range block, Context& inner) {
      objective_->transform({values.data() + block.begin, block.size(), rows}, inner.isa());
    });
  });
  return values;
}

void Model::find_leaves(const Query& query, double* out) const {
  const Range trees = checked_trees(query);
  run(query, 1, [&](Context& context) {
    if (in_batch(query)) {
      batch_->find_leaves(query.table, trees, out, context);
    } else {
      predictor_.find_leaves(query.table, trees, out, context);
    }
  });
}

void Model::explain(const Query& query, Explanation kind, double* out) const {
  const Range trees = checked_trees(query);
  const std::size_t stride = query.table.rows() * outputs();
  const bool pairs = kind == Explanation::kInteractions;
  double* intercepts =
      Attributions{out, 0, stride, features_ + 1}.of(features_, pairs ? features_ : 0);
  const std::vector<float> margins = start(query);
  std::copy(margins.begin(), margins.end(), intercepts);
  std::vector<std::vector<double>> means(trees.end);
  for (std::size_t tree = trees.begin; tree < trees.end; ++tree)
    means[tree] = node_means(trees_[tree]);

  run(query, kWalksPerExplanation, [&](Context& context) {
    predictor_.for_blocks(
        query.table, context, [&](Range rows, const double* block, Context& inner) {
          ShapWalker walker(predictor_, pairs, inner.isa());
          BlockLeaves leaves;
          for (std::size_t tree = trees.begin; tree < trees.end; ++tree) {
            const std::size_t first = order_.output(tree) * query.table.rows() + rows.begin;
            const Attributions attributions{out + first, rows.size(), stride, features_ + 1};
            for (std::size_t i = 0; i < rows.size(); ++i) intercepts[first + i] += means[tree][0];
            if (kind == Explanation::kPathChanges) {
              predictor_.find_leaves(tree, block, rows.size(), leaves.data());
              add_path_changes(trees_[tree], means[tree], leaves.data(), attributions);
            } else {
              walker.add(trees_[tree], tree, block, attributions);
            }
            inner.checkpoint();
          }
        });
  });
}

}  // namespace costboost
