#include "core/base/cut_search.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/math.h"

namespace costboost {
namespace {

constexpr std::size_t kCellsPerCut = 6;

COSTBOOST_INLINE void find_cells(const double* values, std::size_t count, double origin,
                                 double scale, double first, double last,
                                 std::int32_t* __restrict cells) {
  for (std::size_t i = 0; i < count; ++i) {
    const double place = (values[i] - origin) * scale;
    cells[i] = static_cast<std::int32_t>(at_most(place > first ? place : first, last));
  }
}

COSTBOOST_INLINE void count_cuts(const double* values, std::size_t count, const double* cuts,
                                 std::size_t size, std::int32_t* __restrict ranks) {
  std::array<double, 64> below;
  for (std::size_t begin = 0; begin < count; begin += below.size()) {
    const std::size_t width = at_most(count - begin, below.size());
    const double* block = values + begin;
    for (std::size_t i = 0; i < width; ++i) below[i] = 0;
    for (std::size_t k = 0; k < size; k += 2) {
      const double low = cuts[k];
      const double high = cuts[k + 1];
      for (std::size_t i = 0; i < width; ++i)
        below[i] += (block[i] >= low ? 1.0 : 0.0) + (block[i] >= high ? 1.0 : 0.0);
    }
    for (std::size_t i = 0; i < width; ++i) ranks[begin + i] = static_cast<std::int32_t>(below[i]);
  }
}

}  // namespace

CutSearch::CutSearch(std::vector<double> cuts)
    : cuts_(std::move(cuts)), before_(kCellsPerCut * cuts_.size() + 1, 0) {
  const auto finite = [](double cut) { return std::isfinite(cut); };
  const auto lowest = std::find_if(cuts_.begin(), cuts_.end(), finite);
  if (lowest != cuts_.end()) {
    origin_ = *lowest;
    const double width = *std::find_if(cuts_.rbegin(), cuts_.rend(), finite) - origin_;
    scale_ = std::clamp(static_cast<double>(before_.size()) / width, 1e-300, 1e300);
  }
  std::vector<std::int32_t> cells(cuts_.size());
  locate(cuts_.data(), cuts_.size(), Isa::kBaseline, cells.data());
  for (const std::int32_t cell : cells) {
    if (++before_[static_cast<std::size_t>(cell)] == span_) span_ *= 2;
  }
  const std::vector<std::int32_t> inside = before_;
  std::exclusive_scan(inside.begin(), inside.end(), before_.begin(), std::int32_t{0});
  cuts_.resize(cuts_.size() + static_cast<std::size_t>(span_), kMissing);  // no value reaches NaN
}

void CutSearch::locate(const double* values, std::size_t count, Isa isa,
                       std::int32_t* cells) const {
  // The first cell is an argument, because GCC does not vectorise a clamp to a constant.
  vectorised<find_cells>(isa, values, count, origin_, scale_, 0.0,
                         static_cast<double>(before_.size() - 1), cells);
}

void CutSearch::rank(const double* values, std::size_t count, Isa isa, std::int32_t* ranks) const {
  // A few cuts are quicker to try on all values than to look up.
  const std::size_t size = cuts_.size() - static_cast<std::size_t>(span_);
  if (size <= (isa == Isa::kBaseline ? 6 : 14))
    return vectorised<count_cuts>(isa, values, count, cuts_.data(), size, ranks);
  locate(values, count, isa, ranks);
  const double* cuts = cuts_.data();
  const std::int32_t* before = before_.data();
  // One step for all values at a time, so that their loads overlap.
  std::int32_t step = span_ / 2;
  const auto advance = [&](std::int32_t below, double value) {
    return below + step * static_cast<std::int32_t>(value >= cuts[below + step - 1]);
  };
  for (std::size_t i = 0; i < count; ++i) ranks[i] = advance(before[ranks[i]], values[i]);
  while ((step /= 2) > 0) {
    for (std::size_t i = 0; i < count; ++i) ranks[i] = advance(ranks[i], values[i]);
  }
}

}  // namespace costboost
