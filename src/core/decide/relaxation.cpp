// Prices from a sample settle the action of nearly every row. Only the closest calls go to the
// simplex method, and one more pass proves that the others were right. The sample is solved in the
// same way, so the work is a few passes over the values (after Portnoy and Koenker, 1997).
#include "core/decide/relaxation.h"

#include "core/base/random.h"

#include <algorithm>

namespace costboost {
namespace {

constexpr std::size_t kGrowth = 4;

// Prices at which a typical use of each limit costs 1. Empty if all rows use alike.
std::vector<double> unit_prices(const Allocation& problem) {
  constexpr std::size_t kRows = 1000;
  std::vector<double> units(problem.limits(), kInfinity);
  bool by_row = false;
  for (const std::vector<Use>& uses : problem.uses) {
    for (const Use& use : uses) {
      double total = 0;
      for (std::size_t i = 0; i < kRows; ++i) total += use.of(piece(problem.rows, kRows, i).begin);
      units[use.limit] = std::min(units[use.limit], kRows / total);
      by_row = by_row || use.cell.step > 0;
    }
  }
  std::replace(units.begin(), units.end(), kInfinity, 1.0);
  return by_row ? units : std::vector<double>();
}

class Sifter {
 public:
  Sifter(const Allocation& problem, Context& context)
      : problem_(problem),
        sample_(problem_without_rows(problem)),
        context_(context),
        values_(problem.actions()),
        nets_(problem.actions()),
        margins_into_(problem.actions()),
        margins_out_of_(problem.actions()),
        units_(unit_prices(problem)),
        result_{std::vector<double>(problem.limits()), std::vector<Row>(problem.rows), {}} {}

  // Solves for one row in `stride`. False, with the prices unchanged, if that is impossible.
  bool solve(std::size_t stride) {
    scale_limits(stride);
    const std::size_t rows = problem_.rows / stride;
    // The errors of a sample grow with the square root. Costs by row may be skewed, and err more.
    const double error = std::sqrt(static_cast<double>(rows * problem_.limits()));
    auto wanted = static_cast<std::size_t>(std::max((units_.empty() ? 12 : 100) * error, 1.0));
    for (;; wanted *= 2) {
      set_margins(wanted, stride);
      Room room(sample_);
      Shortlist shortlist = close_calls(stride, room);
      std::vector<double> prices = result_.prices;
      const auto fractions = solve_shortlist(sample_, shortlist, room, prices, context_);
      if (!fractions) {
        if (shortlist.options.size() == rows * problem_.actions()) return false;
        continue;
      }
      const std::size_t wrong = count_wrong(stride, shortlist, prices);
      // Prices that misplace many rows may be further off than the sample's were.
      if (wrong <= wanted) result_.prices = prices;
      if (wrong > 0) continue;
      result_.fractions = *fractions;
      return true;
    }
  }

  Relaxation& result() { return result_; }

 private:
  static Allocation problem_without_rows(const Allocation& problem) {
    return {problem.rows, problem.values, problem.weights, {}, problem.uses, problem.allowed};
  }

  // One row from each run of `stride`, at random, since tables often repeat in cycles.
  template <class Body>
  void for_sample(std::size_t stride, const Body& body) {
    const Seed seed(stride);
    for (std::size_t run = 0; run < problem_.rows / stride; ++run) {
      if (run % kRowsBetweenChecks == 0) context_.checkpoint();
      body(stride == 1 ? run : run * stride + seed.below(run, stride));
    }
  }

  double sample_weight(std::size_t stride) {
    double total = 0;
    for_sample(stride, [&](std::size_t row) { total += problem_.weight(row); });
    return total;
  }

  void scale_limits(std::size_t stride) {
    if (all_weight_ == 0) all_weight_ = sample_weight(1);
    const double share = stride == 1 ? 1 : sample_weight(stride) / all_weight_;
    for (std::size_t limit = 0; limit < problem_.limits(); ++limit) {
      sample_.allowed[limit] = problem_.allowed[limit] * share;
    }
  }

  // Fills `values_` and `nets_` for a row, and returns its best action. A value here is minus the
  // loss against the unlimited action. It is never 0 for another action, and it is a few units of
  // rounding larger for each later row, which puts ties in order.
  std::size_t rank(std::size_t row, const std::vector<double>& prices) {
    const std::size_t unlimited = problem_.unlimited[row];
    const double top = problem_.value(row, unlimited);
    const double stretch = 1 + 0x1p-50 * static_cast<double>(problem_.rows - row);
    std::size_t best = 0;
    double highest = -kInfinity;
    for (std::size_t action = 0; action < problem_.actions(); ++action) {
      const double least = action == unlimited ? 0 : 1e-100 * static_cast<double>(action + 1);
      values_[action] = -stretch * std::max(top - problem_.value(row, action), least);
      nets_[action] = values_[action] - problem_.charge(row, action, prices);
      best = nets_[action] > highest ? action : best;
      highest = std::max(highest, nets_[action]);
    }
    return best;
  }

