// Accelerated failure time: ln T = margin + scale * Z, where T is known to lie between two bounds.
//
// Each distribution gives the derivatives of -ln P(low < Z < high) as the margin rises by one
// scale, or those of minus the log density where the bounds meet. The forms do not cancel in the
// tails.
#include "core/objective/link.h"
#include "core/objective/precise_exp.h"

namespace costboost {
namespace {

// Stands for an open end, in scales.
constexpr double kFarthest = 1e4;
// Bounds that are fewer scales apart count as equal.
constexpr double kNarrowest = 1e-6;

struct Slopes {
  double first;
  double second;
};

// Selects without a branch, which GCC would not vectorise.
COSTBOOST_INLINE double choose(bool holds, double yes, double no) {
  const std::int64_t mask = -static_cast<std::int64_t>(holds);
  return bit_cast<double>((bit_cast<std::int64_t>(yes) & mask) |
                          (bit_cast<std::int64_t>(no) & ~mask));
}

struct Normal {
  // P(Z > x) over the density at x >= 0. A least-squares fit of (x + 5) times that in
  // (x - 5) / (x + 5), at Chebyshev points; good to 6e-13.
  static COSTBOOST_INLINE double mills_ratio(double x) {
    constexpr std::array kFit{
        5.548231439069816e-07,  -5.564177837699597e-07, -6.071672364107106e-06,
        9.548031902782303e-06,  4.099445458614620e-05,  -1.243649705734952e-04,
        -1.483706068131363e-04, 1.365670556612154e-03,  -2.000117463593965e-03,
        -7.503227634460975e-03, 5.212553203136355e-02,  -1.732547427155818e-01,
        4.136447128913321e-01,  -7.859110749380405e-01, 1.241547061679179e+00,
        -1.667866595201514e+00, 1.928081047152512e+00};
    const double inverse = 1 / (x + 5);
    return polynomial(kFit, (x - 5) * inverse) * inverse;
  }

  // Mirrored so that the density at `inner` is the higher, and measured in that density.
  static COSTBOOST_INLINE Slopes derive(double low, double high) {
    constexpr double kRootOfTwoPi = 2.5066282746310002;
    const bool mirrored = low + high < 0;
    const double inner = choose(mirrored, -high, low);
    const double outer = choose(mirrored, -low, high);
    const double density = precise_exp((inner - outer) * (inner + outer) / 2);
    const double tail = mills_ratio(__builtin_fabs(inner));
    const double above =
        choose(inner < 0, kRootOfTwoPi * precise_exp(inner * inner / 2) - tail, tail);
    const double inverse = 1 / (above - density * mills_ratio(outer));
    const double first = (density - 1) * inverse;
    const bool exact = high - low < kNarrowest;
    return {choose(exact, -low, choose(mirrored, -first, first)),
            choose(exact, 1, first * first + (outer * density - inner) * inverse)};
  }
};

// The probability is F(high) (1 - F(low)) times a factor that the margin does not change.
struct Logistic {
  static COSTBOOST_INLINE Slopes derive(double low, double high) {
    const double below = 1 / (1 + precise_exp(-low));
    const double above = 1 / (1 + precise_exp(high));
    return {above - below, above * (1 - above) + below * (1 - below)};
  }
};

// P(Z > z) = exp(-e^z), so the loss is w - ln(1 - e^-d) with w = e^low and d = e^high - w.
struct Extreme {
  static COSTBOOST_INLINE Slopes derive(double low, double high) {
    const double w = precise_exp(low);
    const double d = clamp_size(precise_exp(high) - w, 300);
    const double q = choose(d < 1e-4, 1 - d / 2, d / (precise_exp(d) - 1));
    return {q - w, w + q * (q + d - 1)};
  }
};

// The limits on both derivatives are xgboost's.
template <class Distribution>
COSTBOOST_INLINE void differentiate(const float* margins, const double* lower, const double* upper,
                                    const float* weights, std::size_t count, double per_scale,
                                    Gradient* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    const Slopes slopes =
        Distribution::derive(clamp_size((lower[i] - margins[i]) * per_scale, kFarthest),
                             clamp_size((upper[i] - margins[i]) * per_scale, kFarthest));
    const auto first = static_cast<float>(slopes.first * per_scale);
    const auto second = static_cast<float>(slopes.second * per_scale * per_scale);
    out[i].g = clamp_by_mask(first, -15, 15) * weights[i];
    out[i].h = clamp_by_mask(second, 1e-16F, 15) * weights[i];
  }
}

template <class Distribution>
class Aft : public Linked<LogLink> {
 public:
  explicit Aft(double scale) : Linked(1), scale_(scale) {}

  Differentiator differentiator(const Sample& sample) const override {
    return row_by_row(
        [&sample, bounds = log_bounds(sample.targets()), per_scale = 1 / scale_](
            Range block, Columns<const float> margins, Columns<Gradient> out, Isa isa) {
          vectorised<differentiate<Distribution>>(
              isa, margins[0], &bounds[0][block.begin], &bounds[1][block.begin],
              sample.weights_from(block.begin), block.size(), per_scale, out[0]);
        });
  }

  // xgboost always starts from 0.5. Times in days lie many scales from there, where only the normal
  // loss still has the curvature to find its way; the others then start from the typical time.
  std::vector<float> base_score(const Sample& sample) const override {
    constexpr float kUsual = 0.5F;
    constexpr double kMostScales = 4;
    if (std::is_same_v<Distribution, Normal>) return {kUsual};
    const std::array<std::vector<double>, 2> bounds = log_bounds(sample.targets());
    double total = 0;
    double weight = 0;
    for (std::size_t row = 0; row < sample.rows(); ++row) {
      const double known = std::isfinite(bounds[1][row]) ? bounds[1][row] : bounds[0][row];
      if (!std::isfinite(known)) continue;
      total += known * sample.weight(row);
      weight += sample.weight(row);
    }
    const bool distant =
        weight > 0 && std::abs(total / weight - std::log(kUsual)) > kMostScales * scale_;
    return {distant ? static_cast<float>(std::exp(total / weight)) : kUsual};
  }

 private:
  double scale_;
};

}  // namespace

std::unique_ptr<Objective> make_aft(const ObjectiveSpec& spec) {
  if (spec.name != "survival:aft" || spec.outputs != 1) return nullptr;
  const double scale = shape_of(spec.shapes, 0);
  if (spec.distribution == "logistic") return std::make_unique<Aft<Logistic>>(scale);
  if (spec.distribution == "extreme") return std::make_unique<Aft<Extreme>>(scale);
  return std::make_unique<Aft<Normal>>(scale);
}

}  // namespace costboost
