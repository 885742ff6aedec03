// Each row's leaf, as its position in the tree.
#pragma once

#include "core/data/table.h"
#include "core/grow/grower.h"

namespace costboost {

void find_leaves(const Tree& tree, const Table& table, std::uint32_t* leaves, Context& context);

void add_leaf_values(const Tree& tree, const std::uint32_t* leaves, std::size_t rows,
                     float* margins, Context& context);

// Gives a job what it asks for: the leaves themselves, or their values added to its margins.
void deliver_leaves(const Tree& tree, const std::uint32_t* leaves, std::size_t rows,
                    const TreeJob& job, Context& context);

}  // namespace costboost
