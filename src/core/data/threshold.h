// Where to cut between two feature values.
//
// xgboost rounds features to float32 and sends x left when float(x) < t. We compare doubles, so the
// same split is x < (the lowest double that rounds to t). Only between values that share a float,
// such as epoch seconds, is a threshold finer than xgboost's.
#pragma once

#include "core/base/types.h"

namespace costboost {

// The threshold that acts as the float `value` does in xgboost.
double lowest_rounding_to(float value);

// Whether a split may separate low < high. Rounding noise, as in 0.3 and 0.1 + 0.2, may not.
bool separable(double low, double high);

// The threshold of the histogram method: at `high`.
double threshold_at(double low, double high);

// The threshold of the exact method: half way.
double threshold_between(double low, double high);

// The exact method's thresholds for sending all present values one way.
double threshold_above(double highest);
double threshold_below(double lowest);

}  // namespace costboost
