// The most profitable actions when some may go to only so many rows.
#pragma once

#include "core/base/context.h"
#include "core/decide/payoffs.h"

#include <vector>

namespace costboost {

// `actions` holds each row's best action, and is changed at the least loss of expected profit until
// no action exceeds its capacity. The capacities add up to the rows or more. Of rows that would
// lose alike, the later ones give way.
void enforce_capacity(const Payoffs& payoffs, Probabilities<double> probabilities,
                      const std::vector<std::size_t>& capacities, std::vector<Row>& actions,
                      Context& context);

}  // namespace costboost
