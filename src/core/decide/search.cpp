#include "core/decide/search.h"

#include <algorithm>
#include <numeric>

namespace costboost {
namespace {

constexpr std::size_t kMostRows = 200;
constexpr std::size_t kMostWork = 20000000;

// An allocation's total is the relaxation's, less each row's `gap` to its best net value, less the
// worth of the room left over. Both losses are positive, so the gaps so far bound a branch.
struct Choice {
  double gap;
  Row action;
};

class Search {
 public:
  Search(const Allocation& problem, const std::vector<double>& prices, std::vector<Row>& actions,
         Context& context)
      : problem_(problem),
        prices_(prices),
        actions_(actions),
        room_(problem, actions),
        context_(context) {
    pick_rows();
    double gaps = 0;
    for (const Row row : rows_) {
      choices_.push_back(choices_of(row));
      for (const Choice& choice : choices_.back()) {
        if (choice.action == actions[row]) gaps += choice.gap;
      }
    }
    if (!room_.any_exceeded()) least_loss_ = gaps + unused_worth();
    for (const Row row : rows_) room_.take(row, actions[row], -1);
    trial_.resize(rows_.size());
    reserve_least_uses();
  }

  bool run() {
    branch(0, 0);
    return least_loss_ < kInfinity;
  }

 private:
  // Best first.
  std::vector<Choice> choices_of(Row row) const {
    std::vector<Choice> choices;
    for (Row action = 0; action < problem_.actions(); ++action) {
      const double net = problem_.value(row, action) - problem_.charge(row, action, prices_);
      choices.push_back({-net, action});
    }
    std::stable_sort(choices.begin(), choices.end(),
                     [](const Choice& a, const Choice& b) { return a.gap < b.gap; });
    const double best = choices[0].gap;
    for (Choice& choice : choices) choice.gap -= best;
    return choices;
  }

  // The closest calls come last, since the search varies the last rows most.
  void pick_rows() {
    std::vector<Switch> calls;
    for (Row row = 0; row < problem_.rows; ++row) {
      if (row % kRowsBetweenChecks == 0) context_.checkpoint();
      const std::vector<Choice> choices = choices_of(row);
      calls.push_back({choices[0].action == actions_[row] ? choices[1].gap : 0, row, 0, false});
    }
    const auto first = calls.end() - static_cast<std::ptrdiff_t>(std::min(kMostRows, calls.size()));
    std::nth_element(calls.begin(), first, calls.end());
    std::sort(first, calls.end());
    for (auto call = first; call != calls.end(); ++call) rows_.push_back(call->row);
  }

  void reserve_least_uses() {
    reserved_.assign(rows_.size() + 1, std::vector<double>(problem_.limits()));
    for (std::size_t depth = rows_.size(); depth-- > 0;) {
      for (std::size_t limit = 0; limit < problem_.limits(); ++limit) {
        double least = kInfinity;
        for (std::size_t action = 0; action < problem_.actions(); ++action) {
          least = std::min(least, problem_.use(rows_[depth], action, limit));
        }
        reserved_[depth][limit] = reserved_[depth + 1][limit] + least;
      }
    }
  }

  double unused_worth() const {
    double worth = 0;
    for (std::size_t limit = 0; limit < problem_.limits(); ++limit) {
      worth += prices_[limit] * room_.left(limit);
    }
    return worth;
  }

  void branch(std::size_t depth, double gaps) {
    if (++work_ % kRowsBetweenChecks == 0) context_.checkpoint();
    for (std::size_t limit = 0; limit < problem_.limits(); ++limit) {
      if (room_.left(limit) + room_.rounding(limit) < reserved_[depth][limit]) return;
    }
    if (depth == rows_.size()) {
      if (gaps + unused_worth() >= least_loss_ * (1 - 1e-9)) return;
      least_loss_ = gaps + unused_worth();
      for (std::size_t i = 0; i < rows_.size(); ++i) actions_[rows_[i]] = trial_[i];
      return;
    }
    for (const Choice& choice : choices_[depth]) {
      if (gaps + choice.gap >= least_loss_ || work_ * problem_.limits() > kMostWork) return;
      trial_[depth] = choice.action;
      room_.take(rows_[depth], choice.action, 1);
      branch(depth + 1, gaps + choice.gap);
      room_.take(rows_[depth], choice.action, -1);
    }
  }

  const Allocation& problem_;
  const std::vector<double>& prices_;
  std::vector<Row>& actions_;
  Room room_;
  Context& context_;
  std::vector<Row> rows_;
  std::vector<std::vector<Choice>> choices_;
  std::vector<std::vector<double>> reserved_;  // the least that the rows from a depth on can use
  std::vector<Row> trial_;
  double least_loss_ = kInfinity;
  std::size_t work_ = 0;
};

}  // namespace

bool search_close_calls(const Allocation& problem, const std::vector<double>& prices,
                        std::vector<Row>& actions, Context& context) {
  return Search(problem, prices, actions, context).run();
}

}  // namespace costboost
