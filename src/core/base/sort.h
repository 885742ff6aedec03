// Branch-free sorting and partitioning. Comparisons on real data are coin flips, and the
// mispredicted branches make the standard algorithms several times slower.
#pragma once

#include "core/base/buffer.h"
#include "core/base/random.h"

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <vector>

namespace costboost {

// An unsigned integer that sorts as `value` does.
template <class Real>
COSTBOOST_INLINE auto sort_key(Real value) {
  using Key = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  const auto bits = bit_cast<Key>(value);
  return bits ^ (kSign | (Key{0} - bits / kSign));
}

// For a few items. Stable.
template <class Item, class Key>
void insertion_sort(Item* items, std::size_t count, Key key) {
  for (std::size_t i = 1; i < count; ++i) {
    const Item item = items[i];
    std::size_t at = i;
    for (; at > 0 && key(item) < key(items[at - 1]); --at) items[at] = items[at - 1];
    items[at] = item;
  }
}

// Stable sort by the member `value`, a float or double that is not NaN. `spare` has room for
// `count` items. A radix sort on enough leading bits to part most values, and then again on each
// tied run.
template <class Item>
void sort_by_value(Item* items, std::size_t count, Item* spare) {
  constexpr int kMostDigitBits = 11;
  constexpr int kFractionBits = std::numeric_limits<decltype(Item::value)>::digits - 1;
  const auto key = [](const Item& item) { return sort_key(item.value); };
  if (count <= 48) return insertion_sort(items, count, key);
  auto lowest = key(items[0]);
  auto highest = lowest;
  for (std::size_t i = 1; i < count; ++i) {
    lowest = std::min(lowest, key(items[i]));
    highest = std::max(highest, key(items[i]));
  }
  const int width = bit_width(highest - lowest);
  if (width == 0) return;
  // Exponents part few values.
  const int wanted = std::min(width, bit_width(count) + 3 + std::max(0, width - kFractionBits));
  const int places = (wanted - 1) / std::min(kMostDigitBits, bit_width(count)) + 1;
  const int digit_bits = (wanted - 1) / places + 1;
  const int skipped = std::max(0, width - places * digit_bits);

  std::vector<Row> next(std::size_t{1} << digit_bits);
  Item* from = items;
  Item* to = spare;
  for (int shift = skipped; shift < width; shift += digit_bits, std::swap(from, to)) {
    const auto digit = [=, mask = next.size() - 1](const Item& item) {
      return ((key(item) - lowest) >> shift) & mask;
    };
    std::fill(next.begin(), next.end(), 0);
    for (std::size_t i = 0; i < count; ++i) ++next[digit(from[i])];
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (std::size_t i = count; i-- > 0;) to[--next[digit(from[i])]] = from[i];
  }
  if (from != items) std::copy_n(from, count, items);
  const auto leading = [=](const Item& item) { return (key(item) - lowest) >> skipped; };
  for (std::size_t begin = 0, end = 1; skipped > 0 && begin < count; begin = end++) {
    while (end < count && leading(items[end]) == leading(items[begin])) ++end;
    if (end - begin > 1) sort_by_value(items + begin, end - begin, spare);
  }
}

template <class Item>
void sort_by_value(std::vector<Item>& items) {
  sort_by_value(items.data(), items.size(), Buffer<Item>(items.size()).data());
}

// Moves the items for which `first` gives 1 to the front, keeps the order on both sides, and
// returns their number. `spare` has room for `count` items.
template <class Item, class First>
std::size_t partition_in_order(Item* items, std::size_t count, Item* spare, First first) {
  std::size_t kept = 0;
#pragma GCC unroll 4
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

// Puts the lowest `low` and the highest `high` of some distinct keys in order at their ends: a
// quicksort that leaves the middle alone.
inline void sort_ends(std::uint64_t* keys, std::size_t count, std::size_t low, std::size_t high,
                      std::uint64_t* spare) {
  if (low == 0 && high == 0) return;
  if (count <= 8) return insertion_sort(keys, count, [](std::uint64_t key) { return key; });
  const auto drawn = [&](std::size_t third) {
    return keys[third * (count / 3) + Seed(count).below(third, count / 3)];
  };
  const std::uint64_t pivot =
      std::clamp(drawn(0), std::min(drawn(1), drawn(2)), std::max(drawn(1), drawn(2)));
  const std::size_t below =
      partition_in_order(keys, count, spare, [pivot](std::uint64_t key) { return key < pivot; });
  const std::size_t above = count - below;
  sort_ends(keys, below, low, high - std::min(high, above), spare);
  sort_ends(keys + below, above, low - std::min(low, below), high, spare);
}

}  // namespace costboost
