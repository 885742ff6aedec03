#include "core/grow/node_histogram.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace costboost {
namespace {

COSTBOOST_INLINE void subtract(const Sums* __restrict part, std::size_t count,
                               Sums* __restrict whole) {
  for (std::size_t i = 0; i < count; ++i) whole[i] = whole[i] - part[i];
}

COSTBOOST_INLINE void add(const Sums* __restrict part, std::size_t count, Sums* __restrict whole) {
  for (std::size_t i = 0; i < count; ++i) whole[i] += part[i];
}

// Turns one bundle's sums by code into its members' cumulative sums by bin.
void finish_bundle(const BinnedMatrix& matrix, const Bundle& bundle, const Sums* by_code,
                   Sums* built, Sums* sibling, Isa isa) {
  const Sums total =
      bundle.shared() ? std::accumulate(by_code, by_code + bundle.codes, Sums{}) : Sums{};
  for (const BundleMember& member : bundle.members) {
    const BinnedFeature& feature = matrix.features()[member.feature];
    const std::size_t bins = feature.bins.size();
    Sums* out = built + feature.offset;
    if (bundle.shared()) {
      std::fill_n(out, bins, Sums{});
      for (const CodeBin& entry : member.codes) out[entry.bin] += by_code[entry.code];
      out[member.background_bin] = total - std::accumulate(out, out + bins, Sums{});
    }
    const Sums* by_bin = bundle.shared() ? out : by_code;
    std::partial_sum(by_bin, by_bin + bins, out);
    if (sibling != nullptr) vectorised<subtract>(isa, out, bins, sibling + feature.offset);
  }
}

}  // namespace

HistogramBuilder::HistogramBuilder(const BinnedMatrix& matrix, const Context& context)
    : matrix_(matrix), by_worker_(context.workers()) {}

std::size_t HistogramBuilder::tasks(const Context& context) const {
  return matrix_.panels().size() * context.threads();
}

// Threads take whole panels where there are enough, since splitting the rows costs a merge.
std::size_t HistogramBuilder::row_parts(std::size_t rows, const Context& context) const {
  constexpr std::size_t kLeastPartRows = 1024;
  const std::size_t for_balance = divide_up(4 * context.threads(), matrix_.panels().size());
  return std::max<std::size_t>(1,
                               std::min({context.threads(), for_balance, rows / kLeastPartRows}));
}

void HistogramBuilder::build(const HistogramInput& input, const NodeRows& node, Sums* built,
                             Sums* sibling, Context& context, const Ready& ready) {
  const std::vector<Panel>& panels = matrix_.panels();
  const std::size_t rows = drawn_rows(node);
  const std::size_t parts = row_parts(rows, context);
  if (parts > 1) {
    by_part_.resize(std::max(by_part_.size(), panels.size() * parts));
    context.for_each(panels.size() * parts, [&](std::size_t task, Context& inner) {
      by_part_[task].build(input, panels[task / parts], node, piece(rows, parts, task % parts),
                           inner);
    });
  }
  context.for_each(panels.size() * parts, [&](std::size_t task, Context& inner) {
    const Panel& panel = panels[task / parts];
    CodeHistogram* sums = parts > 1 ? &by_part_[task - task % parts] : &by_worker_[inner.worker()];
    if (parts == 1) sums->build(input, panel, node, Range{0, rows}, inner);
    // Bundles come in order of size, so dealing them out in turn balances the tasks.
    for (std::size_t k = task % parts; k < panel.bundles.size(); k += parts) {
      const std::size_t index = panel.bundles.begin + k;
      if (input.bundles_in_use[index] == 0) continue;
      const Bundle& bundle = matrix_.bundles()[index];
      for (std::size_t part = 1; part < parts; ++part) {
        vectorised<add>(inner.isa(), sums[part].bundle(k), bundle.codes, sums->bundle(k));
      }
      finish_bundle(matrix_, bundle, sums->bundle(k), built, sibling, inner.isa());
      ready(bundle, task);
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
  const std::lock_guard<std::mutex> lock(free_lock_);
  free_.push_back(std::move(histogram));
}

}  // namespace costboost
