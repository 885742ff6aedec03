// Branch and bound, for when rounding the relaxation under several budgets was not good enough.
#pragma once

#include "core/base/context.h"
#include "core/decide/allocation.h"

namespace costboost {

// Tries other actions for the rows that are nearest to a tie at the relaxation's `prices`, and
// keeps the best allocation that obeys the limits. The search is complete for a few rows, and
// stops after a fixed amount of work otherwise. False if `actions` still breaks a limit.
bool search_close_calls(const Allocation& problem, const std::vector<double>& prices,
                        std::vector<Row>& actions, Context& context);

}  // namespace costboost