  // How far a ranked row is from switching. A price moves a row in proportion to its use, so large
  // rows count as nearer.
  double distance(std::size_t row, std::size_t best, std::size_t action) const {
    const double gap = nets_[best] - nets_[action];
    if (units_.empty()) return gap;
    return gap / (problem_.charge(row, best, units_) + problem_.charge(row, action, units_) + 1e-9);
  }

  // Sets the margins, so that about `wanted` options of the sample are close calls.
  void set_margins(std::size_t wanted, std::size_t stride) {
    const std::size_t each = wanted / problem_.actions() + 1;
    const std::size_t thinning = each / 128 + 1;
    std::vector<std::vector<double>> into(problem_.actions());
    std::vector<std::vector<double>> out_of(problem_.actions());
    for_sample(stride * thinning, [&](std::size_t row) {
      const std::size_t best = rank(row, result_.prices);
      for (std::size_t action = 0; action < problem_.actions(); ++action) {
        if (action == best) continue;
        into[action].push_back(distance(row, best, action));
        out_of[best].push_back(into[action].back());
      }
    });
    const auto margin = [count = each / thinning](std::vector<double>& distances) {
      if (count >= distances.size()) return kInfinity;
      const auto nth = distances.begin() + static_cast<std::ptrdiff_t>(count);
      std::nth_element(distances.begin(), nth, distances.end());
      return *nth;
    };
    std::transform(into.begin(), into.end(), margins_into_.begin(), margin);
    std::transform(out_of.begin(), out_of.end(), margins_out_of_.begin(), margin);
  }

  // Gives each row its best action, and lists those that have others within the margins.
  Shortlist close_calls(std::size_t stride, Room& room) {
    Shortlist list;
    for_sample(stride, [&](std::size_t row) {
      const std::size_t best = rank(row, result_.prices);
      result_.actions[row] = static_cast<Row>(best);
      room.take(row, best, problem_.weight(row));
      const std::size_t begin = list.options.size();
      for (std::size_t action = 0; action < problem_.actions(); ++action) {
        const double margin = std::max(margins_out_of_[best], margins_into_[action]);
        if (distance(row, best, action) <= margin && action != best) {
          list.options.push_back({values_[action], static_cast<Row>(action)});
        }
      }
      const std::size_t chosen = list.options.size();
      if (chosen == begin) return;
      list.options.push_back({values_[best], static_cast<Row>(best)});
      list.rows.push_back({begin, chosen + 1, chosen, static_cast<Row>(row)});
    });
    return list;
  }

  // Takes over the shortlist's choices, and counts the rows whose best action it lacked.
  std::size_t count_wrong(std::size_t stride, const Shortlist& list,
                          const std::vector<double>& prices) {
    std::size_t wrong = 0;
    auto open = list.rows.begin();
    for_sample(stride, [&](std::size_t row) {
      const std::size_t best = rank(row, prices);
      bool listed = false;
      if (open != list.rows.end() && open->row == row) {
        result_.actions[row] = list.options[open->chosen].action;
        for (std::size_t option = open->begin; option < open->end; ++option) {
          listed = listed || list.options[option].action == best;
        }
        ++open;
      }
      wrong += static_cast<std::size_t>(!listed && nets_[best] > nets_[result_.actions[row]]);
    });
    return wrong;
  }

  const Allocation& problem_;
  Allocation sample_;  // with the limits in proportion
  Context& context_;
  double all_weight_ = 0;
  std::vector<double> values_;
  std::vector<double> nets_;
  std::vector<double> margins_into_;  // for each action, since their prices are not equally sure
  std::vector<double> margins_out_of_;
  std::vector<double> units_;
  Relaxation result_;
};

}  // namespace

Relaxation relax(const Allocation& problem, Context& context) {
  Sifter sifter(problem, context);
  std::size_t stride = 1;
  while (problem.rows / stride >= kGrowth * (16 + problem.limits() / 4)) stride *= kGrowth;
  for (; stride > 1; stride /= kGrowth) sifter.solve(stride);
  if (!sifter.solve(1)) fail_impossible_limits();
  return std::move(sifter.result());
}

}  // namespace costboost
