#include "fixtures.h"

#include "core/boost/trainer.h"

namespace costboost {
namespace {

// Every score, threshold and value of a short run.
std::vector<double> train(const MixedData& data, bool exact, std::size_t folds,
                          std::size_t max_leaves, const Resources& resources) {
  Dataset dataset{data.table(), {}, {}};
  const std::size_t rows = dataset.targets.rows = dataset.table.rows();
  std::vector<FitPlan> plans(folds, FitPlan{{0, std::vector<Row>()}, {RowSet{}}, {}, 0});
  for (Row row = 0; row < rows; ++row) {
    dataset.targets.labels.push_back(
        uniform(Seed(5), row) * 2 < data.at(row, 0) + data.at(row, 1) ? 1 : 0);
    for (std::size_t fold = 0; fold < folds; ++fold) {
      if (row % 5 != fold) plans[fold].training.rows->push_back(row);
    }
  }
  BoostParams params;
  params.exact = exact;
  params.max_bin = 256;
  params.objective.name = "binary:logistic";
  params.metrics = {make_metric({"logloss"}), make_metric({"auc"})};
  TreeParams tree;
  tree.penalty = {1, 0.1F, 1, 0};
  tree.eta = 0.3F;
  tree.max_depth = 7;
  tree.max_leaves = max_leaves;
  tree.best_first = true;
  tree.subsample = 0.8;
  tree.colsample_bytree = 0.8F;
  tree.colsample_bynode = 0.8F;
  for (FitPlan& plan : plans) plan.tree = tree;

  Trainer trainer({dataset}, params, plans, resources);
  std::vector<double> trace = trainer.advance(2, {});
  for (const Fit& fit : trainer.fits()) {
    for (const Tree& grown : fit.trees()) {
      validate(grown, dataset.table.columns());
      for (const Node& node : grown)
        trace.insert(trace.end(), {node.threshold, node.value, node.gain});
    }
  }
  return trace;
}

}  // namespace

TEST_CASE("any number of threads and any instruction set give the same bits") {
  const MixedData data(9000, 18, 4);
  for (const bool exact : {false, true}) {
    for (const auto& [folds, leaves] : {std::pair{1U, 0U}, {3U, 0U}, {1U, 60U}}) {
      const std::vector<double> plain =
          train(data, exact, folds, leaves, with_threads(1, Isa::kBaseline));
      CHECK(plain.size() > 300);
      CHECK((train(data, exact, folds, leaves, with_threads(3, Isa::kAvx2)) == plain));
      CHECK((train(data, exact, folds, leaves, with_threads(16, Isa::kAvx512)) == plain));
    }
  }
}

}  // namespace costboost
