// Prices from a sample settle the action of nearly every row. Only the closest calls go to the
// simplex method, and one more pass proves that the others were right. The sample is solved in the
// same way, so the work is a few passes over the values (after Portnoy and Koenker, 1997).
#include "core/decide/relaxation.h"

#include "core/base/random.h"

#include <algorithm>

namespace costboost {
namespace {

constexpr std::size_t kGrowth = 4;
constexpr std::size_t kFewestRows = 16;

class Sifter {
 public:
  Sifter(const Allocation& problem, Context& context)
      : problem_(problem),
        sample_(problem_without_rows(problem)),
        context_(context),
        values_(problem.actions()),
        nets_(problem.actions()),
        result_{std::vector<double>(problem.limits()), std::vector<Row>(problem.rows), {}} {}

  // Solves for one row in `stride`. False, with the prices unchanged, if that is impossible.
  bool solve(std::size_t stride) {
    scale_limits(stride);
    const std::size_t rows = problem_.rows / stride;
    auto wanted = static_cast<std::size_t>(
        8 * std::sqrt(static_cast<double>(rows) * static_cast<double>(problem_.limits())));
    for (;; wanted *= kGrowth) {
      const double margin = margin_for(wanted, stride);
      Room room(sample_);
      Shortlist shortlist = close_calls(stride, margin, room);
      std::vector<double> prices = result_.prices;
      const auto fractions = solve_shortlist(sample_, shortlist, room, prices, context_);
      if (!fractions) {
        if (margin == kInfinity) return false;
        continue;
      }
      const std::size_t wrong = count_wrong(stride, shortlist, prices);
      if (wrong < wanted) result_.prices = prices;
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

  // About `wanted` options of the sample are within this much of their row's best.
  double margin_for(std::size_t wanted, std::size_t stride) {
    const std::size_t thinning = wanted / 512 + 1;
    std::vector<double> gaps;
    for_sample(stride * thinning, [&](std::size_t row) {
      const std::size_t best = rank(row, result_.prices);
      for (std::size_t action = 0; action < problem_.actions(); ++action) {
        if (action != best) gaps.push_back(nets_[best] - nets_[action]);
      }
    });
    if (wanted / thinning >= gaps.size()) return kInfinity;
    const auto nth = gaps.begin() + static_cast<std::ptrdiff_t>(wanted / thinning);
    std::nth_element(gaps.begin(), nth, gaps.end());
    return *nth;
  }

  // Gives each row its best action, and lists those that have others within `margin` of it.
  Shortlist close_calls(std::size_t stride, double margin, Room& room) {
    Shortlist list;
    for_sample(stride, [&](std::size_t row) {
      const std::size_t best = rank(row, result_.prices);
      result_.actions[row] = static_cast<Row>(best);
      room.take(row, best, problem_.weight(row));
      const auto is_close = [&](double net) { return nets_[best] - net <= margin; };
      if (std::count_if(nets_.begin(), nets_.end(), is_close) < 2) return;
      OpenRow open{list.options.size(), 0, 0, static_cast<Row>(row)};
      for (std::size_t action = 0; action < problem_.actions(); ++action) {
        if (action == best) open.chosen = list.options.size();
        if (is_close(nets_[action])) {
          list.options.push_back({values_[action], static_cast<Row>(action)});
        }
      }
      open.end = list.options.size();
      list.rows.push_back(open);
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
  Relaxation result_;
};

}  // namespace

Relaxation relax(const Allocation& problem, Context& context) {
  Sifter sifter(problem, context);
  std::size_t stride = 1;
  while (problem.rows / stride >= kGrowth * kFewestRows) stride *= kGrowth;
  for (; stride > 1; stride /= kGrowth) sifter.solve(stride);
  if (!sifter.solve(1)) fail_impossible_limits();
  return std::move(sifter.result());
}

}  // namespace costboost
