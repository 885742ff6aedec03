// Makes a table of nodes that is nearly sound, and scores and explains rows with any model that the
// validator accepts. The two predictors must agree.
#include "files.h"

#include <fuzzer/FuzzedDataProvider.h>

#include <cmath>

#include "core/boost/model.h"

namespace costboost {
namespace {

constexpr std::size_t kFeatures = 5;

class Source {
 public:
  Source(const std::uint8_t* data, std::size_t size) : bytes_(data, size) {}

  int up_to(int most) { return bytes_.ConsumeIntegralInRange(0, most); }
  bool rarely() { return up_to(255) == 255; }
  // Mostly `sound`.
  int integer(int sound) { return rarely() ? bytes_.ConsumeIntegral<int>() : sound; }

  double number() {
    const int pick = up_to(255);
    if (pick < 240) return (pick % 24 - 4) / 2.0;
    if (pick < 244) return bit_cast<double>(bytes_.ConsumeIntegral<std::uint64_t>());
    if (pick < 250) return bit_cast<float>(bytes_.ConsumeIntegral<std::uint32_t>());
    return bytes_.PickValueInArray({kMissing, kInfinity, -kInfinity, 3.4e38, 1e-45, 65535.0});
  }
  double single() { return static_cast<float>(number()); }

 private:
  FuzzedDataProvider bytes_;
};

void add_tree(Source& source, OwnedTable& table) {
  // A chain is deep at no cost in input.
  int chain = source.rarely() ? 5 * source.up_to(210) : 0;
  int size = 1;
  for (int i = 0; i < size; ++i) {
    const bool split = chain > 0 ? i % 2 == 0 && chain-- > 0 : source.up_to(1) == 1;
    table.left.push_back(source.integer(split ? size : Node::kLeaf));
    size += split ? 2 : 0;
    table.feature.push_back(source.integer(source.up_to(kFeatures - 1)));
    table.threshold.push_back(source.number());
    table.default_left.push_back(source.integer(source.up_to(1)));
    table.value.push_back(source.single());
    table.gain.push_back(source.single());
    table.cover.push_back(std::abs(source.single()) * (source.rarely() ? -1 : 1));
    const int levels = split || source.rarely() ? std::max(0, source.up_to(15) - 12) : 0;
    table.category_count.push_back(source.integer(levels));
    for (int k = 0; k < levels; ++k)
      table.categories.push_back(source.integer(3 * k + source.up_to(2)));
  }
  table.tree_size.push_back(source.integer(size));
}

void use(const Model& model, std::size_t rounds, Source& source) {
  // Some rows, repeated up to a size that takes the batch predictor.
  constexpr std::size_t kBatch = BatchPredictor::kLeastRows + 1;
  const std::size_t rows = 1 + source.up_to(8);
  std::vector<double> cells(kBatch * kFeatures);
  std::vector<Column> columns(kFeatures);
  for (std::size_t j = 0; j < kFeatures; ++j) {
    double* column = &cells[j * kBatch];
    for (std::size_t i = 0; i < kBatch; ++i)
      column[i] = i < rows ? source.number() : column[i - rows];
    columns[j].doubles = column;
    columns[j].levels = source.up_to(1) == 1 ? 10 : 0;
  }
  Query query{Table(rows, columns, false, kMissing), {}, {0, rounds}, {}};
  query.resources.isa = static_cast<Isa>(source.up_to(static_cast<int>(best_isa())));
  Query batch = query;
  batch.table = Table(kBatch, columns, false, kMissing);
  const std::vector<float> margins = model.predict(query, false);
  if (!std::equal(margins.data(), margins.data() + rows, model.predict(batch, false).begin(),
                  [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); })) {
    std::abort();
  }
  model.predict(query, true);
  std::vector<double> out(rows * model.trees(query));
  model.find_leaves(query, out.data());
  for (const Explanation kind :
       {Explanation::kShapley, Explanation::kPathChanges, Explanation::kInteractions}) {
    const std::size_t pairs = kind == Explanation::kInteractions ? kFeatures + 1 : 1;
    out.assign(rows * model.outputs() * (kFeatures + 1) * pairs, 0);
    model.explain(query, kind, out.data());
  }
}

}  // namespace
}  // namespace costboost

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace costboost;
  const char* const objectives[] = {"reg:squarederror", "binary:logistic", "count:poisson",
                                    "multi:softprob", "custom"};
  Source source(data, size);
  const char* objective = objectives[source.up_to(4)];
  std::vector<float> base_score(source.up_to(3));
  for (float& score : base_score) score = static_cast<float>(source.number());
  const std::size_t parallel = source.up_to(2);
  OwnedTable table;
  for (int count = source.up_to(12); count > 0; --count) add_tree(source, table);

  std::unique_ptr<Model> model;
  try {
    std::vector<Tree> trees;
    for_each_tree(table.view(), [&](const Tree& tree) { trees.push_back(tree); });
    model = std::make_unique<Model>(trees, parallel, objective, base_score, kFeatures);
  } catch (const Error&) {
    return 0;
  }
  use(*model, table.tree_size.size() / (parallel * base_score.size()), source);
  check_round_trip(table, kFeatures);
  return 0;
}
