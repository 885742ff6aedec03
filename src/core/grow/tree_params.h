// The settings that shape one tree. R's parameter table holds their defaults and ranges.
#pragma once

#include "core/base/types.h"

namespace costboost {

// What enters the weight and score of a node.
struct Penalty {
  float lambda = 0;
  float alpha = 0;
  float min_child_weight = 0;
  float max_delta_step = 0;  // 0: no limit
};

struct TreeParams {
  Penalty penalty;
  float eta = 1;
  float gamma = 0;
  std::size_t max_depth = 0;  // 0: no limit
  double subsample = 1;
  float colsample_bytree = 1;
  float colsample_bylevel = 1;
  float colsample_bynode = 1;
  std::size_t max_cat_to_onehot = 0;
  std::size_t max_cat_threshold = 0;
};

}  // namespace costboost
