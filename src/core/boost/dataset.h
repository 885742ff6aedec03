// What training is given.
#pragma once

#include "core/boost/dropout.h"
#include "core/boost/update.h"
#include "core/data/table.h"
#include "core/grow/tree_params.h"
#include "core/metric/metric.h"
#include "core/model/tree.h"

#include <algorithm>
#include <vector>

namespace costboost {

// Whoever owns the memory behind `table` keeps it alive and unchanged during training.
struct Dataset {
  Table table;
  Targets targets;
  std::vector<float> base_margins;  // output by output; empty: start from the base score
};

// Rows of one of the datasets. Dataset 0 is the one that is trained on.
struct RowSet {
  std::size_t dataset = 0;
  RowList rows;
};

// One model to train: the only one, or one fold's.
struct FitPlan {
  RowSet training;  // a row that is listed twice counts twice
  std::vector<RowSet> evaluations;
  TreeParams tree;
  std::size_t stream = 0;  // fits with the same stream draw the same rows and columns
};

struct BoostParams {
  bool exact = false;
  bool joint = false;  // whether the outputs' trees share their splits
  std::size_t max_bin = 0;
  ObjectiveSpec objective;
  TreeOrder order;
  std::vector<float> base_score;  // one for each output; empty: estimated
  std::vector<Metric> metrics;
  std::uint64_t seed = 0;
  std::size_t earlier_trees = 0;  // of a model that is being continued, whose draws must not repeat
  DropoutParams dropout;
  std::vector<Update> updates;  // unless empty, each round updates some trees and grows none
  std::vector<Tree>
      given_trees;  // those to update, or those of the earlier model that may be dropped

  bool fits_leaves() const {
    return updates.empty() || std::count(updates.begin(), updates.end(), Update::kRefresh) > 0;
  }
};

}  // namespace costboost
