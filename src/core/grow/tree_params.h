// The settings that shape one tree. R's parameter table holds their defaults and ranges.
#pragma once

#include "core/base/types.h"

#include <vector>

namespace costboost {

// What enters the weight and score of a node.
struct Penalty {
  float lambda = 0;
  float alpha = 0;
  float min_child_weight = 0;
  float max_delta_step = 0;  // 0: no limit
};

// The weights that monotone constraints leave open to a node.
struct Bounds {
  float lowest = -std::numeric_limits<float>::infinity();
  float highest = std::numeric_limits<float>::infinity();
};

struct TreeParams {
  Penalty penalty;
  float eta = 1;
  float gamma = 0;
  std::size_t max_depth = 0;  // 0: no limit
  double subsample = 1;
  bool gradient_based = false;  // how that share of the rows is drawn
  float colsample_bytree = 1;
  float colsample_bylevel = 1;
  float colsample_bynode = 1;
  std::size_t max_cat_to_onehot = 0;
  std::size_t max_cat_threshold = 0;
  bool extra_trees = false;    // whether a numeric feature offers a node one threshold, at random
  std::size_t max_leaves = 0;  // 0: no limit
  bool best_first = false;     // which splits a limit on leaves keeps: by gain, or by depth
  // At a numeric split that meets no missing values, they take the side with more rows.
  bool missing_follows_bulk = false;
  std::vector<int> monotone;  // -1, 0 or 1 by feature; empty: no constraint
  std::vector<std::vector<std::size_t>> interactions;  // groups that may share a path; empty: all
  std::vector<float> cat_penalty;  // for each level of a sorted factor; one for all, or by feature
  std::vector<float> feature_weights;  // for column sampling; empty: equal

  // Whether weights may be clipped, so that scores must be computed from them.
  bool clips() const { return penalty.max_delta_step > 0 || !monotone.empty(); }
  int direction(std::size_t feature) const { return monotone.empty() ? 0 : monotone[feature]; }
};

}  // namespace costboost
