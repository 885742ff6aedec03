// How the histogram growers send binned rows down a tree. A node's `state` has its `rows`, which
// are empty if its parent was not partitioned, and the `left_by_code` of its split.
#pragma once

#include "core/data/binned_matrix.h"
#include "core/grow/row_partition.h"

#include <algorithm>
#include <array>

namespace costboost {

// Which bundles hold one of the features.
inline FeatureMask bundles_of(const BinnedMatrix& matrix, const FeatureMask& features) {
  FeatureMask in_use;
  for (const Bundle& bundle : matrix.bundles()) {
    const auto drawn = [&](const BundleMember& member) { return features[member.feature] != 0; };
    in_use.push_back(std::any_of(bundle.members.begin(), bundle.members.end(), drawn) ? 1 : 0);
  }
  return in_use;
}

// Sharing a node among threads pays from about this many rows.
inline std::size_t shared_rows(const BinnedMatrix& matrix) {
  constexpr std::size_t kSharedUpdates = 65536;
  return kSharedUpdates / (matrix.bundles().size() + 1);
}

// Calls use(goes_left), where goes_left(row) gives 0 or 1 at the node's split for a row of `shard`.
template <class Growing, class Use>
void with_router(const BinnedMatrix& matrix, const Growing& node, Range shard, Use use) {
  const BinnedFeature& feature = matrix.features()[node.split.feature];
  const Bundle& bundle = matrix.bundles()[feature.bundle];
  const auto route = [&](const auto* codes, std::size_t first) {
    use([codes, first, left = node.state.left_by_code.data()](Row row) {
      return left[codes[row - first]];
    });
  };
  if (bundle.storage == Storage::kBytes) {
    route(bundle.bytes.data(), 0);
  } else if (bundle.storage == Storage::kWords) {
    route(bundle.words.data(), 0);
  } else {
    Buffer<std::uint8_t> bins(shard.size());
    bundle.lists[feature.member].spell_out(shard, bundle.members[feature.member].background_bin,
                                           bins.data());
    route(bins.data(), shard.begin);
  }
}

// Hands a node's rows to its children.
template <class Growing>
void partition_rows(const BinnedMatrix& matrix, RowPartition& partition, Growing& node,
                    Context& context) {
  partition.split(node.state.rows, node.children[0]->state.rows, node.children[1]->state.rows,
                  context, [&](Range shard, auto use) { with_router(matrix, node, shard, use); });
  for (Growing* child : node.children) child->rows = drawn_rows(child->state.rows);
}

// Calls put(row, of(leaf)) for every row, where `leaf` is a position among `nodes`, which are level
// by level. Shard by shard, so that no two threads write to the same cache lines.
template <class Growing, class Of, class Put>
void for_leaf_rows(const BinnedMatrix& matrix, const RowPartition& partition,
                   const std::vector<Growing*>& nodes, Context& context, Of of, Put put) {
  context.for_each(partition.shards(), [&](std::size_t shard, Context&) {
    for (std::size_t i = 0, next_child = 1; i < nodes.size(); ++i) {
      const Growing& node = *nodes[i];
      if (node.state.rows.empty()) continue;
      const ShardRanges& rows = node.state.rows[shard];
      if (node.children[0] == nullptr) {
        partition.for_rows(rows, [put, value = of(i)](Row row) { put(row, value); });
        continue;
      }
      next_child += 2;
      if (!node.children[0]->state.rows.empty()) continue;
      const std::array values{of(next_child - 1), of(next_child - 2)};
      with_router(matrix, node, partition.shard(shard), [&](auto goes_left) {
        partition.for_rows(rows, [=](Row row) { put(row, values[goes_left(row)]); });
      });
    }
  });
}

template <class Growing>
void write_leaves(const BinnedMatrix& matrix, const RowPartition& partition,
                  const std::vector<Growing*>& nodes, std::uint32_t* leaves, Context& context) {
  for_leaf_rows(
      matrix, partition, nodes, context,
      [](std::size_t leaf) { return static_cast<std::uint32_t>(leaf); },
      [leaves](Row row, std::uint32_t leaf) { leaves[row] = leaf; });
}

}  // namespace costboost
