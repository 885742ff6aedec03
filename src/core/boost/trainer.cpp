#include "core/boost/trainer.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/grow/exact_grower.h"
#include "core/grow/hist_grower.h"
#include "core/grow/joint_grower.h"

namespace costboost {
namespace {

// Below this much work a round, another thread costs more than it does.
constexpr std::size_t kCellsPerThread = 8192;
// From here on one tree keeps every thread busy.
constexpr std::size_t kLargeRows = 200000;

}  // namespace

Trainer::Trainer(std::vector<Dataset> datasets, BoostParams params, std::vector<FitPlan> plans,
                 Resources resources, BinStore* bins)
    : problem_{std::move(datasets), std::move(params), nullptr}, resources_(std::move(resources)) {
  const BoostParams& settings = problem_.params;
  problem_.objective = make_objective(settings.objective);

  const Dataset& data = problem_.datasets[0];
  const std::size_t cells = data.table.rows() * data.table.columns() * plans.size();
  resources_.threads = std::clamp<std::size_t>(cells / kCellsPerThread, 1, resources_.threads);
  workspaces_.resize(resources_.threads);
  with_context(resources_, [&](Context& context) {
    if (!settings.updates.empty()) return;
    if (settings.exact) {
      sorted_ = sort_columns(data.table, context);
      return;
    }
    // Weights often come from the labels, so those of held-out rows must not shape the bins.
    const bool weighted = !data.targets.weights.empty() && !plans[0].training.rows;
    BinStore own;
    binned_ = (bins != nullptr ? *bins : own)
                  .get(data.table, weighted ? data.targets.weights : std::vector<float>(),
                       settings.max_bin, context);
  });
  fits_.reserve(plans.size());
  retired_.assign(plans.size(), false);
  for (FitPlan& plan : plans) {
    fits_.emplace_back(problem_, std::move(plan));
    if (resources_.poll) resources_.poll();
  }
}

Workspace& Trainer::workspace(const Context& context) {
  Workspace& space = workspaces_[context.worker()];
  const BoostParams& params = problem_.params;
  if (space.grower) return space;
  if (!params.updates.empty()) {
    space.grower =
        std::make_unique<Updater>(problem_.datasets[0].table, params.given_trees, params.updates);
  } else if (binned_ && params.joint) {
    space.grower = std::make_unique<JointGrower>(*binned_, context);
  } else if (binned_) {
    space.grower = std::make_unique<HistGrower>(*binned_, context);
  } else {
    space.grower = std::make_unique<ExactGrower>(problem_.datasets[0].table, sorted_, context);
  }
  return space;
}

// Whole trees are the coarsest tasks, and need no waiting inside; but there must be enough of them.
bool Trainer::folds_as_tasks() const {
  return fits_.size() > 1 &&
         (fits_.size() >= resources_.threads || problem_.datasets[0].table.rows() < kLargeRows);
}

std::vector<double> Trainer::advance(std::size_t rounds,
                                     const std::vector<std::vector<Gradient>>& supplied) {
  const std::size_t fits = fits_.size();
  std::size_t width = 0;
  for (const Metric& metric : problem_.params.metrics)
    width += metric.width * fits_[0].plan().evaluations.size();
  std::vector<double> scores(rounds * fits * width);
  std::vector<std::atomic<std::size_t>> rounds_done(fits);
  const auto step = [&](std::size_t task, Context& context) {
    const std::size_t fit = task % fits;
    if (retired_[fit]) return;
    // A thread moves on to the next round without waiting for the other folds.
    context.wait_until([&] { return rounds_done[fit] == task / fits; });
    fits_[fit].boost(
        supplied.empty() ? nullptr : supplied[fit].data(),
        [this](const Context& inner) -> Workspace& { return workspace(inner); }, context);
    fits_[fit].evaluate(scores.data() + task * width, workspace(context), context);
    ++rounds_done[fit];
  };
  with_context(resources_, [&](Context& context) {
    if (folds_as_tasks()) {
      context.in_order(rounds * fits, step);
    } else {
      for (std::size_t task = 0; task < rounds * fits; ++task) step(task, context);
    }
  });
  return scores;
}

std::vector<float> Trainer::read_rows(std::size_t rows,
                                      const std::function<void(float*, Context&)>& body) const {
  std::vector<float> values(rows * outputs());
  Resources resources = resources_;
  if (values.size() < kLargeRows) resources.threads = 1;
  with_context(resources, [&](Context& context) { body(values.data(), context); });
  return values;
}

std::vector<float> Trainer::read(std::size_t fit, std::size_t set, bool transformed) const {
  const Fit& chosen = fits_.at(fit);
  const RowSet& rows = chosen.plan().evaluations.at(set);
  return read_rows(chosen.size(rows), [&](float* out, Context& context) {
    chosen.read(rows, transformed, out, context);
  });
}

std::vector<float> Trainer::read_round_start(std::size_t fit) {
  Fit& chosen = fits_.at(fit);
  return read_rows(chosen.size(chosen.plan().training),
                   [&](float* out, Context& context) { chosen.read_round_start(out, context); });
}

}  // namespace costboost
