// Learning to rank within queries. Predictions are the margins.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/objective/objective.h"
#include "core/objective/queries.h"
#include "core/objective/rank_pairs.h"

namespace costboost {
namespace {

constexpr double kTiny = 1e-16;
// With drawn pairs, the positions whose bias is estimated.
constexpr std::size_t kBiasedPositions = 32;

// By position in a query: what concerns its row as the better of a pair, and as the worse.
using ByPosition = std::vector<std::array<double, 2>>;

// One thread's arrays, by rank.
struct Scratch {
  std::vector<Placed> order;
  std::vector<Row> ranks;  // by place
  std::vector<float> scores, gains, places, entries, powers, g, h;
};

template <Measure kMeasure>
class RankGradients {
 public:
  RankGradients(const Sample& sample, const RankingParams& params)
      : params_(params),
        queries_(sample),
        dcg_(queries_, kMeasure == Measure::kNdcg && params.exponential_gain,
             params.draws_pairs ? sample.rows() : params.pairs),
        unit_weight_(queries_.total_weight() / static_cast<double>(queries_.count())),
        covers_all_rows_(queries_.rows().size() == sample.rows()) {
    const std::size_t positions = params.draws_pairs ? kBiasedPositions : params.pairs;
    if (params.unbiased) bias_.assign(std::min(positions, queries_.longest()), {1, 1});
    if (params.draws_pairs) sort_by_label();
  }

  void operator()(Columns<const float> margins, Columns<Gradient> out, Seed seed,
                  Context& context) {
    if (!covers_all_rows_) std::fill_n(out[0], out.rows, Gradient{});
    std::vector<Scratch> scratch(context.workers());
    std::vector<ByPosition> costs(divide_up(queries_.count(), queries_.per_task()));
    context.for_ranges(queries_.count(), queries_.per_task(), [&](Range task, Context& inner) {
      ByPosition& own = costs[task.begin / queries_.per_task()];
      for (std::size_t query = task.begin; query < task.end; ++query) {
        own.resize(std::max(own.size(), std::min(bias_.size(), queries_.span(query).size())));
        differentiate(query, margins[0], out[0], seed.child(query), scratch[inner.worker()], own,
                      inner);
      }
    });
    update_bias(costs);
  }

 private:
  void sort_by_label() {
    for (std::size_t query = 0; query < queries_.count(); ++query) {
      const Range span = queries_.span(query);
      by_label_.resize(span.end);
      Row* places = &by_label_[span.begin];
      std::iota(places, places + span.size(), 0);
      std::stable_sort(places, places + span.size(),
                       [labels = &queries_.labels()[span.begin]](Row a, Row b) {
                         return labels[a] < labels[b];
                       });
    }
  }

  RankedQuery lay_out(std::size_t query, Scratch& s) const {
    const std::size_t size = s.order.size();
    for (std::vector<float>* array : {&s.scores, &s.gains, &s.places, &s.entries, &s.powers})
      array->resize(std::max(array->size(), size + kPairLanes));
    s.g.assign(size + kPairLanes, 0);
    s.h.assign(size + kPairLanes, 0);
    const float* gains = &dcg_.gains[queries_.span(query).begin];
    for (std::size_t rank = 0; rank < size; ++rank) {
      s.scores[rank] = -s.order[rank].value;
      s.gains[rank] = gains[s.order[rank].place];
    }
    if constexpr (kMeasure == Measure::kNdcg) {
      const double unit = dcg_.ideals[query] > 0 ? 1 / dcg_.ideals[query] : 0;
      for (std::size_t rank = 0; rank < size; ++rank)
        s.places[rank] = static_cast<float>(dcg_.discounts[rank] * unit);
    }
    if constexpr (kMeasure == Measure::kMap) {
      const double unit = 1 / std::max(1.0, std::accumulate(gains, gains + size, 0.0));
      double hits = 0;
      double reciprocals = 0;
      for (std::size_t rank = 0; rank < size; ++rank) {
        const double entry = unit / static_cast<double>(rank + 1);
        hits += s.gains[rank];
        reciprocals += s.gains[rank] * entry;
        s.places[rank] = static_cast<float>(hits * entry - reciprocals);
        s.entries[rank] = static_cast<float>(entry);
      }
    }
    const bool by_distance = params_.normalises_scores && s.scores[0] != s.scores[size - 1];
    return {size,
            s.scores.data(),
            s.gains.data(),
            s.places.data(),
            s.entries.data(),
            by_distance ? 1.0F : 0,
            by_distance ? 0.01F : 1};
  }

  void differentiate(std::size_t query, const float* margins, Gradient* out, Seed seed, Scratch& s,
                     ByPosition& costs, Context& context) const {
    queries_.rank(query, margins, context.isa(), s.order);
    const RankedQuery ranked = lay_out(query, s);
    double scale = queries_.weight(query) / unit_weight_;
    if (params_.draws_pairs) {
      add_drawn_pairs(query, ranked, seed, s, costs, context);
      if (params_.normalises) scale /= static_cast<double>(params_.pairs);
    } else {
      const double total = 2 * add_best_pairs(ranked, s, costs, context);
      if (params_.normalises && total > 0) scale *= std::log1p(total) / (kLn2 * total);
    }
    const Row* rows = &queries_.rows()[queries_.span(query).begin];
    const auto factor = static_cast<float>(scale);
    for (std::size_t rank = 0; rank < ranked.size; ++rank)
      out[rows[s.order[rank].place]] = {s.g[rank] * factor, s.h[rank] * factor};
  }

