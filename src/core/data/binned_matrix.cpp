#include "core/data/binned_matrix.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace costboost {
namespace {

// Summing a shared byte out costs each node time per code, which only enough rows repay.
constexpr std::size_t kRowsPerCode = 32;

std::vector<BinnedColumn> bin_columns(const Table& table, const float* weights, std::size_t max_bin,
                                      Context& context) {
  const RowWeights row_weights{
      weights, weights == nullptr ? 0.0 : std::accumulate(weights, weights + table.rows(), 0.0)};
  std::vector<BinnedColumn> columns(table.columns());
  std::vector<Entries> scratch(context.workers());
  context.for_each(columns.size(), [&](std::size_t column, Context& inner) {
    columns[column] = bin_column(table, column, max_bin, row_weights, scratch[inner.worker()]);
  });
  return columns;
}

}  // namespace

BinnedMatrix::BinnedMatrix(const Table& table, const float* weights, std::size_t max_bin,
                           Context& context)
    : rows_(table.rows()), sparse_(table.sparse()), features_(table.columns()) {
  std::vector<BinnedColumn> columns = bin_columns(table, weights, max_bin, context);
  bundles_ = make_bundles(columns, rows_, std::min(kByteCodes, rows_ / kRowsPerCode), context);
  for (std::size_t bundle = 0; bundle < bundles_.size(); ++bundle) {
    const std::vector<BundleMember>& members = bundles_[bundle].members;
    for (std::size_t member = 0; member < members.size(); ++member) {
      const std::size_t feature = members[member].feature;
      features_[feature] = {std::move(columns[feature].bins), bundle, member, total_bins_};
      total_bins_ += features_[feature].bins.size();
    }
  }
  lay_out_panels(context);
}

void BinnedMatrix::lay_out_panels(Context& context) {
  constexpr std::size_t kCachedRows = 512;
  for (std::size_t first = 0; first < bundles_.size(); first = panels_.back().bundles.end) {
    Panel& panel = panels_.emplace_back();
    panel.bundles = {first, first + 1};
    if (bundles_[first].wide()) continue;
    while (panel.bundles.size() < Panel::kWidth && panel.bundles.end < bundles_.size() &&
           !bundles_[panel.bundles.end].wide()) {
      ++panel.bundles.end;
    }
    for (panel.stride = 1; panel.stride < panel.bundles.size();) panel.stride *= 2;
    panel.codes.reserve(rows_ * panel.stride);
    // Whole huge pages a task: threads that fault in the same page wait for each other.
    context.for_ranges(rows_, 128 * kCachedRows, [&](Range rows, Context&) {
      const std::size_t stride = panel.stride;
      for (std::size_t begin = rows.begin; begin < rows.end; begin += kCachedRows) {
        const std::size_t end = std::min(rows.end, begin + kCachedRows);
        for (std::size_t k = 0; k < panel.bundles.size(); ++k) {
          const std::uint8_t* column = bundles_[first + k].bytes.data();
          std::uint8_t* out = panel.codes.data() + k;
          for (std::size_t row = begin; row < end; ++row) out[row * stride] = column[row];
        }
      }
    });
  }
}

std::vector<std::uint8_t> BinnedMatrix::by_code(std::size_t feature,
                                                const std::vector<std::uint8_t>& by_bin) const {
  const Bundle& bundle = bundles_[features_[feature].bundle];
  if (!bundle.shared()) return by_bin;
  const BundleMember& member = bundle.members[features_[feature].member];
  std::vector<std::uint8_t> flags(bundle.codes, by_bin[member.background_bin]);
  for (const CodeBin& entry : member.codes) flags[entry.code] = by_bin[entry.bin];
  return flags;
}

}  // namespace costboost
