// The best allocation if a row may be split among actions.
#pragma once

#include "core/decide/simplex.h"

namespace costboost {

struct Relaxation {
  std::vector<double> prices;  // what one more unit of each limit would earn
  std::vector<Row> actions;
  std::vector<Fraction> fractions;
};

// Of rows that would lose alike, the later ones give way. Losses count as alike within a relative
// 1e-15 for each row between them. Throws if the limits cannot be met.
Relaxation relax(const Allocation& problem, Context& context);

}  // namespace costboost
