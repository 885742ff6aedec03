#include "core/grow/gradient_sampling.h"

#include <cmath>
#include <vector>

#include "core/base/math.h"

namespace costboost {
namespace {

// Any threshold leaves the sums unbiased, so a few rows are enough to find one.
constexpr std::size_t kPilotRows = 4096;
// The hessians' part in the scores, beside 1 for the gradients. Without it a row that is fitted
// well would get a huge hessian whenever it is drawn.
constexpr double kHessianPart = 0.25;
constexpr std::size_t kTaskRows = 16384;

// A row's chance is min(1, |g| * this.g + |h| * this.h).
using ChanceRates = Gradient;

std::vector<Gradient> pilot_magnitudes(const Gradient* gradients, std::size_t rows, Seed seed) {
  const std::size_t size = std::min(rows, kPilotRows);
  std::vector<Gradient> pilot(size);
  for (std::size_t i = 0; i < size; ++i) {
    const Range stretch = piece(rows, size, i);
    const Gradient row = gradients[stretch.begin + seed.below(i, stretch.size())];
    pilot[i] = {magnitude(row.g), magnitude(row.h)};
  }
  return pilot;
}

// Zero if the pilot has nothing to go by.
ChanceRates find_rates(const std::vector<Gradient>& pilot, double share) {
  const auto total = [&](auto term) {
    return lane_sum(pilot.size(), [&](std::size_t i) { return term(pilot[i]); });
  };
  const double g = total([](Gradient row) { return row.g; });
  const double h = total([](Gradient row) { return row.h; });
  if (!std::isnormal(g) || !std::isnormal(h)) return {};
  const double per_hessian = kHessianPart * g / h;
  const auto score = [=](Gradient row) { return row.g + per_hessian * row.h; };
  const double wanted = share * total([&](Gradient row) { return score(row) > 0 ? 1.0 : 0.0; });
  // Rows that are certain leave the rest of the sample to the others, which lowers the threshold.
  double threshold = total(score) / wanted;
  for (double before = kInfinity; threshold < 0.99 * before;) {
    before = threshold;
    const double certain = total([&](Gradient row) { return score(row) > before ? 1.0 : 0.0; });
    threshold = total([&](Gradient row) { return score(row) > before ? 0 : score(row); }) /
                (wanted - certain);
  }
  return {static_cast<float>(1 / threshold), static_cast<float>(per_hessian / threshold)};
}

// A NaN stays, for the quantiser to report.
COSTBOOST_INLINE void reweigh(Gradient* gradients, Range rows, ChanceRates rates, float certain,
                              Seed seed) {
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    const Gradient given = gradients[row];
    const float chance =
        at_most(magnitude(given.g) * rates.g + magnitude(given.h) * rates.h, certain);
    const float scale = 1 / chance;
    const float kept = seed.uniform(static_cast<Row>(row)) >= chance ? 0 : scale;
    gradients[row].g = given.g * kept;
    gradients[row].h = given.h * kept;
  }
}

}  // namespace

void sample_by_gradient(Gradient* gradients, std::size_t rows, double share, Seed seed,
                        Context& context) {
  const ChanceRates rates = find_rates(pilot_magnitudes(gradients, rows, seed.child(0)), share);
  if (!std::isnormal(rates.g) || !std::isfinite(rates.h)) return;
  context.for_ranges(rows, kTaskRows, [&](Range block, Context& inner) {
    // The limit is an argument, because GCC does not vectorise a clamp to a constant.
    vectorised<reweigh>(inner.isa(), gradients, block, rates, 1.0F, seed.child(1));
  });
}

}  // namespace costboost
