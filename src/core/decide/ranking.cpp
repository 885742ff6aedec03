#include "core/decide/ranking.h"

#include "core/base/shared_sort.h"

namespace costboost {

ScoreBlocks group_by_score(const double* scores, Amounts amounts, std::size_t count,
                           Context& context) {
  const auto block_of = [=](std::size_t i) {
    return ScoreBlock{scores[i], amounts.weighted(i), amounts.weight(i)};
  };
  ScoreBlocks blocks{sorted_by_value(count, context, block_of), 0};
  ScoreBlock* items = blocks.items.data();
  for (std::size_t i = 0; i < count; ++i) {
    if (blocks.count == 0 || items[blocks.count - 1].value != items[i].value) {
      items[blocks.count++] = items[i];
    } else {
      items[blocks.count - 1].total += items[i].total;
      items[blocks.count - 1].weight += items[i].weight;
    }
  }
  return blocks;
}

void pool_violators(ScoreBlocks& blocks) {
  std::size_t pooled = 0;
  for (std::size_t i = 0; i < blocks.count; ++i) {
    ScoreBlock block = blocks.items[i];
    if (block.weight == 0) continue;
    for (; pooled > 0; --pooled) {
      const ScoreBlock& before = blocks.items[pooled - 1];
      // Means that differ by rounding alone must not leave a flat stretch between two blocks.
      if (before.total * block.weight < block.total * before.weight * (1 - 1e-9)) break;
      const double weight = before.weight + block.weight;
      block = {before.value + (block.value - before.value) * (block.weight / weight),
               before.total + block.total, weight};
    }
    blocks.items[pooled++] = block;
  }
  blocks.count = pooled;
}

void trace_profit(const ScoreBlocks& blocks, Amounts amounts, std::size_t count, ProfitCurve out) {
  // As precise as R's own sums.
  long double profit = 0;
  for (std::size_t row = 0; row < count; ++row) {
    profit += amounts.weight(row) * amounts.baselines[row];
  }
  for (std::size_t i = 0; i <= blocks.count; ++i) {
    const ScoreBlock block = i < blocks.count ? blocks.items[i] : ScoreBlock{kInfinity, 0, 0};
    out.threshold[i] = block.value;
    out.profit[i] = static_cast<double>(profit);
    profit += block.total;
  }
  out.share[blocks.count] = 0;
  for (std::size_t i = blocks.count; i > 0; --i) {
    out.share[i - 1] = out.share[i] + blocks.items[i - 1].weight;
  }
  const double all = out.share[0];
  for (std::size_t i = 0; i <= blocks.count; ++i) out.share[i] /= all;
}

}  // namespace costboost
