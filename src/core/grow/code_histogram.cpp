#include "core/grow/code_histogram.h"

#include <algorithm>
#include <type_traits>
#include <utility>

namespace costboost {
namespace {

// Not a power of two, so that the same code of neighbouring bundles falls in different cache sets.
constexpr std::size_t kBundleCells = kByteCodes + 8;
// A chunk's codes and gradients stay in L2 from one pass to the next.
constexpr std::size_t kChunkRows = 1023;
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
    // Loads are the bottleneck, so adjacent codes come four at a time.
    constexpr std::size_t kInWords = kAdjacent && kLittleEndian ? kWidth / 4 * 4 : 0;
    std::uint32_t word = 0;
#pragma GCC unroll 16
    for (std::size_t k = 0; k < kWidth; ++k, word >>= 8) {
      if (k < kInWords && k % 4 == 0) std::memcpy(&word, row_codes + k, sizeof(word));
      const std::size_t code = k < kInWords ? word & 0xff : row_codes[kAdjacent ? k : positions[k]];
      (pass.cells + k * kBundleCells)[code] += gradient;
    }
  }
}

template <class Cell>
void add_listed(const Panel& panel, Pass<Cell> pass) {
  const std::size_t* starts = panel.row_starts.data();
  const std::uint32_t* cells = panel.cells.data();
  for (std::size_t i = 0; i < pass.count; ++i) {
    __builtin_prefetch(starts + pass.rows[i + kPrefetchRows / 2]);
    const std::size_t ahead = pass.rows[i + kPrefetchRows / 6];
    __builtin_prefetch(pass.gradients + ahead);
    __builtin_prefetch(cells + starts[ahead]);
    __builtin_prefetch(cells + starts[ahead + 1]);
    const std::size_t row = pass.rows[i];
    const Cell gradient = load<Cell>(pass.gradients[row]);
#pragma GCC unroll 2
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
  size_ = listed ? panel.first_cells.back()
                 : std::max(panel.bundles.size() * kBundleCells, bundles->codes);
  chunk_.reserve(kChunkRows + kPrefetchRows);
  starts_.resize(panel.bundles.size());
  in_use_.clear();
  for (std::size_t k = 0; k < panel.bundles.size(); ++k) {
    // A row's list cannot skip a bundle.
    if (!listed && input.bundles_in_use[panel.bundles.begin + k] == 0) continue;
    starts_[k] = listed ? panel.first_cells[k] : in_use_.size() * kBundleCells;
    in_use_.push_back(static_cast<std::uint32_t>(k));
  }
}

template <class Cell>
void CodeHistogram::clear(const Bundle* bundles) {
  std::get<Buffer<Cell>>(cells_).reserve(size_);
  for (const std::size_t k : in_use_)
    std::memset(bundle<Cell>(k), 0, bundles[k].codes * sizeof(Cell));
}

void CodeHistogram::unpack(const Bundle* bundles, Quantiser quantiser) {
  for (const std::size_t k : in_use_) {
    const std::int64_t* packed = bundle<std::int64_t>(k);
    Sums* sums = bundle<Sums>(k);
#pragma GCC unroll 4
    for (std::size_t code = 0, codes = bundles[k].codes; code < codes; ++code)
      sums[code] += quantiser.value(packed[code]);
  }
}

template <class Cell>
void CodeHistogram::add_chunk(const HistogramInput& input, const Panel& panel, std::size_t count) {
  Cell* cells = std::get<Buffer<Cell>>(cells_).data();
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
                          Range slice, bool keep_packed, Context& context) {
  prepare(input, panel);
  if (in_use_.empty()) return;
  const Bundle* bundles = &input.matrix.bundles()[panel.bundles.begin];
  if (!keep_packed) clear<Sums>(bundles);
  if (input.quantiser.narrow()) clear<std::int64_t>(bundles);
  std::size_t shard = 0;
  std::size_t skip = slice.begin;  // rows before the next one, counted from the start of `shard`
  std::size_t packed_rows = 0;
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
    if (remaining > 0) context.checkpoint();
    if (!input.quantiser.narrow()) {
      add_chunk<Sums>(input, panel, count);
      continue;
    }
    add_chunk<std::int64_t>(input, panel, count);
    packed_rows += count;
    if (keep_packed || (remaining > 0 && packed_rows + kChunkRows <= Quantiser::kNarrowRows))
      continue;
    packed_rows = 0;
    unpack(bundles, input.quantiser);
    if (remaining > 0) clear<std::int64_t>(bundles);
  }
}

}  // namespace costboost
