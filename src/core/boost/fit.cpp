#include "core/boost/fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/boost/leaf_quantiles.h"
#include "core/data/cuts.h"
#include "core/grow/leaves.h"
#include "core/predict/predictor.h"

namespace costboost {
namespace {

// Past the positions that trees draw from.
constexpr std::uint64_t kObjectiveStream = std::uint64_t{1} << 32;
constexpr std::uint64_t kDropoutStream = std::uint64_t{2} << 32;
// The most that a round adds to a log-odds, where steps are limited.
constexpr float kLongestStep = 3;

std::size_t row_at(const RowSet& set, std::size_t i) { return set.rows ? (*set.rows)[i] : i; }

COSTBOOST_INLINE void add_share(const float* part, float share, std::size_t count,
                                float* __restrict margins) {
  for (std::size_t i = 0; i < count; ++i) margins[i] += share * part[i];
}

// A few very heavy rows of one class put the base score near certainty, where log loss is almost
// flat, so the other rows' Newton steps diverge. Those rows have bins of their own when the heavy
// ones are capped, which lets them diverge further than on xgboost's bins.
bool may_overshoot(const BoostParams& params, const Sample& sample) {
  const std::string& name = params.objective.name;
  const bool log_loss = name == "binary:logistic" || name == "binary:logitraw" ||
                        name == "reg:logistic" || name == "multi:softprob" ||
                        name == "multi:softmax";
  if (!log_loss || params.exact || !params.updates.empty() || sample.targets().weights.empty())
    return false;
  std::vector<float> weights(sample.rows());
  for (std::size_t row = 0; row < weights.size(); ++row) weights[row] = sample.weight(row);
  return RowWeights(weights.data(), weights.size(), params.max_bin).capped();
}

}  // namespace

Fit::Fit(const Problem& problem, FitPlan plan)
    : problem_(problem),
      plan_(std::move(plan)),
      seed_(Seed(problem.params.seed).child(plan_.stream)),
      sample_(std::make_unique<Sample>(problem.datasets[0].targets, plan_.training.rows)),
      differentiate_(problem.objective->differentiator(*sample_)),
      limits_steps_(may_overshoot(problem.params, *sample_)),
      base_score_(problem.params.base_score),
      dropout_(problem.params.dropout, problem.params.order, problem.params.given_trees) {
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
  Evaluation evaluation{
      std::make_unique<Targets>(problem_.datasets[set.dataset].targets.take(set.rows)), 0, {}};
  const std::vector<float>& weights = evaluation.targets->weights;
  evaluation.total_weight = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (const Metric& metric : problem_.params.metrics)
    evaluation.scorers.push_back(metric.scorer(*evaluation.targets));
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

const float* Fit::start_round(Context& context) {
  if (!std::exchange(started_, true)) {
    dropout_.draw(seed_.child(kDropoutStream + problem_.params.earlier_trees + trees_.size()),
                  plan_.tree.eta);
    round_start_.clear();
    // Leaves are reset from these margins after other trees of the round have been added.
    if (dropout_.any() || problem_.objective->leaf_quantile(0)) round_start_ = margins_[0];
    if (dropout_.any()) {
      dropped_ = dropout_.margins(trees_, problem_.datasets[0].table, context);
      vectorised<add_share>(context.isa(), dropped_.data(), -1.0F, dropped_.size(),
                            round_start_.data());
    }
  }
  return round_start_.empty() ? margins_[0].data() : round_start_.data();
}

void Fit::boost(const Gradient* supplied, const Workspaces& workspaces, Context& context) {
  Workspace& workspace = workspaces(context);
  const std::size_t rows = this->rows();
  const TreeOrder order = problem_.params.order;
  const std::size_t outputs = order.outputs;
  const std::size_t first = trees_.size();
  const float* margins = start_round(context);
  workspace.gradients.reserve(rows * outputs);
  Gradient* gradients = workspace.gradients.data();
  if (supplied == nullptr) {
    differentiate_({margins, rows, rows}, {gradients, rows, rows},
                   seed_.child(kObjectiveStream + problem_.params.earlier_trees + first), context);
  } else {
    place_gradients(supplied, gradients);
  }
  round_params_ = plan_.tree;
  if (limits_steps_ && supplied == nullptr && plan_.tree.penalty.max_delta_step == 0) {
    round_params_.penalty.max_delta_step =
        kLongestStep / (plan_.tree.eta * static_cast<float>(order.parallel));
  }
  round_params_.eta *= static_cast<float>(dropout_.new_weight());
  trees_.resize(first + order.per_round());
  // Outputs whose trees share their splits are one group, and any others a group each.
  const std::size_t groups = problem_.params.joint ? 1 : outputs;
  const auto grow_group = [&](std::size_t group, Context& inner) {
    for (std::size_t member = 0; member < order.parallel; ++member)
      add_trees(piece(outputs, groups, group), member, gradients, workspaces(inner), inner);
  };
  // Whole trees are the best tasks, as long as they keep most threads busy.
  const std::size_t threads = context.threads();
  const std::size_t as_tasks =
      4 * (groups % threads) >= 3 * threads ? groups : groups / threads * threads;
  context.for_each(as_tasks, grow_group);
  for (std::size_t group = as_tasks; group < groups; ++group) grow_group(group, context);
  end_round(context);
}

// Brings the other datasets' margins up to date, and shrinks the dropped trees.
void Fit::end_round(Context& context) {
  const TreeOrder order = problem_.params.order;
  if (margins_.size() > 1) {
    const Predictor round(&trees_[trees_.size() - order.per_round()], order.per_round(), order);
    for (std::size_t dataset = 1; dataset < margins_.size(); ++dataset) {
      round.add_margins(problem_.datasets[dataset].table, Range{0, order.per_round()},
                        margins_[dataset].data(), context);
    }
  }
  for (std::size_t dataset = 0; dropout_.any() && dataset < margins_.size(); ++dataset) {
    if (dataset > 0) dropped_ = dropout_.margins(trees_, problem_.datasets[dataset].table, context);
    vectorised<add_share>(context.isa(), dropped_.data(),
                          static_cast<float>(dropout_.kept_share() - 1), dropped_.size(),
                          margins_[dataset].data());
  }
  dropout_.end_round();
  started_ = false;
}

// Adds one member of each of these outputs' forests to the round.
void Fit::add_trees(Range outputs, std::size_t member, Gradient* gradients, Workspace& workspace,
                    Context& context) {
  const BoostParams& params = problem_.params;
  const std::size_t rows = this->rows();
  const std::size_t cells = outputs.size() * rows;
  gradients += outputs.begin * rows;
  if (params.order.parallel > 1) {
    // Growing overwrites the gradients, which the trees of a forest share.
    workspace.gradient_copy.reserve(cells);
    gradients = std::copy_n(gradients, cells, workspace.gradient_copy.data()) - cells;
  }
  const bool resets = params.fits_leaves() && problem_.objective->leaf_quantile(0);
  if (resets) workspace.leaves.reserve(cells);
  std::vector<TreeJob> jobs;
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const std::size_t output = outputs.begin + k;
    const std::size_t index =
        trees_.size() - params.order.per_round() + output * params.order.parallel + member;
    jobs.push_back({round_params_, gradients + k * rows,
                    in_training_.empty() ? nullptr : in_training_.data(),
                    &margins_[0][output * rows], seed_.child(params.earlier_trees + index),
                    resets ? &workspace.leaves[k * rows] : nullptr, index});
  }
  std::vector<Tree> grown = workspace.grower->grow_together(jobs, context);
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const std::size_t output = outputs.begin + k;
    const TreeJob& job = jobs[k];
    Tree& tree = trees_[job.index] = std::move(grown[k]);
    if (resets) {
      const Residuals residuals{*sample_, sample_->targets().labels_of(output),
                                &round_start_[output * rows],
                                problem_.objective->leaf_quantile(output).value_or(0)};
      reset_leaves(tree, job.leaves, residuals, round_params_.eta, context);
      add_leaf_values(tree, job.leaves, rows, job.margins, context);
    }
    if (!std::all_of(tree.begin(), tree.end(),
                     [](const Node& node) { return std::isfinite(node.value); })) {
      throw Error(
          "A leaf's value is too large to store. Raise `reg_lambda` or set `max_delta_step`.");
    }
  }
}

