// The linear programme of an allocation, solved exactly for a shortlist of rows and actions.
#pragma once

#include "core/base/context.h"
#include "core/decide/allocation.h"

#include <optional>

namespace costboost {

struct Option {
  double value;
  Row action;
};

// A row whose action is still open. Its options are those from `begin` to `end`.
struct OpenRow {
  std::size_t begin;
  std::size_t end;
  std::size_t chosen;
  Row row;
};

struct Shortlist {
  std::vector<OpenRow> rows;  // ascending
  std::vector<Option> options;
};

// The part of a row's weight that gets another action than the row's chosen one.
struct Fraction {
  Row row;
  Row action;
  double weight;
};

// Maximises the shortlist's value. On entry each row has chosen its best option at `prices`, and
// `room` is what those choices and all other rows leave. On return the choices and `prices` are
// optimal, together with the fractions, of which there is at most one for each limit. Returns
// nothing if the shortlist cannot meet the limits.
std::optional<std::vector<Fraction>> solve_shortlist(const Allocation& problem,
                                                     Shortlist& shortlist, const Room& room,
                                                     std::vector<double>& prices, Context& context);

}  // namespace costboost
