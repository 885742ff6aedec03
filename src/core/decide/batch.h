// Limits that are met exactly on one batch of rows.
#pragma once

#include "core/base/context.h"
#include "core/decide/allocation.h"

namespace costboost {

// One action for each row, within the limits. Limits on numbers of rows give the optimum. With
// budgets, which make a knapsack problem, the total is within one row's value of it. Of rows that
// would lose alike, the later ones give way. Throws if the limits cannot be met.
std::vector<Row> allocate_batch(const Allocation& problem, Context& context);

}  // namespace costboost
