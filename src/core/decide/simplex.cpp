// The dual simplex method with long steps. That each row takes one action is kept implicit, so the
// basis has one variable for each limit, however many rows there are.
//
// At any prices each row takes its best option net of charges. The sum of those net values, plus
// the worth of the limits at those prices, is a convex, piecewise linear function of the prices,
// and its minimum is the optimum. Each step follows one edge of that function to its lowest point,
// switching all the rows that it passes.
#include "core/decide/simplex.h"

#include "core/base/random.h"

#include <algorithm>

namespace costboost {
namespace {

// A difference this small beside its terms is taken for rounding.
constexpr double kCancelled = 1e-10;

double subtract(double a, double b) {
  return std::abs(a - b) <= kCancelled * std::abs(a) ? 0 : a - b;
}

// A basic variable. Each one pins the prices in one direction.
struct Variable {
  enum Kind {
    kUnused,      // the unused part of limit `index`, whose price is 0
    kArtificial,  // the same, but the price stays where it started, so this must end at 0
    kFraction     // weight of open row `index` on `option`, which ties with the chosen one
  } kind;
  std::size_t index;
  std::size_t option;
};

class Simplex {
 public:
  Simplex(const Allocation& problem, Shortlist& shortlist, const Room& room,
          std::vector<double>& prices)
      : problem_(problem),
        rows_(shortlist.rows),
        options_(shortlist.options),
        room_(room),
        prices_(prices),
        size_(problem.limits()),
        inverse_(size_, std::vector<double>(size_)),
        amounts_(size_),
        errors_(size_),
        norms_(size_),
        rounding_(size_),
        fractions_(rows_.size()) {
    for (std::size_t limit = 0; limit < size_; ++limit) {
      basis_.push_back({prices[limit] > 0 ? Variable::kArtificial : Variable::kUnused, limit, 0});
      inverse_[limit][limit] = 1;
      rounding_[limit] = room.rounding(limit) + 1e-13 * std::abs(room.left(limit));
      measure(limit);
    }
  }

  bool solve(Context& context) {
    const std::size_t patience = 200 + 50 * size_;
    for (std::size_t steps = 1;; ++steps) {
      context.checkpoint();
      const std::size_t leaving = most_infeasible();
      if (leaving == size_) return true;
      if (!step(leaving)) return false;
      if (steps == 100 * patience) throw Error("The limits could not be solved accurately.");
      if (steps % patience == 0) perturb(steps / patience);
    }
  }

  std::vector<Fraction> fractions() const {
    std::vector<Fraction> found;
    for (std::size_t i = 0; i < size_; ++i) {
      if (basis_[i].kind != Variable::kFraction || amounts_[i] <= errors_[i]) continue;
      found.push_back({rows_[basis_[i].index].row, options_[basis_[i].option].action, amounts_[i]});
    }
    return found;
  }

 private:
  // Solves for one basic variable, after its row of the inverse has changed.
  void measure(std::size_t i) {
    double amount = 0;
    double error = 0;
    double norm = 0;
    for (std::size_t limit = 0; limit < size_; ++limit) {
      const double entry = inverse_[i][limit];
      if (entry == 0) continue;
      amount += entry * room_.left(limit);
      error += std::abs(entry) * rounding_[limit];
      norm += entry * entry;
    }
    amounts_[i] = amount;
    errors_[i] = error;
    norms_[i] = std::sqrt(norm);
  }

  bool is_fraction_of(std::size_t i, std::size_t open) const {
    return basis_[i].kind == Variable::kFraction && basis_[i].index == open;
  }

  void choose(OpenRow& open, std::size_t option) {
    room_.move(open.row, options_[open.chosen].action, options_[option].action);
    open.chosen = option;
  }

  // Where fractions add up to more than their row, the chosen option's own weight is negative. It
  // trades places with one of them, so that the fault is a basic variable's.
  void expose_overdrawn(std::size_t i) {
    const std::size_t open = basis_[i].index;
    double spare = problem_.weight(rows_[open].row) + errors_[i] - amounts_[i];
    for (std::size_t j = 0; j < size_ && fractions_[open] > 1; ++j) {
      if (j != i && is_fraction_of(j, open)) spare += errors_[j] - amounts_[j];
    }
    if (spare >= 0) return;
    for (double& entry : inverse_[i]) entry = -entry;
    for (std::size_t j = 0; j < size_; ++j) {
      if (j != i && is_fraction_of(j, open)) subtract_row(i, j, 1);
    }
    const std::size_t before = rows_[open].chosen;
    choose(rows_[open], basis_[i].option);
    basis_[i].option = before;
    measure(i);
  }

