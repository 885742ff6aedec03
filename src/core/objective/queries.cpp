#include "core/objective/queries.h"

#include <array>
#include <cmath>
#include <functional>

#include "core/base/sort.h"

namespace costboost {
namespace {

constexpr std::size_t kLanes = 16;
constexpr std::size_t kMostCounted = 256;

// A short list is sorted fastest by counting the items that come before each one.
COSTBOOST_INLINE void count_ranks(const float* values, std::size_t count, Placed* __restrict out) {
  for (std::size_t first = 0; first < count; first += kLanes) {
    const float* own = values + first;
    const std::size_t end = std::min(count, first + kLanes);
    std::array<std::int32_t, kLanes> ranks{};
    for (std::size_t j = 0; j < first; ++j) {
#pragma GCC unroll 1
      for (std::size_t i = 0; i < kLanes; ++i) ranks[i] += values[j] <= own[i] ? 1 : 0;
    }
    for (std::size_t j = first; j < count; ++j) {
      const auto lane = static_cast<std::int32_t>(j - first);
#pragma GCC unroll 1
      for (std::int32_t i = 0; i < std::int32_t{kLanes}; ++i) {
        ranks[static_cast<std::size_t>(i)] +=
            static_cast<std::int32_t>(values[j] < own[i]) |
            (static_cast<std::int32_t>(values[j] == own[i]) & static_cast<std::int32_t>(lane < i));
      }
    }
    for (std::size_t i = first; i < end; ++i)
      out[ranks[i - first]] = {values[i], static_cast<Row>(i)};
  }
}

}  // namespace

Queries::Queries(const Sample& sample) {
  const Targets& targets = sample.targets();
  for (Row row = 0; row < sample.rows(); ++row) {
    if (sample.weight(row) <= 0) continue;
    if (rows_.empty() ||
        (!targets.queries.empty() && targets.queries[row] != targets.queries[rows_.back()])) {
      starts_.push_back(rows_.size());
      weights_.push_back(0);
    }
    rows_.push_back(row);
    labels_.push_back(targets.labels[row]);
    weights_.back() += sample.weight(row);
  }
  starts_.push_back(rows_.size());
  for (std::size_t query = 0; query < count(); ++query) {
    weights_[query] /= static_cast<double>(span(query).size());
    longest_ = std::max(longest_, span(query).size());
  }
}

double Queries::total_weight() const {
  return std::accumulate(weights_.begin(), weights_.end(), 0.0);
}

void Queries::rank(std::size_t query, const float* scores, Isa isa,
                   std::vector<Placed>& order) const {
  const Row* rows = &rows_[starts_[query]];
  const std::size_t size = span(query).size();
  // Subtracting from zero leaves no -0, which the sort would tell from 0.
  const auto value = [&](std::size_t i) {
    if (std::isnan(scores[rows[i]])) throw Error("A score is not a number, so it has no rank.");
    return 0 - scores[rows[i]];
  };
  order.resize(size);
  if (size > kMostCounted) {
    for (Row i = 0; i < size; ++i) order[i] = {value(i), i};
    sort_by_value(order);
    return;
  }
  std::array<float, kMostCounted + kLanes> values;
  for (std::size_t i = 0; i < size; ++i) values[i] = value(i);
  std::fill_n(&values[size], kLanes, 0);
  vectorised<count_ranks>(isa, values.data(), size, order.data());
}

Dcg::Dcg(const Queries& queries, bool exponential, std::size_t top) : gains(queries.labels()) {
  if (exponential) {
    for (float& gain : gains) gain = std::exp2(gain) - 1;
  }
  for (std::size_t rank = 0; rank < queries.longest(); ++rank)
    discounts.push_back(1 / std::log2(static_cast<double>(rank + 2)));
  std::vector<float> best;
  for (std::size_t query = 0; query < queries.count(); ++query) {
    const Range span = queries.span(query);
    best.assign(gains.data() + span.begin, gains.data() + span.end);
    std::sort(best.begin(), best.end(), std::greater<>());
    best.resize(std::min(top, best.size()));
    ideals.push_back(std::inner_product(best.begin(), best.end(), discounts.begin(), 0.0));
  }
}

}  // namespace costboost
