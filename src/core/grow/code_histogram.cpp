#include "core/grow/code_histogram.h"

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <utility>

namespace costboost {
namespace {

// Not a power of two, so that the same code of neighbouring bundles falls in different cache sets.
constexpr std::size_t kBundleCells = kByteCodes + 8;
// A chunk's codes and gradients stay in L2 from one pass to the next.
constexpr std::size_t kChunkRows = 2047;
constexpr std::size_t kPrefetchRows = 48;
// One pass covers as many bundles as keep their cells in L1.
template <class Cell>
constexpr std::size_t kPassBundles = 128 / sizeof(Cell);

template <class Cell>
struct Pass {
  const Row* rows;  // readable for kPrefetchRows past `count`
  std::size_t count;
  const Gradient* gradients;
  std::size_t stride;
  const std::uint32_t* positions;  // of the pass's bundles within a row
  Cell* cells;
};

template <class Cell>
Cell load(const Gradient& gradient) {
  if constexpr (std::is_same_v<Cell, Sums>) {
    return {gradient.g, gradient.h};
  } else {
    return bit_cast<Cell>(gradient);
  }
}

// With `kAdjacent`, the bundles follow the first without gaps and need no look-up.
template <class Cell, class Code, bool kAdjacent, std::size_t kWidth>
void add_rows(const Code* codes, Pass<Cell> pass) {
  std::array<std::size_t, kWidth> positions{};
  std::copy_n(pass.positions, kWidth, positions.begin());
  if (kAdjacent) codes += positions[0];
  for (std::size_t i = 0; i < pass.count; ++i) {
    const std::size_t ahead = pass.rows[i + kPrefetchRows];
    __builtin_prefetch(codes + ahead * pass.stride);
    __builtin_prefetch(pass.gradients + ahead);
    const std::size_t row = pass.rows[i];
    const Cell gradient = load<Cell>(pass.gradients[row]);
    const Code* row_codes = codes + row * pass.stride;
#pragma GCC unroll 16
    for (std::size_t k = 0; k < kWidth; ++k) {
      (pass.cells + k * kBundleCells)[row_codes[kAdjacent ? k : positions[k]]] += gradient;
    }
  }
}

template <class Cell>
void add_listed(const Panel& panel, Pass<Cell> pass) {
  const std::size_t* starts = panel.row_starts.data();
  const std::uint32_t* cells = panel.cells.data();
  for (std::size_t i = 0; i < pass.count; ++i) {
    const std::size_t row = pass.rows[i];
    const Cell gradient = load<Cell>(pass.gradients[row]);
    for (std::size_t at = starts[row], end = starts[row + 1]; at < end; ++at)
      pass.cells[cells[at]] += gradient;
  }
}

// add_rows for each width, from one up.
template <class Cell, bool kAdjacent, std::size_t... kWidths>
constexpr auto byte_kernels(std::index_sequence<kWidths...> /*widths*/) {
  return std::array{&add_rows<Cell, std::uint8_t, kAdjacent, kWidths + 1>...};
}

}  // namespace

void CodeHistogram::prepare(const HistogramInput& input, const Panel& panel) {
  const Bundle* bundles = &input.matrix.bundles()[panel.bundles.begin];
  const bool listed = panel.storage == Storage::kListed;
  const std::size_t cells = listed ? panel.first_cells.back()
                                   : std::max(panel.bundles.size() * kBundleCells, bundles->codes);
  sums_.reserve(cells);
  packed_.reserve(cells);
  chunk_.reserve(kChunkRows + kPrefetchRows);
  starts_.resize(panel.bundles.size());
  in_use_.clear();
  for (std::size_t k = 0; k < panel.bundles.size(); ++k) {
    // A row's list cannot skip a bundle.
    if (!listed && input.bundles_in_use[panel.bundles.begin + k] == 0) continue;
    starts_[k] = listed ? panel.first_cells[k] : in_use_.size() * kBundleCells;
    in_use_.push_back(static_cast<std::uint32_t>(k));
    std::fill_n(bundle(k), bundles[k].codes, Sums{});
    if (input.quantiser.narrow()) std::fill_n(&packed_[starts_[k]], bundles[k].codes, 0);
  }
}

// The rows that a listed bundle leaves out are what its others leave over.
void CodeHistogram::fill_backgrounds(const Bundle* bundles, const Sums& total) {
  for (const std::size_t k : in_use_) {
    Sums* sums = bundle(k);
    sums[bundles[k].members[0].background_bin] +=
        total - std::accumulate(sums, sums + bundles[k].codes, Sums{});
  }
}

template <class Cell>
void CodeHistogram::add_chunk(const HistogramInput& input, const Panel& panel, std::size_t count,
                              Cell* cells) {
  constexpr auto kWidths = std::make_index_sequence<kPassBundles<Cell>>();
  static constexpr auto kAdjacentKernels = byte_kernels<Cell, true>(kWidths);
  static constexpr auto kScatteredKernels = byte_kernels<Cell, false>(kWidths);
  if (panel.storage != Storage::kBytes) {
    const Pass<Cell> pass{chunk_.data(), count, input.gradients, 1, in_use_.data(), cells};
    if (panel.storage == Storage::kListed) {
      add_listed(panel, pass);
    } else {
      add_rows<Cell, std::uint16_t, true, 1>(
          input.matrix.bundles()[panel.bundles.begin].words.data(), pass);
    }
    return;
  }
  const std::size_t passes = divide_up(in_use_.size(), kPassBundles<Cell>);
  for (std::size_t pass = 0; pass < passes; ++pass) {
    const Range part = piece(in_use_.size(), passes, pass);
    const bool adjacent = in_use_[part.end - 1] + 1U == in_use_[part.begin] + part.size();
    (adjacent ? kAdjacentKernels : kScatteredKernels)[part.size() - 1](
        panel.codes.data(), {chunk_.data(), count, input.gradients, panel.stride,
                             &in_use_[part.begin], cells + part.begin * kBundleCells});
  }
}

void CodeHistogram::build(const HistogramInput& input, const Panel& panel, const NodeRows& node,
                          Range slice, Context& context) {
  prepare(input, panel);
  if (in_use_.empty()) return;
  const Bundle* bundles = &input.matrix.bundles()[panel.bundles.begin];
  std::size_t shard = 0;
  std::size_t skip = slice.begin;  // rows before the next one, counted from the start of `shard`
  std::size_t packed_rows = 0;
  const bool listed = panel.storage == Storage::kListed;
  Sums total{};
  for (std::size_t remaining = slice.size(); remaining > 0;) {
    const std::size_t count = std::min(remaining, kChunkRows);
    for (std::size_t filled = 0; filled < count;) {
      for (; skip >= node[shard][0].size(); ++shard) skip -= node[shard][0].size();
      const std::size_t taken = std::min(count - filled, node[shard][0].size() - skip);
      std::copy_n(input.partition.at(node[shard][0].begin + skip), taken, &chunk_[filled]);
      filled += taken;
      skip += taken;
    }
    std::fill_n(&chunk_[count], kPrefetchRows, chunk_[count - 1]);
    remaining -= count;
    if (listed) total += input.quantiser.sum(input.gradients, chunk_.data(), count);
    if (remaining > 0) context.checkpoint();
    if (!input.quantiser.narrow()) {
      add_chunk(input, panel, count, sums_.data());
      continue;
    }
    add_chunk(input, panel, count, packed_.data());
    packed_rows += count;
    if (remaining > 0 && packed_rows + kChunkRows <= Quantiser::kNarrowRows) continue;
    packed_rows = 0;
    for (const std::size_t k : in_use_) {
      input.quantiser.unpack(&packed_[starts_[k]], bundles[k].codes, bundle(k), context.isa());
      if (remaining > 0) std::fill_n(&packed_[starts_[k]], bundles[k].codes, 0);
    }
  }
  if (listed) fill_backgrounds(bundles, total);
}

}  // namespace costboost
