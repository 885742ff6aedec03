#include "core/grow/split.h"

#include <algorithm>
#include <array>
#include <utility>

namespace costboost {
namespace {

constexpr std::size_t kBatch = 256;

// Writes each candidate's gain, 0 if it is not admissible, and returns the highest. Positive floats
// order as their bits do, and an integer maximum vectorises without reordering any arithmetic.
template <bool kClipped>
COSTBOOST_INLINE float score_candidates(const Sums* __restrict left, std::size_t count,
                                        Sums also_left, Sums node, float node_score,
                                        Penalty penalty, Bounds bounds, float direction,
                                        float* __restrict gains) {
  std::int32_t highest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double left_g = left[i].g + also_left.g;
    const double left_h = left[i].h + also_left.h;
    const double right_h = node.h - left_h;
    const double right_g = node.g - left_g;
    float gain = 0;
    if constexpr (kClipped) {
      const float left_w = clipped_weight(left_g, left_h, penalty, bounds);
      const float right_w = clipped_weight(right_g, right_h, penalty, bounds);
      gain = similarity_at(left_g, left_h, penalty, left_w) +
             similarity_at(right_g, right_h, penalty, right_w) - node_score;
      gain = direction * left_w <= direction * right_w ? gain : 0;
    } else {
      gain =
          similarity(left_g, left_h, penalty) + similarity(right_g, right_h, penalty) - node_score;
    }
    gain = heavy_enough(at_most(left_h, right_h), penalty) ? gain : 0;
    gain = gain <= std::numeric_limits<float>::max() ? gain : 0;
    gains[i] = gain;
    highest = at_least(highest, bit_cast<std::int32_t>(gain));
  }
  return bit_cast<float>(highest);
}

}  // namespace

SplitSearch::SplitSearch(const TreeParams& params, const Sums& node, float weight, Bounds bounds,
                         Isa isa, Split& best)
    : params_(params),
      node_(node),
      node_score_(params.clips()
                      ? run_baseline<similarity_at>(node.g, node.h, params.penalty, weight)
                      : similarity(node.g, node.h, params.penalty)),
      bounds_(bounds),
      isa_(isa),
      best_(best) {}

bool SplitSearch::scan(std::size_t feature, const Sums* left, std::size_t count,
                       const Sums& also_left, bool from_the_top) {
  const auto score = [&](const auto&... args) {
    return params_.clips() ? vectorised<score_candidates<true>>(isa_, args...)
                           : vectorised<score_candidates<false>>(isa_, args...);
  };
  std::array<float, kBatch> gains;
  bool changed = false;
  for (std::size_t done = 0; done < count; done += kBatch) {
    const std::size_t size = std::min(kBatch, count - done);
    const std::size_t first = from_the_top ? count - done - size : done;
    const float gain = score(left + first, size, also_left, node_, node_score_, params_.penalty,
                             bounds_, static_cast<float>(params_.direction(feature)), gains.data());
    if (!best_.loses_to(gain, feature)) continue;
    std::size_t i = from_the_top ? size - 1 : 0;
    while (gains[i] != gain) i = from_the_top ? i - 1 : i + 1;
    best_ = {gain, feature, first + i + 1, 0, {}, from_the_top, left[first + i] + also_left};
    changed = true;
  }
  return changed;
}

bool SplitSearch::ascending(std::size_t feature, const Sums* cumulative, std::size_t count) {
  return scan(feature, cumulative, count, Sums{}, false);
}

bool SplitSearch::descending(std::size_t feature, const Sums* cumulative, std::size_t count,
                             const Sums& missing) {
  return scan(feature, cumulative, count, missing, true);
}

void SplitSearch::missing_alone(std::size_t feature, const Sums& missing) {
  if (params_.direction(feature) != 0 && scan(feature, &missing, 1, Sums{}, true))
    best_.position = 0;
}

void SplitSearch::categorical(std::size_t feature, const Sums* cumulative, std::size_t levels) {
  const Sums present = cumulative[levels - 1];
  const Sums missing = node_ - present;
  const auto level_sums = [&](std::size_t level) {
    return level == 0 ? cumulative[0] : cumulative[level] - cumulative[level - 1];
  };
  if (levels < params_.max_cat_to_onehot) {
    for (std::size_t level = 0; level < levels; ++level) {
      const Sums others = present - level_sums(level);
      const bool missing_left = descending(feature, &others, 1, missing);
      if (ascending(feature, &others, 1) || missing_left) {
        best_.categories = {static_cast<std::int32_t>(level)};
      }
    }
    return;
  }

  std::vector<std::pair<float, std::int32_t>> order(levels);
  for (std::size_t level = 0; level < levels; ++level) {
    order[level] = {node_weight(level_sums(level), params_.penalty, Bounds()),
                    static_cast<std::int32_t>(level)};
  }
  std::sort(order.begin(), order.end());
  // The low-weight levels go right, so highest[i] sums the i + 1 levels that would go left.
  std::vector<Sums> highest(levels);
  Sums running{};
  for (std::size_t i = 0; i < levels; ++i) {
    running += level_sums(static_cast<std::size_t>(order[levels - 1 - i].second));
    highest[i] = running;
  }
  const std::size_t steps = std::min(levels, params_.max_cat_threshold) - 1;
  const std::size_t skipped = levels - 1 - steps;
  std::size_t going_right = 0;
  if (descending(feature, highest.data() + skipped, steps, missing)) {
    going_right = levels - skipped - best_.position;
  }
  if (ascending(feature, highest.data(), steps)) going_right = levels - best_.position;
  if (going_right == 0) return;
  for (std::size_t i = 0; i < going_right; ++i) best_.categories.push_back(order[i].second);
  std::sort(best_.categories.begin(), best_.categories.end());
}

}  // namespace costboost
