// Logistic calibration: a straight line through the log-odds.
#pragma once

#include "core/base/context.h"
#include "core/decide/ranking.h"

namespace costboost {

struct Line {
  double intercept = 0;
  double slope = 1;
};

// The weighted logistic regression of targets from 0 to 1 on `logits`.
Line fit_logistic_line(const double* logits, Amounts targets, std::size_t count, Context& context);

}  // namespace costboost
