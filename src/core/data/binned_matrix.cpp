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
  const RowWeights row_weights(weights, table.rows(), max_bin);
  std::vector<BinnedColumn> columns(table.columns());
  std::vector<Entries> scratch(context.workers());
  context.for_each(columns.size(), [&](std::size_t column, Context& inner) {
    columns[column] =
        bin_column(table, column, max_bin, row_weights, inner.isa(), scratch[inner.worker()]);
  });
  return columns;
}

}  // namespace

BinnedMatrix::BinnedMatrix(const Table& table, const float* weights, std::size_t max_bin,
                           Context& context)
    : rows_(table.rows()), sparse_(table.sparse()), features_(table.columns()) {
  std::vector<BinnedColumn> columns = bin_columns(table, weights, max_bin, context);
  bundles_ = make_bundles(columns, rows_, std::min(kByteCodes, rows_ / kRowsPerCode), context);
  for (std::size_t index = 0; index < bundles_.size(); ++index) {
    Bundle& bundle = bundles_[index];
    bundle.bins.begin = total_bins_;
    for (std::size_t member = 0; member < bundle.members.size(); ++member) {
      const std::size_t feature = bundle.members[member].feature;
      Bins& bins = columns[feature].bins;
      bundle.plain = bundle.plain && !bins.categorical && !bins.has_missing;
      features_[feature] = {std::move(bins), index, member, total_bins_};
      total_bins_ += bundle.members[member].bins;
    }
    bundle.bins.end = total_bins_;
  }
  columns.clear();
  plan_panels();
  for (Panel& panel : panels_) {
    if (panel.storage == Storage::kBytes) fill_bytes(panel, context);
    if (panel.storage == Storage::kListed) fill_listed(panel, context);
  }
}

void BinnedMatrix::plan_panels() {
  // Every panel costs a visit to every row, so listed bundles get only a few.
  constexpr std::size_t kListedPanels = 8;
  constexpr std::size_t kLeastListed = 64;
  constexpr std::size_t kMostListed = std::size_t{1} << 15;  // cells are numbered in 32 bits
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

void BinnedMatrix::fill_listed(Panel& panel, Context& context) const {
  panel.first_cells = {0};
  for (std::size_t index = panel.bundles.begin; index < panel.bundles.end; ++index) {
    panel.first_cells.push_back(panel.first_cells.back() +
                                static_cast<std::uint32_t>(bundles_[index].codes));
  }
  const auto for_cells = [&](auto visit) {
    const std::size_t parts = 2 * context.threads();
    context.for_each(parts, [&](std::size_t part, Context&) {
      std::size_t first = 0;
      for (std::size_t index = panel.bundles.begin; index < panel.bundles.end; ++index) {
        const Bundle& bundle = bundles_[index];
        for (std::size_t member = 0; member < bundle.members.size(); ++member) {
          bundle.lists[member].for_rows(
              piece(rows_, parts, part),
              [&](std::size_t row, std::uint8_t bin) { visit(row, first + bin); });
          first += bundle.members[member].bins;
        }
      }
    });
  };
  // Counted two places on, so that placing a row's cells moves its start into position.
  std::vector<std::size_t>& starts = panel.row_starts;
  starts.assign(rows_ + 2, 0);
  for_cells([&](std::size_t row, std::size_t) { ++starts[row + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  panel.cells.reserve(starts.back());
  for_cells([&](std::size_t row, std::size_t cell) {
    panel.cells[starts[row + 1]++] = static_cast<std::uint32_t>(cell);
  });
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