  void subtract_row(std::size_t i, std::size_t other, double times) {
    for (std::size_t limit = 0; limit < size_; ++limit) {
      inverse_[i][limit] = subtract(inverse_[i][limit], times * inverse_[other][limit]);
    }
  }

  // The variable whose edge is steepest; `size_` at the optimum.
  std::size_t most_infeasible() {
    for (std::size_t i = 0; i < size_; ++i) {
      if (basis_[i].kind == Variable::kFraction) expose_overdrawn(i);
    }
    std::size_t worst = size_;
    double steepest = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      const double fault =
          basis_[i].kind == Variable::kArtificial ? std::abs(amounts_[i]) : -amounts_[i];
      if (fault <= errors_[i] || fault / norms_[i] <= steepest) continue;
      steepest = fault / norms_[i];
      worst = i;
    }
    return worst;
  }

  // A charge at prices of either sign, with the size of its terms.
  struct Rate {
    double sum = 0;
    double size = 0;

    double operator-(const Rate& other) const {
      return std::abs(sum - other.sum) <= kCancelled * (size + other.size) ? 0 : sum - other.sum;
    }
  };

  Rate rate(Row row, std::size_t action, const std::vector<double>& prices) const {
    Rate total;
    for (const Use& use : problem_.uses[action]) {
      const double term = prices[use.limit] * use.of(row);
      total.sum += term;
      total.size += std::abs(term);
    }
    return total;
  }

  // How fast an option's charge rises along `direction_`.
  Rate speed(const OpenRow& open, std::size_t option) const {
    const Row action = options_[option].action;
    return speeds_[action].size >= 0 ? speeds_[action] : rate(open.row, action, direction_);
  }

  void aim(std::size_t leaving) {
    direction_ = inverse_[leaving];
    if (amounts_[leaving] > 0) {
      for (double& entry : direction_) entry = -entry;
    }
    const auto varies = [&](const Use& use) {
      return use.cell.step > 0 && direction_[use.limit] != 0;
    };
    speeds_.clear();
    slowest_ = kInfinity;
    for (const std::vector<Use>& uses : problem_.uses) {
      const bool by_row = std::any_of(uses.begin(), uses.end(), varies);
      speeds_.push_back(by_row ? Rate{0, -1} : rate(0, speeds_.size(), direction_));
      slowest_ = std::min(slowest_, speeds_.back().sum);
      if (by_row) slowest_ = -kInfinity;
    }
  }

  // The first option to overtake the chosen one as the prices move; `to` counts from `begin`.
  Switch next_switch(std::size_t index) const {
    const OpenRow& open = rows_[index];
    const Option& chosen = options_[open.chosen];
    const Rate chosen_rate = speed(open, open.chosen);
    Switch first{kInfinity, static_cast<Row>(index), 0, false};
    if (chosen_rate.sum <= slowest_) return first;
    for (std::size_t option = open.begin; option < open.end; ++option) {
      const Rate option_rate = speed(open, option);
      if (option_rate.sum >= chosen_rate.sum) continue;
      const double closing = chosen_rate - option_rate;
      if (closing <= 0) continue;
      const Option& other = options_[option];
      const double lead =
          (chosen.value - other.value) - (problem_.charge(open.row, chosen.action, prices_) -
                                          problem_.charge(open.row, other.action, prices_));
      if (lead / closing >= first.at || is_basic(index, option)) continue;
      first = {lead / closing, first.row, static_cast<Row>(option - open.begin),
               other.value > chosen.value};
    }
    return first;
  }

  bool is_basic(std::size_t open, std::size_t option) const {
    for (std::size_t i = 0; i < size_ && fractions_[open] > 0; ++i) {
      if (is_fraction_of(i, open) && basis_[i].option == option) return true;
    }
    return false;
  }

  // Frees the prices from variable `leaving`, and moves them as far as that helps. False if they
  // could move for ever.
  bool step(std::size_t leaving) {
    aim(leaving);
    if (basis_[leaving].kind == Variable::kFraction) --fractions_[basis_[leaving].index];
    basis_[leaving].kind = Variable::kArtificial;

    Variable entering{Variable::kUnused, 0, 0};
    double distance = kInfinity;
    for (std::size_t limit = 0; limit < size_; ++limit) {
      if (direction_[limit] >= 0 || prices_[limit] / -direction_[limit] >= distance) continue;
      distance = prices_[limit] / -direction_[limit];
      entering.index = limit;
    }
    const Room before = room_;
    if (const std::optional<Switch> last = switch_rows(leaving, distance)) {
      distance = last->at;
      entering = {Variable::kFraction, last->row, rows_[last->row].begin + last->to};
    }
    if (distance == kInfinity) return false;
    for (std::size_t limit = 0; limit < size_; ++limit) {
      prices_[limit] = std::max(0.0, prices_[limit] + std::max(0.0, distance) * direction_[limit]);
    }
    for (std::size_t limit = 0; limit < size_; ++limit) {
      const double change = room_.left(limit) - before.left(limit);
      for (std::size_t i = 0; i < size_ && change != 0; ++i) {
        amounts_[i] += inverse_[i][limit] * change;
      }
    }
    pivot(leaving, entering);
    return true;
  }

