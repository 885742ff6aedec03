// The relaxation splits at most one row for each limit. Those rows take their cheaper action, and
// what that frees goes to the rows that make the most of it.
#include "core/decide/batch.h"

#include "core/decide/relaxation.h"
#include "core/decide/search.h"

#include <algorithm>

namespace costboost {
namespace {

class Rounding {
 public:
  Rounding(const Allocation& problem, Relaxation& relaxed, Context& context)
      : problem_(problem),
        prices_(relaxed.prices),
        actions_(relaxed.actions),
        room_(problem, actions_),
        context_(context) {
    for (const Fraction& part : relaxed.fractions) {
      shortfall_ += part.weight * gain(part.row, part.action);
    }
    for (const Fraction& part : relaxed.fractions) {
      if (part.weight > 1 - 1e-6) assign(part.row, part.action);
    }
  }

  // How far the total is below the relaxation's, which no allocation can beat.
  double shortfall() const { return shortfall_; }
  bool feasible() const { return !room_.any_exceeded(); }

  void round_down(const std::vector<Fraction>& fractions) {
    for (const Fraction& part : fractions) {
      if (gain(part.row, part.action) < 0) assign(part.row, part.action);
    }
  }

  // While a limit is exceeded, makes the switch that loses least for the excess that it removes.
  void repair() {
    while (room_.any_exceeded()) {
      Switch best{kInfinity, 0, 0, false};
      for_switches([&](Row row, Row to) {
        const double removed = excess_removed(row, to);
        if (removed <= 1e-12) return;
        best = std::max(best, Switch{-gain(row, to) / removed, row, to, false});
      });
      if (best.at == kInfinity) return;
      assign(best.row, best.to);
    }
  }

  // Makes the switches that gain and still fit, from the highest gain for their charge.
  void fill() {
    const auto helps = [&](Row row, Row to) {
      return gain(row, to) > 0 && room_.fits(row, actions_[row], to);
    };
    std::vector<Switch> queue;
    for_switches([&](Row row, Row to) {
      if (!helps(row, to)) return;
      const double charge =
          problem_.charge(row, to, prices_) - problem_.charge(row, actions_[row], prices_);
      queue.push_back({charge / gain(row, to), row, to, true});
    });
    // Most switches stop fitting after the first few, so they are weeded out and not sorted.
    for (std::size_t round = 16; !queue.empty(); round *= 4) {
      context_.checkpoint();
      const auto next = queue.begin() + static_cast<std::ptrdiff_t>(std::min(round, queue.size()));
      std::partial_sort(queue.begin(), next, queue.end(),
                        [](const Switch& a, const Switch& b) { return b < a; });
      for (auto made = queue.begin(); made != next; ++made) {
        if (helps(made->row, made->to)) assign(made->row, made->to);
      }
      queue.erase(std::remove_if(queue.begin(), queue.end(),
                                 [&](const Switch& left) { return !helps(left.row, left.to); }),
                  queue.end());
    }
  }

 private:
  template <class Body>
  void for_switches(const Body& body) {
    for (Row row = 0; row < problem_.rows; ++row) {
      if (row % kRowsBetweenChecks == 0) context_.checkpoint();
      for (Row to = 0; to < problem_.actions(); ++to) {
        if (to != actions_[row]) body(row, to);
      }
    }
  }

  double gain(Row row, Row to) const {
    return problem_.value(row, to) - problem_.value(row, actions_[row]);
  }

  void assign(Row row, Row to) {
    shortfall_ -= gain(row, to);
    room_.move(row, actions_[row], to);
    actions_[row] = to;
  }

  // The fall in the sum of excesses, each as a share of its limit.
  double excess_removed(Row row, Row to) const {
    double removed = 0;
    const auto count = [&](std::size_t limit, double more) {
      const double left = room_.left(limit) + room_.rounding(limit);
      removed += (std::max(0.0, -left) - std::max(0.0, more - left)) /
                 std::max(problem_.allowed[limit], 1e-100);
    };
    for (const Use& use : problem_.uses[actions_[row]]) {
      count(use.limit, problem_.use(row, to, use.limit) - use.of(row));
    }
    for (const Use& use : problem_.uses[to]) {
      if (problem_.use(row, actions_[row], use.limit) == 0) count(use.limit, use.of(row));
    }
    return removed;
  }

  const Allocation& problem_;
  const std::vector<double>& prices_;
  std::vector<Row>& actions_;
  Room room_;
  Context& context_;
  double shortfall_ = 0;
};

// Whether the action of some one row can change the total by `amount`.
bool within_one_row(const Allocation& problem, double amount) {
  for (std::size_t row = 0; row < problem.rows; ++row) {
    for (std::size_t action = 0; action < problem.actions(); ++action) {
      const double loss = problem.value(row, problem.unlimited[row]) - problem.value(row, action);
      if (loss >= amount) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Row> allocate_batch(const Allocation& problem, Context& context) {
  if (!Room(problem, problem.unlimited).any_exceeded()) return problem.unlimited;
  Relaxation relaxed = relax(problem, context);
  Rounding rounding(problem, relaxed, context);
  const auto is_split = [](const Fraction& part) { return part.weight <= 1 - 1e-6; };
  std::vector<Fraction> split;
  std::copy_if(relaxed.fractions.begin(), relaxed.fractions.end(), std::back_inserter(split),
               is_split);
  if (split.empty() && rounding.feasible()) return std::move(relaxed.actions);

  rounding.round_down(split);
  rounding.repair();
  rounding.fill();
  const bool good = rounding.feasible() && within_one_row(problem, rounding.shortfall());
  if (!good && !search_close_calls(problem, relaxed.prices, relaxed.actions, context)) {
    throw Error("No way was found to meet all the limits with one whole action for each row.");
  }
  return std::move(relaxed.actions);
}

}  // namespace costboost
