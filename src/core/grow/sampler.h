// Which rows and columns one tree may use.
#pragma once

#include "core/grow/grower.h"

#include <vector>

namespace costboost {

// One flag for each feature.
using FeatureMask = std::vector<std::uint8_t>;

class Sampler {
 public:
  // Sampling by gradient reweighs the job's gradients.
  Sampler(const TreeJob& job, std::size_t rows, std::size_t features, Context& context);

  // Writes the rows of `rows` to `out`, the drawn ones first, and returns how many were drawn.
  // `spare` has room for all of them.
  std::size_t draw_rows(Range rows, Row* out, Row* spare) const;

  const FeatureMask& tree_features() const { return tree_features_; }
  // `path` holds the features that the node's ancestors split on.
  FeatureMask node_features(const std::vector<std::size_t>& path, Seed node) const;

  // The root's identity; a child's is derived from its parent's.
  Seed root() const;

 private:
  const TreeParams& params_;
  const std::uint8_t* in_training_;
  const Gradient* gradients_;
  Seed seed_;
  FeatureMask tree_features_;
};

}  // namespace costboost