  // Makes switches in order until one would cure the fault of `leaving`, and returns that one.
  // Returns nothing if `reach` comes first.
  std::optional<Switch> switch_rows(std::size_t leaving, double reach) {
    queue_.clear();
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      const Switch next = next_switch(index);
      if (next.at < reach) queue_.push_back(next);
    }
    std::make_heap(queue_.begin(), queue_.end());
    long double fault = std::abs(amounts_[leaving]) - errors_[leaving];
    while (!queue_.empty()) {
      std::pop_heap(queue_.begin(), queue_.end());
      const Switch made = queue_.back();
      queue_.pop_back();
      OpenRow& open = rows_[made.row];
      const std::size_t option = open.begin + made.to;
      fault -= problem_.weight(open.row) * (speed(open, open.chosen) - speed(open, option));
      // A row with fractions cannot switch whole, since they tie with its chosen option.
      if (fault <= 0 || fractions_[made.row] > 0) return made;
      choose(open, option);
      const Switch next = next_switch(made.row);
      if (next.at >= reach) continue;
      queue_.push_back(next);
      std::push_heap(queue_.begin(), queue_.end());
    }
    return std::nullopt;
  }

  // The weight of a variable in terms of basic variable `i`.
  double coefficient(std::size_t i, const Variable& variable) const {
    if (variable.kind != Variable::kFraction) return inverse_[i][variable.index];
    const OpenRow& open = rows_[variable.index];
    return rate(open.row, options_[variable.option].action, inverse_[i]) -
           rate(open.row, options_[open.chosen].action, inverse_[i]);
  }

  void pivot(std::size_t leaving, const Variable& entering) {
    const double scale = coefficient(leaving, entering);
    for (double& entry : inverse_[leaving]) entry /= scale;
    for (std::size_t i = 0; i < size_; ++i) {
      const double times = i == leaving ? 0 : coefficient(i, entering);
      if (times != 0) subtract_row(i, leaving, times);
      if (times != 0 || i == leaving) measure(i);
    }
    basis_[leaving] = entering;
    if (entering.kind == Variable::kFraction) {
      ++fractions_[entering.index];
    } else {
      prices_[entering.index] = 0;
    }
  }

  // Exact ties can make the method cycle. Lowering the options that are not in use by random
  // amounts ends that, and leaves the basis valid.
  void perturb(std::size_t round) {
    const Seed seed(round);
    double largest = 0;
    for (const Option& option : options_) largest = std::max(largest, std::abs(option.value));
    const double size = largest * std::pow(10.0, std::min(static_cast<double>(round), 9.0) - 14);
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      for (std::size_t option = rows_[index].begin; option < rows_[index].end; ++option) {
        if (option == rows_[index].chosen || is_basic(index, option)) continue;
        options_[option].value -= size * 0x1p-64 * static_cast<double>(seed.bits(option));
      }
    }
  }

  const Allocation& problem_;
  std::vector<OpenRow>& rows_;
  std::vector<Option>& options_;
  Room room_;
  std::vector<double>& prices_;
  std::size_t size_;
  std::vector<Variable> basis_;
  std::vector<std::vector<double>> inverse_;  // of the basis: a row for each variable
  std::vector<double> amounts_;               // each variable's value,
  std::vector<double> errors_;                // the most that rounding can add to it,
  std::vector<double> norms_;                 // and the length of its row of the inverse
  std::vector<double> rounding_;              // of each limit's room
  std::vector<Row> fractions_;                // how many each open row has in the basis
  std::vector<double> direction_;
  std::vector<Rate> speeds_;  // of each action; a negative size where it differs by row
  double slowest_ = 0;        // no option's speed is lower
  std::vector<Switch> queue_;
};

}  // namespace

std::optional<std::vector<Fraction>> solve_shortlist(const Allocation& problem,
                                                     Shortlist& shortlist, const Room& room,
                                                     std::vector<double>& prices,
                                                     Context& context) {
  Simplex simplex(problem, shortlist, room, prices);
  if (!simplex.solve(context)) return std::nullopt;
  return simplex.fractions();
}

}  // namespace costboost
