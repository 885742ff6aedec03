#include "fixtures.h"

#include <cmath>

#include "core/decide/calibration.h"
#include "core/decide/ranking.h"

namespace costboost {

TEST_CASE("a logistic line is recovered from its own probabilities") {
  std::vector<double> logits;
  std::vector<double> targets;
  for (int i = -50; i <= 50; ++i) {
    logits.push_back(i / 10.0);
    targets.push_back(1 / (1 + std::exp(-(0.7 + 0.4 * logits.back()))));
  }
  with_context(Resources{}, [&](Context& context) {
    const Line line = fit_logistic_line(logits.data(), {targets.data(), nullptr, nullptr},
                                        logits.size(), context);
    REQUIRE(std::abs(line.intercept - 0.7) < 1e-4);
    REQUIRE(std::abs(line.slope - 0.4) < 1e-4);
  });
}

TEST_CASE("a weighted profit curve adds up the rows on each side") {
  const std::vector<double> scores{0.5, 0.1, 0.5};
  const std::vector<double> below{3, 3, -10};
  const std::vector<double> above{1, 0, 0};
  const std::vector<double> weights{2, 1, 1};
  const Amounts amounts{below.data(), above.data(), weights.data()};
  std::vector<double> threshold(3);
  std::vector<double> profit(3);
  std::vector<double> share(3);
  with_context(Resources{}, [&](Context& context) {
    trace_profit(group_by_score(scores.data(), amounts, 3, context), amounts, 3,
                 {threshold.data(), profit.data(), share.data()});
  });
  REQUIRE(threshold == (std::vector<double>{0.1, 0.5, kInfinity}));
  REQUIRE(profit == (std::vector<double>{2, 5, -1}));
  REQUIRE(share == (std::vector<double>{1, 0.75, 0}));
}

}  // namespace costboost
