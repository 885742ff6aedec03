#include "fixtures.h"

#include <algorithm>
#include <atomic>

#include "core/base/math.h"
#include "core/data/threshold.h"

namespace costboost {

TEST_CASE("exp and log agree with the standard library") {
  double exp_error = 0;
  double log_error = 0;
  for (std::size_t i = 0; i < 20000; ++i) {
    const auto x = static_cast<float>(uniform(Seed(1), i) * 160 - 80);
    const float power = vector_exp(x);
    exp_error = std::max(exp_error, std::abs(power / std::exp(static_cast<double>(x)) - 1));
    log_error =
        std::max(log_error, std::abs(vector_log(power) / std::log(static_cast<double>(power)) - 1));
  }
  CHECK(exp_error < 6e-8);
  CHECK(log_error < 3e-7);
  CHECK(std::isfinite(vector_exp(1e30F)));
  CHECK(vector_exp(-1e30F) == 0);
}

TEST_CASE("a threshold lies between its values and acts as a float where it can") {
  for (std::size_t i = 0; i < 3000; ++i) {
    const double low = (uniform(Seed(3), i) - 0.5) * std::pow(10, static_cast<double>(i % 90) - 45);
    const double high = low + std::abs(low) * std::pow(10, 1 - static_cast<double>(i % 13));
    for (const double threshold : {threshold_at(low, high), threshold_between(low, high)}) {
      REQUIRE(low < threshold);
      REQUIRE(threshold <= high);
      if (static_cast<float>(low) < static_cast<float>(high) && std::abs(high) < 1e38) {
        REQUIRE(static_cast<float>(std::nextafter(threshold, -kInfinity)) <
                static_cast<float>(threshold));
      }
    }
  }
}

TEST_CASE("every task runs once, nested loops too") {
  std::vector<std::atomic<int>> visits(600);
  with_context(with_threads(5), [&](Context& context) {
    for (int repeat = 0; repeat < 50; ++repeat) {
      context.for_each(60, [&](std::size_t i, Context& inner) {
        inner.for_each(10, [&](std::size_t j, Context&) { ++visits[10 * i + j]; });
      });
    }
  });
  CHECK(std::count(visits.begin(), visits.end(), 50) == 600);
}

TEST_CASE("a failure or an interrupt reaches the caller and releases waiting tasks") {
  const auto wait_for_ever = [](std::size_t, Context& inner) {
    inner.wait_until([] { return false; });
  };
  const auto fail_last = [&](Context& context) {
    context.in_order(3, [&](std::size_t i, Context& inner) {
      if (i == 2) throw Error("failed");
      wait_for_ever(i, inner);
    });
  };
  CHECK_THROWS_AS(with_context(with_threads(3), fail_last), Error);

  Resources resources = with_threads(3);
  resources.poll = [] { throw std::domain_error("interrupted"); };
  CHECK_THROWS_AS(
      with_context(resources, [&](Context& context) { context.in_order(9, wait_for_ever); }),
      std::domain_error);
}

}  // namespace costboost
