// The search for a split that several outputs share. Its gain is the sum of theirs.
#pragma once

#include "core/data/binned_matrix.h"
#include "core/grow/node_histogram.h"
#include "core/grow/split.h"

#include <vector>

namespace costboost {

// One output's view of a node.
struct OutputNode {
  Sums sums{};
  NodeHistogram histogram;
};

// What an output's leaf with these sums scores; nothing if it is too light to get a weight.
float leaf_score(const Sums& sums, const Penalty& penalty);

// Improves `best` with one feature, and leaves its `left` unset. A child's hessians must reach
// `min_child_weight` on average over the outputs. A factor splits off one level at a time.
void search_jointly(const BinnedMatrix& matrix, std::size_t feature,
                    const std::vector<OutputNode>& outputs, const Penalty& penalty, Isa isa,
                    Split& best);

// An output's sums on the left of a split that has been settled.
Sums sums_on_left(const BinnedMatrix& matrix, const Split& split, const OutputNode& output);

}  // namespace costboost
