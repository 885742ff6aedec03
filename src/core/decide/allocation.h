// The problem of giving each row an action when some actions use up something that is limited.
#pragma once

#include "core/decide/payoffs.h"

#include <vector>

namespace costboost {

// What an action takes from one limit: a place, or money. It is never negative.
struct Use {
  std::size_t limit;
  PayoffCell cell;

  double of(std::size_t row) const { return cell.values[row * cell.step]; }
};

// The memory behind the pointers is the caller's.
struct Allocation {
  std::size_t rows = 0;
  const double* values = nullptr;      // action by action
  const double* weights = nullptr;     // null when every row counts once
  std::vector<Row> unlimited;          // each row's best action, with ties already settled
  std::vector<std::vector<Use>> uses;  // for each action
  std::vector<double> allowed;         // for each limit: the most weighted use

  std::size_t actions() const { return uses.size(); }
  std::size_t limits() const { return allowed.size(); }
  double value(std::size_t row, std::size_t action) const { return values[action * rows + row]; }
  double weight(std::size_t row) const { return weights == nullptr ? 1 : weights[row]; }

  // The sum of an action's uses, each times its limit's price.
  double charge(std::size_t row, std::size_t action, const std::vector<double>& prices) const {
    double total = 0;
    for (const Use& use : uses[action]) total += prices[use.limit] * use.of(row);
    return total;
  }

  // What an action takes from one limit.
  double use(std::size_t row, std::size_t action, std::size_t limit) const {
    for (const Use& use : uses[action]) {
      if (use.limit == limit) return use.of(row);
    }
    return 0;
  }
};

// How much of each limit is left.
class Room {
 public:
  explicit Room(const Allocation& problem)
      : problem_(&problem), left_(problem.allowed.begin(), problem.allowed.end()) {}
  Room(const Allocation& problem, const std::vector<Row>& actions);

  double left(std::size_t limit) const { return static_cast<double>(left_[limit]); }

  // Three uses of 0.1 must fit a limit of 0.3, though their sum is a little more.
  double rounding(std::size_t limit) const { return 1e-13 * problem_->allowed[limit] + 1e-300; }
  bool exceeded(std::size_t limit) const { return left(limit) < -rounding(limit); }
  bool any_exceeded() const;

  // A negative `weight` gives back.
  void take(std::size_t row, std::size_t action, double weight) {
    for (const Use& use : problem_->uses[action]) left_[use.limit] -= weight * use.of(row);
  }

  void move(std::size_t row, std::size_t from, std::size_t to) {
    take(row, from, -problem_->weight(row));
    take(row, to, problem_->weight(row));
  }

  // Whether the limits that `to` uses would hold after move().
  bool fits(std::size_t row, std::size_t from, std::size_t to) const;

 private:
  const Allocation* problem_;
  std::vector<long double> left_;
};

// A row's change of action, queued by the point at which it becomes worth making.
struct Switch {
  double at;
  Row row;
  Row to;
  bool gains;  // is the new action worth more before prices?

  // The top of a heap is the first switch. Among equals, earlier rows gain first and lose last.
  bool operator<(const Switch& other) const {
    if (at != other.at) return at > other.at;
    if (gains != other.gains) return gains;
    return gains ? row > other.row : row < other.row;
  }
};

// Long loops over rows look for an interrupt this often.
constexpr std::size_t kRowsBetweenChecks = 16384;

[[noreturn]] void fail_impossible_limits();

}  // namespace costboost
