// Trains one model, or one for each fold, in step on data that is prepared once.
#pragma once

#include "core/boost/fit.h"
#include "core/data/bin_store.h"
#include "core/data/sorted_matrix.h"

#include <memory>
#include <vector>

namespace costboost {

class Trainer {
 public:
  // `bins` is null, or the store for the first dataset's.
  Trainer(std::vector<Dataset> datasets, BoostParams params, std::vector<FitPlan> plans,
          Resources resources, BinStore* bins = nullptr);

  // The fits and growers point into the trainer.
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  // Boosts every fit for `rounds` rounds. `supplied` is empty, or holds each fit's gradients for
  // one round. Returns the scores by round, then fit, then evaluation set, then metric; all fits
  // have equally many sets. After an exception the trainer is only good for destroying.
  std::vector<double> advance(std::size_t rounds,
                              const std::vector<std::vector<Gradient>>& supplied);

  // An evaluation set's margins or predictions, output by output.
  std::vector<float> read(std::size_t fit, std::size_t set, bool transformed) const;
  // The margins at which the next round's gradients are to be supplied.
  std::vector<float> read_round_start(std::size_t fit);

  const std::vector<Fit>& fits() const { return fits_; }
  std::size_t outputs() const { return problem_.params.order.outputs; }
  const BoostParams& params() const { return problem_.params; }

  void set_tree_params(std::size_t fit, TreeParams params) {
    fits_.at(fit).set_tree_params(std::move(params));
  }
  // The fit gets no more rounds, and its scores are zero from now on.
  void retire(std::size_t fit) { retired_.at(fit) = true; }

 private:
  Workspace& workspace(const Context& context);
  bool folds_as_tasks() const;
  std::vector<float> read_rows(std::size_t rows,
                               const std::function<void(float*, Context&)>& body) const;

  Problem problem_;
  Resources resources_;
  std::shared_ptr<const BinnedMatrix> binned_;
  std::vector<SortedColumn> sorted_;
  std::vector<Fit> fits_;
  std::vector<bool> retired_;
  std::vector<Workspace> workspaces_;  // by worker
};

}  // namespace costboost
