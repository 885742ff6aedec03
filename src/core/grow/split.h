// The search for a node's best split, shared by the histogram and exact methods.
#pragma once

#include "core/base/random.h"
#include "core/base/simd.h"
#include "core/grow/gain.h"

#include <vector>

namespace costboost {

struct Split {
  float gain = kLeastGain;
  std::size_t feature = 0;
  std::size_t position = 0;  // bins or ranks below this go left
  double threshold = 0;
  std::vector<std::int32_t> categories;  // bins that go right, at a categorical split
  bool default_left = false;
  Sums left{};

  bool found() const { return gain > kLeastGain; }

  // The lowest feature wins a tie, so the order in which features were searched does not matter.
  bool loses_to(float other_gain, std::size_t other_feature) const {
    return other_gain > gain || (other_gain == gain && other_feature < feature);
  }
};

inline void keep_better(Split& best, const Split& other) {
  if (best.loses_to(other.gain, other.feature)) best = other;
}

// Improves `best`, one feature at a time. Each search takes `cumulative`, in which entry i sums the
// node's rows in the feature's first i + 1 bins or distinct values.
class SplitSearch {
 public:
  // `weight` is the node's own, and `bounds` those of its children.
  SplitSearch(const TreeParams& params, const Sums& node, float weight, Bounds bounds, Isa isa,
              Split& best);

  // False if no split with one of these sums on its left, together with `also_left`, can win.
  bool may_improve(const Sums* left, std::size_t count, const Sums& also_left) const;

  // Missing values go right; the lowest of tied positions wins. True if `best` changed.
  bool ascending(std::size_t feature, const Sums* cumulative, std::size_t count);

  // Missing values go left; the highest of tied positions wins. True if `best` changed.
  bool descending(std::size_t feature, const Sums* cumulative, std::size_t count,
                  const Sums& missing);

  // Missing values go left and all others right. Only a monotone constraint tells this from its
  // mirror image, which ends the ascending scan.
  void missing_alone(std::size_t feature, const Sums& missing);

  // Tries one of the positions that have rows on both sides, with missing values on either.
  void at_random(std::size_t feature, const Sums* cumulative, std::size_t count,
                 const Sums& missing, Seed seed);

  // Tries each level alone when there are few, and otherwise runs of levels in order of weight.
  // Those pay `level_cost` for each level past the second that has rows in the node.
  void categorical(std::size_t feature, const Sums* cumulative, std::size_t levels,
                   float level_cost);

 private:
  void sorted_levels(std::size_t feature, const Sums* cumulative, std::size_t levels);
  bool scan(std::size_t feature, const Sums* left, std::size_t count, const Sums& also_left,
            bool from_the_top);

  const TreeParams& params_;
  Sums node_;
  float node_score_;
  Bounds bounds_;
  Isa isa_;
  Split& best_;
};

}  // namespace costboost
