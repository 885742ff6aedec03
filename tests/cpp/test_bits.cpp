// Results are the same to the bit on every platform. A change that is meant to alter them pins the
// new digests from x86-64 Linux, and then runs `make aarch64 windows`.
#include "fixtures.h"

#include "core/boost/model.h"
#include "core/boost/trainer.h"

namespace costboost {
namespace {

constexpr std::size_t kRows = 6000;
constexpr std::size_t kNumbers = 12;
constexpr std::size_t kRounds = 4;

template <class Real>
void add_bits(Seed& digest, const std::vector<Real>& values) {
  for (const double value : values) digest = digest.child(bit_cast<std::uint64_t>(value));
}

Table first_rows(const MixedData& data, const std::vector<std::int32_t>& codes, std::size_t rows) {
  std::vector<Column> columns = data.columns();
  if (!codes.empty()) columns.push_back({nullptr, codes.data(), nullptr, 0, 40});
  return {rows, columns, false, kMissing};
}

// Of the scores, the trees, the predictions and the explanations of a short run.
std::uint64_t digest_of(const ObjectiveSpec& objective, const std::string& metric, bool exact,
                        const Resources& resources) {
  const MixedData data(kRows, kNumbers, 11);
  std::vector<std::int32_t> codes;
  Targets targets;
  targets.rows = kRows;
  for (std::size_t row = 0; row < kRows; ++row) {
    const std::size_t level = Seed(12).below(row, 40);
    if (!exact) codes.push_back(static_cast<std::int32_t>(level + 1));
    const bool high = uniform(Seed(13), row) + (level % 3 == 0 ? 0.3 : 0) < data.at(row, 0);
    const double extra = objective.name == "binary:logistic" ? 0 : data.at(row, 1);
    targets.labels.push_back(static_cast<float>((high ? 1 : 0) + extra));
    targets.weights.push_back(static_cast<float>(1 + Seed(14).below(row, 3)));
  }
  BoostParams params;
  params.exact = exact;
  params.max_bin = 256;
  params.objective = objective;
  params.order.outputs = objective.outputs;
  params.metrics = {make_metric({metric})};
  FitPlan plan{{}, {RowSet{}}, {}, 0};
  plan.tree.penalty = {1, 0.1F, 1, 0};
  plan.tree.eta = 0.3F;
  plan.tree.max_depth = 9;
  plan.tree.max_cat_threshold = 64;
  plan.tree.subsample = 0.6;
  plan.tree.gradient_based = !exact;
  plan.tree.colsample_bynode = 0.8F;

  const Table table = first_rows(data, codes, kRows);
  Trainer trainer({{table, targets, {}}}, params, {plan}, resources);
  Seed digest;
  add_bits(digest, trainer.advance(kRounds, {}));
  const Fit& fit = trainer.fits()[0];
  for (const Tree& tree : fit.trees()) {
    for (const Node& node : tree)
      add_bits<double>(digest, {node.threshold, node.value, node.gain, node.cover});
  }
  const Model model(fit.trees(), 1, objective.name, fit.base_score(), table.columns());
  add_bits(digest, model.predict({table, {}, {0, kRounds}, resources}, true));
  constexpr std::size_t kExplained = 20;
  const std::size_t width = table.columns() + 1;
  for (const Explanation kind : {Explanation::kShapley, Explanation::kInteractions}) {
    std::vector<double> values(kExplained * objective.outputs * width * width);
    model.explain({first_rows(data, codes, kExplained), {}, {0, kRounds}, resources}, kind,
                  values.data());
    add_bits(digest, values);
  }
  return digest.bits(0);
}

}  // namespace

TEST_CASE("training, prediction and explanation give the pinned bits") {
  for (const Resources& resources : {with_threads(1, Isa::kBaseline), with_threads(2)}) {
    CHECK(digest_of({"binary:logistic"}, "logloss", false, resources) == 0xde308878d29a7862U);
    CHECK(digest_of({"multi:softprob", 3}, "mlogloss", false, resources) == 0xe20f007b7a2a491fU);
    CHECK(digest_of({"reg:squarederror"}, "rmse", true, resources) == 0xbb75982ef34afcf2U);
    CHECK(digest_of({"reg:tweedie", 1, {1.5F}}, "mae", false, resources) == 0x076b902515c756ebU);
  }
}

}  // namespace costboost