  // Each of the best-scored rows against every row below it.
  double add_best_pairs(const RankedQuery& ranked, Scratch& s, ByPosition& costs,
                        Context& context) const {
    constexpr std::size_t kAnchorsAtOnce = 64;
    const std::size_t anchors = std::min(params_.pairs, ranked.size - 1);
    double total = 0;
    for (std::size_t first = 0; first < anchors; first += kAnchorsAtOnce) {
      if (first > 0) context.checkpoint();
      total += vectorised<add_top_pairs<kMeasure>>(
          context.isa(), ranked, Range{first, std::min(anchors, first + kAnchorsAtOnce)},
          s.powers.data(), s.g.data(), s.h.data());
    }
    if (bias_.empty()) return total;
    s.ranks.clear();
    for (Row rank = 0; rank < ranked.size; ++rank) {
      if (s.order[rank].place < bias_.size()) s.ranks.push_back(rank);
    }
    for (auto i = s.ranks.begin(); i != s.ranks.end() && *i < anchors; ++i) {
      context.checkpoint();
      for (auto j = i + 1; j != s.ranks.end(); ++j) total += add_pair(ranked, *i, *j, 1, s, costs);
    }
    return total;
  }

  // Each row against some drawn from those with another label.
  void add_drawn_pairs(std::size_t query, const RankedQuery& ranked, Seed seed, Scratch& s,
                       ByPosition& costs, Context& context) const {
    const Row* places = &by_label_[queries_.span(query).begin];
    const float* labels = &queries_.labels()[queries_.span(query).begin];
    s.ranks.resize(ranked.size);
    for (Row rank = 0; rank < ranked.size; ++rank) s.ranks[s.order[rank].place] = rank;
    std::uint64_t draws = 0;
    for (Range tied; tied.end < ranked.size; tied.begin = tied.end) {
      while (tied.end < ranked.size && labels[places[tied.end]] == labels[places[tied.begin]])
        ++tied.end;
      const std::size_t others = ranked.size - tied.size();
      for (std::size_t pair = 0; others > 0 && pair < params_.pairs; ++pair) {
        for (std::size_t own = tied.begin; own < tied.end; ++own) {
          const std::size_t other = seed.below(draws++, others);
          const Row a = s.ranks[places[own]];
          const Row b = s.ranks[places[other + (other >= tied.begin ? tied.size() : 0)]];
          add_pair(ranked, at_most(a, b), at_least(a, b), 0, s, costs);
          if (draws % 65536 == 0) context.checkpoint();
        }
      }
    }
  }

  // Brings the pair of ranks i < j, which has been added `already` times, to its weight under the
  // biases of their positions (Hu and others 2019). Returns the change in its gradient's size.
  double add_pair(const RankedQuery& ranked, std::size_t i, std::size_t j, double already,
                  Scratch& s, ByPosition& costs) const {
    if (ranked.gains[i] == ranked.gains[j]) return 0;
    const float distance = ranked.scores[i] - ranked.scores[j];
    const float odds = vector_exp(-distance);
    const PairTerms pair = pair_terms<kMeasure>(ranked, i, j, odds);
    double times = 1;
    if (std::max(s.order[i].place, s.order[j].place) < bias_.size()) {
      const bool in_order = ranked.gains[i] > ranked.gains[j];
      const Row better = s.order[in_order ? i : j].place;
      const Row worse = s.order[in_order ? j : i].place;
      const double cost = (vector_log(1 + odds) + (in_order ? distance : 0)) * pair.weight;
      const double up = bias_[better][0];
      const double down = bias_[worse][1];
      if (down >= kTiny) costs[better][0] += cost / down;
      if (up >= kTiny) costs[worse][1] += cost / up;
      if (std::min(up, down) >= kTiny) times /= up * down;
    }
    const auto factor = static_cast<float>(times - already);
    s.g[i] -= pair.push * factor;
    s.g[j] += pair.push * factor;
    // Taking back most of a pair can round below zero.
    s.h[i] = at_least(s.h[i] + pair.curvature * factor, 0.0F);
    s.h[j] = at_least(s.h[j] + pair.curvature * factor, 0.0F);
    return magnitude(pair.push) * factor;
  }

  void update_bias(const std::vector<ByPosition>& costs) {
    ByPosition total(bias_.size());
    for (std::size_t side = 0; side < 2; ++side) {
      for (const ByPosition& task : costs) {
        for (std::size_t i = 0; i < task.size(); ++i) total[i][side] += task[i][side];
      }
      for (std::size_t i = 0; i < total.size() && total[0][side] >= kTiny; ++i)
        bias_[i][side] = std::pow(total[i][side] / total[0][side], 1 / (1 + params_.bias_norm));
    }
  }

  RankingParams params_;
  Queries queries_;
  Dcg dcg_;
  double unit_weight_;
  bool covers_all_rows_;
  std::vector<Row> by_label_;  // each query's places by rising label, for drawing pairs
  ByPosition bias_;            // empty unless it is estimated
};

template <Measure kMeasure>
class LambdaRank : public Objective {
 public:
  explicit LambdaRank(const RankingParams& params) : params_(params) {}

  Differentiator differentiator(const Sample& sample) const override {
    return RankGradients<kMeasure>(sample, params_);
  }

  // Every constant fits equally well.
  std::vector<float> base_score(const Sample& /*sample*/) const override { return {0}; }

 private:
  RankingParams params_;
};

}  // namespace

std::unique_ptr<Objective> make_lambdarank(const ObjectiveSpec& spec) {
  if (spec.outputs != 1) return nullptr;
  if (spec.name == "rank:pairwise")
    return std::make_unique<LambdaRank<Measure::kPairs>>(spec.ranking);
  if (spec.name == "rank:ndcg") return std::make_unique<LambdaRank<Measure::kNdcg>>(spec.ranking);
  if (spec.name == "rank:map") return std::make_unique<LambdaRank<Measure::kMap>>(spec.ranking);
  return nullptr;
}

}  // namespace costboost