void Fit::gather(const float* margins, const RowSet& set, bool transformed, float* out,
                 Context& context) const {
  const std::size_t count = size(set);
  const std::size_t rows = problem_.datasets[set.dataset].table.rows();
  for_formula_blocks(count, context, [&](Range block) {
    for (std::size_t output = 0; output < problem_.params.order.outputs; ++output) {
      for (std::size_t i = block.begin; i < block.end; ++i)
        out[output * count + i] = margins[output * rows + row_at(set, i)];
    }
    if (transformed)
      problem_.objective->transform({out + block.begin, block.size(), count}, context.isa());
  });
}

void Fit::read(const RowSet& set, bool transformed, float* out, Context& context) const {
  gather(margins_[set.dataset].data(), set, transformed, out, context);
}

void Fit::read_round_start(float* out, Context& context) {
  gather(start_round(context), plan_.training, false, out, context);
}

void Fit::evaluate(double* scores, Workspace& workspace, Context& context) const {
  const std::size_t outputs = problem_.params.order.outputs;
  const std::vector<Metric>& metrics = problem_.params.metrics;
  for (std::size_t set = 0; set < evaluations_.size(); ++set) {
    const Evaluation& evaluation = evaluations_[set];
    const std::size_t count = evaluation.targets->rows;
    workspace.predictions.reserve(count * outputs);
    const RowSet& rows = plan_.evaluations[set];
    const Scored scored{{workspace.predictions.data(), count, count},
                        outputs,
                        *evaluation.targets,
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
