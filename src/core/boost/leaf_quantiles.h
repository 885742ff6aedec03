// The leaves of a loss without curvature, which its gradients cannot set.
#pragma once

#include "core/base/context.h"
#include "core/model/tree.h"
#include "core/objective/targets.h"

namespace costboost {

struct Residuals {
  const Sample& sample;
  const float* labels;
  const float* margins;
  double quantile;
};

// Sets each leaf that has rows to `eta` times the quantile of their residuals.
void reset_leaves(Tree& tree, const std::uint32_t* leaves, const Residuals& residuals, float eta,
                  Context& context);

}  // namespace costboost
