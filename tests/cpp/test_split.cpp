#include "fixtures.h"

#include "core/grow/split.h"

namespace costboost {

TEST_CASE("screening never hides the best split, or one that ties with it") {
  for (std::size_t trial = 0; trial < 400; ++trial) {
    const Seed seed(trial);
    const double scale = std::pow(10, static_cast<double>(trial % 9) - 2);
    std::vector<Sums> cumulative;
    Sums node{};
    for (std::size_t bin = 0; bin < 40; ++bin) {
      const double slope = trial % 2 == 0 ? 0.5 : 0.1;
      cumulative.push_back(node += Sums{(uniform(seed, bin) - slope) * scale,
                                        std::floor(uniform(seed, 99 + bin) * 4)});
    }
    TreeParams params;
    params.penalty = {static_cast<float>(trial % 3), trial % 5 == 0 ? 0.001F : 0,
                      static_cast<float>(trial % 4), 0};
    float plain = kLeastGain;
    for (const Sums& left : cumulative) {
      const Sums right = node - left;
      if (!heavy_enough(std::min(left.h, right.h), params.penalty)) continue;
      plain = std::max(plain, similarity(left.g, left.h, params.penalty) +
                                  similarity(right.g, right.h, params.penalty) -
                                  similarity(node.g, node.h, params.penalty));
    }
    if (plain == kLeastGain) continue;
    Split best;
    SplitSearch search(params, node, 0, Bounds(), best_isa(), best);
    for (const std::size_t feature : {7U, 2U})
      search.ascending(feature, cumulative.data(), cumulative.size());
    CHECK(best.gain == plain);
    CHECK(best.feature == 2);
  }
}

}  // namespace costboost
