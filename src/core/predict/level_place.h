// Tables that tell by one look-up which way a value goes at a categorical split.
//
// Negative values take the first place, missing ones the second, and the levels follow. A table's
// last place serves all values beyond it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace costboost {

constexpr std::size_t kMissingPlace = 1;

inline std::size_t level_place(double value) {
  if (value >= 0) return static_cast<std::uint32_t>(std::min(value, 0x1p31)) + kMissingPlace + 1;
  return value < 0 ? 0 : kMissingPlace;
}

inline std::size_t last_place(const std::vector<std::int32_t>& right_levels) {
  return level_place(*std::max_element(right_levels.begin(), right_levels.end())) + 1;
}

template <class Visit>
void for_right_places(const std::vector<std::int32_t>& right_levels, bool default_left,
                      Visit visit) {
  for (const std::int32_t level : right_levels) visit(level_place(level));
  if (!default_left) visit(kMissingPlace);
}

}  // namespace costboost
