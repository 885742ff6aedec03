// One model in training: its trees so far, and its margins on every dataset.
#pragma once

#include "core/boost/dataset.h"
#include "core/grow/grower.h"

#include <vector>

namespace costboost {

// What the fits of one training run share.
struct Problem {
  std::vector<Dataset> datasets;
  BoostParams params;
  std::unique_ptr<Objective> objective;
};

// Scratch space for one round of one fit.
struct Workspace {
  std::unique_ptr<Grower> grower;
  Buffer<Gradient> gradients;
  Buffer<Gradient> gradient_copy;
  Buffer<float> predictions;
  Buffer<std::uint32_t> leaves;
};

// The calling thread's.
using Workspaces = std::function<Workspace&(const Context&)>;

class Fit {
 public:
  Fit(const Problem& problem, FitPlan plan);

  // Writes the margins of the training rows that the next round's gradients are taken at.
  void read_round_start(float* out, Context& context);

  // Adds a round of trees. `supplied` holds the gradients of the training rows, in their
  // order and output by output, or is null to use the objective's.
  void boost(const Gradient* supplied, const Workspaces& workspaces, Context& context);

  // Writes every metric for every evaluation set, set by set.
  void evaluate(double* scores, Workspace& workspace, Context& context) const;

  // Writes the rows' margins, or the predictions that they stand for, output by output.
  void read(const RowSet& set, bool transformed, float* out, Context& context) const;

  void set_tree_params(TreeParams params) { plan_.tree = std::move(params); }

  std::size_t size(const RowSet& set) const;
  const FitPlan& plan() const { return plan_; }
  const std::vector<Tree>& trees() const { return trees_; }
  const std::vector<Rescaling>& rescalings() const { return dropout_.history(); }
  const std::vector<float>& base_score() const { return base_score_; }

 private:
  struct Evaluation {
    std::unique_ptr<const Targets> targets;
    double total_weight;
    std::vector<Scorer> scorers;  // by metric
  };

  std::size_t rows() const { return problem_.datasets[0].table.rows(); }

  Evaluation prepare(const RowSet& set) const;
  const float* start_round(Context& context);
  void place_gradients(const Gradient* supplied, Gradient* out) const;
  void add_trees(Range outputs, std::size_t member, Gradient* gradients, Workspace& workspace,
                 Context& context);
  void end_round(Context& context);
  void gather(const float* margins, const RowSet& set, bool transformed, float* out,
              Context& context) const;

  const Problem& problem_;
  FitPlan plan_;
  Seed seed_;
  std::vector<std::uint8_t> in_training_;  // empty: all rows
  std::unique_ptr<Sample> sample_;         // stays put when the fit moves
  Differentiator differentiate_;
  bool limits_steps_;
  std::vector<float> base_score_;
  std::vector<std::vector<float>> margins_;  // by dataset, then output by output
  std::vector<Evaluation> evaluations_;
  std::vector<Tree> trees_;
  Dropout dropout_;

  // Of the round under way.
  bool started_ = false;
  std::vector<float> dropped_;      // the training margins of the dropped trees
  std::vector<float> round_start_;  // the other trees'; empty if margins_ will serve
  TreeParams round_params_;
};

}  // namespace costboost
