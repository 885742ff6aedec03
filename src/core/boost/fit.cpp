#include "core/boost/fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/objective/quantile.h"
#include "core/predict/predictor.h"

namespace costboost {
namespace {

constexpr std::size_t kTaskRows = 8 * Objective::kBlockRows;

std::size_t row_at(const RowSet& set, std::size_t i) { return set.rows ? (*set.rows)[i] : i; }

float weight_of(const Dataset& data, std::size_t row) {
  return data.weights.empty() ? 1 : data.weights[row];
}

// Runs body(block) over [0, rows) in blocks that an objective takes at once.
template <class Body>
void for_blocks(std::size_t rows, Context& context, const Body& body) {
  context.for_ranges(rows, kTaskRows, [&](Range task, Context&) {
    for (std::size_t begin = task.begin; begin < task.end; begin += Objective::kBlockRows) {
      body(Range{begin, std::min(task.end, begin + Objective::kBlockRows)});
    }
  });
}

}  // namespace

Fit::Fit(const Problem& problem, FitPlan plan)
    : problem_(problem),
      plan_(std::move(plan)),
      seed_(Seed(problem.params.seed).child(plan_.stream)) {
  weigh_training_rows();
  set_start();
  if (std::all_of(weights_.begin(), weights_.end(), [](float weight) { return weight == 1; })) {
    weights_ = std::vector<float>(std::min(rows(), Objective::kBlockRows), 1);
  }
  if (problem.params.metrics.empty()) return;
  for (const RowSet& set : plan_.evaluations) truths_.push_back(gather_truth(set));
}

std::size_t Fit::size(const RowSet& set) const {
  return set.rows ? set.rows->size() : problem_.datasets[set.dataset].table.rows();
}

void Fit::weigh_training_rows() {
  const Dataset& data = problem_.datasets[0];
  weights_.assign(data.table.rows(), 0);
  if (plan_.training.rows) in_training_.assign(data.table.rows(), 0);
  for (std::size_t i = 0, count = size(plan_.training); i < count; ++i) {
    const std::size_t row = row_at(plan_.training, i);
    const float scale = data.labels[row] == 1 ? problem_.params.scale_pos_weight : 1;
    weights_[row] += weight_of(data, row) * scale;
    if (plan_.training.rows) in_training_[row] = 1;
  }
}

void Fit::set_start() {
  const BoostParams& params = problem_.params;
  const Dataset& training = problem_.datasets[0];
  base_score_ = params.base_score;
  if (base_score_.empty()) {
    base_score_ = problem_.objective->base_score({training.labels.data(), weights_.data()},
                                                 weights_.size(), params.scale_pos_weight != 1);
  }
  for (const Dataset& data : problem_.datasets) {
    margins_.push_back(data.base_margins.empty()
                           ? start_margins(*problem_.objective, base_score_, data.table.rows())
                           : data.base_margins);
  }
}

Fit::Truth Fit::gather_truth(const RowSet& set) const {
  const Dataset& data = problem_.datasets[set.dataset];
  Truth truth{std::vector<float>(size(set)), std::vector<float>(size(set))};
  for (std::size_t i = 0; i < truth.labels.size(); ++i) {
    truth.labels[i] = data.labels[row_at(set, i)];
    truth.weights[i] = weight_of(data, row_at(set, i));
    truth.total_weight += truth.weights[i];
  }
  return truth;
}

void Fit::compute_gradients(Gradient* out, Context& context) const {
  const std::size_t rows = this->rows();
  const float* labels = problem_.datasets[0].labels.data();
  for_blocks(rows, context, [&](Range block) {
    problem_.objective->gradients({margins_[0].data() + block.begin, block.size(), rows},
                                  {labels + block.begin, weights_from(block.begin)},
                                  {out + block.begin, block.size(), rows}, context.isa());
  });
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
  if (supplied == nullptr) {
    compute_gradients(gradients, context);
  } else {
    place_gradients(supplied, gradients);
  }
  const TreeOrder order = problem_.params.order;
  if (problem_.objective->leaf_quantile()) round_start_ = margins_[0];
  const std::size_t first = trees_.size();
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
  const std::optional<double> quantile = problem_.objective->leaf_quantile();
  const std::vector<float> before = quantile ? margins_[0] : std::vector<float>();
  const TreeJob job{plan_.tree, gradients, in_training_.empty() ? nullptr : in_training_.data(),
                    margins_[0].data() + order.output(index) * rows,
                    seed_.child(problem_.params.earlier_trees + index)};
  Tree& tree = trees_[index] = workspace.grower->grow(job, context);
  if (quantile) reset_leaves(tree, *quantile, before, context);
  if (!std::all_of(tree.begin(), tree.end(),
                   [](const Node& node) { return std::isfinite(node.value); })) {
    throw Error(
        "A leaf's value is too large to store. Raise `reg_lambda` or set `max_delta_step`.");
  }
}

// Redoes a tree's leaves, and its addition to the margins `before` it.
void Fit::reset_leaves(Tree& tree, double quantile, const std::vector<float>& before,
                       Context& context) {
  const Dataset& data = problem_.datasets[0];
  const Predictor predictor(&tree, 1, {1, 1});
  std::vector<std::uint32_t> leaves(before.size());
  predictor.for_blocks(data.table, context, [&](Range rows, const double* block, Context&) {
    predictor.find_leaves(0, block, rows.size(), &leaves[rows.begin]);
  });
  std::vector<std::vector<WeightedResidual>> residuals(tree.size());
  for (std::size_t row = 0; row < leaves.size(); ++row) {
    const float weight = *weights_from(row);
    if (weight > 0)
      residuals[leaves[row]].push_back({data.labels[row] - round_start_[row], weight});
  }
  context.for_each(tree.size(), [&](std::size_t node, Context&) {
    if (!residuals[node].empty())
      tree[node].value = weighted_quantile(residuals[node], quantile) * plan_.tree.eta;
  });
  for (std::size_t row = 0; row < leaves.size(); ++row)
    margins_[0][row] = before[row] + tree[leaves[row]].value;
}

void Fit::read(const RowSet& set, bool transformed, float* out, Context& context) const {
  const std::size_t count = size(set);
  const std::size_t rows = problem_.datasets[set.dataset].table.rows();
  for_blocks(count, context, [&](Range block) {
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
  for (std::size_t set = 0; set < truths_.size(); ++set) {
    const Truth& truth = truths_[set];
    const std::size_t count = truth.labels.size();
    workspace.predictions.reserve(count * outputs);
    const RowSet& rows = plan_.evaluations[set];
    read(rows, true, workspace.predictions.data(), context);
    const Scored scored{{workspace.predictions.data(), count, count},
                        outputs,
                        {truth.labels.data(), truth.weights.data()},
                        truth.total_weight,
                        rows.dataset,
                        rows.rows ? rows.rows->data() : nullptr};
    for (const Metric& metric : problem_.params.metrics) {
      metric.score(scored, context, scores);
      scores += metric.width;
    }
  }
}

}  // namespace costboost
