// The metrics that score the order within each query, and take the weighted mean over queries.
#include "core/metric/metric.h"

#include <algorithm>
#include <cmath>

#include "core/objective/queries.h"

namespace costboost {
namespace {

// One query's rows by falling prediction.
struct Ranking {
  std::size_t query;
  std::size_t first;    // its start in Queries::rows()
  const float* labels;  // by place
  const std::vector<Placed>& order;

  std::size_t size() const { return order.size(); }
  float label(std::size_t rank) const { return labels[order[rank].place]; }
};

// prepare(queries) gives a function that scores a ranking; queries that it scores NaN are left out.
template <class Prepare>
Metric mean_over_queries(Prepare prepare) {
  return {
      1, [prepare](const Targets& targets) -> Scorer {
        const Queries queries(Sample(targets, std::nullopt));
        return [queries, score = prepare(queries)](const Scored& scored, Context& context,
                                                   double* out) {
          const auto sum_task = [&](Range task) {
            std::array<double, 2> sums{};
            std::vector<Placed> order;
            for (std::size_t query = task.begin; query < task.end; ++query) {
              queries.rank(query, scored.predictions[0], context.isa(), order);
              const std::size_t first = queries.span(query).begin;
              const double value = score(Ranking{query, first, &queries.labels()[first], order});
              if (std::isnan(value)) continue;
              sums = {sums[0] + value * queries.weight(query), sums[1] + queries.weight(query)};
            }
            return sums;
          };
          std::array<double, 2> total{};
          for (const auto& sums : context.map_ranges(queries.count(), queries.per_task(), sum_task))
            total = {total[0] + sums[0], total[1] + sums[1]};
          *out = total[0] / total[1];
        };
      }};
}

template <class Score>
Metric mean_of_rankings(Score score) {
  return mean_over_queries([score](const Queries&) { return score; });
}

// `barren` is the score of a query without a relevant row.
Metric ndcg(std::size_t top, bool exponential, double barren) {
  return mean_over_queries([=](const Queries& queries) {
    return [=, dcg = Dcg(queries, exponential, top)](const Ranking& ranking) {
      double total = 0;
      for (std::size_t rank = 0; rank < std::min(top, ranking.size()); ++rank)
        total += dcg.gains[ranking.first + ranking.order[rank].place] * dcg.discounts[rank];
      return dcg.ideals[ranking.query] > 0 ? total / dcg.ideals[ranking.query] : barren;
    };
  });
}

double average_precision(const Ranking& ranking, std::size_t top, double barren) {
  double hits = 0;
  double total = 0;
  for (std::size_t rank = 0; rank < ranking.size(); ++rank) {
    hits += ranking.label(rank);
    if (rank < top) total += ranking.label(rank) * hits / static_cast<double>(rank + 1);
  }
  return hits > 0 ? total / std::min(hits, static_cast<double>(top)) : barren;
}

double precision(const Ranking& ranking, std::size_t top) {
  const std::size_t shown = std::min(top, ranking.size());
  double hits = 0;
  for (std::size_t rank = 0; rank < shown; ++rank) hits += ranking.label(rank);
  return hits / static_cast<double>(shown);
}

// Calls visit(ranks) for each run of tied predictions, from the top.
template <class Visit>
void for_ties(const Ranking& ranking, Visit visit) {
  for (Range tied; tied.end < ranking.size(); tied.begin = tied.end) {
    while (tied.end < ranking.size() &&
           ranking.order[tied.end].value == ranking.order[tied.begin].value)
      ++tied.end;
    visit(tied);
  }
}

// Among pairs with different labels, the share that is in order; a tie counts half.
double concordance(const Ranking& ranking) {
  std::vector<float> labels(ranking.labels, ranking.labels + ranking.size());
  std::sort(labels.begin(), labels.end(), std::greater<>());
  const auto better_than = [&](std::size_t rank) {
    return static_cast<std::size_t>(
        std::lower_bound(labels.begin(), labels.end(), ranking.label(rank), std::greater<>()) -
        labels.begin());
  };
  // A Fenwick tree of the rows passed so far, by their place among the labels.
  std::vector<Row> passed(ranking.size() + 1, 0);
  double pairs = 0;
  double in_order = 0;
  const auto count_better = [&](Range tied) {
    for (std::size_t rank = tied.begin; rank < tied.end; ++rank) {
      for (std::size_t i = better_than(rank); i > 0; i &= i - 1) in_order += passed[i];
    }
  };
  for_ties(ranking, [&](Range tied) {
    count_better(tied);
    for (std::size_t rank = tied.begin; rank < tied.end; ++rank) {
      const std::size_t better = better_than(rank);
      pairs += static_cast<double>(better);
      for (std::size_t i = better + 1; i < passed.size(); i += i & (0 - i)) ++passed[i];
    }
    count_better(tied);
  });
  return in_order / (2 * pairs);
}

double precision_area(const Ranking& ranking) {
  Counts seen;
  double area = 0;
  for_ties(ranking, [&](Range tied) {
    const Counts before = seen;
    for (std::size_t rank = tied.begin; rank < tied.end; ++rank)
      seen = {seen.positive + ranking.label(rank), seen.negative + 1 - ranking.label(rank)};
    area += precision_integral(before, seen);
  });
  return seen.negative > 0 ? area / seen.positive : kMissing;
}

}  // namespace

std::optional<Metric> make_ranking_metric(const MetricSpec& spec) {
  const std::string& name = spec.name;
  if (name == "auc" && spec.by_query) return mean_of_rankings(concordance);
  if (name == "aucpr" && spec.by_query) return mean_of_rankings(precision_area);
  const auto top = static_cast<std::size_t>(std::clamp(shape_of(spec.shapes, 0), 1.0F, 0x1p31F));
  const double barren = spec.barren_score;
  if (name == "ndcg") return ndcg(top, spec.exponential_gain, barren);
  if (name == "map")
    return mean_of_rankings(
        [=](const Ranking& ranking) { return average_precision(ranking, top, barren); });
  if (name == "pre")
    return mean_of_rankings([=](const Ranking& ranking) { return precision(ranking, top); });
  return std::nullopt;
}

}  // namespace costboost
