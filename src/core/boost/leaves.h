// Work on the leaves of a tree whose splits are settled.
#pragma once

#include "core/base/context.h"
#include "core/data/table.h"
#include "core/model/tree.h"
#include "core/objective/targets.h"

namespace costboost {

// Writes the position in the tree of each row's leaf.
void find_leaves(const Tree& tree, const Table& table, std::uint32_t* leaves, Context& context);

void add_leaf_values(const Tree& tree, const std::uint32_t* leaves, std::size_t rows,
                     float* margins, Context& context);

// What the leaves of a loss without curvature are set from.
struct Residuals {
  const Sample& sample;
  const float* labels;
  const float* margins;
  double quantile;
};

// Sets each leaf that has rows to `eta` times the quantile of their residuals.
void reset_leaves(Tree& tree, const std::uint32_t* leaves, const Residuals& residuals, float eta,
                  Context& context);

}  // namespace costboost
