// Turns a split between bins into one on a feature's values, including those that the node lacks.
#pragma once

#include "core/data/binned_matrix.h"
#include "core/grow/split.h"

#include <vector>

namespace costboost {

// Sets the split's threshold or levels, and returns a flag for each code of the feature's column: 1
// if it goes left. `histogram` and `total` are the node's.
//
// Levels that the node has no rows of follow the bulk: the side whose levels hold more of the
// training rows. So do missing values if it has none, at a numeric split only with `numbers_too`.
// Hessians would be no measure of bulk, since they are largest where the model is least sure.
std::vector<std::uint8_t> settle_split(const BinnedMatrix& matrix, const Sums* histogram,
                                       const Sums& total, bool numbers_too, Split& split);

}  // namespace costboost
