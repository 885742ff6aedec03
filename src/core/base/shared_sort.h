// Sorting many items on all threads: a sample sort into buckets that each fit a core's cache.
#pragma once

#include "core/base/context.h"
#include "core/base/cut_search.h"
#include "core/base/sort.h"

#include <utility>

namespace costboost {

// The items make(0) to make(count - 1), in the order that sort_by_value() would give them.
template <class Make>
auto sorted_by_value(std::size_t count, Context& context, const Make& make) {
  using Item = decltype(make(0));
  constexpr std::size_t kBucketItems = 8192;
  constexpr std::size_t kSampled = 16;
  const std::size_t buckets = std::clamp<std::size_t>(count / kBucketItems, 1, 256);
  std::vector<double> sample(buckets > 1 ? buckets * kSampled : 0);
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = make(Seed().below(i, count)).value;
  std::sort(sample.begin(), sample.end());
  std::vector<double> cuts;
  for (std::size_t bucket = 1; bucket < buckets; ++bucket)
    cuts.push_back(sample[bucket * kSampled]);
  const CutSearch search(cuts);

  const std::size_t parts = std::min(buckets, 2 * context.threads());
  Buffer<std::uint8_t> bucket_of(count);
  std::vector<std::array<std::size_t, 256>> next(parts);
  context.for_each(parts, [&](std::size_t part, Context& inner) {
    const Range range = piece(count, parts, part);
    search.find(
        range.size(), inner.isa(), [&](std::size_t i) { return make(range.begin + i).value; },
        [out = bucket_of.data() + range.begin, sizes = next[part].data()](std::size_t i,
                                                                          std::size_t bucket) {
          out[i] = static_cast<std::uint8_t>(bucket);
          ++sizes[bucket];
        });
  });
  std::size_t start = 0;
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    for (auto& starts : next) {
      const std::size_t size = std::exchange(starts[bucket], start);
      start += size;
    }
  }
  Buffer<Item> items(count);
  context.for_each(parts, [&](std::size_t part, Context&) {
    const Range range = piece(count, parts, part);
    for (std::size_t i = range.begin; i < range.end; ++i)
      items[next[part][bucket_of[i]]++] = make(i);
  });
  std::vector<Buffer<Item>> spares(context.workers());
  context.for_each(buckets, [&](std::size_t bucket, Context& inner) {
    const Range range{bucket == 0 ? 0 : next.back()[bucket - 1], next.back()[bucket]};
    spares[inner.worker()].reserve(range.size());
    sort_by_value(items.data() + range.begin, range.size(), spares[inner.worker()].data());
  });
  return items;
}

}  // namespace costboost
