// What each action earns under each outcome, and the Bayes rule that follows.
#pragma once

#include "core/base/types.h"

#include <cmath>
#include <memory>
#include <vector>

namespace costboost {

// One value for all rows (`step` 0), or one for each (`step` 1).
struct PayoffCell {
  const double* values;
  std::size_t step;
  std::shared_ptr<const void> owner = nullptr;  // keeps the values alive, unless the caller does
};

struct Payoffs {
  std::size_t actions = 0;
  std::size_t outcomes = 0;
  std::vector<PayoffCell> cells;  // outcome by outcome

  double at(std::size_t row, std::size_t action, std::size_t outcome) const {
    const PayoffCell& cell = cells[outcome * actions + action];
    return cell.values[row * cell.step];
  }

  // `probability(outcome)` is that of the row.
  template <class Probability>
  double expected(std::size_t row, std::size_t action, const Probability& probability) const {
    double total = 0;
    for (std::size_t k = 0; k < outcomes; ++k) total += probability(k) * at(row, action, k);
    return total;
  }

  // The action of highest expected profit. With two outcomes a tie goes to the action that wins at
  // a slightly higher probability, as in `prob >= threshold`; any other tie goes to the first
  // action.
  template <class Probability>
  std::size_t best_action(std::size_t row, const Probability& probability) const {
    std::size_t best = 0;
    for (std::size_t action = 1; action < actions; ++action) {
      const auto edge = [&](std::size_t k) { return at(row, action, k) - at(row, best, k); };
      double advantage = 0;
      double stake = 0;
      for (std::size_t k = 0; k < outcomes; ++k) {
        advantage += probability(k) * edge(k);
        stake += probability(k) * std::abs(edge(k));
      }
      // 3/13 is not exactly a double, and must still count as the threshold.
      const bool tied = std::abs(advantage) <= stake * 0x1p-46;
      const bool better = tied ? outcomes == 2 && edge(1) > edge(0) : advantage > 0;
      best += (action - best) * static_cast<std::size_t>(better);  // a branch would be a coin flip
    }
    return best;
  }
};

// Probabilities outcome by outcome. With two outcomes, one column may stand for the second.
template <class Real>
struct Probabilities {
  const Real* values;
  std::size_t rows;
  std::size_t columns;

  auto of_row(std::size_t row) const {
    return [*this, row](std::size_t outcome) -> double {
      if (columns > 1) return values[outcome * rows + row];
      return outcome == 1 ? values[row] : 1.0 - values[row];
    };
  }
};

}  // namespace costboost
