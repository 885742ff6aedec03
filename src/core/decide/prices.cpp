// The relaxation's prices leave some rows tied between actions, and it splits those as it needs. A
// row by itself cannot be split, so from there each price rises until its limit holds.
#include "core/decide/prices.h"

#include "core/decide/relaxation.h"

#include <algorithm>

namespace costboost {
namespace {

// Prices that are this close, relatively, are one price with rounding.
constexpr double kSamePrice = 1e-14;

std::size_t priced_action(const Allocation& problem, std::size_t row,
                          const std::vector<double>& prices) {
  std::size_t best = problem.unlimited[row];
  double lowest = problem.charge(row, best, prices);
  if (lowest == 0) return best;
  double highest = problem.value(row, best) - lowest;
  for (std::size_t action = 0; action < problem.actions(); ++action) {
    const double charge = problem.charge(row, action, prices);
    const double net = problem.value(row, action) - charge;
    if (net < highest || (net == highest && charge >= lowest)) continue;
    best = action;
    highest = net;
    lowest = charge;
  }
  return best;
}

class Auction {
 public:
  Auction(const Allocation& problem, std::vector<double> prices, Context& context)
      : problem_(problem),
        context_(context),
        prices_(std::move(prices)),
        rises_(problem.limits()),
        actions_(priced_actions(problem, prices_, context)),
        room_(problem, actions_) {}

  // False if the limits still do not hold after so many rises of each price.
  bool settle(int rounds) {
    for (int round = 0; round < rounds && room_.any_exceeded(); ++round) {
      for (std::size_t limit = 0; limit < problem_.limits(); ++limit) {
        if (room_.exceeded(limit) && !raise(limit)) return false;
      }
    }
    return !room_.any_exceeded();
  }

  // Whether the excess is no more than splitting one row for each limit could explain.
  bool nearly_holds() const {
    std::vector<double> largest(problem_.limits());
    for (std::size_t row = 0; row < problem_.rows; ++row) {
      for (const Use& use : problem_.uses[actions_[row]]) {
        largest[use.limit] = std::max(largest[use.limit], problem_.weight(row) * use.of(row));
      }
    }
    double rows = 0;
    for (std::size_t limit = 0; limit < problem_.limits(); ++limit) {
      if (room_.exceeded(limit)) rows -= room_.left(limit) / largest[limit];
    }
    return rows <= static_cast<double>(problem_.limits());
  }

  const std::vector<double>& prices() const { return prices_; }

 private:
  // The rise in a limit's price at which a row leaves `from` for an action that uses less of it.
  Switch next_switch(std::size_t row, std::size_t from, std::size_t limit) const {
    const auto net = [&](std::size_t action) {
      return problem_.value(row, action) - problem_.charge(row, action, prices_);
    };
    const double used = problem_.use(row, from, limit);
    Switch first{kInfinity, static_cast<Row>(row), 0, false};
    for (std::size_t to = 0; to < problem_.actions() && used > 0; ++to) {
      const double saved = used - problem_.use(row, to, limit);
      if (saved <= 0) continue;
      const double at = std::max(0.0, net(from) - net(to)) / saved;
      if (at < first.at) first = {at, first.row, static_cast<Row>(to), false};
    }
    return first;
  }

  // Raises a price until its limit holds, and on towards the next switch, so that rounding in
  // another program changes no action. False if no price would do.
  bool raise(std::size_t limit) {
    context_.checkpoint();
    std::vector<Switch> queue;
    for (std::size_t row = 0; row < problem_.rows; ++row) {
      const Switch next = next_switch(row, actions_[row], limit);
      if (next.at < kInfinity) queue.push_back(next);
    }
    std::make_heap(queue.begin(), queue.end());
    std::vector<Row> moved;
    double needed = 0;
    double scale = 0;  // of the last row moved: its amounts for each unit of use
    const auto ties = [&](double at) { return at <= needed + kSamePrice * scale; };
    while (!queue.empty() && (room_.exceeded(limit) || ties(queue.front().at))) {
      if (moved.size() % kRowsBetweenChecks == 0) context_.checkpoint();
      std::pop_heap(queue.begin(), queue.end());
      const Switch made = queue.back();
      queue.pop_back();
      const std::size_t from = actions_[made.row];
      needed = std::max(needed, made.at);
      scale = prices_[limit] + needed +
              std::abs(problem_.value(made.row, from)) / problem_.use(made.row, from, limit);
      assign(made.row, made.to);
      moved.push_back(made.row);
      const Switch next = next_switch(made.row, made.to, limit);
      if (next.at == kInfinity) continue;
      queue.push_back(next);
      std::push_heap(queue.begin(), queue.end());
    }
    if (room_.exceeded(limit)) return false;

    const double gap = queue.empty() ? kInfinity : queue.front().at - needed;
    // Two limits may pass rows back and forth. Rises that grow with their sum bring that to an end.
    const double most = std::max((prices_[limit] + needed) / 100, scale > 0 ? 1e-6 * scale : 1e-9);
    const double beyond = std::min(gap / 2, most);
    const double rise = needed + std::max(beyond, rises_[limit] / 8);
    rises_[limit] += rise - needed;
    prices_[limit] += rise;
    for (const Switch& next : queue) {
      if (next.at <= 2 * rise) moved.push_back(next.row);
    }
    for (const Row row : moved) assign(row, priced_action(problem_, row, prices_));
    return true;
  }

  void assign(Row row, std::size_t action) {
    room_.move(row, actions_[row], action);
    actions_[row] = static_cast<Row>(action);
  }

  const Allocation& problem_;
  Context& context_;
  std::vector<double> prices_;
  std::vector<double> rises_;
  std::vector<Row> actions_;
  Room room_;
};

}  // namespace

std::vector<Row> priced_actions(const Allocation& problem, const std::vector<double>& prices,
                                Context& context) {
  std::vector<Row> actions(problem.rows);
  for (std::size_t row = 0; row < problem.rows; ++row) {
    if (row % kRowsBetweenChecks == 0) context.checkpoint();
    actions[row] = static_cast<Row>(priced_action(problem, row, prices));
  }
  return actions;
}

std::vector<double> find_prices(const Allocation& problem, Context& context) {
  std::vector<double> prices(problem.limits());
  if (Room(problem, problem.unlimited).any_exceeded()) {
    // Where rows fill a limit exactly, a range of prices is optimal. A little more room gives the
    // lowest, and starting just below it lets each price find the middle of its range.
    Allocation loose = problem;
    for (double& allowed : loose.allowed) allowed *= 1 + 1e-10;
    prices = relax(loose, context).prices;
    for (double& price : prices) price = price < 1e-80 ? 0 : price * (1 - 1e-7);
  }
  for (std::size_t limit = 0; limit < problem.limits(); ++limit) {
    if (problem.allowed[limit] == 0) prices[limit] = kProhibitivePrice;
  }
  Auction auction(problem, prices, context);
  // If every action is limited, as by shares that add up to 1, whole rows may not fit at any
  // prices.
  const bool all_limited = std::none_of(problem.uses.begin(), problem.uses.end(),
                                        [](const std::vector<Use>& uses) { return uses.empty(); });
  const bool near_enough = all_limited && auction.nearly_holds();
  if (auction.settle(near_enough ? 20 : 1000)) return auction.prices();
  if (near_enough) return prices;
  throw Error(
      "No rule that decides each row by itself can meet the limits, since too many rows are alike. "
      "Leave one action without a limit.");
}

}  // namespace costboost
