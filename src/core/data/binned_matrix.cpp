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
  plan_panels();
  for (std::size_t panel = 0; panel < panels_.size(); ++panel) {
    for (std::size_t bundle = panels_[panel].bundles.begin; bundle < panels_[panel].bundles.end;
         ++bundle) {
      const std::vector<BundleMember>& members = bundles_[bundle].members;
      for (std::size_t member = 0; member < members.size(); ++member) {
        const std::size_t feature = members[member].feature;
        features_[feature] = {std::move(columns[feature].bins), panel, bundle, member, total_bins_};
        total_bins_ += features_[feature].bins.size();
      }
    }
    if (panels_[panel].storage == Storage::kBytes) fill_bytes(panels_[panel], context);
  }
  context.for_each(panels_.size(), [&](std::size_t panel, Context&) {
    if (panels_[panel].storage == Storage::kListed) fill_listed(panels_[panel]);
  });
}

void BinnedMatrix::plan_panels() {
  // Every panel costs a visit to every row, so listed bundles get only enough to share among
  // threads.
  constexpr std::size_t kListedPanels = 8;
  constexpr std::size_t kLeastListed = 1024;
  constexpr std::size_t kMostListed = std::size_t{1} << 23;  // cells are numbered in 32 bits
  const std::size_t listed_width =
      std::clamp(divide_up(bundles_.size(), kListedPanels), kLeastListed, kMostListed);
  for (std::size_t bundle = 0; bundle < bundles_.size(); ++bundle) {
    const Storage storage = bundles_[bundle].storage;
    const std::size_t width = storage == Storage::kBytes    ? Panel::kWidth
                              : storage == Storage::kListed ? listed_width
                                                            : 1;
    if (panels_.empty() || panels_.back().storage != storage ||
        panels_.back().bundles.size() == width) {
      panels_.emplace_back().storage = storage;
      panels_.back().bundles.begin = bundle;
    }
    panels_.back().bundles.end = bundle + 1;
  }
}

void BinnedMatrix::fill_bytes(Panel& panel, Context& context) const {
  constexpr std::size_t kCachedRows = 512;
  for (panel.stride = 1; panel.stride < panel.bundles.size();) panel.stride *= 2;
  panel.codes.reserve(rows_ * panel.stride);
  // Whole huge pages a task: threads that fault in the same page wait for each other.
  context.for_ranges(rows_, 128 * kCachedRows, [&](Range rows, Context&) {
    const std::size_t stride = panel.stride;
    for (std::size_t begin = rows.begin; begin < rows.end; begin += kCachedRows) {
      const std::size_t end = std::min(rows.end, begin + kCachedRows);
      for (std::size_t k = 0; k < panel.bundles.size(); ++k) {
        const std::uint8_t* column = bundles_[panel.bundles.begin + k].bytes.data();
        std::uint8_t* out = panel.codes.data() + k;
        for (std::size_t row = begin; row < end; ++row) out[row * stride] = column[row];
      }
    }
  });
}

void BinnedMatrix::fill_listed(Panel& panel) {
  // Counted two places on, so that placing a row's cells moves its start into position.
  std::vector<std::size_t>& starts = panel.row_starts;
  starts.assign(rows_ + 2, 0);
  for (std::size_t index = panel.bundles.begin; index < panel.bundles.end; ++index) {
    for (const std::size_t row : bundles_[index].rows) ++starts[row + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  panel.cells.reserve(starts.back());
  panel.first_cells = {0};
  for (std::size_t index = panel.bundles.begin; index < panel.bundles.end; ++index) {
    Bundle& bundle = bundles_[index];
    const std::uint32_t first = panel.first_cells.back();
    for (std::size_t i = 0; i < bundle.rows.size(); ++i)
      panel.cells[starts[bundle.rows[i] + 1]++] = first + bundle.bytes[i];
    panel.first_cells.push_back(first + static_cast<std::uint32_t>(bundle.codes));
    bundle.rows = std::vector<Row>();
    bundle.bytes = {};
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
