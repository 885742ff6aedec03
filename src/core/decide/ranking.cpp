#include "core/decide/ranking.h"

#include "core/base/shared_sort.h"

namespace costboost {

ScoreBlocks group_by_score(const double* scores, Amounts amounts, std::size_t count,
                           Context& context) {
  ScoreBlocks blocks{sorted_by_value(count, context,
                                     [=](std::size_t i) {
                                       return ScoreBlock{scores[i], amounts[i], 1};
                                     }),
                     0};
  ScoreBlock* items = blocks.items.data();
  for (std::size_t i = 0; i < count; ++i) {
    if (blocks.count == 0 || items[blocks.count - 1].value != items[i].value) {
      items[blocks.count++] = items[i];
    } else {
      items[blocks.count - 1].total += items[i].total;
      items[blocks.count - 1].rows += 1;
    }
  }
  return blocks;
}

void pool_violators(ScoreBlocks& blocks) {
  std::size_t pooled = 0;
  for (std::size_t i = 0; i < blocks.count; ++i) {
    ScoreBlock block = blocks.items[i];
    for (; pooled > 0; --pooled) {
      const ScoreBlock& before = blocks.items[pooled - 1];
      if (before.total * block.rows < block.total * before.rows) break;
      const double rows = before.rows + block.rows;
      block = {before.value + (block.value - before.value) * (block.rows / rows),
               before.total + block.total, rows};
    }
    blocks.items[pooled++] = block;
  }
  blocks.count = pooled;
}

}  // namespace costboost
