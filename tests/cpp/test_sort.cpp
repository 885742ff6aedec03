#include "fixtures.h"

#include <algorithm>

#include "core/base/shared_sort.h"

namespace costboost {
namespace {

// By `shape`: even, tied, of every magnitude, nearly equal with outliers, or constant.
double awkward(std::size_t shape, std::size_t i) {
  const double u = uniform(Seed(shape), i);
  const std::array shapes{u - 0.3, std::floor(u * 900) / 7 - 60.1,
                          (u - 0.5) * std::pow(10, static_cast<double>(i % 600) - 300),
                          i % 97 == 0 ? std::copysign(kInfinity, u - 0.5) : 1 + u * 1e-12, 4.0};
  return shapes.at(shape);
}

constexpr std::size_t kShapes = 5;

}  // namespace

TEST_CASE("the radix and sample sorts are stable sorts") {
  struct Item {
    double value;
    std::size_t index;
  };
  const auto same = [](const Item& a, const Item& b) { return a.index == b.index; };
  for (std::size_t shape = 0; shape < kShapes; ++shape) {
    for (const std::size_t count : {0U, 1U, 40U, 300U, 40000U}) {
      const auto make = [shape](std::size_t i) { return Item{awkward(shape, i), i}; };
      std::vector<Item> items;
      for (std::size_t i = 0; i < count; ++i) items.push_back(make(i));
      std::vector<Item> expected = items;
      std::stable_sort(expected.begin(), expected.end(),
                       [](const Item& a, const Item& b) { return a.value < b.value; });
      sort_by_value(items);
      CHECK(std::equal(expected.begin(), expected.end(), items.begin(), same));
      with_context(with_threads(3), [&](Context& context) {
        CHECK(std::equal(expected.begin(), expected.end(),
                         sorted_by_value(count, context, make).data(), same));
      });
    }
  }
}

TEST_CASE("sorting the ends agrees there with sorting everything") {
  for (std::size_t count = 1; count < 900; count += 13) {
    std::vector<std::uint64_t> keys(count);
    for (std::size_t i = 0; i < count; ++i) keys[i] = Seed(count).below(i, 50) << 32 | i;
    std::vector<std::uint64_t> expected = keys;
    std::sort(expected.begin(), expected.end());
    const std::size_t ends = std::min<std::size_t>(count, 63);
    sort_ends(keys.data(), count, ends, ends, Buffer<std::uint64_t>(count).data());
    CHECK(std::equal(keys.data(), keys.data() + ends, expected.data()));
    CHECK(std::equal(keys.data() + count - ends, keys.data() + count,
                     expected.data() + count - ends));
  }
}

TEST_CASE("the grid search for cuts agrees with a plain count") {
  for (std::size_t shape = 0; shape < kShapes; ++shape) {
    for (const std::size_t count : {0U, 1U, 2U, 255U}) {
      std::vector<double> cuts;
      std::vector<double> values{kMissing, -kInfinity, kInfinity, 0};
      for (std::size_t i = 0; i < count; ++i) {
        cuts.push_back(awkward(shape, i));
        values.insert(values.end(),
                      {cuts[i], std::nextafter(cuts[i], -kInfinity), awkward(shape, count + i)});
      }
      std::sort(cuts.begin(), cuts.end());
      std::size_t wrong = 0;
      CutSearch(cuts).find(
          values.size(), best_isa(), [&](std::size_t i) { return values[i]; },
          [&](std::size_t i, std::size_t rank) {
            const auto plain = std::count_if(cuts.begin(), cuts.end(),
                                             [&](double cut) { return cut <= values[i]; });
            wrong += rank == static_cast<std::size_t>(plain) ? 0 : 1;
          });
      CHECK(wrong == 0);
    }
  }
}

}  // namespace costboost
