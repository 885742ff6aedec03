#include "core/boost/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/objective/quantile.h"
#include "core/predict/predictor.h"

namespace costboost {
namespace {

// Past the positions that trees draw from.
constexpr std::uint64_t kObjectiveStream = std::uint64_t{1} << 32;

std::size_t row_at(const RowSet& set, std::size_t i) { return set.rows ? (*set.rows)[i] : i; }

}  // namespace

Fit::Fit(const Problem& problem, FitPlan plan)
    : problem_(problem),
      plan_(std::move(plan)),
      seed_(Seed(problem.params.seed).child(plan_.stream)),
      sample_(std::make_unique<Sample>(problem.datasets[0].targets, plan_.training.rows)),
      differentiate_(problem.objective->differentiator(*sample_)),
      base_score_(problem.params.base_score) {
  if (plan_.training.rows) {
    in_training_.assign(rows(), 0);
    for (const Row row : *plan_.training.rows) in_training_[row] = 1;
  }
  if (base_score_.empty()) base_score_ = problem.objective->base_score(*sample_);
  for (const Dataset& data : problem.datasets) {
    margins_.push_back(data.base_margins.empty()
                           ? start_margins(*problem.objective, base_score_, data.table.rows())
                           : data.base_margins);
  }
  if (problem.params.metrics.empty()) return;
  for (const RowSet& set : plan_.evaluations) evaluations_.push_back(prepare(set));
}

std::size_t Fit::size(const RowSet& set) const {
  return set.rows ? set.rows->size() : problem_.datasets[set.dataset].table.rows();
}

Fit::Evaluation Fit::prepare(const RowSet& set) const {
  Evaluation evaluation{problem_.datasets[set.dataset].targets.take(set.rows), 0, {}};
  const std::vector<float>& weights = evaluation.targets.weights;
  evaluation.total_weight = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (const Metric& metric : problem_.params.metrics)
    evaluation.scorers.push_back(metric.scorer(evaluation.targets));
  return evaluation;
}

void Fit::place_gradients(const Gradient* supplied, Gradient* out) const {
  const std::size_t count = size(plan_.training);
  std::fill_n(out, margins_[0].size(), Gradient{});
  for (std::size_t output = 0; output < problem_.params.order.outputs; ++output) {
    for (std::size_t i = 0; i < count; ++i, ++supplied) {
      Gradient& total = out[output * rows() + row_at(plan_.training, i)];
      total = {total.g + supplied->g, total.h + supplied->h};
    }
  }
}

void Fit::boost(const Gradient* supplied, const Workspaces& workspaces, Context& context) {
  Workspace& workspace = workspaces(context);
  const std::size_t rows = this->rows();
  const std::size_t outputs = problem_.params.order.outputs;
  workspace.gradients.reserve(rows * outputs);
  Gradient* gradients = workspace.gradients.data();
  const std::size_t first = trees_.size();
  if (supplied == nullptr) {
    differentiate_({margins_[0].data(), rows, rows}, {gradients, rows, rows},
                   seed_.child(kObjectiveStream + problem_.params.earlier_trees + first), context);
  } else {
    place_gradients(supplied, gradients);
  }
  const TreeOrder order = problem_.params.order;
  if (problem_.objective->leaf_quantile(0)) round_start_ = margins_[0];
  trees_.resize(first + order.per_round());
  const auto grow_output = [&](std::size_t output, Context& inner) {
    for (std::size_t tree = 0; tree < order.parallel; ++tree) {
      add_tree(first + output * order.parallel + tree, gradients + output * rows, workspaces(inner),
               inner);
    }
  };
  // Whole trees are the best tasks, as long as they keep most threads busy.
  const std::size_t threads = context.threads();
  const std::size_t as_tasks =
      4 * (outputs % threads) >= 3 * threads ? outputs : outputs / threads * threads;
  context.for_each(as_tasks, grow_output);
  for (std::size_t output = as_tasks; output < outputs; ++output) grow_output(output, context);
  if (margins_.size() == 1) return;
  const Predictor round(&trees_[first], order.per_round(), order);
  for (std::size_t dataset = 1; dataset < margins_.size(); ++dataset) {
    round.add_margins(problem_.datasets[dataset].table, Range{0, order.per_round()},
                      margins_[dataset].data(), context);
  }
}

void Fit::add_tree(std::size_t index, Gradient* gradients, Workspace& workspace, Context& context) {
  const TreeOrder order = problem_.params.order;
  const std::size_t rows = this->rows();
  if (order.parallel > 1) {
    // Growing overwrites the gradients, which the trees of a forest share.
    workspace.gradient_copy.reserve(rows);
    gradients = std::copy_n(gradients, rows, workspace.gradient_copy.data()) - rows;
  }
  const std::size_t output = order.output(index);
  float* margins = margins_[0].data() + output * rows;
  const bool resets = problem_.objective->leaf_quantile(output).has_value();
  const std::vector<float> before(margins, margins + (resets ? rows : 0));
  const TreeJob job{plan_.tree, gradients, in_training_.empty() ? nullptr : in_training_.data(),
                    margins, seed_.child(problem_.params.earlier_trees + index)};
  Tree& tree = trees_[index] = workspace.grower->grow(job, context);
  if (resets) reset_leaves(tree, output, before, context);
  if (!std::all_of(tree.begin(), tree.end(),
                   [](const Node& node) { return std::isfinite(node.value); })) {
    throw Error(
        "A leaf's value is too large to store. Raise `reg_lambda` or set `max_delta_step`.");
  }
}

// Redoes a tree's leaves, and its addition to the margins `before` it.
void Fit::reset_leaves(Tree& tree, std::size_t output, const std::vector<float>& before,
                       Context& context) {
  const Dataset& data = problem_.datasets[0];
  const double quantile = problem_.objective->leaf_quantile(output).value_or(0);
  const float* labels = data.targets.labels_of(output);
  const float* start = round_start_.data() + output * rows();
  const Predictor predictor(&tree, 1, {1, 1});
  std::vector<std::uint32_t> leaves(before.size());
  predictor.for_blocks(data.table, context, [&](Range rows, const double* block, Context&) {
    predictor.find_leaves(0, block, rows.size(), &leaves[rows.begin]);
  });
  std::vector<std::vector<WeightedResidual>> residuals(tree.size());
  for (std::size_t row = 0; row < leaves.size(); ++row) {
    const float weight = sample_->weight(row);
    if (weight > 0) residuals[leaves[row]].push_back({labels[row] - start[row], weight});
  }
  context.for_each(tree.size(), [&](std::size_t node, Context&) {
    if (!residuals[node].empty())
      tree[node].value = weighted_quantile(residuals[node], quantile) * plan_.tree.eta;
  });
  for (std::size_t row = 0; row < leaves.size(); ++row)
    margins_[0][output * rows() + row] = before[row] + tree[leaves[row]].value;
}

void Fit::read(const RowSet& set, bool transformed, float* out, Context& context) const {
  const std::size_t count = size(set);
  const std::size_t rows = problem_.datasets[set.dataset].table.rows();
  for_formula_blocks(count, context, [&](Range block) {
    for (std::size_t output = 0; output < problem_.params.order.outputs; ++output) {
      const float* margins = margins_[set.dataset].data() + output * rows;
      for (std::size_t i = block.begin; i < block.end; ++i)
        out[output * count + i] = margins[row_at(set, i)];
    }
    if (transformed)
      problem_.objective->transform({out + block.begin, block.size(), count}, context.isa());
  });
}

void Fit::evaluate(double* scores, Workspace& workspace, Context& context) const {
  const std::size_t outputs = problem_.params.order.outputs;
  const std::vector<Metric>& metrics = problem_.params.metrics;
  for (std::size_t set = 0; set < evaluations_.size(); ++set) {
    const Evaluation& evaluation = evaluations_[set];
    const std::size_t count = evaluation.targets.rows;
    workspace.predictions.reserve(count * outputs);
    const RowSet& rows = plan_.evaluations[set];
    const Scored scored{{workspace.predictions.data(), count, count},
                        outputs,
                        evaluation.targets,
                        evaluation.total_weight,
                        rows.dataset,
                        rows.rows ? rows.rows->data() : nullptr};
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      if (i == 0 || metrics[i].takes_margins != metrics[i - 1].takes_margins)
        read(rows, !metrics[i].takes_margins, workspace.predictions.data(), context);
      evaluation.scorers[i](scored, context, scores);
      scores += metrics[i].width;
    }
  }
}

}  // namespace costboost
