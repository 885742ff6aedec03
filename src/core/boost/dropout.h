// DART (Rashmi and Gilad-Bachrach 2015): a round's trees are fitted without some of the earlier
// ones, and then both are shrunk so that together they do not overshoot.
#pragma once

#include "core/base/context.h"
#include "core/base/random.h"
#include "core/data/table.h"
#include "core/model/tree.h"

#include <vector>

namespace costboost {

struct DropoutParams {
  double rate = 0;
  double skip = 0;  // the chance that a round drops nothing
  bool at_least_one = false;
  bool by_weight = false;
  bool as_forest = false;  // the new trees count as much as all dropped ones, and not as one

  bool acts() const { return (rate > 0 || at_least_one) && skip < 1; }
};

// From a round on, a tree's values count `scale` times.
struct Rescaling {
  std::size_t round;  // of this run
  std::size_t tree;   // among all of the model's
  double scale;
};

// Trees stay as they were grown, and their scales are kept here, so that the model of any round can
// be had later.
class Dropout {
 public:
  // `earlier` holds the trees of a model that is being continued.
  Dropout(DropoutParams params, TreeOrder order, const std::vector<Tree>& earlier);

  // Draws the trees that the next round does without. `rate` is a new tree's learning rate.
  void draw(Seed seed, double rate);

  bool any() const { return !dropped_.empty(); }
  // What the new trees' values are multiplied by, and the dropped ones' after the round.
  double new_weight() const { return new_weight_; }
  double kept_share() const { return kept_share_; }

  // The dropped trees' part of the margins, output by output. `grown` are this run's trees.
  std::vector<float> margins(const std::vector<Tree>& grown, const Table& table,
                             Context& context) const;

  void end_round();

  const std::vector<Rescaling>& history() const { return history_; }

 private:
  DropoutParams params_;
  TreeOrder order_;
  const std::vector<Tree>& earlier_;
  std::vector<double> weights_;  // by tree: its scale, times the weight that it was grown with
  std::vector<double> scales_;
  std::vector<std::size_t> dropped_;
  double new_weight_ = 1;
  double kept_share_ = 1;
  std::vector<Rescaling> history_;
};

}  // namespace costboost
