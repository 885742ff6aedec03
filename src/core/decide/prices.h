// Limits for rows that are decided one at a time: each action is charged for what it uses.
#pragma once

#include "core/base/context.h"
#include "core/decide/allocation.h"

namespace costboost {

// The price of a limit of 0. No payoff comes near it.
constexpr double kProhibitivePrice = 1e100;

// A row keeps its unlimited action if that is not charged. Otherwise it takes the highest value net
// of charges; a tie goes to the lower charge, then to the unlimited action, then to the first.
std::vector<Row> priced_actions(const Allocation& problem, const std::vector<double>& prices,
                                Context& context);

// Low prices at which priced_actions() obeys the limits on these rows. Rows that tie are all in or
// all out, so part of a limit may stay unused. Throws if there are no such prices.
std::vector<double> find_prices(const Allocation& problem, Context& context);

}  // namespace costboost
