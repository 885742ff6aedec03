// Branch-free sorting and partitioning. Comparisons on real data are coin flips, and the
// mispredicted branches make the standard algorithms several times slower.
#pragma once

#include "core/base/types.h"

#include <algorithm>
#include <array>
#include <type_traits>
#include <vector>

namespace costboost {

// An unsigned integer that sorts as `value` does.
template <class Real>
auto sort_key(Real value) {
  using Key = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  const auto bits = bit_cast<Key>(value);
  return (bits & kSign) != 0 ? static_cast<Key>(~bits) : static_cast<Key>(bits | kSign);
}

// Stable sort by the member `value`, a float or double that is not NaN.
template <class Item>
void sort_by_value(std::vector<Item>& items) {
  constexpr std::size_t kDigits = sizeof(Item::value);
  if (items.empty()) return;
  const auto digit = [](const Item& item, std::size_t place) {
    return (sort_key(item.value) >> (8 * place)) & 0xff;
  };
  std::array<std::array<Row, 256>, kDigits> counts{};
  for (const Item& item : items) {
    for (std::size_t place = 0; place < kDigits; ++place) ++counts[place][digit(item, place)];
  }
  std::vector<Item> sorted(items.size());
  for (std::size_t place = 0; place < kDigits; ++place) {
    std::array<Row, 256>& next = counts[place];
    if (next[digit(items[0], place)] == items.size()) continue;
    Row start = 0;
    for (Row& slot : next) {
      const Row count = slot;
      slot = start;
      start += count;
    }
    for (const Item& item : items) sorted[next[digit(item, place)]++] = item;
    items.swap(sorted);
  }
}

// Moves the items for which `first` gives 1 to the front, keeps the order on both sides, and
// returns their number. `spare` has room for `count` items.
template <class Item, class First>
std::size_t partition_in_order(Item* items, std::size_t count, Item* spare, First first) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Item item = items[i];
    const std::size_t stays = first(item);
    items[kept] = item;
    spare[i - kept] = item;
    kept += stays;
  }
  std::copy_n(spare, count - kept, items + kept);
  return kept;
}

}  // namespace costboost
