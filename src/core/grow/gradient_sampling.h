// Draws rows in proportion to their gradients (Ibragimov and Gusev 2019).
//
// A row's chance is its score over a threshold, and at most 1. Its gradient is divided by that
// chance, so every sum keeps its expected value.
#pragma once

#include "core/base/context.h"
#include "core/base/random.h"

namespace costboost {

// Keeps about `share` of the rows that have a gradient, and sets the others' to zero.
void sample_by_gradient(Gradient* gradients, std::size_t rows, double share, Seed seed,
                        Context& context);

}  // namespace costboost
