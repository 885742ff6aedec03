#include "core/decide/ranking.h"

#include "core/base/sort.h"

namespace costboost {

std::vector<ScoreBlock> group_by_score(const double* scores, const double* values,
                                       std::size_t count) {
  struct ScoredValue {
    double value;  // the score
    double amount;
  };
  std::vector<ScoredValue> rows(count);
  for (std::size_t i = 0; i < count; ++i) rows[i] = {scores[i], values[i]};
  sort_by_value(rows);
  std::vector<ScoreBlock> blocks;
  blocks.reserve(count);
  for (const ScoredValue& row : rows) {
    if (blocks.empty() || blocks.back().score != row.value) blocks.push_back({row.value, 0, 0});
    blocks.back().total += row.amount;
    blocks.back().rows += 1;
  }
  return blocks;
}

std::vector<ScoreBlock> pool_violators(const std::vector<ScoreBlock>& blocks) {
  std::vector<ScoreBlock> pooled;
  for (ScoreBlock block : blocks) {
    while (!pooled.empty() &&
           pooled.back().total * block.rows >= block.total * pooled.back().rows) {
      const ScoreBlock& before = pooled.back();
      const double rows = before.rows + block.rows;
      block = {before.score + (block.score - before.score) * (block.rows / rows),
               before.total + block.total, rows};
      pooled.pop_back();
    }
    pooled.push_back(block);
  }
  return pooled;
}

}  // namespace costboost
