#include "fixtures.h"

#include <algorithm>

#include "core/grow/node_histogram.h"

namespace costboost {
namespace {

std::size_t plain_bin(const Bins& bins, double value) {
  if (std::isnan(value)) return bins.value_bins;
  return static_cast<std::size_t>(std::upper_bound(bins.cuts.begin(), bins.cuts.end(), value) -
                                  bins.cuts.begin());
}

// Cumulative sums of one feature, straight from the raw values.
std::vector<Sums> plain_histogram(const MixedData& data, std::size_t feature, const Bins& bins,
                                  const std::vector<Row>& rows,
                                  const std::vector<Sums>& gradients) {
  std::vector<Sums> sums(bins.size(), Sums{});
  for (const Row row : rows) sums[plain_bin(bins, data.at(row, feature))] += gradients[row];
  for (std::size_t bin = 1; bin < sums.size(); ++bin) sums[bin] += sums[bin - 1];
  return sums;
}

void check_histogram(std::size_t columns, std::size_t max_bin, bool narrow, double subsample,
                     Context& context) {
  constexpr std::size_t kRows = 30000;
  const MixedData data(kRows, columns, 7);
  const BinnedMatrix matrix(data.table(), nullptr, max_bin, context);
  REQUIRE(matrix.bundles().size() < columns / 2);
  REQUIRE(matrix.panels().back().storage == (columns > 100 ? Storage::kListed : Storage::kWords));

  // Gradients near the largest size, nearly all of one sign, come closest to overflowing.
  std::vector<Gradient> gradients(kRows);
  for (std::size_t i = 0; i < kRows; ++i) {
    gradients[i] = {i % 50 == 0 ? -0.3F : 1.0F, static_cast<float>(uniform(Seed(8), i)) - 0.9F};
  }
  const std::vector<Gradient> original = gradients;
  const Quantiser quantiser(gradients.data(), kRows, narrow, context);
  REQUIRE(quantiser.narrow() == narrow);
  quantiser.round(gradients.data(), kRows, context.isa());
  std::vector<Sums> rounded(kRows);
  double rounding = 0;
  for (Row row = 0; row < kRows; ++row) {
    rounded[row] = quantiser.sum(gradients.data(), &row, 1);
    rounding = std::max({rounding, std::abs(rounded[row].g - original[row].g),
                         std::abs(rounded[row].h - original[row].h)});
  }
  CHECK(rounding <= (narrow ? 0x1p-19 : 0x1p-36));

  TreeParams params;
  params.subsample = subsample;
  const Sampler sampler({params, gradients.data(), nullptr, nullptr, Seed(9)}, kRows, columns,
                        context);
  RowPartition partition(kRows, context);
  NodeRows root;
  std::vector<Row> drawn;
  for (std::size_t shard = 0; shard < partition.shards(); ++shard) {
    const Range range = root.emplace_back(partition.start(shard, sampler, context))[0];
    drawn.insert(drawn.end(), partition.at(range.begin), partition.at(range.end));
  }
  FeatureMask in_use(matrix.bundles().size(), 1);
  in_use[1] = 0;
  HistogramBuilder builder(matrix, context);
  NodeHistogram built = builder.acquire();
  builder.build({matrix, partition, quantiser, gradients.data(), in_use}, root,
                quantiser.sum(gradients.data(), drawn.data(), drawn.size()), built.data(), nullptr,
                context, [](const Bundle&, Context&) {});

  for (std::size_t j = 0; j < columns; ++j) {
    const BinnedFeature& feature = matrix.features()[j];
    if (in_use[feature.bundle] == 0) continue;
    const std::vector<Sums> expected = plain_histogram(data, j, feature.bins, drawn, rounded);
    REQUIRE(std::equal(expected.begin(), expected.end(), &built[feature.offset],
                       [](const Sums& a, const Sums& b) { return a.g == b.g && a.h == b.h; }));
  }
}

}  // namespace

TEST_CASE("bundled, packed and threaded histograms equal the plain one") {
  for (const std::size_t threads : {1U, 3U}) {
    with_context(with_threads(threads), [](Context& context) {
      for (const bool narrow : {false, true}) {
        // The smaller sample stays packed to the end.
        for (const double subsample : {0.9, 0.25}) {
          check_histogram(156, 256, narrow, subsample, context);
          check_histogram(24, 700, narrow, subsample, context);
        }
      }
    });
  }
}

}  // namespace costboost
