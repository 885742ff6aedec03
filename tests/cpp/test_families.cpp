#include "fixtures.h"

#include <cmath>

#include "core/boost/trainer.h"

namespace costboost {
namespace {

struct Family {
  const char* objective;
  const char* metric;
  std::size_t outputs;
  bool varied;  // with drawn pairs, shared splits and dropout
};

// Every score and value of a short run, and then of an update of its trees.
std::vector<double> train(const MixedData& data, const Family& family, const Resources& resources) {
  Dataset dataset{data.table(), {}, {}};
  Targets& targets = dataset.targets;
  targets.rows = dataset.table.rows();
  for (Row row = 0; row < targets.rows; ++row) {
    const bool hit = uniform(Seed(5), row) * 2 < data.at(row, 0) + data.at(row, 1);
    const auto time = static_cast<float>(row % 7);
    const bool signs = family.objective == std::string("survival:cox");
    targets.labels.push_back(signs ? (hit ? time : -time) : static_cast<float>(hit));
    targets.lower.push_back(time / 6);
    targets.upper.push_back(hit ? 1 : std::numeric_limits<float>::infinity());
    // Queries of every size from 1 to past that which is sorted by counting.
    targets.queries.push_back(row < 600 ? 0 : static_cast<Row>(std::sqrt(2.0 * (row - 599))));
  }
  BoostParams params;
  params.max_bin = 256;
  params.joint = family.varied;
  params.dropout.rate = family.varied ? 0.7 : 0;
  params.objective = {family.objective, family.outputs, {0.7F, 0.8F, 0.9F}};
  params.objective.ranking.draws_pairs = family.varied;
  params.objective.ranking.pairs = 3;
  params.objective.ranking.unbiased = true;
  params.order.outputs = family.outputs;
  params.metrics = {make_metric({family.metric, {1}, "", true})};
  FitPlan plan{{}, {RowSet{}}, {}, 0};
  plan.tree.penalty = {1, 0, 1, 0};
  plan.tree.eta = 0.3F;
  plan.tree.max_depth = 5;

  std::vector<double> trace;
  for (int pass = 0; pass < 2; ++pass) {
    Trainer trainer({dataset}, params, {plan}, resources);
    const std::vector<double> scores = trainer.advance(3, {});
    trace.insert(trace.end(), scores.begin(), scores.end());
    params.given_trees = trainer.fits()[0].trees();
    for (const Tree& tree : params.given_trees) {
      validate(tree, dataset.table.columns());
      for (const Node& node : tree) trace.insert(trace.end(), {node.value, node.gain});
    }
    params.updates = {Update::kRefresh, Update::kPrune};
    params.dropout = {};
    plan.tree.max_depth = 3;
  }
  return trace;
}

}  // namespace

TEST_CASE("each family gives the same bits for any threads and instruction set") {
  const MixedData data(20000, 8, 4);
  for (const Family& family : {Family{"survival:cox", "cox-nloglik", 1, false},
                               {"survival:aft", "aft-nloglik", 1, true},
                               {"rank:ndcg", "auc", 1, false},
                               {"rank:map", "ndcg", 1, true},
                               {"reg:quantileerror", "quantile", 3, true},
                               {"reg:expectileerror", "expectile", 3, false}}) {
    INFO(family.objective);
    const std::vector<double> plain = train(data, family, with_threads(1, Isa::kBaseline));
    CHECK(plain.size() > 30);
    CHECK((train(data, family, with_threads(5, Isa::kAvx512)) == plain));
  }
}

}  // namespace costboost
