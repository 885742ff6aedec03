#include "core/grow/node_histogram.h"

#include <algorithm>
#include <utility>

namespace costboost {
namespace {

COSTBOOST_INLINE void subtract(const Sums* __restrict part, std::size_t count,
                               Sums* __restrict whole) {
  for (std::size_t i = 0; i < count; ++i) whole[i] = whole[i] - part[i];
}

template <class Cell>
COSTBOOST_INLINE void add(const Cell* __restrict part, std::size_t count, Cell* __restrict whole) {
  for (std::size_t i = 0; i < count; ++i) whole[i] += part[i];
}

// Turns one bundle's cells by code into its members' cumulative sums by bin.
template <class Cell>
void cumulate(const Bundle& bundle, const Cell* by_code, Quantiser quantiser, Sums total,
              Sums* out) {
  const bool shared = bundle.shared();
  for (const BundleMember& member : bundle.members) {
    const std::size_t bins = member.bins;
    Cell running{};
    if (shared) {
      auto entry = member.codes.begin();
      for (std::size_t bin = 0; bin < bins; ++bin) {
        for (; entry != member.codes.end() && entry->bin == bin; ++entry)
          running += by_code[entry->code];
        out[bin] = quantiser.value(running);
      }
    } else {
#pragma GCC unroll 4
      for (std::size_t bin = 0; bin < bins; ++bin)
        out[bin] = quantiser.value(running += by_code[bin]);
      by_code += bins;
    }
    // The rows that no code stands for are in the background bin.
    if (shared || bundle.storage == Storage::kListed) {
      const Sums rest = total - quantiser.value(running);
      for (std::size_t bin = member.background_bin; bin < bins; ++bin) out[bin] += rest;
    }
    out += bins;
  }
}

// One thread's view of a panel whose rows were summed in `count` parts.
struct Parts {
  CodeHistogram* sums;
  std::size_t count;
  std::size_t own;
};

// The same for the panel's `index`th bundle.
template <class Cell>
void cumulate_parts(const Bundle& bundle, std::size_t index, Parts parts,
                    const Quantiser& quantiser, const Sums& total, Sums* out, Isa isa) {
  Cell* cells = parts.sums[parts.own].bundle<Cell>(index);
  for (std::size_t part = 0; part < parts.count; ++part) {
    if (part == parts.own) continue;
    const Cell* other = parts.sums[part].bundle<Cell>(index);
    // They are in another core's cache, so ask for them all at once.
    for (std::size_t code = 0; code < bundle.codes; code += kCacheLine / sizeof(Cell))
      __builtin_prefetch(other + code);
    vectorised<add<Cell>>(isa, other, bundle.codes, cells);
  }
  cumulate(bundle, cells, quantiser, total, out);
}

}  // namespace

HistogramBuilder::HistogramBuilder(const BinnedMatrix& matrix, const Context& context)
    : matrix_(matrix), by_worker_(context.workers()) {}

// Threads take whole panels where there are enough, since splitting the rows costs a merge.
std::size_t HistogramBuilder::row_parts(std::size_t rows, const Context& context) const {
  constexpr std::size_t kLeastPartRows = 1024;
  const std::size_t for_balance = divide_up(4 * context.threads(), matrix_.panels().size());
  return std::max<std::size_t>(1,
                               std::min({context.threads(), for_balance, rows / kLeastPartRows}));
}

void HistogramBuilder::build(const HistogramInput& input, const NodeRows& node, const Sums& total,
                             Sums* built, Sums* sibling, Context& context, const Ready& ready) {
  const std::vector<Panel>& panels = matrix_.panels();
  const std::size_t rows = drawn_rows(node);
  const std::size_t parts = row_parts(rows, context);
  const bool packed = input.quantiser.narrow() && rows <= Quantiser::kNarrowRows;
  const auto finish = packed ? cumulate_parts<std::int64_t> : cumulate_parts<Sums>;
  if (parts > 1) {
    by_part_.resize(std::max(by_part_.size(), panels.size() * parts));
    context.for_each(panels.size() * parts, [&](std::size_t task, Context& inner) {
      const std::size_t panel = task % panels.size();
      const std::size_t part = task / panels.size();
      by_part_[panel * parts + part].build(input, panels[panel], node, piece(rows, parts, part),
                                           packed, inner);
    });
  }
  context.for_each(panels.size() * parts, [&](std::size_t task, Context& inner) {
    const Panel& panel = panels[task % panels.size()];
    const std::size_t part = task / panels.size();
    CodeHistogram* sums =
        parts > 1 ? &by_part_[task % panels.size() * parts] : &by_worker_[inner.worker()];
    if (parts == 1) sums->build(input, panel, node, Range{0, rows}, packed, inner);
    // Bundles come in order of size, so dealing them out in turn balances the tasks.
    for (std::size_t k = part; k < panel.bundles.size(); k += parts) {
      const std::size_t index = panel.bundles.begin + k;
      if (input.bundles_in_use[index] == 0) continue;
      const Bundle& bundle = matrix_.bundles()[index];
      Sums* out = built + bundle.bins.begin;
      finish(bundle, k, {sums, parts, part}, input.quantiser, total, out, inner.isa());
      if (sibling != nullptr)
        vectorised<subtract>(inner.isa(), out, bundle.bins.size(), sibling + bundle.bins.begin);
      ready(bundle, inner);
    }
  });
}

NodeHistogram HistogramBuilder::acquire() {
  const std::lock_guard<std::mutex> lock(free_lock_);
  if (free_.empty()) return NodeHistogram(matrix_.total_bins());
  NodeHistogram histogram = std::move(free_.back());
  free_.pop_back();
  return histogram;
}

void HistogramBuilder::release(NodeHistogram& histogram) {
  if (histogram.data() == nullptr) return;
  const std::lock_guard<std::mutex> lock(free_lock_);
  free_.push_back(std::move(histogram));
}

}  // namespace costboost
