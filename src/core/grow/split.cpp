#include "core/grow/split.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/sort.h"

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

// Whether any admissible candidate's two scores could add up to `target`. Without a division or a
// rounding it is several times quicker than scoring them, and nearly always says no.
COSTBOOST_INLINE bool any_reaches(const Sums* __restrict left, std::size_t count, Sums also_left,
                                  Sums node, double target, double lambda, double least) {
  std::int64_t signs = -1;
  for (std::size_t i = 0; i < count; ++i) {
    const double left_g = left[i].g + also_left.g;
    const double left_h = left[i].h + also_left.h;
    const double right_g = node.g - left_g;
    const double right_h = node.h - left_h;
    const double excess = left_g * left_g * (right_h + lambda) +
                          (right_g * right_g - target * (right_h + lambda)) * (left_h + lambda);
    signs &=
        bit_cast<std::int64_t>(excess) | bit_cast<std::int64_t>(at_most(left_h, right_h) - least);
  }
  return signs >= 0;
}

// Keys that sort as `sign` times the levels' weights do, and then as the bins. Levels below
// min_child_weight all weigh 0: ordering them by their own gradients would overfit badly.
COSTBOOST_INLINE void weigh_levels(const Sums* cumulative, std::size_t levels, Penalty penalty,
                                   float sign, std::uint64_t* __restrict keys) {
  const auto key = [&](double g, double h, std::size_t level) COSTBOOST_INLINE_LAMBDA {
    // Adding zero turns -0 into 0.
    return std::uint64_t{sort_key(sign * node_weight({g, h}, penalty, Bounds()) + 0.0F)} << 32 |
           level;
  };
  keys[0] = key(cumulative[0].g, cumulative[0].h, 0);
  for (std::size_t level = 1; level < levels; ++level) {
    keys[level] = key(cumulative[level].g - cumulative[level - 1].g,
                      cumulative[level].h - cumulative[level - 1].h, level);
  }
}

Sums level_sums(const Sums* cumulative, std::size_t level) {
  return level == 0 ? cumulative[0] : cumulative[level] - cumulative[level - 1];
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

bool SplitSearch::may_improve(const Sums* left, std::size_t count, const Sums& also_left) const {
  // Alpha only lowers a score, and the slack covers its rounding to single precision.
  constexpr double kSlack = 1 - 0x1p-20;
  const Penalty& penalty = params_.penalty;
  return params_.clips() || vectorised<any_reaches>(isa_, left, count, also_left, node_,
                                                    (double{node_score_} + best_.gain) * kSlack,
                                                    double{penalty.lambda}, least_hessian(penalty));
}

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
    if (!may_improve(left + first, size, also_left)) continue;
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

void SplitSearch::at_random(std::size_t feature, const Sums* cumulative, std::size_t count,
                            const Sums& missing, Seed seed) {
  const double present = cumulative[count - 1].h;
  const Sums* end = cumulative + count - 1;
  const Sums* first = std::find_if(cumulative, end, [](const Sums& sums) { return sums.h != 0; });
  while (end > first && end[-1].h == present) --end;
  const Sums* drawn = first + seed.below(feature, static_cast<std::size_t>(end - first));
  const bool has_missing = missing.g != 0 || missing.h != 0;
  const bool missing_right = ascending(feature, drawn, 1);
  if ((has_missing && first < end && descending(feature, drawn, 1, missing)) || missing_right)
    best_.position += static_cast<std::size_t>(drawn - cumulative);
}

void SplitSearch::categorical(std::size_t feature, const Sums* cumulative, std::size_t levels,
                              float level_cost) {
  const Sums present = cumulative[levels - 1];
  const Sums missing = node_ - present;
  if (levels < params_.max_cat_to_onehot) {
    for (std::size_t level = 0; level < levels; ++level) {
      const Sums others = present - level_sums(cumulative, level);
      const bool missing_left = descending(feature, &others, 1, missing);
      if (ascending(feature, &others, 1) || missing_left) {
        best_.categories = {static_cast<std::int32_t>(level)};
      }
    }
    return;
  }
  // Sorting finds a gain in pure noise too, and more with each level.
  float met = 0;
  for (std::size_t level = 0; level_cost > 0 && level < levels; ++level)
    met += level_sums(cumulative, level).h != 0 ? 1.0F : 0.0F;
  SplitSearch charged = *this;
  charged.node_score_ += level_cost * std::max(0.0F, met - 2);
  charged.sorted_levels(feature, cumulative, levels);
}

void SplitSearch::sorted_levels(std::size_t feature, const Sums* cumulative, std::size_t levels) {
  const Sums present = cumulative[levels - 1];
  const Sums missing = node_ - present;
  // Only a few levels at either end of the order can be set apart. The first level's gradient
  // decides which end is which, so swapping the classes changes no tie.
  const std::size_t steps = std::min(levels, params_.max_cat_threshold) - 1;
  const Sums* first = std::find_if(cumulative, cumulative + levels - 1,
                                   [](const Sums& sums) { return sums.g != 0; });
  Buffer<std::uint64_t> keys(2 * levels);
  vectorised<weigh_levels>(isa_, cumulative, levels, params_.penalty, first->g < 0 ? -1.0F : 1.0F,
                           keys.data());
  sort_ends(keys.data(), levels, steps, steps, keys.data() + levels);
  const auto level_at = [&](std::size_t rank) { return keys[rank] & 0xffffffff; };
  std::vector<Sums> left(steps);
  std::size_t going_right = 0;
  Sums running = present;
  for (std::size_t i = 0; i < steps; ++i)
    left[steps - 1 - i] = running = running - level_sums(cumulative, level_at(i));
  if (descending(feature, left.data(), steps, missing)) going_right = steps + 1 - best_.position;
  running = {};
  for (std::size_t i = 0; i < steps; ++i)
    left[i] = running += level_sums(cumulative, level_at(levels - 1 - i));
  if (ascending(feature, left.data(), steps)) going_right = levels - best_.position;
  if (going_right == 0) return;
  best_.categories.resize(going_right);
  for (std::size_t i = 0; i < going_right; ++i)
    best_.categories[i] = static_cast<std::int32_t>(level_at(i));
}

}  // namespace costboost
