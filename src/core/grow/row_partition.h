// Tracks which rows are in which node.
//
// The rows are cut into shards that fit a core's cache. Each shard keeps its row numbers grouped by
// node, ascending within a node, so shards are partitioned independently and in place. Rows that
// were not drawn for the tree, or are held out, travel alongside, which keeps their margins
// current.
#pragma once

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/sort.h"
#include "core/grow/sampler.h"

#include <array>
#include <vector>

namespace costboost {

// A node's positions in one shard: its drawn rows, then the others.
using ShardRanges = std::array<Range, 2>;
using NodeRows = std::vector<ShardRanges>;

inline std::size_t drawn_rows(const NodeRows& node) {
  std::size_t count = 0;
  for (const ShardRanges& shard : node) count += shard[0].size();
  return count;
}

class RowPartition {
 public:
  RowPartition(std::size_t rows, const Context& context)
      : rows_(rows),
        shards_(rows < kLeastSharedRows
                    ? 1
                    : context.threads() * divide_up(rows, context.threads() * kShardRows)),
        order_(rows),
        spares_(context.workers()) {}

  std::size_t shards() const { return shards_; }
  Range shard(std::size_t index) const { return piece(rows_, shards_, index); }
  const Row* at(std::size_t position) const { return order_.data() + position; }

  // Puts a shard's rows into the root.
  ShardRanges start(std::size_t index, const Sampler& sampler, const Context& context) {
    const Range rows = shard(index);
    const std::size_t middle =
        rows.begin + sampler.draw_rows(rows, order_.data() + rows.begin, spare(context));
    return {Range{rows.begin, middle}, Range{middle, rows.end}};
  }

  // with_router(shard, use) calls use(goes_left), and goes_left(row) gives 0 or 1 within that
  // shard.
  template <class WithRouter>
  void split(const NodeRows& parent, NodeRows& left, NodeRows& right, Context& context,
             WithRouter with_router) {
    left.resize(shards_);
    right.resize(shards_);
    context.for_each(shards_, [&](std::size_t index, Context& inner) {
      with_router(shard(index), [&](auto goes_left) {
        for (std::size_t kind = 0; kind < 2; ++kind) {
          const Range range = parent[index][kind];
          const std::size_t middle =
              range.begin + partition_in_order(order_.data() + range.begin, range.size(),
                                               spare(inner), goes_left);
          left[index][kind] = {range.begin, middle};
          right[index][kind] = {middle, range.end};
        }
      });
    });
  }

  // Calls visit(row) for all of a node's rows in one shard.
  template <class Visit>
  void for_rows(const ShardRanges& ranges, Visit visit) const {
    const Row* order = order_.data();
    for (const Range range : ranges) {
#pragma GCC unroll 4
      for (std::size_t i = range.begin; i < range.end; ++i) visit(order[i]);
    }
  }

 private:
  static constexpr std::size_t kShardRows = 65536;
  static constexpr std::size_t kLeastSharedRows = 4096;

  Row* spare(const Context& context) {
    Buffer<Row>& buffer = spares_[context.worker()];
    buffer.reserve(divide_up(rows_, shards_));
    return buffer.data();
  }

  std::size_t rows_;
  std::size_t shards_;
  Buffer<Row> order_;
  std::vector<Buffer<Row>> spares_;
};

}  // namespace costboost
